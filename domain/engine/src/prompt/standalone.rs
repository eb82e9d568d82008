//! An assembly with no bundle around it, in GEODE's terms, for comparing implementations.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Assembler, AssemblyInput, AssemblySettings, Skill};
use crate::Object;
use crate::input::null_as_default;

/// The `input` of an assembly vector.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StandaloneAssembly {
    base_system: String,
    base_user: String,
    node: String,
    #[serde(default)]
    role_type: String,
    #[serde(default)]
    allow_full_override: bool,
    #[serde(default, deserialize_with = "null_as_default")]
    overrides: HashMap<String, String>,
    /// In the order of discovery.
    #[serde(default, deserialize_with = "null_as_default")]
    skills: Vec<Skill>,
    memory_context: Option<Object>,
    #[serde(default, deserialize_with = "null_as_default")]
    extra_instructions: Vec<String>,
}

impl StandaloneAssembly {
    /// The vector's `expected`, from the assembler that serves requests.
    pub fn run(self) -> Value {
        let settings = AssemblySettings {
            allow_full_override: self.allow_full_override,
            ..AssemblySettings::default()
        };
        let prompt = Assembler::new(&self.node, settings, &self.skills).assemble(AssemblyInput {
            system: self.base_system,
            user: self.base_user,
            role_type: &self.role_type,
            override_text: self.overrides.get(&format!("{}_system", self.node)).map(String::as_str),
            appended: &[],
            memory: self.memory_context.as_ref(),
            extra_instructions: &self.extra_instructions,
        });
        let event = prompt.event();
        json!({
            "system": prompt.system(),
            "user": prompt.user(),
            "assembled_hash": event.assembled_hash,
            "base_template_hash": event.base_template_hash,
            "fragments_used": event.fragments_used,
            "fragment_count": event.fragment_count,
            "total_chars": event.total_chars,
            "event": event,
            "budget_warning": prompt.budget_warning(),
        })
    }
}
