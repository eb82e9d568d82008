//! The rules of promptgate, and the types that console, API and command line share.
//!
//! Values go in and values come out: nothing here is async, or touches a database, a file, a
//! clock or a source of randomness. Callers pass the time and any random bytes in.

pub mod access;
pub mod authoring;
pub mod bundle;
pub mod evaluation;
pub mod evidence;
pub mod import;
pub mod inspection;
pub mod langfuse;
pub mod prompt;
pub mod release;
pub mod rollout;
pub mod runtime;
pub mod usage;
pub mod webhook;

mod digest;
pub mod input;
mod limits;
mod name;
pub mod text;
mod timestamp;

pub use digest::{Digest, ShortHash};
pub use input::InputError;
pub use limits::Limits;
pub use name::{FileName, InvalidName, PromptKey, Scope, UserName, Version};
pub use timestamp::Timestamp;

/// A JSON object that keeps its key order, because the order changes what a model writes.
pub type Object = serde_json::Map<String, serde_json::Value>;
