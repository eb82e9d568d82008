//! What every page is built from. Their looks are in `style/components.css`.

mod chart;
mod forms;
mod keys;
mod layout;
mod notice;
pub mod numbers;
mod values;

pub use chart::{ChartLine, LineChart, PointDetail};
pub use forms::{
    Choice, Field, PeriodFields, PostForm, ReasonField, TextArea, may, may_on, reads_text, viewer,
};
pub use keys::KeySearch;
pub use layout::{Card, Empty, Fact, Heading, Pager, Table};
pub use notice::{FormOutcome, Notice};
pub use values::{Badge, Hash, Prose, StateBadge, Time, Tone};
