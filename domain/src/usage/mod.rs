//! What each version of a prompt has used: assemblies, tokens and money.

mod price;
mod recent;

mod tally;

pub use price::{Cost, Price, Prices};
pub use recent::{CallHealth, TrafficCounts};

pub use tally::{Figures, Purpose, Tally};
