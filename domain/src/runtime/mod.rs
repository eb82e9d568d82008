//! The request path: choose a bundle, and prepare what the model receives.

mod answer;
mod chat;
mod message;
mod prepare;
mod request;
mod select;
mod signed;

pub use answer::{Preview, RenderAnswer};
pub use chat::{ChatRequest, Completion, MODEL_PREFIX, Upstream, Usage};
pub use message::Message;
pub use prepare::{PrepareError, Prepared, prepare};
pub use request::{AssemblyRequest, Event, Pass, PromptInput, RenderRequest};
pub use select::{Assignment, Context, Deployment, RuntimeError, Selected, Selector, Source};
pub use signed::{PIN_LIFETIME, RequestId, Signer};
