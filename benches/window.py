#!/usr/bin/env python3
"""Times the real window by polling the pixels of a virtual display.

Usage: benches/window.py path/to/release/deepwarden
Needs Xvfb, xdotool, ImageMagick and a Vulkan driver.
"""

import mmap
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

WIDTH, HEIGHT = 1280, 720
# A pixel row that intersects the hero's sprite in the arena.
HERO_ROW = 312
COLOURS = {"green": "0ac81e", "pink": "c80a82"}


class BenchmarkClient:
    def __init__(self, binary: str, data_directory: Path, display: str) -> None:
        self.binary = binary
        self.data_directory = data_directory
        self.env = {**os.environ, "DISPLAY": display}
        with open(data_directory / "Xvfb_screen0", "rb") as screen:
            self.screen = mmap.mmap(screen.fileno(), 0, access=mmap.ACCESS_READ)
        for directory in ("sprites", "classes"):
            (data_directory / "pack" / directory).mkdir(parents=True)
        for colour, code in COLOURS.items():
            subprocess.run(["convert", "-size", "16x16", f"xc:#{code}", data_directory / f"pack/sprites/{colour}.png"], check=True)

    def read_row(self, y: int) -> bytes:
        start = len(self.screen) - (HEIGHT - y) * WIDTH * 4
        return self.screen[start : start + WIDTH * 4]

    def set_hero_colour(self, colour: str) -> None:
        row = f'[(id: "barbarian", like: "barbarian", sprite: "{colour}.png", stats: (max_hp: 99999))]'
        (self.data_directory / "pack/classes/hero.ron").write_text(row)

    def wait_for_colour(self, colour: str, is_visible: bool, start: float) -> float:
        while (bytes.fromhex(COLOURS[colour])[::-1] in self.read_row(HERO_ROW)) != is_visible:
            if time.monotonic() - start > 30:
                sys.exit(f"timed out after 30 s waiting for the {colour} hero to {'appear' if is_visible else 'disappear'}")
            time.sleep(0.001)
        return time.monotonic() - start

    def run_xdotool(self, *args: str) -> str:
        return subprocess.run(["xdotool", *args], env=self.env, check=True, capture_output=True, text=True, timeout=60).stdout

    @contextmanager
    def launch_game(self, *args: str) -> Iterator[int]:
        path_args = ["--pack", str(self.data_directory / "pack"), "--data-dir", str(self.data_directory)]
        process = subprocess.Popen([self.binary, *args, *path_args], env=self.env, stderr=subprocess.DEVNULL)
        try:
            yield process.pid
        finally:
            process.kill()
            process.wait()

    def focus_window(self, pid: int) -> None:
        window = self.run_xdotool("search", "--sync", "--onlyvisible", "--pid", str(pid)).split()[0]
        self.run_xdotool("windowfocus", "--sync", window)
        time.sleep(1)


def get_cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def get_resident_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 1_000_000


def report_latency(label: str, sample_count: int, measure: Callable[[int], float]) -> None:
    times = [measure(index) * 1000 for index in range(sample_count)]
    print(f"{label}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms of {sample_count}")


def bench_launch(client: BenchmarkClient) -> None:
    def measure_launch(_: int) -> float:
        client.wait_for_colour("green", False, time.monotonic())
        start = time.monotonic()
        with client.launch_game("--map", "arena"):
            return client.wait_for_colour("green", True, start)

    client.set_hero_colour("green")
    measure_launch(0)  # Warms the driver's shader cache.
    report_latency("launch to the hero on screen", 10, measure_launch)


def bench_reload(client: BenchmarkClient) -> None:
    def measure_reload(index: int) -> float:
        time.sleep(2)
        colour, start = ("pink", "green")[index % 2], time.monotonic()
        client.set_hero_colour(colour)
        return client.wait_for_colour(colour, True, start)

    with client.launch_game("--map", "arena") as pid:
        client.focus_window(pid)
        report_latency("saved file to screen, from idle", 10, measure_reload)


def bench_idle_and_stairs(client: BenchmarkClient) -> None:
    with client.launch_game("--seed", "1") as pid:
        client.focus_window(pid)
        client.run_xdotool("type", ":goto 2")
        client.run_xdotool("key", "Return")
        time.sleep(2)
        initial_cpu_seconds = get_cpu_seconds(pid)
        time.sleep(10)
        print(f"idle: {(get_cpu_seconds(pid) - initial_cpu_seconds) * 10:.1f}% of a core, {get_resident_megabytes(pid)} MB")
        for _ in range(2):
            client.run_xdotool("type", "--delay", "40", "<>" * 100)
            time.sleep(1)
            transition_count = sum(replay.read_text().count('"Stairs"') for replay in client.data_directory.glob("replays/*"))
            print(f"after {transition_count} stairs: {get_resident_megabytes(pid)} MB")


def bench_key_latency(client: BenchmarkClient) -> None:
    def measure_key_press(index: int, delay_seconds: float) -> float:
        time.sleep(delay_seconds)
        initial_row, start = client.read_row(HERO_ROW), time.monotonic()
        client.run_xdotool("key", "--delay", "0", ("Right", "Left")[index % 2])
        while client.read_row(HERO_ROW) == initial_row:
            time.sleep(0.001)
        return time.monotonic() - start

    def write_rows(health: int) -> None:
        rows = (f'(id: "e{n}", name: "enemy {n}", damage: "1d4+1", stats: (max_hp: {health}), depth: (5, 7)),' for n in range(10_000))
        (client.data_directory / "pack/enemies/many.ron").write_text("[" + "\n".join(rows) + "]")

    def measure_key_press_during_reload(index: int) -> float:
        write_rows(11 + index)
        return max(measure_key_press(step, 0.03) for step in range(20))

    # With `reduced_motion`, only a key press changes the frame.
    settings = client.data_directory / "settings.json"
    settings.write_text('{"format": "deepwarden settings", "version": 1, "settings": {"reduced_motion": true}}')
    (client.data_directory / "pack/enemies").mkdir()
    write_rows(10)
    with client.launch_game("--map", "arena") as pid:
        client.focus_window(pid)
        report_latency("key to screen, from idle, with the start of xdotool", 10, lambda index: measure_key_press(index, 1))
        report_latency("slowest key while 10,000 rows reload", 10, measure_key_press_during_reload)
    (client.data_directory / "pack/enemies/many.ron").unlink()
    settings.unlink()


def measure_frame_rate(client: BenchmarkClient, label: str, replay: Path, delay_seconds: float) -> None:
    """Prints the rate of distinct frames while `replay` plays at 16 actions a second, after `delay_seconds`."""
    with client.launch_game("replay", str(replay)) as pid:
        client.focus_window(pid)
        client.run_xdotool("key", "Up")
        time.sleep(delay_seconds)
        frame_count, previous_frame, start = 0, b"", time.monotonic()
        while time.monotonic() - start < 10:
            frame = b"".join(client.read_row(y) for y in range(200, 440, 30))
            frame_count += frame != previous_frame
            previous_frame = frame
            time.sleep(0.003)
        print(f"{label}: {frame_count / 10:.0f} frames a second, {get_resident_megabytes(pid)} MB")


def bench_frame_rate(client: BenchmarkClient) -> None:
    subprocess.run([client.binary, "bot", "--games", "1", "--class", "mage", "--record", client.data_directory], check=True, capture_output=True)
    measure_frame_rate(client, "a bot's game", client.data_directory / "mage-1.jsonl", 10)

    spawn_commands = [f"spawn golem {x} {y}" for x in range(2, 20, 2) for y in (4, 6, 14, 16)]
    fight_commands = ["give flask_fire", "use flask_fire 10 7", "move e", "move w", "wait"] * 100
    replay = client.data_directory / "crowd.jsonl"
    command = [client.binary, "console", "--map", "arena", "--pack", str(client.data_directory / "pack"), "--record", str(replay)]
    subprocess.run(command, input="\n".join(["hurt 76000", *spawn_commands, *fight_commands]), text=True, capture_output=True, check=False)
    measure_frame_rate(client, "36 golems, fire and a wounded hero", replay, 3)


def main() -> None:
    with tempfile.TemporaryDirectory() as data_directory:
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", data_directory]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout
                client = BenchmarkClient(sys.argv[1], Path(data_directory), f":{server.stdout.readline().strip()}")
                for measure in (bench_launch, bench_reload, bench_key_latency, bench_idle_and_stairs, bench_frame_rate):
                    measure(client)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
