//! The inspector's verdicts, findings and figures.

mod filter;
mod findings;
mod labels;
mod tables;

pub use filter::{FilterForm, InspectorFilter, PromptField};
pub use findings::{Lines, Summary};
pub use labels::{VerdictBadge, check_name, wording};
pub use tables::{Count, MinimumActions, TopEntries, TopResources, Versions};
