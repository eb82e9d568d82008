//! The handlers: a module for each section of the console. None imports another.

pub mod access;
pub mod admin;
pub mod authoring;
pub mod comparison;
pub mod evaluation;
pub mod evidence;
pub mod home;
pub mod inspection;
pub mod prompt;
pub mod quality;
pub mod release;
pub mod rollout;
