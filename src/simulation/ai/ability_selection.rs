//! Selects the ability or consumable, if any, whose utility exceeds that of a basic attack.

use crate::{
    content::{Script, TargetKind},
    grid::GridPosition,
    simulation::{
        Action, Activation, Actor, GameReader, GroundObjectKind, Intent, combat::AttackModifiers,
        scripting::UtilityEstimator,
    },
};

/// The utility of a movement action, in tenths of a health point.
const STEP_UTILITY: i32 = 15;

/// `enemy` is the nearest visible enemy, and `in_reach` is whether a basic attack can target it.
pub fn select_best_activation(game: &GameReader, actor: &Actor, enemy: &Actor, in_reach: bool) -> Option<Action> {
    let (estimator, mut best_action, mut best_utility) = (UtilityEstimator::new(game, actor), None, None);
    let mut evaluate = |activation: Activation| {
        let Some(script) = activation.get_script(game.content) else { return };
        if script.conditions.iter().any(|condition| {
            !condition.needs_target() && game.check_condition(actor, activation.get_ability(), condition, None).is_err()
        }) {
            return;
        }
        let estimate_baseline = || {
            if in_reach {
                estimator.estimate_attack_damage(enemy, AttackModifiers::NONE).min(enemy.get_health() * 10)
            } else {
                STEP_UTILITY
            }
        };
        for_each_target(game, actor, script, enemy.position, |target| {
            let utility = estimator.estimate_utility(script, target);
            if utility > STEP_UTILITY
                && utility > *best_utility.get_or_insert_with(estimate_baseline)
                && let Ok(action) = game.validate_intent(actor, Intent::Activate(activation, Some(target)))
            {
                best_action = Some(action);
                best_utility = Some(utility);
            }
        });
    };
    actor.for_each_ability(|ability| evaluate(Activation::Ability(ability)));
    if !actor.inventory.stacks.is_empty() && actor.stats.is_health_below(50) {
        for stack in &actor.inventory.stacks {
            evaluate(Activation::Use(stack.item));
        }
    }
    best_action
}

fn for_each_target(
    game: &GameReader,
    actor: &Actor,
    script: &Script,
    enemy: GridPosition,
    mut visit: impl FnMut(GridPosition),
) {
    let is_in_range = |position: &GridPosition| {
        script.get_range().is_none_or(|range| actor.position.chebyshev_distance(*position) <= range)
    };
    match script.target {
        TargetKind::Nothing => visit(actor.position),
        TargetKind::Enemy | TargetKind::Tile | TargetKind::Area => {
            if is_in_range(&enemy) {
                visit(enemy);
            }
        }
        TargetKind::Ally => {
            game.find_ally(actor, actor.position, |ally| {
                if is_in_range(&ally.position) {
                    visit(ally.position);
                }
                false
            });
        }
        TargetKind::Corpse => {
            for object in &game.level.objects {
                if matches!(object.kind, GroundObjectKind::Corpse(_)) && is_in_range(&object.position) {
                    visit(object.position);
                }
            }
        }
    }
}
