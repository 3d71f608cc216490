//! The help page and the console command reference.

use super::{
    context::PageContext,
    page::{EntryDetail, Page, PageEntry, PageLayout, get_selected},
};
use crate::{console::COMMANDS, localization::LogTone};

/// Topic titles with their `(description, keys)` lines. A line with empty `keys` is shown as a paragraph.
/// In `keys`, `{id}` is a placeholder for the key of the binding with that id.
const TOPICS: [(&str, &[(&str, &str)]); 8] = [
    (
        "Moving and fighting",
        &[
            ("Step, attack, open, talk", "{north} {west} {south} {east}, or the keypad"),
            ("Diagonally", "{northwest} {northeast} {southwest} {southeast}"),
            ("Wait a turn", "{wait}"),
            ("Attack the nearest foe in range", "{attack}"),
            ("Aim your weapon", "{aim}"),
            ("Use what is on the hotbar", "{hotbar_1} to {hotbar_10}; again to confirm"),
            ("Explore until something turns up", "{explore}"),
            ("Take the stairs, or walk to them", "{down} and {up}"),
            ("Travel to a known place", "{places}"),
            ("Go home, or back", "{home}"),
            ("Take an item", "{take}"),
            ("Take an item or the stairs", "Enter"),
        ],
    ),
    (
        "Looking and choosing",
        &[
            ("Look, with the odds both ways", "{look}"),
            ("Pack: equip, drink, throw, drop", "{pack}"),
            ("Abilities and supplies", "{abilities}"),
            ("Orders, trade and talk", "{orders}"),
            ("Character sheet", "{sheet}"),
            ("Level-up choice", "{perks}"),
            ("Journal", "{journal}"),
            ("Messages, with the dice", "{messages}"),
            ("Bestiary", "{bestiary}"),
            ("Zoom; full screen", "{zoom_in} {zoom_out}; {full_screen}"),
            ("Help", "{help}"),
            ("Menu and settings, or go back", "Esc"),
        ],
    ),
    (
        "The mouse",
        &[
            ("Walk there, attack or talk", "click"),
            ("Travel far", "click the minimap"),
            ("Take, use stairs or wait", "click the hero"),
            ("What is that?", "point at it"),
            ("The arithmetic", "right-click"),
            ("Go back", "right-click"),
            ("Zoom or scroll", "wheel"),
        ],
    ),
    (
        "Staying alive",
        &[
            (
                "Waiting heals nothing. Health and mana come back as you see new ground, reach new depths and gain levels.",
                "",
            ),
            ("A foe marked zZ or ? has not noticed you. You cannot miss it, and the damage is at least doubled.", ""),
            ("In a doorway or corridor few can reach you at once.", ""),
            ("Whoever steps into reach takes the first blow, so let them come.", ""),
            ("Look before you fight: some foes shrug off edges, and break under a mace.", ""),
        ],
    ),
    (
        "The ground",
        &[
            ("Red tiles are where a great blow will land. Step off them, or stun whoever is winding up.", ""),
            ("Fire runs through grass, webs, doors and gas. Water puts it out, carries lightning and freezes.", ""),
            ("Tall grass and smoke block sight, and help you go unnoticed.", ""),
            ("A trap that you have found is safe for you, and not for whoever chases you.", ""),
            ("Point at any tile to learn what it does.", ""),
        ],
    ),
    (
        "Friends and foes",
        &[
            ("Most creatures weigh a fight. Look at one to read its mind; its sheet has the arithmetic.", ""),
            ("A foe who flees or surrenders is worth as much as a dead one. Threats and bribes help it decide.", ""),
            ("Talk to a waiting companion to bring them along, and walk into a fallen one to help them up.", ""),
            ("Companions refuse what is against their character. Asking costs no time.", ""),
        ],
    ),
    (
        "Saving",
        &[
            ("The game saves itself as you play. Close the window whenever you like, and pick Continue next time.", ""),
            (
                "Each game has a save of its own, so starting another loses nothing. Death is final, unless you chose otherwise.",
                "",
            ),
        ],
    ),
    (
        "For designers",
        &[
            ("Console", "{console}"),
            ("Complete a word; earlier lines", "Tab; ↑ and ↓"),
            ("Inspect what is under the cursor", "{inspect}"),
            ("In the console, try reveal, rebuild, rewind and spawn. They make the game a practice one.", ""),
        ],
    ),
];

pub fn build_help_page(context: &PageContext) -> Page {
    let lines = get_selected(&TOPICS, &context.ui).into_iter().flat_map(|(_, lines)| lines.iter());
    let details = lines.flat_map(|&(description, keys)| match keys {
        "" => vec![EntryDetail::Line(LogTone::Plain.create_line(description)), EntryDetail::Separator],
        _ => vec![EntryDetail::Pair(
            description.into(),
            LogTone::Treasure.create_line(context.get_key_bindings().substitute_key_placeholders(keys)),
        )],
    });
    let entries = TOPICS.iter().map(|(topic, _)| PageEntry::new(*topic));
    Page { title: "Help".into(), entries: entries.collect(), details: details.collect(), ..Page::default() }
}

pub fn build_commands_page() -> Page {
    let entries = COMMANDS.iter().map(|&(usage, description, _)| PageEntry::new(usage).with_value(description));
    Page { title: "Console commands".into(), layout: PageLayout::List, entries: entries.collect(), ..Page::default() }
}
