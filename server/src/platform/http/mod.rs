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
pub(crate) use extract::Service;
pub use extract::{Form, Json, Path, Query};
pub use multipart::Multipart;
pub use problem::Problem;
pub use serve::serve;
pub(crate) use serve::unknown_route;
