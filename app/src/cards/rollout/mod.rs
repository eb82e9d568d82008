//! A guarded rollout's figures, and its part of the canary's form.

mod figures;
mod form;
mod table;

pub use figures::{Causes, Charts, Steps};
pub use form::{GuardFields, GuardMode};
pub use table::{RolloutsCard, name_of, tone_of};
