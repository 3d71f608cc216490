//! A game on an ASCII map. It defines its own content rows, so that rebalancing the base pack breaks no test.

use std::sync::LazyLock;

use bevy::prelude::{Entity, Message, Messages, World};
use deepwarden::{
    console,
    content::{Content, Packs, Stat},
    game::{self, Game, check_invariants},
    grid::Grid,
    localization,
    mapgen::GeneratedLevel,
    persistence::Save,
    simulation::{self, ActionError, Actor, ActorId, FactionIndex, GameEvent, Intent},
};

use super::{add_pack, load_base};

/// Deterministic defaults: attacks always hit and never crit, sleepers never wake, and awake enemies always notice.
const TEST_FILES: &[(&str, &str)] = &[
    (
        "rules.ron",
        "(stats: (base_crit: 0), blows: (least_chance: 100, most_chance: 100, mercy_above: 50),
          senses: (sight: 7, wake_chance: 0, notice_chance: 100, alarm_radius: 3, noise_chance: 0,
                   trail_turns: 5, wander_rest_chance: 0),
          recovery: (ground_health: 60, ground_mana: 100, new_depth: 10, level_up: 20),
          experience: (first_level: 10, each_next: 10, choices: 2))",
    ),
    (
        "classes/test.ron",
        r#"[(id: "tester", name: "tester", stats: (max_hp: 100, max_mana: 10, strength: 2), growth: (max_hp: 5), damage: 3)]"#,
    ),
    (
        "enemies/test.ron",
        r#"[(id: "r", name: "rodent", stats: (max_hp: 20), damage: 2, mood: Guard, xp: 4, mindless: true),
            (id: "s", like: "r", name: "sleeper", mood: Sleep),
            (id: "w", like: "r", name: "wanderer", mood: Wander)]"#,
    ),
    (
        "tiles/test.ron",
        r##"[(id: "t_floor", name: "floor"), (id: "t_wall", name: "wall", solid: true, opaque: true),
            (id: "t_glass", name: "glass", solid: true)]"##,
    ),
    ("traps/test.ron", r#"[(id: "t_trap", name: "pit", results: [Damage(7)])]"#),
    ("skills/test.ron", r#"[(id: "trap_search", like: "trap_search", untrained: 0)]"#),
    ("levels/test.ron", r#"[(id: "stage", name: "stage", floor: "t_floor", wall: "t_wall")]"#),
];

pub struct TestGame {
    pub world: World,
    /// The `ActorId` of the creature that each map symbol spawned.
    actor_ids: Vec<(char, ActorId)>,
}

impl TestGame {
    /// In `map`, `@` is the hero, `#` a wall, `=` glass, `+` a door, `±` a locked door, `¤` a chest, `"` grass,
    /// `%` a web, `~` water, `:` a chasm and `^` a trap. A letter spawns the creature with that id.
    pub fn new(map: &str) -> Self {
        Self::with_content(Self::load_content(), map)
    }

    /// Like [`Self::new`], with `files` as an overlay pack on the test content.
    pub fn with_pack(files: &[(&str, &str)], map: &str) -> Self {
        Self::with_content(add_pack(&Self::load_content(), files), map)
    }

    /// Starts a barbarian without equipment in the arena, using only the base pack.
    pub fn new_barbarian() -> Self {
        let content = load_base();
        let mut world = game::create_headless_world(content.clone());
        let level = content.levels.find("arena").unwrap();
        world.start_game(game::GameSetup {
            seed: 1,
            class: content.find_class("barbarian").unwrap(),
            level,
            gentle: false,
        });
        Self { world, actor_ids: vec![('@', ActorId(1))] }
    }

    /// Starts on a level built from the prefab `m`, which `files` must define.
    pub fn from_prefab(files: &[(&str, &str)]) -> Self {
        let level = ("levels/drawn.ron", r#"[(id: "stage", like: "stage", map: "m", lit: true, door: "door")]"#);
        let content = add_pack(&Self::load_content(), &[files, &[level]].concat());
        let mut world = game::create_headless_world(content.clone());
        let (class, level) = (content.find_class("tester").unwrap(), content.levels.find("stage").unwrap());
        world.start_game(game::GameSetup { seed: 1, class, level, gentle: false });
        Self { world, actor_ids: vec![('@', ActorId(1))] }
    }

    /// Round-trips the game through its serialized save and asserts that the state hash is unchanged.
    pub fn save_and_load(&mut self) {
        let snapshot = self.world.capture_snapshot();
        self.world = game::create_headless_world(snapshot.content.clone());
        self.world.restore_snapshot(
            Save::parse(&Save::from(snapshot.clone()).to_text(), snapshot.content.clone()).unwrap().snapshot,
        );
        assert_eq!(self.get_hash(), snapshot.compute_hash());
    }

    /// Saves the game and loads the save with `content`.
    pub fn load_with_content(&mut self, content: Content) -> Result<(), String> {
        Save::parse(&Save::capture(&mut self.world).to_text(), content)?.restore(&mut self.world);
        check_invariants(&mut self.world).unwrap();
        Ok(())
    }

    /// Hot-reloads the running game with `files` as an additional overlay pack.
    pub fn apply_pack(&mut self, files: &[(&str, &str)]) {
        let content = add_pack(self.world.resource(), files);
        self.world.reload_content(content).unwrap();
        check_invariants(&mut self.world).unwrap();
    }

    /// Returns the positions of all creatures whose definition is `definition_key`.
    pub fn list_positions(&mut self, definition_key: &str) -> Vec<(i32, i32)> {
        self.world.read_game(|reader| {
            reader
                .iter_actors_by_definition(reader.content.creatures.find(definition_key).unwrap())
                .map(|actor| (actor.position.x, actor.position.y))
                .collect()
        })
    }

    pub fn get_gold(&mut self) -> i32 {
        self.query_actor('@', |hero| hero.inventory.gold)
    }

    pub fn load_content() -> Content {
        static CONTENT: LazyLock<Content> = LazyLock::new(|| add_pack(&load_base(), TEST_FILES));
        CONTENT.clone()
    }

    pub fn with_content(content: Content, map: &str) -> Self {
        let rows: Vec<Vec<char>> = map.split_whitespace().map(|row| row.chars().collect()).collect();
        let find_tile = |id| content.tiles.find(id).unwrap();
        let tiles = Grid::new((rows[0].len() as i32, rows.len() as i32), find_tile("t_floor"));
        let mut generated_level = GeneratedLevel { tiles, ..GeneratedLevel::default() };
        let mut actor_ids = vec![('@', ActorId(1))];
        for position in generated_level.tiles.positions() {
            match rows[position.y as usize][position.x as usize] {
                '.' => {}
                '#' => generated_level.tiles[position] = find_tile("t_wall"),
                '=' => generated_level.tiles[position] = find_tile("t_glass"),
                '+' => generated_level.tiles[position] = find_tile("door"),
                '"' => generated_level.tiles[position] = find_tile("grass"),
                '%' => generated_level.tiles[position] = find_tile("web"),
                '~' => generated_level.tiles[position] = find_tile("water"),
                ':' => generated_level.tiles[position] = find_tile("chasm"),
                '±' => generated_level.tiles[position] = find_tile("locked_door"),
                '¤' => generated_level.tiles[position] = find_tile("chest"),
                '^' => generated_level.traps.push((position, content.traps.find("t_trap").unwrap())),
                '@' => generated_level.entry = position,
                symbol => {
                    generated_level.creatures.push((position, content.creatures.find(&symbol.to_string()).unwrap()));
                    actor_ids.push((symbol, ActorId(actor_ids.len() as u32 + 1)));
                }
            }
        }
        let mut world = game::create_headless_world(content.clone());
        simulation::start_game(
            &mut world,
            1,
            content.find_class("tester").unwrap(),
            content.levels.find("stage").unwrap(),
            generated_level,
        );
        world.take_events();
        Self { world, actor_ids }
    }

    /// Returns the id of the first creature spawned from `symbol`.
    pub fn get_id(&self, symbol: char) -> ActorId {
        self.actor_ids.iter().find(|(actor_symbol, _)| *actor_symbol == symbol).expect("`symbol` is on the map").1
    }

    pub fn find_entity(&self, symbol: char) -> Entity {
        self.world.resource::<FactionIndex>().find_entity(self.get_id(symbol)).expect("the actor for `symbol` exists")
    }

    /// Returns the messages of type `M` that the last command wrote.
    pub fn read_messages<M: Message + Clone>(&self) -> Vec<M> {
        self.world.resource::<Messages<M>>().iter_current_update_messages().cloned().collect()
    }

    pub fn try_intent(&mut self, intent: Intent) -> Result<Vec<GameEvent>, ActionError> {
        self.world.execute_command(intent)?;
        check_invariants(&mut self.world).unwrap();
        Ok(self.world.take_events())
    }

    pub fn run_intent(&mut self, intent: Intent) -> Vec<GameEvent> {
        self.try_intent(intent).unwrap()
    }

    pub fn wait_turns(&mut self, turn_count: usize) -> Vec<GameEvent> {
        (0..turn_count).flat_map(|_| self.run_intent(Intent::Wait)).collect()
    }

    /// Runs the `;`-separated console `commands` and returns their log messages and output.
    pub fn try_commands(&mut self, commands: &str) -> Result<String, String> {
        let mut output_lines = Vec::new();
        for command in commands.split(';') {
            let output = console::execute_line(&mut self.world, &Packs::default(), command)?;
            check_invariants(&mut self.world).unwrap();
            let events = self.world.take_events();
            let lines =
                events.iter().filter_map(|event| localization::format_event(self.world.resource::<Content>(), event));
            output_lines.extend(lines.map(|line| line.text).chain(output.lines).chain(output.prompt));
        }
        Ok(output_lines.join("\n"))
    }

    pub fn run_commands(&mut self, commands: &str) -> String {
        self.try_commands(commands).unwrap()
    }

    pub fn query_actor<R>(&mut self, symbol: char, query: impl FnOnce(&Actor) -> R) -> R {
        let id = self.get_id(symbol);
        self.world.read_game(|reader| query(&reader.find_actor(id).expect("the actor for `symbol` exists")))
    }

    pub fn is_alive(&mut self, symbol: char) -> bool {
        let id = self.get_id(symbol);
        self.world.read_game(|reader| reader.find_actor(id).is_some_and(|actor| actor.get_health() > 0))
    }

    pub fn get_position(&mut self, symbol: char) -> (i32, i32) {
        self.query_actor(symbol, |actor| (actor.position.x, actor.position.y))
    }

    pub fn get_hp(&mut self, symbol: char) -> i32 {
        self.query_actor(symbol, |actor| actor.get_health())
    }

    pub fn get_stat(&mut self, symbol: char, stat: Stat) -> i32 {
        self.query_actor(symbol, |actor| actor.stats.get(stat))
    }

    pub fn describe_behavior(&mut self, symbol: char) -> &'static str {
        self.query_actor(symbol, localization::describe_behavior)
    }

    pub fn get_tick(&mut self) -> u64 {
        self.world.read_game(|reader| reader.state.tick)
    }

    pub fn get_hash(&mut self) -> u64 {
        self.world.capture_snapshot().compute_hash()
    }
}
