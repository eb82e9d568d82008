//! What every page is built from. Their looks are in `style/components.css`.

mod chart;
mod forms;
mod keys;
mod layout;
mod navigation;
mod notice;
pub mod numbers;
mod values;

pub use chart::{Chart, ChartLine, ChartPoint, Colour, TimeAxis, Unit};
pub use forms::{
    Choice, Field, ModelInput, PeriodFields, PostForm, ReasonField, Select, TextArea, TimeField,
    may, may_on, reads_text, viewer,
};
pub use keys::KeySearch;
pub use layout::{Card, Empty, Fact, Heading, Pager, Switch, Table};
pub use navigation::Navigation;
pub use notice::{FormOutcome, Notice};
pub use values::{Badge, CopyButton, Hash, Prose, StateBadge, Time, Tone, role_name, scope_name};
