//! Generates random intents, valid or invalid, to find crashes.

use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};

use crate::{
    analysis::{Pathfinder, PlayerKnowledge},
    content::StairDirection,
    grid::{Direction, GridPosition, Rng, create_rng_stream},
    simulation::{Activation, ActorId, Intent, Order, Trade, Transaction},
};

#[derive(Default)]
pub struct RandomPolicy(Option<Rng>);

impl RandomPolicy {
    pub fn choose_intent(&mut self, knowledge: &PlayerKnowledge, pathfinder: &mut Pathfinder) -> Intent {
        let rng = self.0.get_or_insert_with(|| create_rng_stream(knowledge.get_state().seed, "monkey"));
        // A random walk stays near the start, so half of the intents try to make progress.
        let progress_intent = if rng.random() { choose_progress_intent(knowledge, pathfinder, rng) } else { None };
        progress_intent.or_else(|| choose_random_intent(knowledge, rng)).unwrap_or(Intent::Wait)
    }
}

fn choose_progress_intent(knowledge: &PlayerKnowledge, pathfinder: &mut Pathfinder, rng: &mut Rng) -> Option<Intent> {
    if let Some(dialogue_state) = knowledge.get_conversation() {
        let transaction = match knowledge.list_offers().choose(rng) {
            Some(offer) if rng.random::<bool>() => Some(Intent::Transact(offer.transaction)),
            _ => None,
        };
        return transaction.or(Some(Intent::Reply(rng.random_range(0..=dialogue_state.replies.len()))));
    }
    let is_down_exit = |position: GridPosition| knowledge.get_stair_direction(position) == Some(StairDirection::Down);
    let is_goal = |position: GridPosition| {
        is_down_exit(position)
            || knowledge.is_frontier(position)
            || knowledge.list_enemies().any(|enemy| enemy.position == position)
    };
    if is_down_exit(knowledge.hero.position) {
        Some(Intent::UseStairs)
    } else {
        pathfinder.find_first_step(knowledge, is_goal).map(|(_, direction)| Intent::Move(direction))
    }
}

fn choose_random_intent(knowledge: &PlayerKnowledge, rng: &mut Rng) -> Option<Intent> {
    let (content, hero) = (knowledge.content, &knowledge.hero);
    let (direction, other) = (*Direction::ALL.choose(rng)?, knowledge.visible_actors.choose(rng));
    let nearby_position =
        GridPosition::new(hero.position.x + rng.random_range(-4..=4), hero.position.y + rng.random_range(-4..=4));
    let target = match other {
        Some(other) if rng.random::<bool>() => other.position,
        _ => nearby_position,
    };
    let actor_id = other.map_or(ActorId(rng.random_range(0..50)), |other| other.id);
    let carried_item = match hero.inventory.stacks.choose(rng) {
        Some(stack) if rng.random_ratio(7, 8) => Some(stack.item),
        _ => None,
    };
    let item = carried_item.or_else(|| content.items.iter().map(|(item, _)| item).choose(rng))?;
    let ally = knowledge.list_companions().choose(rng).map_or(actor_id, |ally| ally.id);
    Some(match rng.random_range(0..22) {
        0 => Intent::MoveOrSwap(direction),
        1 => Intent::Jump(direction),
        2 => Intent::Attack(target),
        3 => Intent::Take,
        4 => Intent::Drop(item),
        5 => Intent::Equip(item),
        6 => Intent::Unequip(content.slots.iter().choose(rng)?.0),
        7..=9 => Intent::Activate(*hero.list_activations().choose(rng)?, Some(target)),
        10 => Intent::Activate(Activation::Throw(item), Some(target)),
        11 => Intent::UseStairs,
        12 => Intent::ChoosePerk(*knowledge.list_offered_perks().choose(rng)?),
        13 => Intent::Order(
            ally,
            *[Order::Follow, Order::Hold, Order::Retreat, Order::Attack(actor_id), Order::Fetch(target)].choose(rng)?,
        ),
        14 => Intent::Trade(ally, *[Trade::Give(item), Trade::Equip(item), Trade::Take(item)].choose(rng)?),
        15 => Intent::Talk(target),
        16 => Intent::Transact(
            *[Transaction::Buy(item), Transaction::Sell(item), Transaction::Deposit(item), Transaction::Withdraw(item)]
                .choose(rng)?,
        ),
        17 => Intent::ApplyItem(item, hero.position + direction),
        18 if rng.random_ratio(1, 4) => Intent::Recall,
        19 => Intent::EndDialogue,
        _ => Intent::Move(direction),
    })
}
