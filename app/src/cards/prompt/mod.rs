//! What a prompt has used, and how to call it.

mod figures;
mod snippets;
mod suite;
mod usage;

pub use figures::dollars;
pub use snippets::Snippets;
pub use suite::SuiteCard;
pub use usage::VersionUsage;
