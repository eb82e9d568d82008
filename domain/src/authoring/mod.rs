//! Writing a prompt without a workspace: the editor's fields, and what they would send.

mod manuscript;
mod outlook;
mod thaw;

pub use manuscript::{Field, Manuscript};
pub use outlook::{Outlook, Rendered, Variable, read_value, spell_value};
