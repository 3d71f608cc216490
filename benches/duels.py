#!/usr/bin/env python3
"""Times `duel` on one core for each class, with its first weapon, against each enemy of the base pack.

Usage: duels.py PATH_TO_DEEPWARDEN
"""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

HEROES = ["barbarian+axe", "ranger+bow", "mage+staff"]
TIMED_ATTACK_COUNT = 100_000


def run_duel(binary: str, hero: str, enemy: str, fight_count: int) -> tuple[int, float]:
    """Returns the attack count and the elapsed seconds."""
    command = [binary, "duel", hero, enemy, "--fights", str(fight_count), "--threads", "1", "--json"]
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return json.loads(output)["swings"], time.perf_counter() - start


def measure_attack_rate(binary: str, hero: str, enemy: str) -> float:
    """Returns attacks per second. Subtracting a short run from a long run excludes the startup time."""
    short_count, short_seconds = run_duel(binary, hero, enemy, 100)
    long_count, long_seconds = run_duel(binary, hero, enemy, 100 + 100 * TIMED_ATTACK_COUNT // short_count)
    return (long_count - short_count) / (long_seconds - short_seconds)


def main() -> None:
    files = sorted((Path(__file__).parent.parent / "assets/enemies").glob("*.ron"))
    enemies = [enemy for file in files for enemy in re.findall(r'\bid: "(\w+)"', file.read_text())]
    rates = sorted((measure_attack_rate(sys.argv[1], hero, enemy), hero, enemy) for hero in HEROES for enemy in enemies)
    for rate, hero, enemy in rates:
        print(f"{rate:9.0f}  {hero} v {enemy}")
    print(f"{statistics.median(rate for rate, _, _ in rates):9.0f}  median of {len(rates)}")
    flail_rate = statistics.median(measure_attack_rate(sys.argv[1], "barbarian+flail", "goblin") for _ in range(7))
    print(f"{flail_rate:9.0f}  barbarian+flail v goblin, as in Crawl's own test")


if __name__ == "__main__":
    main()
