//! Companions: recruitment, orders, trade, downing and revival.

use bevy::prelude::*;

pub mod downed;
pub mod membership;
pub mod orders;
pub mod trade;

pub use orders::{Order, OrderRejection};
pub use trade::Trade;

pub fn plugin(app: &mut App) {
    app.add_plugins((downed::plugin, orders::plugin, trade::plugin, membership::plugin));
}
