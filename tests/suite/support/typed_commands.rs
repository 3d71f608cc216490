//! Commands and queries of [`TestGame`] that return typed values instead of localized text.

use deepwarden::{
    analysis::{AutoTravel, PlayerKnowledge, TravelGoal, TravelInterruption},
    console,
    content::{Content, Id, Packs, Row},
    game::{Game, GameCommand, check_invariants},
    grid::GridPosition,
    simulation::{
        ActionError, Activation, ActorId, ActorSnapshot, AiGoal, GameEvent, GameState, GroundObjectKind, Intent,
    },
};

use super::TestGame;

pub const HERO_ID: ActorId = ActorId(1);

#[derive(Debug, PartialEq)]
pub struct TravelResult {
    pub interruption: TravelInterruption,
    /// Whether at least one intent was executed before the interruption.
    pub has_started: bool,
}

impl TravelResult {
    pub fn before_first_step(interruption: TravelInterruption) -> Self {
        Self { interruption, has_started: false }
    }

    pub fn after_first_step(interruption: TravelInterruption) -> Self {
        Self { interruption, has_started: true }
    }
}

impl TestGame {
    /// Returns the id of the content row `key`.
    pub fn find_row<T: Row>(&self, key: &str) -> Id<T> {
        T::get_table(self.world.resource::<Content>()).find(key).unwrap()
    }

    /// Whether `actor` has the definition `definition_key` and was visible to the hero.
    pub fn is_visible(&self, actor: ActorSnapshot, definition_key: &str) -> bool {
        actor.is_visible && actor.definition_id == self.find_row(definition_key)
    }

    /// Runs the `;`-separated console `commands` and returns their events, except for those that only animate.
    #[track_caller]
    pub fn collect_events(&mut self, commands: &str) -> Vec<GameEvent> {
        for command in commands.split(';') {
            if let Err(error) = console::execute_line(&mut self.world, &Packs::default(), command) {
                panic!("`{command}` failed: {error}");
            }
            check_invariants(&mut self.world).unwrap();
        }
        let mut events = self.world.take_events();
        events.retain(|event| !matches!(event, GameEvent::ProjectileFired { .. } | GameEvent::AreaEffectShown { .. }));
        events
    }

    /// Asserts that `command` is rejected without changing the game, and returns the error.
    #[track_caller]
    pub fn expect_error(&mut self, command: impl Into<GameCommand>) -> ActionError {
        let hash = self.get_hash();
        let error = self.world.execute_command(command).expect_err("`command` is rejected");
        assert_eq!(self.get_hash(), hash, "the command that failed with {error:?} changed the game");
        error
    }

    /// Like [`Self::expect_error`], for using the ability `ability_key` on `target`.
    #[track_caller]
    pub fn expect_cast_error(&mut self, ability_key: &str, target: Option<(i32, i32)>) -> ActionError {
        let activation = Activation::Ability(self.find_row(ability_key));
        self.expect_error(Intent::Activate(activation, target.map(|(x, y)| GridPosition::new(x, y))))
    }

    /// Executes the intents of an [`AutoTravel`] toward `goal` until it is interrupted, and discards their events.
    pub fn run_travel(&mut self, goal: TravelGoal) -> TravelResult {
        let mut travel = AutoTravel::new(goal);
        loop {
            match self.query_knowledge(|knowledge| travel.choose_intent(knowledge)) {
                Ok(intent) => self.run_intent(intent),
                Err(interruption) => return TravelResult { interruption, has_started: travel.has_started() },
            };
        }
    }

    pub fn query_knowledge<R>(&mut self, query: impl FnOnce(&PlayerKnowledge) -> R) -> R {
        self.world.read_game(|reader| query(&PlayerKnowledge::new(reader)))
    }

    /// Returns the count of `item_key` in the hero's inventory, excluding equipment.
    pub fn count_items(&mut self, item_key: &str) -> i32 {
        let item = self.find_row(item_key);
        self.query_actor('@', |hero| hero.inventory.count(item))
    }

    /// Returns the position and kind of each ground object that the hero has seen, oldest first.
    pub fn list_seen_objects(&mut self) -> Vec<((i32, i32), GroundObjectKind)> {
        self.query_knowledge(|knowledge| {
            knowledge.list_objects().map(|object| ((object.position.x, object.position.y), object.kind)).collect()
        })
    }

    /// Returns the snapshot that an event about the actor for `symbol` would hold now.
    pub fn snapshot_actor(&mut self, symbol: char) -> ActorSnapshot {
        let (identity, position) = self.query_actor(symbol, |actor| (*actor.identity, actor.position));
        ActorSnapshot::new(&identity, position, self.world.resource())
    }

    pub fn get_goal(&mut self, symbol: char) -> AiGoal {
        self.query_actor(symbol, |actor| actor.ai.goal)
    }

    pub fn is_flag_set(&self, flag: &str) -> bool {
        self.world.resource::<GameState>().flags.contains(flag)
    }
}
