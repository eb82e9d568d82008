//! The editable prompt: its file, templates, pins, skills and axes, and its assembly.

mod assembly;
mod axes;
mod dictionary;
mod expression;
mod family;
mod file;
mod front_matter;
mod langfuse;
mod memory;
mod message;
mod minimum_action;
mod model;
mod output;
mod pins;
mod reasons;
mod sections;
mod skill;
mod snippets;
mod standalone;
mod strict_schema;
mod system;
mod template;
mod turns;
mod unread_text;

pub use assembly::{
    AssembledEvent, AssembledPrompt, Assembler, AssemblyInput, AssemblySettings, Loss,
};
pub(crate) use axes::AXES;
pub use axes::{AXES_FILE, Axes};
pub use dictionary::{
    Block, Dictionary, DictionaryEntry, FactGrade, FilledDictionary, Layout, List, Missing, Order,
    Pattern, Priority, REASON_CHARS, SameFact, UNKNOWN_FIELD, UnknownKind,
};
pub use expression::{Expression, Facts, NoValue};
pub use family::{Family, PROMPT_INJECTION, QUALITY, family_name, quality};
pub use file::PromptFile;
pub(crate) use file::{comment_above_front_matter, split_front_matter};
pub use front_matter::{Callers, FrontMatter, GoldenInput, InlineOrFile};
pub use langfuse::LangfuseKind;
pub(crate) use langfuse::{ClientSettings, LangfuseItem, Placeholder};
pub use message::{Message, Pass, role_of};
pub use minimum_action::{Enforcement, Floor, MinimumActions, RuleDefaults, Ruling, RulingResult};
pub use model::{Budget, CachePolicy, Compaction, ModelName, Protocol, TokenCounting};
pub use output::{Schema, Tool};
pub use pins::{Drift, DriftKind, LivePins, Pin, Pinned};
pub use reasons::{ReasonCode, ReasonCodes};
pub(crate) use sections::header_name;
pub use sections::{SECOND_PASS, SYSTEM, Section, USER};
pub use skill::{Skill, SkillFile};
pub use snippets::{
    Includer, SnippetPath, Snippets, includes, snippet_file, snippet_text, without_includes,
};
pub use standalone::StandaloneAssembly;
pub(crate) use strict_schema::{bind, for_anthropic, free_object, strict_obstacle};
pub use system::{CACHE_BOUNDARY, SystemTemplate};
pub use template::{Syntax, Template, TemplateError, Use};
pub(crate) use turns::{ASSISTANT, Conversation, HISTORY, MESSAGES, Turn, Turns};
pub(crate) use unread_text::{UnreadText, Verbatim};
