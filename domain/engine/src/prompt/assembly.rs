//! The six phases that turn rendered text into the prompt that is sent: override, skills,
//! memory, extra instructions, budget warning, hash. Lengths count code points.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Skill;
use super::memory::memory_block;
use crate::text::head;
use crate::{Digest, Hasher, Object, ShortHash};

/// The caps of an assembly. They are part of the bundle, so no request can lift them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct AssemblySettings {
    pub allow_full_override: bool,
    pub max_skills: usize,
    pub max_skill_chars: usize,
    pub max_memory_chars: usize,
    pub max_instructions: usize,
    pub max_instruction_chars: usize,
    pub warn_system_chars: usize,
}

impl Default for AssemblySettings {
    fn default() -> Self {
        Self {
            allow_full_override: false,
            max_skills: 3,
            max_skill_chars: 500,
            max_memory_chars: 300,
            max_instructions: 5,
            max_instruction_chars: 100,
            warn_system_chars: 4000,
        }
    }
}

/// What one request brings to an assembly.
#[derive(Debug, Default)]
pub struct AssemblyInput<'a> {
    pub system: String,
    pub user: String,
    pub role_type: &'a str,
    /// Replaces the system text if the bundle allows that, and is appended otherwise.
    pub override_text: Option<&'a str>,
    /// The caller's own system messages, which are only ever appended.
    pub appended: &'a [String],
    pub memory: Option<&'a Object>,
    pub extra_instructions: &'a [String],
}

/// Something that a cap cut or left out. Never holds the text itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Loss {
    SkillCut { name: String, chars: usize, kept: usize },
    SkillDropped { name: String },
    MemoryCut { chars: usize, kept: usize },
    PreviousResultsDropped { count: usize },
    InstructionCut { index: usize, chars: usize, kept: usize },
    InstructionsDropped { count: usize },
    TurnsDropped { count: usize },
    BudgetTrimmed { entries: Vec<String> },
}

/// The payload of `PROMPT_ASSEMBLED`, field for field as GEODE sends it. It has no prompt text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AssembledEvent {
    pub node: String,
    pub role_type: String,
    pub assembled_hash: ShortHash,
    pub base_template_hash: ShortHash,
    pub fragment_count: usize,
    pub total_chars: usize,
    pub fragments_used: Vec<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub skill_hashes: IndexMap<String, ShortHash>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub truncation_events: Vec<String>,
}

/// The result. Its fields are private, so the text cannot drift from its hash.
#[derive(Debug, Clone)]
pub struct AssembledPrompt {
    system: String,
    user: String,
    event: AssembledEvent,
    losses: Vec<Loss>,
    replaced: bool,
    budget_warning: bool,
}

impl AssembledPrompt {
    pub fn system(&self) -> &str {
        &self.system
    }

    pub fn user(&self) -> &str {
        &self.user
    }

    pub fn event(&self) -> &AssembledEvent {
        &self.event
    }

    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// Whether a full override took the place of the bundle's system text.
    pub fn replaced(&self) -> bool {
        self.replaced
    }

    pub fn budget_warning(&self) -> bool {
        self.budget_warning
    }
}

/// A skill cut, labelled and hashed once, instead of on every request.
#[derive(Debug)]
struct SkillBlock {
    name: String,
    role_type: String,
    text: String,
    label: String,
    hash: ShortHash,
    cut: Option<Loss>,
}

#[derive(Debug)]
pub struct Assembler {
    node: String,
    settings: AssemblySettings,
    /// By ascending priority; ties keep the order of discovery.
    skills: Vec<SkillBlock>,
    /// How every system text is expected to start, and the hash of that much.
    fixed_start: (String, Hasher),
}

impl Assembler {
    pub fn new(node: &str, settings: AssemblySettings, skills: &[Skill]) -> Self {
        let mut skills: Vec<&Skill> = skills.iter().filter(|skill| skill.serves(node)).collect();
        skills.sort_by_key(|skill| skill.priority);
        let block = |skill: &Skill| {
            let (kept, name) = (settings.max_skill_chars, &skill.name);
            let (body, chars) = cut(&skill.body, kept);
            SkillBlock {
                name: name.clone(),
                role_type: skill.role_type.clone(),
                text: format!("## Skill: {name}\n{body}{}", ellipsis(chars)),
                label: format!("{name}:{}", skill.version),
                hash: Digest::of(&skill.body).short(),
                cut: chars.map(|chars| Loss::SkillCut { name: name.clone(), chars, kept }),
            }
        };
        let skills = skills.into_iter().map(block).collect();
        Self { node: node.to_owned(), settings, skills, fixed_start: Default::default() }
    }

    /// Hashes a template's fixed leading text now, instead of on every request.
    pub fn expecting(self, start: &str) -> Self {
        Self { fixed_start: (start.to_owned(), Hasher::of(start)), ..self }
    }

    pub fn assemble(&self, input: AssemblyInput<'_>) -> AssembledPrompt {
        // Both hashes start with the base text, so it is hashed once.
        let (start, hashed) = &self.fixed_start;
        let base = match input.system.strip_prefix(start.as_str()) {
            Some(rest) => hashed.clone().then(rest),
            None => Hasher::of(&input.system),
        };
        let base_template_hash = base.clone().then(&input.user).finish().short();
        let base_len = input.system.len();

        let mut draft = PartialSystem { system: input.system, ..PartialSystem::default() };
        let replaced = self.add_overrides(&mut draft, input.override_text, input.appended);
        self.add_skills(&mut draft, input.role_type);
        self.add_memory(&mut draft, input.memory);
        self.add_instructions(&mut draft, input.extra_instructions);

        let PartialSystem { system, fragments, skill_hashes, truncation_events, losses } = draft;
        let whole = if replaced { Hasher::of(&system) } else { base.then(&system[base_len..]) };
        let system_chars = system.chars().count();
        let event = AssembledEvent {
            node: self.node.clone(),
            role_type: input.role_type.to_owned(),
            assembled_hash: whole.then(&input.user).finish().short(),
            base_template_hash,
            fragment_count: fragments.len(),
            total_chars: system_chars + input.user.chars().count(),
            fragments_used: fragments,
            skill_hashes,
            truncation_events,
        };
        let budget_warning = system_chars > self.settings.warn_system_chars;
        AssembledPrompt { system, user: input.user, event, losses, replaced, budget_warning }
    }

    /// Returns whether the system text was replaced.
    fn add_overrides(
        &self,
        draft: &mut PartialSystem,
        requested: Option<&str>,
        appended: &[String],
    ) -> bool {
        let replacement = requested.filter(|_| self.settings.allow_full_override);
        if let Some(text) = replacement {
            text.clone_into(&mut draft.system);
            draft.fragments.push(format!("override:{}_system", self.node));
        }
        let requested = requested.filter(|_| replacement.is_none());
        for text in requested.into_iter().chain(appended.iter().map(String::as_str)) {
            draft.append(text, format!("override-append:{}_system", self.node));
        }
        replacement.is_some()
    }

    fn add_skills(&self, draft: &mut PartialSystem, role_type: &str) {
        let mut matching = self
            .skills
            .iter()
            .filter(|skill| skill.role_type == role_type || skill.role_type == "*");
        for skill in matching.by_ref().take(self.settings.max_skills) {
            draft.append(&skill.text, skill.label.clone());
            draft.skill_hashes.insert(skill.name.clone(), skill.hash);
            draft.losses.extend(skill.cut.clone());
        }
        draft.losses.extend(matching.map(|skill| Loss::SkillDropped { name: skill.name.clone() }));
    }

    fn add_memory(&self, draft: &mut PartialSystem, memory: Option<&Object>) {
        let Some(block) = memory.and_then(memory_block) else { return };
        let kept = self.settings.max_memory_chars;
        let (text, chars) = cut(&block.text, kept);
        draft.append(text, "memory-context".to_owned());
        draft.system.push_str(ellipsis(chars));
        if block.dropped_results > 0 {
            draft.losses.push(Loss::PreviousResultsDropped { count: block.dropped_results });
        }
        if let Some(chars) = chars {
            draft.truncation_events.push(format!("memory:{chars}->{kept}"));
            draft.losses.push(Loss::MemoryCut { chars, kept });
        }
    }

    fn add_instructions(&self, draft: &mut PartialSystem, instructions: &[String]) {
        let (taken, dropped) =
            instructions.split_at(instructions.len().min(self.settings.max_instructions));
        if !taken.is_empty() {
            draft.append("## Additional Instructions", format!("bootstrap-extra:{}", taken.len()));
        }
        for (index, instruction) in taken.iter().enumerate() {
            let kept = self.settings.max_instruction_chars;
            let (text, chars) = cut(instruction, kept);
            draft.system.extend(["\n- ", text]);
            draft.losses.extend(chars.map(|chars| Loss::InstructionCut { index, chars, kept }));
        }
        if !dropped.is_empty() {
            draft.losses.push(Loss::InstructionsDropped { count: dropped.len() });
        }
    }
}

#[derive(Default)]
struct PartialSystem {
    system: String,
    fragments: Vec<String>,
    skill_hashes: IndexMap<String, ShortHash>,
    truncation_events: Vec<String>,
    losses: Vec<Loss>,
}

impl PartialSystem {
    fn append(&mut self, block: &str, label: String) {
        self.system.extend(["\n\n", block]);
        self.fragments.push(label);
    }
}

/// The part that fits and, if anything was cut, the length before.
fn cut(text: &str, cap: usize) -> (&str, Option<usize>) {
    let kept = head(text, cap);
    (kept, (kept.len() < text.len()).then(|| text.chars().count()))
}

fn ellipsis(length_before_cut: Option<usize>) -> &'static str {
    length_before_cut.map_or("", |_| "...")
}
