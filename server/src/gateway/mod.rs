//! The request path. It selects from a snapshot; only sealing, shadows and monitors use the database.

mod admission;
mod allowance;
mod bill;
mod call;
mod enforce;
mod exchange;
mod failover;
mod lanes;
mod models;
mod monitors;
mod own_calls;
mod pacer;
mod pairs;
mod reports;
mod request;
mod select;
mod shadow;
mod shadow_run;
mod stream;
mod trial;

pub(crate) use admission::Admission;
pub use call::ModelCalls;
pub(crate) use exchange::{answer, refusal};
pub(crate) use models::{count_tokens, list_models, one_model};
pub use monitors::Monitors;
pub(crate) use monitors::{ScoredAnswer, Scoring};
pub(crate) use own_calls::{Answered, Question};
pub(crate) use reports::{REPORTING_PERIOD, reportable};
pub use select::Gateway;
pub use shadow::{ShadowStatus, Shadows};
pub use trial::TrialEvent;
