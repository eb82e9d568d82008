//! The services that the gateway and several features use. Features meet here, and nowhere else.

mod counters;
mod log;
mod monitoring;
mod observations;
mod outbox;
mod prompts;
mod providers;
mod saved_file;
mod scopes;
mod scores;
mod sealer;
mod snapshot;
pub mod telemetry;
mod token_limits;

pub(crate) use counters::Counter;
pub use counters::Counters;
pub use log::{LoggedAct, PackageRow, PackageView, SignedLog};
pub(crate) use log::{Opened, logged_acts, summary};
pub(crate) use monitoring::Monitoring;
pub use observations::Observations;
pub(crate) use observations::Watch;
pub(crate) use outbox::Endpoints;
pub use outbox::{EndpointSummary, Outbox};
pub use prompts::{Prompts, Seen};
pub(crate) use prompts::{SuiteAuthor, runnable_content};
pub(crate) use providers::{Provider, Providers, Route, model_of};
pub(crate) use saved_file::SavedFile;
pub use scopes::RequestedScopes;
pub use scores::Scores;
pub use sealer::Sealer;
pub(crate) use sealer::{Capture, Room, SealReason, SealingQueue, not_sealed};
pub(crate) use snapshot::SavedSnapshot;
pub use snapshot::Snapshots;
pub(crate) use token_limits::Payer;
pub use token_limits::TokenLimits;
