//! The differences between two versions of the content, each with its confidence interval.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    Estimate, GameSample, ReportStatistics,
    estimate::{Z_SCORE_95, Z_SCORE_99_9},
    statistics::get_killer_name,
};
use crate::balance::GameResult;

/// The differences of the second content version from the first.
#[derive(Serialize)]
pub struct Comparison {
    pub other: ReportStatistics,
    pub wins: Vec<Difference>,
    pub survival: Vec<Difference>,
    pub killers: Vec<Difference>,
    pub duels: Vec<Difference>,
}

#[derive(Serialize)]
pub struct Difference {
    #[serde(rename = "what")]
    pub label: String,
    pub first: f64,
    pub second: f64,
    pub change: Estimate,
    #[serde(rename = "noise")]
    pub is_noise: bool,
}

impl Comparison {
    /// Pairs games by class and seed, which reduces the variance of the differences.
    pub fn from_samples(first: &GameSample, statistics: &ReportStatistics, second: &GameSample) -> Self {
        let other = ReportStatistics::from_samples(second, &[], None);
        let iter_shared_classes = || {
            statistics.classes.iter().filter(|class| other.classes.iter().any(|other_entry| other_entry.id == class.id))
        };
        let pairs: Vec<_> = iter_shared_classes()
            .flat_map(|class| first.iter_class_games(&class.id).zip(second.iter_class_games(&class.id)))
            .collect();
        let compare_pairs = |label: String, class: Option<&str>, z_score, predicate: &dyn Fn(&GameResult) -> bool| {
            let iter_outcomes = || {
                pairs
                    .iter()
                    .filter(|(game, _)| class.is_none_or(|class| game.class == class))
                    .map(|(a, b)| (predicate(a), predicate(b)))
            };
            let change =
                Estimate::from_mean(iter_outcomes().map(|(a, b)| f64::from(i8::from(b) - i8::from(a))), 1.0, z_score);
            let (first, second) = (
                Estimate::from_proportion(iter_outcomes().map(|pair| pair.0)).value,
                Estimate::from_proportion(iter_outcomes().map(|pair| pair.1)).value,
            );
            Difference { label, first, second, change, is_noise: change.is_noise() }
        };
        let by_class = iter_shared_classes()
            .map(|class| compare_pairs(class.name.clone(), Some(&class.id), Z_SCORE_99_9, &|game| game.won));
        let wins = [compare_pairs("all classes".into(), None, Z_SCORE_95, &|game| game.won)]
            .into_iter()
            .chain(by_class)
            .collect();
        let depths = 2..statistics.death_ratio_by_depth.len().max(other.death_ratio_by_depth.len()) as i32;
        let survival = depths
            .map(|depth| {
                compare_pairs(format!("reaches depth {depth}"), None, Z_SCORE_99_9, &|game| game.depth >= depth)
            })
            .collect();
        let killers: BTreeSet<_> = pairs.iter().flat_map(|(a, b)| [&a.killed_by, &b.killed_by]).flatten().collect();
        let compare_killer = |killer: &String| {
            compare_pairs(get_killer_name(&second.content, killer), None, Z_SCORE_99_9, &|game| {
                game.killed_by.as_ref() == Some(killer)
            })
        };
        let (mut killers, mut duels): (Vec<_>, _) =
            (killers.into_iter().map(compare_killer).collect(), compare_duels(statistics, &other));
        for table in [&mut killers, &mut duels] {
            table.sort_by(|a, b| {
                a.is_noise.cmp(&b.is_noise).then(b.change.value.abs().total_cmp(&a.change.value.abs()))
            });
        }
        Self { other, wins, survival, killers, duels }
    }
}

fn compare_duels(statistics: &ReportStatistics, other: &ReportStatistics) -> Vec<Difference> {
    let mut duels = Vec::new();
    for (entry, other_entry) in statistics
        .duels
        .iter()
        .filter_map(|entry| Some((entry, other.duels.iter().find(|other_entry| other_entry.id == entry.id)?)))
    {
        for (class, result) in statistics.classes.iter().zip(&entry.by_class) {
            let other_result = other
                .classes
                .iter()
                .position(|other_entry| other_entry.id == class.id)
                .and_then(|index| other_entry.by_class[index]);
            if let (Some((_, first)), Some((_, second))) = (*result, other_result) {
                let (label, change) = (format!("{} against {}", class.name, entry.name), second.subtract(first));
                let is_noise = change.is_noise();
                duels.push(Difference { label, first: first.value, second: second.value, change, is_noise });
            }
        }
    }
    duels
}
