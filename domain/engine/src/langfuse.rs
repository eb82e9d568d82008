//! A bundle as Langfuse's clients read it. They fill in the variables themselves, so only a
//! prompt that comes out the same that way is handed over.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bundle::Bundle;
use crate::prepare::{PromptInput, prepare};
use crate::prompt::{
    LangfuseItem, LangfuseKind, Message, Placeholder, SYSTEM, SystemTemplate, Turn, USER,
};
use crate::text::excerpt;
use crate::{Limits, Object};

/// Stand around a variable's name, and before a placeholder's, while a prompt is traced.
/// Unicode keeps both for a program's inner use.
const VARIABLE: char = '\u{fdd0}';
const PLACEHOLDER: char = '\u{fdd1}';

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "prompt", rename_all = "lowercase")]
pub enum LangfuseBody {
    Text(String),
    Chat(Vec<LangfuseItem>),
}

/// One version of a prompt, in both directions.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LangfusePrompt {
    pub name: String,
    /// From 1, in order of registration.
    pub version: usize,
    #[serde(flatten)]
    pub body: LangfuseBody,
    #[serde(default)]
    pub config: Value,
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    pub commit_message: Option<String>,
    /// Present if other prompts were included in this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resolution_graph: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LangfuseMismatch {
    #[error("a dictionary draws its user message")]
    Dictionary,
    #[error("its {0} section has a condition, a loop, a filter, a field or a number format")]
    Logic(String),
    #[error("they would read the text {0:?} as a variable")]
    Braces(String),
    #[error("`langfuse.type` is text, but it has {0} messages")]
    NotOneText(usize),
    #[error("it has nothing to send unless a request names a section")]
    Empty,
    #[error("it does not render: {0}")]
    Unrendered(String),
}

impl Bundle {
    pub fn langfuse_kind(&self) -> LangfuseKind {
        let both = self.system.is_some() && self.sections.contains_key(USER);
        let is_chat = both || !self.conversation.is_empty() || self.dictionary().is_some();
        self.langfuse.kind.unwrap_or(if is_chat { LangfuseKind::Chat } else { LangfuseKind::Text })
    }

    /// The prompt's own `langfuse.config`, then the model, its parameters and the hash.
    pub fn langfuse_config(&self) -> Object {
        let mut config = self.langfuse.config.clone();
        config.extend(self.model().model.iter().map(|it| ("model".to_owned(), json!(it.id))));
        config.extend(self.chat_parameters().clone());
        let ours = json!({ "promptVersion": self.version(), "bundleHash": self.hash() });
        config.insert("promptgate".to_owned(), ours);
        config
    }

    /// Renders with marks for values, so that skills, axes and escapes come out as they are sent.
    pub fn langfuse_body(&self, limits: &Limits) -> Result<LangfuseBody, LangfuseMismatch> {
        let input = self.marked_input()?;
        let prepared = prepare(self, &input, limits)
            .map_err(|error| LangfuseMismatch::Unrendered(error.to_string()))?;
        let item = |message: Message| {
            let text = message.text();
            Ok(match text.strip_prefix(PLACEHOLDER) {
                Some(name) => {
                    LangfuseItem::Placeholder(Placeholder::Placeholder { name: name.into() })
                }
                None => {
                    LangfuseItem::Message { role: message.role().into(), content: mustache(&text)? }
                }
            })
        };
        let items = prepared.messages().into_iter().map(item).collect::<Result<Vec<_>, _>>()?;
        match (self.langfuse_kind(), items.as_slice()) {
            (_, []) => Err(LangfuseMismatch::Empty),
            (LangfuseKind::Chat, _) => Ok(LangfuseBody::Chat(items)),
            (LangfuseKind::Text, [LangfuseItem::Message { content, .. }]) => {
                Ok(LangfuseBody::Text(content.clone()))
            }
            (LangfuseKind::Text, _) => Err(LangfuseMismatch::NotOneText(items.len())),
        }
    }

    fn marked_input(&self) -> Result<PromptInput, LangfuseMismatch> {
        if self.dictionary().is_some() {
            return Err(LangfuseMismatch::Dictionary);
        }
        let system = self.system.iter().flat_map(SystemTemplate::templates).map(|it| (SYSTEM, it));
        let user = self.sections.get(USER).map(|template| (USER, template));
        let turns = &self.conversation.turns;
        let said = turns.iter().filter_map(|turn| match turn {
            Turn::Said { section, template, .. } => Some((section.as_str(), template)),
            Turn::Listed { .. } => None,
        });

        let mut input = PromptInput::default();
        for (section, template) in system.chain(said).chain(user) {
            if !template.only_substitutes() {
                return Err(LangfuseMismatch::Logic(section.to_uppercase()));
            }
            let mark = |name: &String| (name.clone(), format!("{VARIABLE}{name}{VARIABLE}").into());
            input.variables.extend(template.variables().iter().map(mark));
        }
        let mark = |name: &String| Message::new(USER, &format!("{PLACEHOLDER}{name}"));
        let lists = turns.iter().filter_map(Turn::list_variable);
        input.variables.extend(lists.map(|name| (name.clone(), json!([mark(name)]))));
        // A history and a list of one name are one placeholder, which a request may fill either way.
        let is_listed = |name: &&String| turns.iter().any(|it| it.list_variable() == Some(name));
        input
            .history
            .extend(self.conversation.history.iter().filter(|it| !is_listed(it)).map(mark));
        Ok(input)
    }
}

/// Neither client has an escape: Python leaves a strange `{{ }}` in place, and JavaScript drops it.
fn mustache(marked: &str) -> Result<String, LangfuseMismatch> {
    let mut written = String::with_capacity(marked.len());
    let mut pieces = marked.split(VARIABLE);
    while let Some(text) = pieces.next() {
        let name = pieces.next();
        let runs_on = (name.is_some() && text.ends_with('{')).then(|| text.len() - 1);
        if let Some(start) = text.find("{{").or(runs_on) {
            let next = name.filter(|_| Some(start) == runs_on).map(|it| format!("{{{{{it}}}}}"));
            return Err(LangfuseMismatch::Braces(
                excerpt(&text[start..], 30) + &next.unwrap_or_default(),
            ));
        }
        written.push_str(text);
        written.extend(name.into_iter().flat_map(|name| ["{{", name, "}}"]));
    }
    Ok(written)
}
