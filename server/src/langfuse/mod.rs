//! The part of Langfuse's API that its clients read prompts from.

mod routes;
mod service;

pub use routes::routes;
