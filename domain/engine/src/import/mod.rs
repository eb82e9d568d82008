//! Turns prompts that were written for other tools into prompt files.

mod braces;
mod dotprompt;
mod langfuse;
mod prompty;
mod script;
mod text;

use crate::prompt::ModelName;

pub use langfuse::from_langfuse;
pub use prompty::from_prompty;
pub use text::from_text;

/// A prompt file, and what it could not take over.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Converted {
    pub text: String,
    pub notes: Vec<String>,
}

/// Other tools name a model without its provider, or none at all.
#[derive(Debug, Clone)]
pub struct Models {
    pub provider: String,
    pub fallback: Option<ModelName>,
}
