//! Capturing and sealing packages, the log that vouches for them, and reading them back.

mod capture;
mod codec;
mod comparison;
mod counters;
mod erasures;
mod export;
mod holds;
pub(crate) mod log;
mod opened;
mod proof;
mod reading;
mod report;
mod retention;
pub(crate) mod routes;
mod sealer;
mod store;

pub(crate) use capture::{Capture, Need, Windows, not_sealed};
pub use comparison::{Cases, Change, Comparison, ComparisonQuery, Cost, Pair, StageOutcome};
pub(crate) use counters::{Counter, Counters, Place};
pub use export::ExportQuery;
pub use holds::{Hold, HoldInForce, HoldRequest};
pub(crate) use opened::Opened;
pub use proof::Proof;
pub(crate) use reading::check_period;
pub use reading::{EvidenceStatus, LoggedAct, PackagePage, PackageQuery, PackageRow, PackageView};
pub(crate) use report::REPORTING_PERIOD;
pub use retention::{Erased, ErasureRequest};
pub(crate) use sealer::Sealer;
