//! The one way from a bundle and an input to the messages that a model gets.

mod messages;
mod own_turns;
mod preview;
mod request;

pub use messages::{PrepareError, Prepared, prepare, prepare_text};
pub use preview::Preview;
pub(crate) use request::DEFINITIONS;
pub use request::{AssemblyRequest, Event, PromptInput, RenderRequest};
