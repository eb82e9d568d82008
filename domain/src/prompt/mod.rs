//! The editable prompt: its file, its templates, and the assembly of its system text.

mod assembly;
mod file;
mod front_matter;
mod memory;
mod model;
mod output;
mod sections;
mod system;
mod template;

pub use assembly::{
    AssembledEvent, AssembledPrompt, Assembler, AssemblyInput, AssemblySettings, Loss, Skill,
};
pub use file::PromptFile;
pub use front_matter::{Callers, FrontMatter, GoldenInput, InlineOrFile};
pub use model::{Budget, CachePolicy, Compaction, ModelName, TokenCounting};
pub use output::{Schema, Tool};
pub use sections::{SECOND_PASS, SYSTEM, Section, USER};
pub use system::{CACHE_BOUNDARY, SystemTemplate};
pub use template::{Syntax, Template, TemplateError};
