//! Runs the inspector over sealed packages, and reads its results back.

mod examine;
mod job;
mod notices;
mod overview;
mod period;
mod reading;
mod reinspection;
pub(crate) mod routes;
mod store;
mod verifier;

pub use overview::{CheckCounts, Overview, TopEntry, TopResource, Trend, VersionVerdicts};
pub use period::Period;
pub use reading::{Changes, InspectedPage, InspectedRow, InspectionQuery, InspectionView, Line};
pub use reinspection::{Progress, Reinspected};
pub use store::{Stored, Trigger};
