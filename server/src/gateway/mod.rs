//! The request path. It selects from a snapshot; only sealing and shadow runs use the database.

mod call;
mod enforce;
mod exchange;
mod models;
mod own_calls;
mod reports;
mod select;
mod shadow;
mod stream;
mod trial;

pub use call::ModelCalls;
pub(crate) use exchange::{chat_completions, messages, refusal};
pub(crate) use models::list_models;
pub(crate) use own_calls::{Answered, Question, Unanswered};
pub(crate) use reports::{REPORTING_PERIOD, reportable};
pub use select::Gateway;
pub use shadow::{ShadowStatus, Shadows};
pub use trial::TrialEvent;
