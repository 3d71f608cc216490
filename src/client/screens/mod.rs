//! Modal pages drawn over the map. Each has a list of entries and the details of the selected entry.

mod character;
mod context;
mod ending;
mod help;
mod inventory;
mod layout;
mod main_menu;
mod page;
mod party;
mod records;
mod settings;
mod story;

pub use context::PageContext;
pub use page::PageEntry;

use super::{action::InputAction, screen::PageId};
use crate::{analysis::PlayerKnowledge, localization::LogTone};
use page::{EntryDetail, Page};

pub fn build_page(context: &PageContext, knowledge: Option<&PlayerKnowledge>) -> Option<Page> {
    let mut page = match context.ui.screen.get_page()? {
        PageId::Title => main_menu::build_title_page(context),
        PageId::Saves => main_menu::build_saves_page(context),
        PageId::ConfirmDelete(index) => main_menu::build_delete_save_page(context, index)?,
        PageId::ConfirmPackChange(index) => main_menu::build_change_packs_page(context, index)?,
        PageId::Classes => main_menu::build_classes_page(context),
        PageId::Menu => main_menu::build_pause_page(context, knowledge?),
        PageId::Seed => main_menu::build_seed_page(),
        PageId::Packs => main_menu::build_packs_page(context),
        PageId::GameOver => ending::build_game_over_page(context, knowledge?),
        PageId::Epilogue(page_index) => ending::build_epilogue_page(knowledge?, page_index),
        PageId::RunHistory => records::build_run_history_page(context),
        PageId::Bestiary => records::build_bestiary_page(context),
        PageId::Settings => settings::build_settings_page(context),
        PageId::KeyBindings => settings::build_key_bindings_page(context),
        PageId::Rebind(binding) => settings::build_rebind_page(binding),
        PageId::Dialogue => story::build_dialogue_page(knowledge?, &context.ui)?,
        PageId::ConfirmIntent(intent) => story::build_confirmation_page(knowledge?, intent),
        PageId::Journal => story::build_journal_page(knowledge?, &context.ui),
        PageId::Destinations => story::build_travel_page(knowledge?, &context.ui),
        PageId::Help => help::build_help_page(context),
        PageId::MessageLog => records::build_messages_page(context),
        PageId::Commands => help::build_commands_page(),
        PageId::Abilities => inventory::build_abilities_page(knowledge?, &context.ui),
        PageId::Party(actor_id) => party::build_party_page(knowledge?, actor_id, &context.ui),
        PageId::Inventory => inventory::build_inventory_page(knowledge?, &context.ui),
        PageId::CharacterSheet(actor_id) => character::build_character_page(knowledge?, actor_id, &context.ui),
        PageId::Perks => character::build_perks_page(knowledge?, &context.ui),
    };
    // Replays are read-only, so remove the gameplay actions.
    if context.replay_viewer.is_some() {
        let is_gameplay_action = |action: &InputAction| {
            matches!(
                action,
                InputAction::SubmitIntent(_) | InputAction::Activate(_) | InputAction::Aim | InputAction::Travel(_)
            )
        };
        for entry in &mut page.entries {
            entry.action.take_if(|action| is_gameplay_action(action));
            entry.secondary_actions.retain(|secondary_action| !is_gameplay_action(&secondary_action.action));
        }
    }
    if knowledge.is_none() {
        page.backdrop.clone_from(&context.content.rules.title_picture);
    }
    if let Some(error) = &context.ui.page.error_message {
        page.details.push(EntryDetail::Line(LogTone::Bad.create_line(error)));
    }
    Some(page)
}
