//! The editable prompt: its file, templates, pins, skills and axes, and its assembly.

mod assembly;
mod axes;
mod dictionary;
mod expression;
mod file;
mod front_matter;
mod memory;
mod minimum_action;
mod model;
mod output;
mod pins;
mod reasons;
mod sections;
mod skill;
mod standalone;
mod system;
mod template;
mod turns;

pub use assembly::{
    AssembledEvent, AssembledPrompt, Assembler, AssemblyInput, AssemblySettings, Loss,
};
pub(crate) use axes::AXES;
pub use axes::{AXES_FILE, Axes};
pub use dictionary::{
    Block, Dictionary, Entry, Grade, Layout, List, Missing, Order, Pattern, Priority, REASON_CHARS,
    SameFact, Sheet, UNKNOWN_FIELD, UnknownKind,
};
pub use expression::{Expression, Facts, Gap};
pub use file::PromptFile;
pub(crate) use file::split_front_matter;
pub use front_matter::{Callers, FrontMatter, GoldenInput, InlineOrFile};
pub use minimum_action::{Enforcement, Floor, MinimumActions, RuleDefaults, Ruling, RulingResult};
pub use model::{Budget, CachePolicy, Compaction, ModelName, TokenCounting};
pub use output::{Schema, Tool};
pub use pins::{Drift, DriftKind, LivePins, Pin, Pinned};
pub use reasons::{ReasonCode, ReasonCodes};
pub(crate) use sections::header_name;
pub use sections::{SECOND_PASS, SYSTEM, Section, USER};
pub use skill::{Skill, SkillFile};
pub use standalone::StandaloneAssembly;
pub use system::{CACHE_BOUNDARY, SystemTemplate};
pub use template::{Syntax, Template, TemplateError};
pub(crate) use turns::{ASSISTANT, Conversation, HISTORY, MESSAGES, Turn, Turns};
