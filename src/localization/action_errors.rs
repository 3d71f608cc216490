//! Text for action errors and confirmation prompts.

use super::{behavior::describe_order_rejection, capitalize, format_definite_name, scripts::describe_condition};
use crate::{
    analysis::ActionWarning,
    content::{Tables, TargetKind},
    simulation::{ActionError, Activation},
};

pub fn describe_action_error(content: &Tables, error: ActionError) -> String {
    match error {
        ActionError::GameOver => "The game is over.".into(),
        ActionError::EdgeOfMap => "That is off the map.".into(),
        ActionError::Blocked(tile) => format!("The {} is in the way.", content[tile].name),
        ActionError::Locked(tile, key) => {
            format!("The {} will not open: you have no {}.", content[tile].name, content[key].name)
        }
        ActionError::NotVisible => "You cannot see there.".into(),
        ActionError::NeedsTarget => "It needs a target.".into(),
        ActionError::NoTarget(TargetKind::Ally) => "There is no friend there.".into(),
        ActionError::NoTarget(TargetKind::Corpse) => "There is no corpse there.".into(),
        ActionError::NoTarget(_) => "There is no enemy there.".into(),
        ActionError::AbilityNotKnown(ability) => format!("You do not know {}.", content[ability].name),
        ActionError::OnCooldown(1) => "It is ready again in 1 turn.".into(),
        ActionError::OnCooldown(turns) => format!("It is ready again in {turns} turns."),
        ActionError::AlreadyUsedOnLevel => "It comes back when you reach a new level of the dungeon.".into(),
        ActionError::NeedsMana(shortfall) => format!("You need {shortfall} more mana."),
        ActionError::NeedsGold(shortfall) => format!("You need {shortfall} more gold."),
        ActionError::NeedsWeapon(weapon_kind) => format!("You need a {weapon_kind} in hand."),
        ActionError::HealthTooHigh(percent) => format!("It works only below {percent}% health."),
        ActionError::Custom(reason) => reason.to_string(),
        ActionError::NotACompanion => "That is not one of your companions.".into(),
        ActionError::OrderRejected(definition_id, reason) => describe_order_rejection(content, definition_id, reason),
        ActionError::NotOwned(definition_id, item) => {
            format!("{} has no {}.", capitalize(&format_definite_name(&content[definition_id])), content[item].name)
        }
        ActionError::ImmuneToMorale(definition_id) => {
            format!("That means nothing to {}.", format_definite_name(&content[definition_id]))
        }
        ActionError::TooManySummons => "You can hold no more servants.".into(),
        ActionError::SkillKnown(skill) => format!("You know {} already.", content[skill].name),
        ActionError::TooManySkills(max_skills) => format!("You can know no more than {max_skills} skills."),
        ActionError::OutOfRange(1) => "Too far: it reaches only the next tile.".into(),
        ActionError::OutOfRange(range) => format!("Too far: it reaches {range} tiles."),
        ActionError::NoLineOfFire => "Something is in the line of fire.".into(),
        ActionError::NothingToTake => "There is nothing here to take.".into(),
        ActionError::InventoryFull(stack_count) => format!("The pack is full: it holds {stack_count} stacks."),
        ActionError::NotCarried(item) => format!("There is no {} in your pack.", content[item].name),
        ActionError::NotEquippable(item) => format!("The {} cannot be equipped.", content[item].name),
        ActionError::NotUsable(activation @ Activation::Throw(_)) => {
            format!("The {} is not for throwing.", activation.get_name_and_appearance(content).0)
        }
        ActionError::NotUsable(activation) => {
            format!("The {} cannot be used.", activation.get_name_and_appearance(content).0)
        }
        ActionError::SlotEmpty(slot) => format!("Your {} slot is empty.", content[slot].name),
        ActionError::NoStairs => "There are no stairs here.".into(),
        ActionError::NoPendingPerkChoice => "You have no level-up choice to make.".into(),
        ActionError::PerkNotOffered(perk) => format!("{} is not on offer this time.", content[perk].name),
        ActionError::NoSuchCreature(id) => format!("No creature on this level has the id {}.", id.0),
        ActionError::NeedsItems(item, shortfall) => format!("You need {shortfall} more of the {}.", content[item].name),
        ActionError::ConditionNotMet(condition) => capitalize(&describe_condition(content, &condition)) + ".",
        ActionError::QuestItem(item) => format!("You will need the {}. It takes no room.", content[item].name),
        ActionError::NoDialogueTarget => "Nobody there has anything to say.".into(),
        ActionError::NoActiveDialogue => "You are not talking to anyone.".into(),
        ActionError::NoSuchReply(0) => "There is nothing more to say.".into(),
        ActionError::NoSuchReply(count) => format!("The replies run from 1 to {count}."),
        ActionError::NoShop => "Nobody is trading with you. Talk to a shopkeeper first.".into(),
        ActionError::NoChest => "Your chest is not open. Walk into it first.".into(),
        ActionError::NotForSale(item) => format!("There is no {} for sale.", content[item].name),
        ActionError::NotSellable(item) => format!("The shop will pay nothing for the {}.", content[item].name),
        ActionError::NotStored(item) => format!("There is no {} in the chest.", content[item].name),
        ActionError::NoEffect => "Nothing would come of that.".into(),
        ActionError::NoChasm => "There is no chasm there.".into(),
        ActionError::NoLevelBelow => "It has no bottom that you would survive.".into(),
        ActionError::NoReturnPath => "There would be no way back from there.".into(),
        ActionError::NoHome => "You have no home to go to.".into(),
        ActionError::NoReturnLocation => "You are home, and have no place in the depths to go back to.".into(),
        ActionError::EnemiesNearby => "You cannot go home with a foe in sight.".into(),
        ActionError::Immobilized(definition_id, effect) => {
            format!(
                "You cannot swap places with {}, who is held by the {}.",
                format_definite_name(&content[definition_id]),
                content[effect].name
            )
        }
        ActionError::Occupied => "Someone is standing there.".into(),
        ActionError::Immune(definition_id, effect) => {
            format!(
                "{} is immune to {}.",
                capitalize(&format_definite_name(&content[definition_id])),
                content[effect].name
            )
        }
    }
}

pub fn describe_warning(content: &Tables, warning: ActionWarning) -> String {
    match warning {
        ActionWarning::Cloud(cloud) => format!("Step into the {}?", content[cloud].name),
        ActionWarning::Terrain(tile) => format!("Step into the {}?", content[tile].name),
        ActionWarning::Fall => format!(
            "Jump? You will land a level below, and lose {}% of your health.",
            content.rules.tactics.fall_damage
        ),
        ActionWarning::FriendlyFire(definition_id) => {
            format!("This will harm {}. Do it?", format_definite_name(&content[definition_id]))
        }
        ActionWarning::WastedItem(item) => {
            format!("The {} would do nothing for you now. Use it up?", content[item].name)
        }
        ActionWarning::SelfDamage => "This will harm you too. Do it?".into(),
    }
}
