//! The shape that a prompt asks of its answers: a JSON Schema, and tools.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::text::excerpt;
use crate::{InputError, Object};

/// A JSON Schema known to compile. Its keys keep their order; `$ref` reaches nothing outside it.
#[derive(Clone, Serialize, Deserialize, derive_more::Debug)]
#[serde(try_from = "Value", into = "Value")]
#[debug("{source:?}")]
pub struct Schema {
    source: Value,
    validator: Arc<jsonschema::Validator>,
}

impl Schema {
    pub fn as_json(&self) -> &Value {
        &self.source
    }

    /// The first way in which a value breaks the schema.
    pub fn violation(&self, value: &Value) -> Option<String> {
        let error = self.validator.validate(value).err()?;
        let cause = excerpt(&error.to_string(), 200);
        Some(match error.instance_path().to_string() {
            root if root.is_empty() => cause,
            path => format!("{path}: {cause}"),
        })
    }
}

impl TryFrom<Value> for Schema {
    type Error = InputError;

    fn try_from(source: Value) -> Result<Self, InputError> {
        let validator = jsonschema::validator_for(&source)
            .map_err(|error| InputError::new(format!("not a valid JSON Schema: {error}")))?;
        Ok(Self { source, validator: Arc::new(validator) })
    }
}

impl From<Schema> for Value {
    fn from(schema: Schema) -> Value {
        schema.source
    }
}

/// A function that the model may call. Read bare, or in OpenAI's `{type, function}` wrapper.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Object")]
pub struct Tool(Function);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Function {
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(default, alias = "input_schema", skip_serializing_if = "Option::is_none")]
    parameters: Option<Schema>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    strict: Option<bool>,
}

impl Tool {
    /// As an entry of a chat completion's `tools`.
    pub fn to_chat_tool(&self) -> Value {
        json!({ "type": "function", "function": self.0 })
    }
}

impl TryFrom<Object> for Tool {
    type Error = InputError;

    fn try_from(mut fields: Object) -> Result<Self, InputError> {
        let function = fields.shift_remove("function").unwrap_or(Value::Object(fields));
        crate::input::from_fields(function).map(Self)
    }
}
