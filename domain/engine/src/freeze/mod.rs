//! Turning a prompt's files into a bundle, which renders its golden inputs on the way.

mod checks;
mod draft;
mod golden;
mod provider_fit;
mod templates;

pub use draft::{FreezeNote, Library, PromptSource};
