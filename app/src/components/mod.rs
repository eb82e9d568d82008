//! What every page is built from. Their looks are in `style/components.css`.

mod forms;
mod layout;
mod notice;
mod values;

pub use forms::{Field, PostForm, ReasonField};
pub use layout::{Card, Empty, Fact, Heading, Pager, Table};
pub use notice::Notice;
pub use values::{Badge, Hash, Prose, StateBadge, Time, Tone};
