//! Writing a prompt without a workspace: the editor's fields, and what they would send.

mod preview;
mod text;
mod unfreeze;
mod values;

pub use preview::{DraftPreview, Rendered, Variable};
pub use text::{DraftField, DraftText};
pub use values::{read_sample, read_value, spell_value};
