//! The balance report: plays bot games, computes statistics from them, and renders one HTML page.

mod charts;
mod comparison;
mod duels;
mod estimate;
mod page;
mod statistics;

use std::convert::Infallible;

pub use comparison::Comparison;
pub use estimate::Estimate;
pub use page::{PAGE_SIGNATURE, render_page};
pub use statistics::ReportStatistics;

use super::{GameResult, GameRunner, bot::BotStyle, run_batch};
use crate::{content::Content, game::GameSetup};

/// The number of games per class whose hero snapshots are kept for duels.
const HERO_SAMPLE_SIZE: u64 = 24;

/// The games played with one version of the content, ordered by class. Every class plays the same seeds.
pub struct GameSample {
    pub name: String,
    pub content: Content,
    pub games: Vec<GameResult>,
}

#[derive(Clone, Copy)]
pub struct SamplePlan {
    pub first_seed: u64,
    pub games_per_class: u64,
    pub thread_count: usize,
}

impl GameSample {
    pub fn play_games(
        name: &str,
        content: &Content,
        style: BotStyle,
        plan: SamplePlan,
        on_game: impl Fn() + Sync,
    ) -> Self {
        let (classes, mut games) = (content.list_classes(), Vec::new());
        let play_game = |runner: &mut GameRunner, game_index: u64| {
            let (class, seed_offset) =
                (classes[(game_index / plan.games_per_class) as usize], game_index % plan.games_per_class);
            let mut result = runner.play_game(
                GameSetup { class, ..GameSetup::with_defaults(content, plan.first_seed.wrapping_add(seed_offset)) },
                None,
            );
            if seed_offset >= HERO_SAMPLE_SIZE {
                result.usage_log.hero_snapshots = Vec::new();
            }
            on_game();
            result
        };
        let store_result = |game| {
            games.push(game);
            Ok::<_, Infallible>(())
        };
        let Ok(()) = run_batch(
            plan.games_per_class * classes.len() as u64,
            plan.thread_count,
            || GameRunner::new(content, style, false),
            play_game,
            store_result,
        );
        Self { name: name.into(), content: content.clone(), games }
    }

    fn iter_class_games<'a>(&'a self, class: &'a str) -> impl Iterator<Item = &'a GameResult> + Clone {
        self.games.iter().filter(move |game| game.class == class)
    }
}
