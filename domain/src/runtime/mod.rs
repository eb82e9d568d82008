//! The request path: choose a bundle, and prepare what the model receives.

mod answer;
mod message;
mod own_turns;
mod prepare;
pub mod protocol;
mod request;
mod select;
mod signed;

pub use answer::{Preview, RenderAnswer};
pub use message::Message;
pub(crate) use prepare::prepare_text;
pub use prepare::{PrepareError, Prepared, prepare};
pub use protocol::{Completion, Usage};
pub use request::{AssemblyRequest, Event, Pass, PromptInput, RenderRequest};
pub use select::{Assignment, Context, Deployment, RuntimeError, Selected, Selector, Source};
pub use signed::{PIN_LIFETIME, RequestId, Signer};
