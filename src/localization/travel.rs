//! Text for travel interruptions and landmarks.

use super::{describe_action_error, describe_object, format_definite_name, format_offset};
use crate::{
    analysis::{ActionWarning, Danger, Landmark, PlayerKnowledge, TravelInterruption},
    content::{Appearance, Tables},
    simulation::{ActionError, ActorId, GroundObjectKind},
};

const MAX_LISTED_LANDMARKS: usize = 4;

pub fn describe_interruption(knowledge: &PlayerKnowledge, interruption: TravelInterruption) -> String {
    match interruption {
        TravelInterruption::Arrived => "You are there.".into(),
        TravelInterruption::Danger(danger) => format!("You stop: {}.", describe_danger(knowledge, danger)),
        TravelInterruption::Hazard(position) => {
            let cloud =
                knowledge.get_harmful_cloud(position).map(|cloud| format!("the {}", knowledge.content[cloud].name));
            let hazard = match knowledge.get_tile(position) {
                _ if knowledge.threatened_tiles.contains(&position) => "an announced attack".into(),
                Some(tile) if cloud.is_none() && knowledge.is_hazard(position) => format!("the {}", tile.name),
                _ => cloud.unwrap_or("a harmful cloud".into()),
            };
            format!(
                "You stop: the only way leads through {hazard}, {}.",
                format_offset(knowledge.hero.position, position)
            )
        }
        TravelInterruption::InventoryFull(item) => {
            format!("You stop: your inventory is full, so you cannot take the {}.", knowledge.content[item].name)
        }
        TravelInterruption::NoProgress => "You stop: the way keeps leading you back.".into(),
        TravelInterruption::Explored => describe_explored_level(knowledge),
        TravelInterruption::NoPath => "You know no way there.".into(),
        TravelInterruption::GameOver => describe_action_error(knowledge.content, ActionError::GameOver),
    }
}

fn describe_danger(knowledge: &PlayerKnowledge, danger: Danger) -> String {
    let get_name =
        |id: ActorId| knowledge.find_actor(id).map_or_default(|actor| format_definite_name(actor.get_definition()));
    let get_offset = |id: ActorId| {
        knowledge.find_actor(id).map_or_default(|actor| format_offset(knowledge.hero.position, actor.position))
    };
    match danger {
        Danger::OnTelegraphedTile => "an announced attack is about to hit your tile".into(),
        Danger::InCloud(cloud) => format!("you are standing in the {}", knowledge.content[cloud].name),
        Danger::LowHealth => {
            format!("you are down to {} of {} health", knowledge.hero.get_health(), knowledge.hero.get_max_hp())
        }
        Danger::Telegraph => "an enemy has announced an attack".into(),
        Danger::Threat { id, .. } => format!("{} is in view", get_name(id)),
        Danger::MovementImpaired => "you cannot walk as you mean to".into(),
        Danger::CompanionFighting(id) => format!("{} is in a fight, {}", get_name(id), get_offset(id)),
        Danger::Damaged(id) if id == knowledge.hero.id => "you are losing health".into(),
        Danger::Damaged(id) => format!("{} is losing health, {}", get_name(id), get_offset(id)),
    }
}

/// Lists the locks and supplies that remain after auto-explore finishes.
fn describe_explored_level(knowledge: &PlayerKnowledge) -> String {
    let mut remaining_landmarks = Vec::new();
    for (position, landmark) in knowledge.list_landmarks() {
        let note = match landmark {
            Landmark::Tile(_) if knowledge.can_unlock(position) => ", you can unlock it".into(),
            Landmark::Tile(tile) if let Some(key) = tile.key => format!(", needs the {}", knowledge.content[key].name),
            Landmark::Loot(GroundObjectKind::Item(stack)) if knowledge.is_useful_supply(stack.item) => String::new(),
            _ => continue,
        };
        let (name, _) = describe_landmark(knowledge.content, &landmark);
        remaining_landmarks.push(format!("{name} ({}{note})", format_offset(knowledge.hero.position, position)));
    }
    if remaining_landmarks.is_empty() {
        return "There is nothing left to explore within reach.".into();
    }
    let omitted_count = remaining_landmarks.len().saturating_sub(MAX_LISTED_LANDMARKS);
    remaining_landmarks.truncate(MAX_LISTED_LANDMARKS);
    if omitted_count > 0 {
        remaining_landmarks.push(format!("and {omitted_count} more"));
    }
    format!("No new ground is in reach. Still here: {}.", remaining_landmarks.join("; "))
}

pub fn describe_landmark<'a>(content: &'a Tables, landmark: &Landmark<'a>) -> (String, &'a Appearance) {
    match *landmark {
        Landmark::Npc(npc) => (npc.get_definition().name.to_string(), &npc.get_definition().appearance),
        Landmark::Loot(object_kind) => (describe_object(content, object_kind), object_kind.get_appearance(content)),
        Landmark::Tile(tile) => (tile.name.to_string(), &tile.appearance),
    }
}

/// The line that a preview shows for its `landing_hazard`.
pub fn describe_landing_hazard(content: &Tables, hazard: ActionWarning) -> Option<String> {
    let name = match hazard {
        ActionWarning::Cloud(cloud) => &content[cloud].name,
        ActionWarning::Terrain(tile) => &content[tile].name,
        _ => return None,
    };
    Some(format!("You would land in the {name}!"))
}
