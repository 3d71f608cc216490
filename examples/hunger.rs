//! Adds hunger to the game as a plugin, with no change to the library.
//!
//! `cargo run --example hunger` opens the window, and takes every command of `deepwarden`, such as `duel`.

#[cfg(test)]
#[path = "../tests/examples/hunger.rs"]
mod tests;

use bevy::prelude::*;
use deepwarden::{
    content::Stat,
    game,
    simulation::{
        Died, FactionIndex, GameEvent, GameEventWriter, Identity, SavedComponentAppExt, Simulate, SimulationSystems,
        StatModifiers, TurnEnded,
    },
};
use serde::{Deserialize, Serialize};

const WELL_FED_TURNS: u32 = 100;
const STARVING_TURNS: u32 = 300;
const STRENGTH_MODIFIER: i32 = 2;

/// The number of turns since the creature last ate.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Hunger(u32);

fn plugin(app: &mut App) {
    app.register_saved_component::<Hunger>("hunger").register_required_components::<Identity, Hunger>().add_systems(
        Simulate,
        (eat_corpses.in_set(SimulationSystems::Reactions), increase_hunger.in_set(SimulationSystems::EndOfTurn)),
    );
}

/// Only the hero gets hungry. They are stronger while well fed, and weaker while starving.
fn increase_hunger(
    mut turn_ends: MessageReader<TurnEnded>,
    factions: Res<FactionIndex>,
    mut creatures: Query<(&mut Hunger, &mut StatModifiers)>,
    mut events: GameEventWriter,
) -> Result {
    for _ in turn_ends.read() {
        let Some(hero) = factions.hero else { continue };
        let (mut hunger, mut modifiers) = creatures.get_mut(hero)?;
        hunger.0 += 1;
        modifiers.set("well fed", Stat::Strength, if hunger.0 < WELL_FED_TURNS { STRENGTH_MODIFIER } else { 0 });
        modifiers.set("starving", Stat::Strength, if hunger.0 >= STARVING_TURNS { -STRENGTH_MODIFIER } else { 0 });
        if hunger.0 == STARVING_TURNS {
            events.write(GameEvent::Message("You are starving.".into()));
        }
    }
    Ok(())
}

/// The hero eats every enemy that gives experience and leaves a corpse.
fn eat_corpses(
    mut deaths: MessageReader<Died>,
    factions: Res<FactionIndex>,
    mut hungers: Query<&mut Hunger>,
    mut events: GameEventWriter,
) -> Result {
    for death in deaths.read() {
        if let Some(hero) = factions.hero
            && death.xp.is_some()
            && death.cause.leaves_corpse()
        {
            *hungers.get_mut(hero)? = Hunger(0);
            events.write(GameEvent::Message("You eat your fill.".into()));
        }
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    game::register_mechanic(plugin);
    deepwarden::cli::run()
}
