//! Computes the statistics of the balance report.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{
    Estimate, GameSample,
    duels::{self, DuelTable},
    estimate::{Z_SCORE_95, Z_SCORE_99_9},
};
use crate::{
    balance::{GameResult, UsageKey},
    content::{Content, CreatureDefinition, Id},
};

#[derive(Serialize)]
pub struct ReportStatistics {
    pub name: String,
    pub classes: Vec<ClassStatistics>,
    /// The fraction of all deaths at each maximum depth.
    #[serde(rename = "deaths")]
    pub death_ratio_by_depth: Vec<f64>,
    pub killers: Vec<(String, Estimate)>,
    pub duels: Vec<DuelTable>,
    #[serde(rename = "tools")]
    pub usages: Vec<UsageStatistics>,
    pub perks: Vec<PerkTrial>,
    /// The seed and the class of each game that got stuck or crashed.
    pub failures: Vec<(u64, String)>,
}

#[derive(Serialize)]
pub struct ClassStatistics {
    pub id: String,
    pub name: String,
    pub wins: Estimate,
    /// The win rate of each additional bot style.
    pub wins_by_style: Vec<(String, Estimate)>,
    /// The fraction of games that reach each depth, followed by the win rate.
    pub survival: Vec<f64>,
    #[serde(rename = "actions_in_a_win")]
    pub mean_actions_per_win: f64,
}

#[derive(Serialize)]
pub struct UsageStatistics {
    pub name: String,
    #[serde(rename = "sort")]
    pub category: &'static str,
    #[serde(rename = "games")]
    pub game_count: usize,
    pub wins: Estimate,
    /// The win rate difference from games of the same class that reached the depth of first use.
    pub lift: Estimate,
}

#[derive(Serialize)]
pub struct PerkTrial {
    pub name: String,
    #[serde(rename = "offers")]
    pub offer_count: usize,
    /// The fraction of offers in which the tactical bot chose this perk.
    #[serde(rename = "picked")]
    pub pick_rate: f64,
    /// The win rate difference between choosing and not choosing this perk, in games with random perk choices.
    pub effect: Option<Estimate>,
    /// Among pairs of games that differ in both this choice and the result, the fraction where the winner chose it.
    #[serde(rename = "right")]
    pub winner_pick_rate: Option<f64>,
}

impl ReportStatistics {
    /// `style_samples` are the same seeds played by other bot styles. `perk_trial_sample` has random perk choices.
    pub fn from_samples(
        sample: &GameSample,
        style_samples: &[GameSample],
        perk_trial_sample: Option<&GameSample>,
    ) -> Self {
        let (content, games) = (&sample.content, &sample.games);
        let max_depth = content.levels.iter().filter_map(|(_, level)| level.depth).max().unwrap_or(0);
        let estimate_win_rate = |sample: &GameSample, class: &str| {
            Estimate::from_proportion(sample.iter_class_games(class).map(|game| game.won))
        };
        let compute_class_statistics = |class: Id<CreatureDefinition>| {
            let (id, class_games) = (content.get_key(class), sample.iter_class_games(content.get_key(class)));
            let survival_rates = (0..=max_depth)
                .map(|depth| Estimate::from_proportion(class_games.clone().map(|game| game.depth >= depth)).value);
            ClassStatistics {
                id: id.into(),
                name: content[class].name.to_string(),
                wins: estimate_win_rate(sample, id),
                wins_by_style: style_samples
                    .iter()
                    .map(|other| (other.name.clone(), estimate_win_rate(other, id)))
                    .collect(),
                survival: survival_rates.chain([estimate_win_rate(sample, id).value]).collect(),
                mean_actions_per_win: Estimate::from_mean(
                    class_games.filter(|game| game.won).map(|game| game.action_count as f64),
                    0.0,
                    Z_SCORE_95,
                )
                .value,
            }
        };
        let iter_deaths = || games.iter().filter(|game| game.killed_by.is_some());
        let killers: BTreeSet<_> = games.iter().filter_map(|game| game.killed_by.as_ref()).collect();
        let estimate_kill_rate = |killer: &String| {
            Estimate::from_proportion(games.iter().map(|game| game.killed_by.as_ref() == Some(killer)))
        };
        let mut killers: Vec<_> =
            killers.into_iter().map(|killer| (get_killer_name(content, killer), estimate_kill_rate(killer))).collect();
        killers.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
        let failed_games = [sample]
            .into_iter()
            .chain(style_samples)
            .flat_map(|sample| &sample.games)
            .filter(|game| game.failure.is_some());
        Self {
            name: sample.name.clone(),
            classes: content.list_classes().into_iter().map(compute_class_statistics).collect(),
            death_ratio_by_depth: (0..=max_depth)
                .map(|depth| Estimate::from_proportion(iter_deaths().map(|game| game.depth == depth)).value)
                .collect(),
            killers,
            duels: duels::run_all_duels(sample),
            usages: compute_usage_statistics(sample, max_depth),
            perks: compute_perk_trials(sample, perk_trial_sample),
            failures: failed_games.map(|game| (game.seed, game.class.clone())).collect(),
        }
    }
}

pub(super) fn get_killer_name(content: &Content, killer: &str) -> String {
    content.creatures.get(killer).map_or(killer.into(), |definition_id| content[definition_id].name.to_string())
}

fn compute_usage_statistics(sample: &GameSample, max_depth: i32) -> Vec<UsageStatistics> {
    let (content, classes) = (&sample.content, sample.content.list_classes());
    // Corrects for survivorship bias: each use is compared with the games that reached the same depth.
    let mut baseline_win_rates: BTreeMap<(&str, i32), f64> = BTreeMap::new();
    for (class, depth) in
        classes.iter().flat_map(|&class| (0..=max_depth).map(move |depth| (content.get_key(class), depth)))
    {
        baseline_win_rates.insert(
            (class, depth),
            Estimate::from_proportion(
                sample.iter_class_games(class).filter(|game| game.depth >= depth).map(|game| game.won),
            )
            .value,
        );
    }
    let compute_usage = |name: &str, category, usage_keys: Vec<UsageKey>| {
        let find_first_use_depth = |game: &GameResult| {
            usage_keys.iter().filter_map(|usage_key| game.usage_log.first_use_depths.get(usage_key).copied()).min()
        };
        let uses: Vec<_> = sample.games.iter().filter_map(|game| Some((game, find_first_use_depth(game)?))).collect();
        let lifts = uses
            .iter()
            .map(|&(game, depth)| f64::from(u8::from(game.won)) - baseline_win_rates[&(&*game.class, depth)]);
        UsageStatistics {
            name: name.into(),
            category,
            game_count: uses.len(),
            wins: Estimate::from_proportion(uses.iter().map(|(game, _)| game.won)),
            lift: Estimate::from_mean(lifts, 1.0, Z_SCORE_99_9),
        }
    };
    let is_starting_equipment =
        |item| classes.iter().any(|&class| content[class].equipment.contains(&item) && content[item].slot.is_some());
    let items = content
        .items
        .iter()
        .filter(|&(id, item)| content.is_obtainable(id) && !item.is_quest_item && !is_starting_equipment(id));
    let items = items.map(|(id, item)| {
        let granted_abilities = if item.slot.is_none() { &item.grants.abilities[..] } else { &[] };
        let ability_keys = granted_abilities.iter().map(|&ability| UsageKey::Ability(ability));
        compute_usage(&item.name, "item", ability_keys.chain([UsageKey::Item(id)]).collect())
    });
    let grants = classes
        .iter()
        .map(|&class| &content[class].grants)
        .chain(content.perks.iter().map(|(_, perk)| &perk.grants))
        .chain(content.items.iter().map(|(_, item)| &item.grants));
    let abilities: BTreeSet<_> =
        grants.flat_map(|grants| &grants.abilities).chain(&content.rules.hero_abilities).copied().collect();
    let mut usages: Vec<_> = items
        .chain(abilities.into_iter().map(|id| compute_usage(&content[id].name, "ability", vec![UsageKey::Ability(id)])))
        .collect();
    usages.sort_by(|a, b| b.lift.value.total_cmp(&a.lift.value));
    usages
}

fn compute_perk_trials(sample: &GameSample, perk_trial_sample: Option<&GameSample>) -> Vec<PerkTrial> {
    let rows = sample.content.perks.iter().map(|(id, perk)| {
        // Returns `(is_chosen, won)` for each offer of this perk.
        let list_offers = |sample: &GameSample| -> Vec<(bool, bool)> {
            let choices = sample
                .games
                .iter()
                .flat_map(|game| game.usage_log.perk_choices.iter().map(move |choice| (choice, game.won)));
            choices.filter(|(choice, _)| choice.0 == id).map(|(choice, won)| (choice.1, won)).collect()
        };
        let has_both_choices = |trial_offers: &Vec<(bool, bool)>| {
            [true, false].iter().all(|&is_chosen| trial_offers.iter().any(|offer| offer.0 == is_chosen))
        };
        let (observed_offers, trial_offers) =
            (list_offers(sample), perk_trial_sample.map(list_offers).filter(has_both_choices));
        let wins = trial_offers.map(|trial_offers| {
            [true, false].map(|is_chosen| {
                Estimate::from_proportion(trial_offers.iter().filter(|offer| offer.0 == is_chosen).map(|offer| offer.1))
            })
        });
        let discordant_rates = wins.map(|[rate_with, rate_without]| {
            (rate_with.value * (1.0 - rate_without.value), rate_without.value * (1.0 - rate_with.value))
        });
        PerkTrial {
            name: perk.name.to_string(),
            offer_count: observed_offers.len(),
            pick_rate: Estimate::from_proportion(observed_offers.iter().map(|offer| offer.0)).value,
            effect: wins.map(|[rate_with, rate_without]| rate_with.subtract(rate_without)),
            winner_pick_rate: discordant_rates
                .filter(|(benefit_rate, loss_rate)| benefit_rate + loss_rate > 0.0)
                .map(|(benefit_rate, loss_rate)| benefit_rate / (benefit_rate + loss_rate)),
        }
    });
    let mut perks: Vec<_> = rows.collect();
    perks.sort_by(|a, b| {
        b.winner_pick_rate.unwrap_or(b.pick_rate).total_cmp(&a.winner_pick_rate.unwrap_or(a.pick_rate))
    });
    perks
}
