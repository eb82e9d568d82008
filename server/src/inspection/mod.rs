//! Runs the inspector over sealed packages, and reads its results back.

mod examine;
mod job;
mod notices;
mod overview;
mod reading;
mod reinspection;
pub(crate) mod routes;
mod store;
mod verifier;

pub use overview::{CheckCounts, Overview, Period, TopEntry, TopResource, Trend, VersionVerdicts};
pub use reading::{Changes, InspectedPage, InspectedRow, InspectionQuery, InspectionView, Line};
pub use reinspection::{Progress, Reinspected};
pub use store::{Stored, Trigger};
