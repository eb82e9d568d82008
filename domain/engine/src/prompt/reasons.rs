//! The reason codes that an answer may give, with the lines that each may cite.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Dictionary, Expression, Schema};
use crate::InputError;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReasonCodes {
    /// The answer's list of `{code, fact}`.
    pub field: String,
    pub codes: IndexMap<String, ReasonCode>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReasonCode {
    /// Entries by name. A code with none cites nothing.
    #[serde(default)]
    pub cites: Vec<String>,
    /// What must be so of the request for the code to be true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<Expression>,
}

impl ReasonCodes {
    pub fn check(
        &self,
        dictionary: &Dictionary,
        schema: Option<&Schema>,
    ) -> Result<(), InputError> {
        let properties = schema.and_then(|schema| schema.as_json()["properties"].as_object());
        let first = self.field.split(['.', '/']).find(|step| !step.is_empty()).unwrap_or_default();
        if properties.is_some_and(|known| !known.contains_key(first)) {
            return Err(InputError::new(format!("field: the output schema has no `{first}`")));
        }
        let numbered = dictionary.blocks.iter().filter(|block| block.id_prefix.is_some());
        let entries = numbered.flat_map(|block| &block.entries);
        let citable: Vec<&String> =
            entries.filter(|e| e.priority == super::Priority::Required).map(|e| &e.name).collect();
        for (code, reason) in &self.codes {
            if let Some(name) = reason.cites.iter().find(|name| !citable.contains(name)) {
                return Err(InputError::new(format!(
                    "reason code `{code}`: it cites `{name}`, which is no entry with a fact id"
                )));
            }
        }
        Ok(())
    }
}
