//! From a bundle back to text that freezes to the same hash.

use serde_json::{Value, json};

use super::DraftText;
use crate::bundle::{Bundle, ElementId, ElementState};
use crate::freeze::Library;
use crate::input::{from_json_lines, to_yaml};
use crate::prompt::{AssemblySettings, Callers, Family, USER};
use crate::{InputError, Limits, Object};

impl Bundle {
    /// The skills, snippets and axes that it was frozen with. A server reads none from disk.
    pub fn library(&self, limits: Limits) -> Library {
        let axes = self.part(ElementId::B1)["axes"].as_object().cloned();
        Library {
            skills: self.skills().to_vec(),
            snippets: self.snippets().clone(),
            axes,
            limits,
            ..Library::default()
        }
    }

    pub fn draft_text(&self) -> Result<DraftText, InputError> {
        let mut sections =
            self.part(ElementId::B3)["sections"].as_object().cloned().unwrap_or_default();
        // The order is hashed, so USER gets its own field only where it comes first.
        let user_leads = sections.keys().next().is_some_and(|name| name == USER);
        let user = user_leads.then(|| sections.shift_remove(USER)).flatten().unwrap_or_default();
        let section =
            |(name, lines)| format!("=== {} ===\n{}\n", str::to_uppercase(name), joined(lines));
        Ok(DraftText {
            system: joined(&self.part(ElementId::B1)["system"]),
            user: joined(&user),
            sections: sections
                .iter()
                .map(|(name, lines)| section((name.as_str(), lines)))
                .collect(),
            model: self.model().model.iter().map(ToString::to_string).collect(),
            parameters: yaml(self.model().parameters.clone().into())?,
            schema: yaml(json!(self.schema()))?,
            settings: yaml(self.settings()?.into())?,
        })
    }

    /// As `prompts/<key>.md`, with nothing in other files.
    pub fn prompt_file(&self) -> Result<String, InputError> {
        let model = self.model();
        let own = json!({
            "model": model.model, "parameters": model.parameters, "output-schema": self.schema(),
        });
        let mut front_matter = given(own);
        front_matter.extend(self.settings()?);
        Ok(format!("---\n{}---\n{}", yaml(front_matter.into())?, self.draft_text()?.body().0))
    }

    fn settings(&self) -> Result<Object, InputError> {
        let (manifest, system) = (self.manifest(), self.part(ElementId::B1));
        let (output, model) = (self.part(ElementId::B4), self.model().model.as_ref());
        let unless = |value: Value, usual: Value| if value == usual { Value::Null } else { value };
        let is_unversioned = manifest
            .element(ElementId::B10)
            .is_some_and(|it| it.state == ElementState::Unversioned);
        let own_vocabulary = manifest.vocabulary_version.as_deref();
        let others = |all: &[String], own: Option<&str>| {
            json!(all.iter().filter(|name| Some(name.as_str()) != own).collect::<Vec<_>>())
        };
        let golden = from_json_lines::<Value>(&self.golden_input_lines())?;
        Ok(given(json!({
            "owner": manifest.owner,
            "syntax": system["syntax"],
            "node": system["node"],
            "budget": self.model().budget,
            "assembly": unless(system["assembly"].clone(), json!(AssemblySettings::default())),
            "callers": unless(system["callers"].clone(), json!(Callers::default())),
            "langfuse": system["langfuse"],
            "decision": output["decision"],
            "tools": output["tools"],
            "retrieval": self.retrieval(),
            "vocabulary": own_vocabulary.or(is_unversioned.then_some("unversioned")),
            "compatible-vocabularies": others(&manifest.compatible_vocabulary_versions, own_vocabulary),
            "rollback-targets": unless(json!(manifest.rollback_targets), json!(["*"])),
            "model-profiles": others(&manifest.declared_model_profiles, model.map(ToString::to_string).as_deref()),
            "scenario-families": unless(json!(manifest.evaluation_scenario_families), json!(Family::usual())),
            "verifier": self.verifier(),
            "minimum-actions": self.part(ElementId::B5),
            "reason-codes": self.reason_codes(),
            "dictionary": self.dictionary(),
            "golden": golden.into_iter().map(|(_, input)| input).collect::<Value>(),
        })))
    }

    /// Null for an element that is not PRESENT.
    fn part(&self, id: ElementId) -> Value {
        self.content().get(id.file()).and_then(|text| text.parse().ok()).unwrap_or_default()
    }
}

fn joined(lines: &Value) -> String {
    let lines = lines.as_array().into_iter().flatten().filter_map(Value::as_str);
    lines.collect::<Vec<_>>().join("\n")
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || *value == json!([]) || *value == json!({})
}

fn given(fields: Value) -> Object {
    let Value::Object(fields) = fields else { return Object::new() };
    fields.into_iter().filter(|(_, value)| !is_blank(value)).collect()
}

fn yaml(value: Value) -> Result<String, InputError> {
    if is_blank(&value) { Ok(String::new()) } else { to_yaml(&value) }
}
