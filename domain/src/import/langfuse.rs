use serde_json::{Value, json};

use super::braces::{Braces, to_jinja};
use super::script::{Part, Script};
use super::{Converted, Models};
use crate::InputError;
use crate::langfuse::{Body, ClientSettings, Item, Kind, Placeholder, Prompt};
use crate::prompt::SYSTEM;
use crate::text::{quoted_list, trim, unify_newlines};

/// Keeps the type and the `config`, which the application's Langfuse client relies on.
pub fn from_langfuse(prompt: &Prompt, models: &Models) -> Result<Converted, InputError> {
    let mut script = Script::default();
    let mut said = |role: &str, text: &str| {
        let changes = [
            (role == "developer", "its developer message became the system message"),
            (text.is_empty(), "an empty message is not sent"),
            (trim(text) != text, "the space around a message is not sent"),
        ];
        script.notes.extend(changes.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        Part::said(role, to_jinja(&unify_newlines(text), Braces::Double, &mut script.notes))
    };
    let (kind, parts) = match &prompt.body {
        Body::Text(text) => (Kind::Text, vec![said(SYSTEM, text)]),
        Body::Chat(items) => {
            let part = |item: &Item| match item {
                Item::Message { role, content } => said(role, content),
                Item::Placeholder(Placeholder::Placeholder { name }) => {
                    Part::Placeholder(name.clone())
                }
            };
            (Kind::Chat, items.iter().map(part).collect())
        }
    };

    let mut config = match &prompt.config {
        Value::Object(fields) => script.take_settings(fields.clone()),
        Value::Null => Default::default(),
        _ => {
            script.notes.push("its config is no object, and was not carried over".to_owned());
            Default::default()
        }
    };
    config.shift_remove("promptgate");
    if !config.is_empty() {
        let names = quoted_list(config.keys());
        script.notes.push(format!("only Langfuse's clients get these from its config: {names}"));
    }
    script.left_out("tags", &prompt.tags);
    if prompt.resolution_graph.is_some() {
        script.notes.push("the prompts that it includes were copied into it".to_owned());
    }
    script
        .settings
        .insert("langfuse".to_owned(), json!(ClientSettings { kind: Some(kind), config }));
    script.with_parts(&parts, models)
}
