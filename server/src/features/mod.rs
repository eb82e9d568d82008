//! One module for each thing that people do. None imports another.

pub mod access;
pub mod authoring;
pub mod evaluation;
pub mod evidence;
pub mod inspection;
pub mod keys;
pub(crate) mod langfuse;
pub mod providers;
pub mod quality;
pub mod release;
pub mod rollout;
pub mod traffic;
pub mod usage;
pub(crate) mod webhook;
