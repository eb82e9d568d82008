use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::platform::http::Problem;

const JSON: &str = "application/json";

/// One operation while it is being described.
pub struct Operation<'a> {
    pub(super) path: &'a str,
    pub(super) fields: Value,
    /// Apart from the outputs, since a field with a default is optional only on the way in.
    pub(super) inputs: &'a mut SchemaGenerator,
    pub(super) outputs: &'a mut SchemaGenerator,
}

impl Operation<'_> {
    pub fn input<T: JsonSchema>(&mut self) -> Value {
        self.inputs.subschema_for::<T>().into()
    }

    pub fn inline_input<T: JsonSchema>(&mut self) -> Value {
        T::json_schema(self.inputs).into()
    }

    pub fn output<T: JsonSchema>(&mut self) -> Value {
        self.outputs.subschema_for::<T>().into()
    }

    pub fn body<T: JsonSchema>(&mut self) {
        let schema = self.input::<T>();
        self.body_of(schema);
    }

    pub fn body_of(&mut self, schema: Value) {
        self.fields["requestBody"] =
            json!({ "required": true, "content": { JSON: { "schema": schema } } });
    }

    pub(super) fn query<T: JsonSchema>(&mut self) {
        let object = self.inline_input::<T>();
        let required = object["required"].as_array().cloned().unwrap_or_default();
        for (name, schema) in object["properties"].as_object().into_iter().flatten() {
            let is_required = required.contains(&json!(name));
            self.parameter(name, "query", is_required, without_null(schema.clone()));
        }
    }

    pub(super) fn path<T: JsonSchema>(&mut self) {
        let name = self.path.split(['{', '}']).nth(1).unwrap_or_default();
        let schema = self.input::<T>();
        self.parameter(name, "path", true, schema);
    }

    pub fn header(&mut self, name: &str, description: &str) {
        let schema = json!({ "type": "string", "description": description });
        self.parameter(name, "header", false, schema);
    }

    fn parameter(&mut self, name: &str, place: &str, required: bool, schema: Value) {
        let mut all = self.fields["parameters"].as_array().cloned().unwrap_or_default();
        all.push(json!({ "name": name, "in": place, "required": required, "schema": schema }));
        self.fields["parameters"] = all.into();
    }

    pub fn without(&mut self, parameters: &[&str]) {
        let all = self.fields["parameters"].as_array_mut().into_iter();
        all.for_each(|all| all.retain(|it| parameters.iter().all(|name| it["name"] != *name)));
    }

    pub fn json<T: JsonSchema>(&mut self, status: &str, description: &str) {
        let schema = self.output::<T>();
        self.answer(status, description, JSON, schema);
    }

    pub fn text(&mut self, status: &str, description: &str, media_type: &str) {
        self.answer(status, description, media_type, json!({ "type": "string" }));
    }

    pub(super) fn problem(&mut self, status: &str) {
        let schema = self.output::<Problem>();
        self.answer(status, "An error", "application/problem+json", schema);
    }

    /// A status keeps its first description, and gathers media types.
    pub fn answer(&mut self, status: &str, description: &str, media_type: &str, schema: Value) {
        self.status(status, description)["content"][media_type] = json!({ "schema": schema });
    }

    pub fn status(&mut self, status: &str, description: &str) -> &mut Value {
        let answer = &mut self.fields["responses"][status];
        if answer.is_null() {
            *answer = json!({ "description": description });
        }
        answer
    }

    pub fn takes_basic_auth(&mut self) {
        self.fields["security"] = json!([{ "basic": [] }, { "bearer": [] }]);
    }
}

/// A query has no null: a parameter is there, or it is not.
fn without_null(mut schema: Value) -> Value {
    let Some(fields) = schema.as_object_mut() else { return schema };
    fields.retain(|_, value| !value.is_null());
    if let Some(Value::Array(kinds)) = fields.get("type").cloned() {
        fields.insert("type".to_owned(), kinds.into_iter().find(|kind| kind != "null").into());
    }
    if let Some(Value::Array(choices)) = fields.shift_remove("anyOf") {
        fields.extend(choices.first().and_then(Value::as_object).cloned().unwrap_or_default());
    }
    schema
}
