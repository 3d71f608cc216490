//! The story: prefabs and their map events, dialogue, shops and quests, all implemented with scripts.

use bevy::prelude::*;

pub mod dialogue;
pub mod map_events;
mod prefab_parts;
mod prefab_state;
mod prefab_update;
pub mod quests;
pub mod shops;
pub mod story_effects;

pub use dialogue::{Conversation, DialogueReply, DialogueState, Speaker};
pub use map_events::PendingMapTriggers;
pub use prefab_parts::{ErasedObject, ErasedPart};
pub use prefab_state::PrefabState;
pub use prefab_update::OverwrittenTile;
pub use shops::{ShopOffer, Transaction};

pub fn plugin(app: &mut App) {
    app.add_plugins((dialogue::plugin, map_events::plugin, quests::plugin, shops::plugin, story_effects::plugin));
}
