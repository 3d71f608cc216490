//! The single-line JSON response to each command.

use bevy::prelude::World;
use serde_json::{Map, Value, json};

use super::CommandOutput;
use crate::{
    analysis::PlayerKnowledge,
    content::Stat,
    game::Game,
    localization,
    simulation::{Actor, GameStatus},
};

/// `messages` are the formatted events of the command.
pub fn to_json(world: &mut World, mut messages: Vec<String>, result: Result<CommandOutput, String>) -> Value {
    let hash = world.capture_snapshot().compute_hex_hash();
    world.read_game(|game| {
        let knowledge = PlayerKnowledge::new(game);
        let content = knowledge.content;
        let mut visible_actors = knowledge.visible_actors.clone();
        visible_actors.sort_by_key(|other| other.id);
        let mut response = json!({
            "ok": result.is_ok(),
            "turn": game.state.get_turn(),
            "hash": hash,
            "seed": game.state.seed,
            "depth": content[knowledge.get_level_id()].depth.unwrap_or(0),
            "fate": match game.state.status {
                GameStatus::Playing => "playing",
                GameStatus::Won => "won",
                GameStatus::Dead(_) => "dead",
            },
            "choices": knowledge.list_offered_perks().into_iter().map(|perk| content.get_key(perk)).collect::<Value>(),
            "threatened": knowledge.threatened_tiles,
            "talk": super::story::conversation_to_json(&knowledge),
            "time": knowledge.get_time().map(localization::format_time),
            "hero": creature_to_json(&knowledge.hero),
            "creatures": visible_actors.iter().map(creature_to_json).collect::<Value>(),
        });
        match result {
            Ok(CommandOutput { lines, prompt, extra_fields }) => {
                messages.extend(lines.into_iter().chain(prompt));
                for (key, value) in extra_fields {
                    response[key] = value;
                }
            }
            Err(error) => response["error"] = error.into(),
        }
        response["messages"] = messages.into();
        response
    })
}

fn creature_to_json(actor: &Actor) -> Value {
    let (stats, content) = (&actor.stats, actor.stats.content);
    let equipped_items =
        stats.equipment.0.iter().map(|&(slot, item)| (content.get_key(slot).into(), content.get_key(item).into()));
    let carried_items =
        actor.inventory.stacks.iter().map(|stack| (content.get_key(stack.item).into(), stack.count.into()));
    let mut creature = json!({
        "id": actor.id,
        "kind": content.get_key(actor.definition_id),
        "name": actor.get_definition().name,
        "x": actor.position.x,
        "y": actor.position.y,
        "hp": actor.get_health(),
        "mana": actor.mana,
        "xp": stats.experience.xp,
        "level": stats.experience.level,
        "gold": actor.inventory.gold,
        "mood": localization::describe_behavior(actor),
        "effects": stats.effects.0.iter().map(|active_effect| content.get_key(active_effect.effect)).collect::<Value>(),
        "side": format!("{:?}", actor.faction).to_lowercase(),
        "abilities": actor.list_activations().into_iter().filter_map(|activation| Some(content.get_key(activation.get_ability()?))).collect::<Value>(),
        "skills": actor.iter_known_skills().map(|(skill, level)| (content.get_key(skill).into(), level.into())).collect::<Map<_, _>>(),
        "equipment": equipped_items.collect::<Map<_, _>>(),
        "inventory": carried_items.collect::<Map<_, _>>(),
    });
    for stat in Stat::ALL {
        creature[stat.key()] = stats.get(stat).into();
    }
    creature
}
