use serde_json::{Value, json};

use super::braces::{Braces, to_jinja};
use super::script::{Script, ScriptPart};
use super::{Converted, Models};
use crate::InputError;
use crate::langfuse::{LangfuseBody, LangfusePrompt};
use crate::prompt::{ClientSettings, LangfuseItem, LangfuseKind, Placeholder, SYSTEM};
use crate::text::{quoted_list, trim, unify_newlines};

/// Keeps the type and the `config`, which the application's Langfuse client relies on.
pub fn from_langfuse(prompt: &LangfusePrompt, models: &Models) -> Result<Converted, InputError> {
    let mut script = Script::default();
    let mut said = |role: &str, text: &str| {
        let changes = [
            (role == "developer", "its developer message became the system message"),
            (text.is_empty(), "an empty message is not sent"),
            (trim(text) != text, "the space around a message is not sent"),
        ];
        script.notes.extend(changes.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        ScriptPart::said(role, to_jinja(&unify_newlines(text), Braces::Langfuse, &mut script.notes))
    };
    let (kind, parts) = match &prompt.body {
        LangfuseBody::Text(text) => (LangfuseKind::Text, vec![said(SYSTEM, text)]),
        LangfuseBody::Chat(items) => {
            let part = |item: &LangfuseItem| match item {
                LangfuseItem::Message { role, content } => said(role, content),
                LangfuseItem::Placeholder(Placeholder::Placeholder { name }) => {
                    ScriptPart::Placeholder(name.clone())
                }
            };
            (LangfuseKind::Chat, items.iter().map(part).collect())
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
