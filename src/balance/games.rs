//! Plays complete games with the bot and aggregates the results.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use bevy::prelude::World;
use serde::Serialize;

use super::{
    Rate, UsageLog,
    bot::{Bot, BotStyle},
};
use crate::{
    analysis::PlayerKnowledge,
    content::Content,
    game::{self, Game, GameSetup, check_invariants},
    localization,
    persistence::Recorder,
    simulation::{DamageCause, GameEvents, GameStatus, Intent},
};

/// A game is stuck after this many actions without a kill or a new depth.
const MAX_ACTIONS_WITHOUT_PROGRESS: u32 = 20_000;
const MAX_RANDOM_ACTIONS: u64 = 5000;

#[derive(Clone, Debug, Serialize)]
pub struct GameResult {
    pub seed: u64,
    pub class: String,
    pub won: bool,
    pub depth: i32,
    pub turns: u64,
    pub hash: String,
    /// The number of intents that the bot submitted.
    #[serde(rename = "actions")]
    pub action_count: u64,
    pub killed_by: Option<String>,
    /// The epilogue title, if the game was won.
    pub ending: Option<String>,
    /// The key of the level on which the game ended.
    #[serde(rename = "place")]
    pub final_level: String,
    #[serde(rename = "quests_done")]
    pub completed_quests: Vec<String>,
    /// Why the game got stuck or crashed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(skip)]
    pub usage_log: UsageLog,
}

/// Plays games sequentially, reusing one `World`.
pub struct GameRunner {
    world: World,
    style: BotStyle,
    /// Whether to check the invariants after every action.
    checks_invariants: bool,
}

impl GameRunner {
    pub fn new(content: &Content, style: BotStyle, checks_invariants: bool) -> Self {
        Self { world: game::create_headless_world(content.clone()), style, checks_invariants }
    }

    pub fn play_game(&mut self, setup: GameSetup, replay_path: Option<&Path>) -> GameResult {
        let content = self.world.resource::<Content>().clone();
        let mut result = GameResult {
            seed: setup.seed,
            class: content.get_key(setup.class).into(),
            won: false,
            depth: 0,
            turns: 0,
            hash: String::new(),
            action_count: 0,
            killed_by: None,
            ending: None,
            final_level: String::new(),
            completed_quests: Vec::new(),
            failure: None,
            usage_log: UsageLog::default(),
        };
        let unwind_result = catch_unwind(AssertUnwindSafe(|| {
            self.world.start_game(if self.style == BotStyle::Random {
                vary_start_setup(&content, setup)
            } else {
                setup
            });
            let play_result = self.play_until_end(replay_path, &mut result);
            self.world.remove_resource::<Recorder>();
            (self.world.capture_snapshot(), play_result)
        }));
        let Ok((snapshot, play_result)) = unwind_result else {
            self.world = game::create_headless_world(content);
            return GameResult { failure: Some("the game crashed".into()), ..result };
        };
        let state = snapshot.get_game_state();
        let killed_by = match state.status {
            GameStatus::Dead(DamageCause::Creature(definition_id)) => Some(content.get_key(definition_id).into()),
            GameStatus::Dead(cause) => Some(localization::get_cause_name(&content, cause).into()),
            _ => None,
        };
        let (won, hash) = (state.status == GameStatus::Won, snapshot.compute_hex_hash());
        let title =
            won.then(|| self.world.read_game(|game| localization::format_epilogue(&PlayerKnowledge::new(game)).0));
        let (final_level, completed_quests) = self.world.read_game(|game| {
            let quest_ids = game.list_completed_quests().into_iter().map(|quest| content.get_key(quest).into());
            (content.get_key(game.level.level_id).into(), quest_ids.collect())
        });
        GameResult {
            final_level,
            completed_quests,
            ending: title,
            won,
            depth: state.max_depth,
            turns: state.get_turn(),
            hash,
            killed_by,
            failure: play_result.err(),
            ..result
        }
    }

    fn play_until_end(&mut self, replay_path: Option<&Path>, result: &mut GameResult) -> Result<(), String> {
        let world = &mut self.world;
        if let Some(path) = replay_path {
            Recorder::start_recording(world, path).map_err(|error| error.to_string())?;
        }
        let mut bot = Bot::new(self.style);
        let (mut progress, mut idle_action_count) = ((0, 0), 0);
        loop {
            let (status, current_progress, intent) = world.read_game(|game| {
                if game.state.max_depth as usize >= result.usage_log.hero_snapshots.len() {
                    result
                        .usage_log
                        .hero_snapshots
                        .resize(game.state.max_depth as usize + 1, game.get_hero().to_creature());
                }
                let is_playing = game.state.status == GameStatus::Playing;
                (
                    game.state.status,
                    (game.state.kill_count, game.state.max_depth),
                    is_playing.then(|| bot.choose_intent(&PlayerKnowledge::new(game))),
                )
            });
            if status != GameStatus::Playing
                || self.style == BotStyle::Random && result.action_count >= MAX_RANDOM_ACTIONS
            {
                return Recorder::take_error(world).map_or(Ok(()), |error| Err(error.to_string()));
            }
            idle_action_count = if current_progress == progress { idle_action_count + 1 } else { 0 };
            progress = current_progress;
            let intent = intent.flatten().ok_or("stuck: the bot finds nothing left to do")?;
            if idle_action_count > MAX_ACTIONS_WITHOUT_PROGRESS {
                return Err(format!("stuck: {MAX_ACTIONS_WITHOUT_PROGRESS} actions without a kill or a new depth"));
            }
            if let Intent::ChoosePerk(chosen_perk) = intent {
                let offered_perks = world.read_game(|game| game.list_offered_perks(&game.get_hero()));
                result.usage_log.perk_choices.extend(offered_perks.into_iter().map(|perk| (perk, perk == chosen_perk)));
            }
            if let Err(error) = world.execute_command(intent)
                && self.style != BotStyle::Random
            {
                return Err(format!(
                    "stuck: {}",
                    localization::describe_action_error(world.resource::<Content>(), error)
                ));
            }
            for event in world.resource_mut::<GameEvents>().drain() {
                result.usage_log.record_event(&event, current_progress.1);
            }
            result.action_count += 1;
            if self.checks_invariants {
                check_invariants(world).map_err(|error| format!("a broken invariant: {error}"))?;
            }
        }
    }
}

/// Totals over many games.
#[derive(Default)]
pub struct GameStatistics {
    pub wins_by_class: BTreeMap<String, Rate>,
    /// The number of lost games, keyed by `(maximum depth, final level key)`.
    pub losses_by_level: BTreeMap<(i32, String), u64>,
    pub completed_quests: BTreeMap<String, u64>,
    pub killers: BTreeMap<String, u64>,
    pub failure_count: u64,
}

impl GameStatistics {
    pub fn add_game(&mut self, game: &GameResult) {
        let rate = self.wins_by_class.entry(game.class.clone()).or_default();
        rate.trials += 1;
        rate.successes += u64::from(game.won);
        if !game.won {
            *self.losses_by_level.entry((game.depth, game.final_level.clone())).or_default() += 1;
        }
        if let Some(killer) = &game.killed_by {
            *self.killers.entry(killer.clone()).or_default() += 1;
        }
        for quest in &game.completed_quests {
            *self.completed_quests.entry(quest.clone()).or_default() += 1;
        }
        self.failure_count += u64::from(game.failure.is_some());
    }
}

/// Random play never reaches the deep levels, so the start level cycles with `setup.seed`. Even seeds set `gentle`.
fn vary_start_setup(content: &Content, setup: GameSetup) -> GameSetup {
    let levels: Vec<_> = content.levels.iter().map(|(level, _)| level).collect();
    GameSetup {
        level: levels[(setup.seed / 2 % levels.len() as u64) as usize],
        gentle: setup.seed.is_multiple_of(2),
        ..setup
    }
}
