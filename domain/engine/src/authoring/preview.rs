//! What an author sees while typing: the variables, and the prompt as a model would get it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::bundle::Bundle;
use crate::prepare::{PromptInput, prepare};
use crate::prompt::{Loss, Message, SystemTemplate, Turn, Turns};
use crate::{Digest, Limits, Object};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DraftPreview {
    pub bundle_hash: Digest,
    pub variables: Vec<Variable>,
    pub rendered: Option<Rendered>,
    /// Why the sample does not render.
    pub render_error: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Variable {
    pub name: String,
    pub required: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rendered {
    /// The system text up to the cache boundary.
    pub cached: String,
    pub system: String,
    /// The prompt's own turns above its user section.
    pub before: Vec<Message>,
    pub user: String,
    pub after: Vec<Message>,
    pub input_tokens: usize,
    pub max_input_tokens: Option<usize>,
    pub fragments: Vec<String>,
    pub losses: Vec<Loss>,
}

impl Bundle {
    /// Those that any of its sections, its dictionary or its rules read.
    pub fn variables(&self) -> Vec<Variable> {
        let system = self.system.iter().flat_map(SystemTemplate::templates);
        let mut all: BTreeMap<&String, bool> =
            self.checked.variables.iter().map(|it| (it, false)).collect();
        let turns = &self.conversation.turns;
        all.extend(turns.iter().filter_map(Turn::list_variable).map(|name| (name, false)));
        let said = turns.iter().filter_map(Turn::template);
        for template in system.chain(self.sections.values()).chain(said) {
            template.variables().iter().for_each(|name| _ = all.entry(name).or_default());
            all.extend(template.required_variables().map(|name| (name, true)));
        }
        all.into_iter().map(|(name, required)| Variable { name: name.clone(), required }).collect()
    }

    /// A required variable that the sample lacks stands in the text as `‹name›`.
    pub fn draft_preview(&self, mut sample: Object, limits: &Limits) -> DraftPreview {
        let variables = self.variables();
        for Variable { name, .. } in variables.iter().filter(|variable| variable.required) {
            sample.entry(name).or_insert_with(|| format!("‹{name}›").into());
        }
        let input = PromptInput { variables: sample, ..PromptInput::default() };
        let rendered = prepare(self, &input, limits).map(|prepared| {
            let (cached, system) = prepared.system_halves();
            let Turns { before_history, before_user, after_user } = prepared.own_turns().clone();
            Rendered {
                before: [before_history, before_user].concat(),
                after: after_user,
                cached: cached.to_owned(),
                system: system.to_owned(),
                user: prepared.assembled().user().to_owned(),
                input_tokens: prepared.input_tokens,
                max_input_tokens: self.model().budget.and_then(|budget| budget.max_input_tokens),
                fragments: prepared.assembled().event().fragments_used.clone(),
                losses: prepared.losses(),
            }
        });
        let render_error = rendered.as_ref().err().map(ToString::to_string);
        DraftPreview { bundle_hash: self.hash(), variables, rendered: rendered.ok(), render_error }
    }
}
