//! Scores on real traffic: by version and over time, in pairs, and one by one.

mod alarms;
mod monitors;
mod pairs;
mod scores;

pub use alarms::alarm_notice;
pub use monitors::{CallsCard, MonitorsCard};
pub use pairs::PairsCard;
pub use scores::{ScoreCharts, ScoreList, spelt};
