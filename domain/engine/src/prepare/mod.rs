//! The one way from a bundle and an input to the messages that a model gets.

mod callers_turns;
mod messages;
mod own_turns;
mod preview;
mod request;

pub use messages::{PrepareError, Prepared, prepare, prepare_text};
pub use preview::Preview;
pub use request::{AssemblyRequest, Event, PromptInput, RenderRequest};
