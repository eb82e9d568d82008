//! A prompt, from its text to the bytes that a provider gets. It builds for WebAssembly too.
//!
//! Values go in and values come out: there is no I/O, clock, randomness or C code here.

pub mod authoring;
pub mod bundle;
mod digest;
mod duration;
pub mod freeze;
pub mod import;
pub mod input;
pub mod langfuse;
mod limits;
mod name;
pub mod prepare;
pub mod prompt;
pub mod protocol;
pub mod registry;
pub mod select;
pub mod text;
mod timestamp;

pub use digest::{Digest, Hasher, ShortHash};
pub use duration::parse_duration;
pub use input::{InputError, Object};
pub use limits::Limits;
pub use name::{FileName, InvalidName, PromptKey, Scope, UserName, Version};
pub use timestamp::Timestamp;
