//! Applies the script effects that advance the story.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    content::{Content, PrefabLocation, ScriptEffect, StoryEffect},
    grid::GridPosition,
    simulation::{
        Actors, AiGoal, DamageCause, DeathRequested, DialogueNodeRequested, ExperienceRequested, Faction, FieldOfView,
        GameEvent, GameEvents, GameReader, GameState, GameStatus, GroundObjectKind, ItemStack, LazyParams, Level,
        LevelExit, MoveRequested, PendingLevelExit, ProvocationRequested, RecruitRequested, ScriptInvocation,
        ScriptRequested, Simulate, SimulationSystems, SpawnReason, SpawnRequested, Speaker, StoryEffectStep,
        items::InventoryWriter,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (grant_rewards, request_story_changes, apply_travel_reveal_and_win).in_set(SimulationSystems::ScriptEffects),
    );
}

impl StoryEffectStep {
    fn get_effect(&self) -> &StoryEffect {
        let ScriptEffect::Story(effect) = self.step.get_effect() else {
            unreachable!("a story step has a story effect")
        };
        effect
    }

    /// Returns the level's tiles for `location`, which is relative to the prefab of the running event.
    fn resolve_location(&self, level: &Level, location: &PrefabLocation) -> Vec<GridPosition> {
        let Some((instance_index, _)) = self.step.execution.invocation.instance else { return Vec::new() };
        let tiles = location.tiles.iter().map(|&tile| level.prefabs[instance_index].instance.to_level_position(tile));
        tiles.filter(|&position| level.tiles.contains(position)).collect()
    }
}

/// An item that does not fit into the inventory is left under the hero.
fn grant_rewards(
    mut steps: MessageReader<StoryEffectStep>,
    field_of_view: Res<FieldOfView>,
    mut creatures: LazyParams<(Actors, InventoryWriter)>,
    mut level: ResMut<Level>,
    mut experience_grants: MessageWriter<ExperienceRequested>,
) -> Result {
    for step @ &StoryEffectStep { hero, .. } in steps.read() {
        match *step.get_effect() {
            StoryEffect::Give(item, count) => {
                let stack = ItemStack { item, count };
                if creatures.p0().get(hero).check_inventory_space(item).is_ok() {
                    creatures.p1().give_item(hero, stack)?;
                } else {
                    level.place_object(
                        creatures.p0().get(hero).position,
                        GroundObjectKind::Item(stack),
                        &field_of_view,
                    );
                    creatures.p1().events.write_for(hero, |actor| GameEvent::SteppedOnItem { actor, stack });
                }
            }
            StoryEffect::GiveGold(amount) => creatures.p1().add_gold(hero, amount)?,
            StoryEffect::Experience(xp) => {
                creatures.p1().events.write(GameEvent::ExperienceAwarded { xp });
                experience_grants.write(ExperienceRequested { entity: hero, xp });
            }
            _ => {}
        }
    }
    Ok(())
}

#[derive(SystemParam)]
struct StoryRequests<'w> {
    spawns: MessageWriter<'w, SpawnRequested>,
    recruits: MessageWriter<'w, RecruitRequested>,
    provocations: MessageWriter<'w, ProvocationRequested>,
    deaths: MessageWriter<'w, DeathRequested>,
    dialogues: MessageWriter<'w, DialogueNodeRequested>,
    scripts: MessageWriter<'w, ScriptRequested>,
    moves: MessageWriter<'w, MoveRequested>,
}

fn request_story_changes(mut steps: MessageReader<StoryEffectStep>, game: GameReader, mut requests: StoryRequests) {
    let iter_others =
        |definition_id| game.iter_actors_by_definition(definition_id).filter(|actor| actor.faction != Faction::Hero);
    for step @ &StoryEffectStep { hero, .. } in steps.read() {
        let ScriptInvocation { cause, target, instance, .. } = step.step.execution.invocation;
        match *step.get_effect() {
            StoryEffect::Spawn(definition_id, count) => {
                let reason = SpawnReason::Story(instance.and_then(|(index, symbol)| Some((index, symbol?))));
                requests.spawns.write(SpawnRequested { definition_id, count, origin: target, reason });
            }
            StoryEffect::Join(definition_id) => {
                if let Some(companion) =
                    iter_others(definition_id).find(|actor| actor.ai.goal == AiGoal::AwaitRecruitment)
                {
                    requests.recruits.write(RecruitRequested { entity: companion.entity });
                }
            }
            StoryEffect::Anger(definition_id) => {
                requests
                    .provocations
                    .write_batch(iter_others(definition_id).map(|actor| ProvocationRequested { entity: actor.entity }));
            }
            StoryEffect::Leave(definition_id) => {
                for actor in iter_others(definition_id) {
                    requests.deaths.write(DeathRequested { entity: actor.entity, cause: DamageCause::Departure });
                }
            }
            StoryEffect::Talk(dialogue, speaker) => {
                let speaker = speaker.map_or(Speaker::Narrator, Speaker::Creature);
                requests.dialogues.write(DialogueNodeRequested { dialogue, speaker, node_index: 0 });
            }
            StoryEffect::At(ref location, ref script) => {
                let instance = instance.map(|(index, _)| (index, location.symbol));
                for position in step.resolve_location(game.level, location) {
                    let invocation =
                        ScriptInvocation { instance, ..ScriptInvocation::new(script.clone(), cause, position) };
                    requests.scripts.write(invocation.into_trigger(Some(hero)));
                }
            }
            StoryEffect::MoveParty(ref location) => {
                let party = [hero].into_iter().chain(game.actors.list_party_members(game.factions));
                for (entity, destination) in party.zip(step.resolve_location(game.level, location).into_iter().cycle())
                {
                    if game.get_actor(entity).position != destination {
                        requests.moves.write(MoveRequested { entity, destination, is_approximate: true });
                    }
                }
            }
            _ => {}
        }
    }
}

fn apply_travel_reveal_and_win(
    mut steps: MessageReader<StoryEffectStep>,
    content: Res<Content>,
    mut state: ResMut<GameState>,
    mut level: ResMut<Level>,
    mut level_exit: ResMut<PendingLevelExit>,
    mut events: ResMut<GameEvents>,
) {
    for step in steps.read() {
        match *step.get_effect() {
            StoryEffect::Travel(destination) => level_exit.0 = Some(LevelExit::To(destination)),
            StoryEffect::Reveal => level.reveal_terrain(&content),
            StoryEffect::Win => {
                state.status = GameStatus::Won;
                events.push(GameEvent::Won);
            }
            _ => {}
        }
    }
}
