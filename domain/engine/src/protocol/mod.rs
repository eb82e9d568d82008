//! The protocols that callers and providers speak, and the neutral form between them.
//!
//! Where both sides speak the same protocol, all that is not ours passes untouched. Otherwise one
//! [`codec::Codec`] reads and another writes, and what the second cannot say is refused by name.
//! A field that neither is known to have passes through.

mod answer;
mod anthropic;
mod body;
mod call_ids;
mod carry;
mod chat;
mod codec;
mod completion;
mod event;
mod fault;
mod json;
mod neutral;
mod pieces;
mod protocols;
mod relay;
mod request;
mod responses;
mod upstream;
mod usage;
mod written;

pub use crate::prompt::Protocol;
pub use answer::{Answer, NoAnswer};
pub use body::CallerBody;
pub use codec::ProtocolSpec;
pub use completion::Completion;
pub use event::StreamEvent;
pub use fault::{Finish, ProviderFault};
pub use neutral::ToolCall;
pub use relay::{Relay, StreamFault};
pub use request::{CallerRequest, MODEL_PREFIX, has_hosted_tools, without_credentials};
pub use upstream::{LimitField, Upstream};
pub use usage::Usage;
