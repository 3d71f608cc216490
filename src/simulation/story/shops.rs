//! Shop and chest transactions. The conditions of a script validate each transaction and pay its cost.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Condition, Id, Item, Script, Shop},
    simulation::{
        Action, ActionError, GameEvent, GameEvents, GameReader, GameState, InteractionRequested, Inventory, LazyParams,
        PaymentRequested, Simulate, SimulationSystems,
    },
};

/// `Buy` and `Sell` transfer one item; `Deposit` and `Withdraw` transfer a whole stack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Transaction {
    Buy(Id<Item>),
    Sell(Id<Item>),
    #[serde(rename = "Store")]
    Deposit(Id<Item>),
    #[serde(rename = "Fetch")]
    Withdraw(Id<Item>),
}

impl Transaction {
    pub fn get_item(self) -> Id<Item> {
        let (Transaction::Buy(item)
        | Transaction::Sell(item)
        | Transaction::Deposit(item)
        | Transaction::Withdraw(item)) = self;
        item
    }
}

pub struct ShopOffer {
    pub transaction: Transaction,
    /// The available item count.
    pub count: i32,
    /// The unit price; `None` for a chest transaction.
    pub price: Option<i32>,
}

impl GameReader<'_, '_> {
    fn compute_stock(&self, shop: Id<Shop>) -> BTreeMap<Id<Item>, i32> {
        let (mut stock, hero) = (self.state.shop_stock_deltas.get(&shop).cloned().unwrap_or_default(), self.get_hero());
        for entry in self.content[shop].stock.iter().filter(|entry| self.are_conditions_met(&hero, &entry.conditions)) {
            let count = stock.entry(entry.item).or_default();
            *count = count.saturating_add(entry.count);
        }
        stock
    }

    /// Returns the `Buy` offers of `shop` by ascending price, followed by its `Sell` offers.
    pub fn list_shop_offers(&self, shop: Id<Shop>) -> Vec<ShopOffer> {
        let content = self.content;
        let available_stock =
            self.compute_stock(shop).into_iter().filter(|&(item, count)| count > 0 && content[item].price.is_some());
        let mut offers: Vec<_> = available_stock
            .map(|(item, count)| ShopOffer { transaction: Transaction::Buy(item), count, price: content[item].price })
            .collect();
        offers.sort_by_key(|offer| offer.price);
        offers.extend(
            self.get_hero().inventory.stacks.iter().filter(|stack| !content[stack.item].is_quest_item).filter_map(
                |stack| {
                    let gold = content[stack.item].price? * content[shop].buy_percent / 100;
                    (gold > 0).then_some(ShopOffer {
                        transaction: Transaction::Sell(stack.item),
                        count: stack.count,
                        price: Some(gold),
                    })
                },
            ),
        );
        offers
    }

    /// Returns every offer of the active dialogue node, including those that the hero cannot afford.
    pub fn list_offers(&self) -> Vec<ShopOffer> {
        let Some(conversation) = self.get_conversation() else { return Vec::new() };
        let mut offers = conversation.node.shop.map_or_default(|shop| self.list_shop_offers(shop));
        if conversation.node.opens_chest {
            let withdrawals =
                self.state.chest.stacks.iter().map(|stack| (Transaction::Withdraw(stack.item), stack.count));
            let carried_stacks =
                self.get_hero().inventory.stacks.iter().filter(|stack| !self.content[stack.item].is_quest_item);
            let transactions =
                withdrawals.chain(carried_stacks.map(|stack| (Transaction::Deposit(stack.item), stack.count)));
            offers.extend(transactions.map(|(transaction, count)| ShopOffer { transaction, count, price: None }));
        }
        offers
    }

    /// Validates `transaction`, and returns its cost script, item count and gold amount.
    pub(in crate::simulation) fn check_transaction(
        &self,
        transaction: Transaction,
    ) -> Result<(Arc<Script>, i32, i32), ActionError> {
        let (hero, item, node) =
            (self.get_hero(), transaction.get_item(), self.get_conversation().map(|conversation| conversation.node));
        let error = match transaction {
            Transaction::Buy(_) | Transaction::Sell(_) if node.is_none_or(|node| node.shop.is_none()) => {
                ActionError::NoShop
            }
            Transaction::Deposit(_) | Transaction::Withdraw(_) if node.is_none_or(|node| !node.opens_chest) => {
                ActionError::NoChest
            }
            Transaction::Buy(_) => ActionError::NotForSale(item),
            Transaction::Withdraw(_) => ActionError::NotStored(item),
            Transaction::Sell(_) | Transaction::Deposit(_) => {
                hero.check_can_give_up(item).err().unwrap_or(ActionError::NotSellable(item))
            }
        };
        let offer = self.list_offers().into_iter().find(|offer| offer.transaction == transaction).ok_or(error)?;
        let (count, gold) = offer.price.map_or((offer.count, 0), |gold| (1, gold));
        let is_acquisition = matches!(transaction, Transaction::Buy(_) | Transaction::Withdraw(_));
        let cost_script = Script::new_story_script(
            vec![if is_acquisition { Condition::Gold(gold) } else { Condition::Spends(item, count) }],
            Vec::new(),
        );
        self.check_conditions(&hero, &cost_script.conditions)?;
        if is_acquisition {
            hero.check_inventory_space(item)?;
        }
        Ok((cost_script, count, gold))
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, execute_transactions.in_set(SimulationSystems::Interactions));
}

fn execute_transactions(
    mut interactions: MessageReader<InteractionRequested>,
    mut params: LazyParams<(GameReader, (ResMut<GameState>, Query<&'static mut Inventory>))>,
    mut events: ResMut<GameEvents>,
    mut payments: MessageWriter<PaymentRequested>,
) -> Result {
    for &InteractionRequested { entity: hero, action } in interactions.read() {
        let Action::Transact(transaction) = action else { continue };
        let game = params.p0();
        let (script, count, gold) = game.check_transaction(transaction).expect("the transaction was validated");
        let (item, shop) =
            (transaction.get_item(), game.get_conversation().and_then(|conversation| conversation.node.shop));
        payments.write(PaymentRequested { payer: hero, script, ability: None });

        let (mut state, mut inventories) = params.p1();
        let mut inventory = inventories.get_mut(hero)?;
        let stock_change = if let Transaction::Buy(_) | Transaction::Withdraw(_) = transaction {
            inventory.add(item, count);
            -count
        } else {
            inventory.gold = inventory.gold.saturating_add(gold);
            count
        };
        if let (Some(shop), Transaction::Buy(_) | Transaction::Sell(_)) = (shop, transaction) {
            let stock_delta = state.shop_stock_deltas.entry(shop).or_default().entry(item).or_default();
            *stock_delta = stock_delta.saturating_add(stock_change);
        } else {
            state.chest.add(item, stock_change);
        }
        events.push(GameEvent::TransactionCompleted { transaction, count, gold });
    }
    Ok(())
}
