//! HTTP plumbing: connections, bodies within their limits, and the shapes of answers.

mod answers;
mod body;
mod caller;
mod capacity;
mod extract;
pub mod language;
mod multipart;
mod problem;
mod serve;

pub(crate) use answers::lists;
pub use answers::{Accepted, Created, Decided, ListItem, Listed};
pub(crate) use body::{Bulk, discard, read_body};
pub use caller::Caller;
pub(crate) use caller::unauthenticated;
pub(crate) use capacity::NoPlace;
pub use extract::{Form, Json, Path, Query};
pub(crate) use extract::{JsonText, Service};
pub use multipart::Multipart;
pub use problem::Problem;
pub(crate) use serve::{serve, unknown_route};
