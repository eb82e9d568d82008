//! What differs in two versions, and in their answers.

mod changes;
mod traffic;

pub use changes::Changes;
pub use traffic::{Costs, Outcomes, Pairs, ReplayForm, Summary};
