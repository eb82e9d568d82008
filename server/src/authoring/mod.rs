//! Drafts that are written in the console, and trying a prompt out.

mod drafts;
mod playground;
pub(crate) mod routes;
mod store;

pub use drafts::{Draft, DraftCheck, Edit, Freeze, NewDraft};
pub use playground::Candidate;
