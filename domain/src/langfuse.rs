//! A bundle as Langfuse's clients read it. They fill in the variables themselves, so only a
//! prompt that comes out the same that way is handed over.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bundle::Bundle;
use crate::input::null_as_default;
use crate::prompt::{SYSTEM, SystemTemplate, Turn, USER};
use crate::runtime::{Message, PromptInput, prepare};
use crate::text::excerpt;
use crate::{Limits, Object};

/// Stand around a variable's name, and before a placeholder's, while a prompt is traced.
/// Unicode keeps both for a program's inner use.
const VARIABLE: char = '\u{fdd0}';
const PLACEHOLDER: char = '\u{fdd1}';

/// The front matter's `langfuse`: what only those clients see.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClientSettings {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Object::is_empty")]
    pub config: Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "LangfuseType")]
pub enum Kind {
    Text,
    Chat,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "prompt", rename_all = "lowercase")]
#[schemars(rename = "LangfuseBody")]
pub enum Body {
    Text(String),
    Chat(Vec<Item>),
}

/// A message has no `type`: the JavaScript client drops one whose type it does not expect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a placeholder, or a message whose content is text")]
#[schemars(rename = "LangfuseMessage")]
pub enum Item {
    Message { role: String, content: String },
    Placeholder(Placeholder),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[schemars(rename = "LangfusePlaceholder")]
pub enum Placeholder {
    Placeholder { name: String },
}

/// One version of a prompt, in both directions.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "LangfusePrompt")]
pub struct Prompt {
    pub name: String,
    /// From 1, in order of registration.
    pub version: usize,
    #[serde(flatten)]
    pub body: Body,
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
pub enum Unlike {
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
    pub fn langfuse_kind(&self) -> Kind {
        let both = self.system.is_some() && self.sections.contains_key(USER);
        let is_chat = both || !self.conversation.is_empty() || self.dictionary().is_some();
        self.langfuse.kind.unwrap_or(if is_chat { Kind::Chat } else { Kind::Text })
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
    pub fn langfuse_body(&self, limits: &Limits) -> Result<Body, Unlike> {
        let input = self.marked_input()?;
        let prepared =
            prepare(self, &input, limits).map_err(|error| Unlike::Unrendered(error.to_string()))?;
        let item = |message: Message| {
            let text = message.text();
            Ok(match text.strip_prefix(PLACEHOLDER) {
                Some(name) => Item::Placeholder(Placeholder::Placeholder { name: name.into() }),
                None => Item::Message { role: message.role().into(), content: mustache(&text)? },
            })
        };
        let items = prepared.messages().into_iter().map(item).collect::<Result<Vec<_>, _>>()?;
        match (self.langfuse_kind(), items.as_slice()) {
            (_, []) => Err(Unlike::Empty),
            (Kind::Chat, _) => Ok(Body::Chat(items)),
            (Kind::Text, [Item::Message { content, .. }]) => Ok(Body::Text(content.clone())),
            (Kind::Text, _) => Err(Unlike::NotOneText(items.len())),
        }
    }

    fn marked_input(&self) -> Result<PromptInput, Unlike> {
        if self.dictionary().is_some() {
            return Err(Unlike::Dictionary);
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
                return Err(Unlike::Logic(section.to_uppercase()));
            }
            let mark = |name: &String| (name.clone(), format!("{VARIABLE}{name}{VARIABLE}").into());
            input.variables.extend(template.variables().iter().map(mark));
        }
        let mark = |name: &String| Message::new(USER, &format!("{PLACEHOLDER}{name}"));
        let lists = turns.iter().filter_map(Turn::list_variable);
        input.variables.extend(lists.map(|name| (name.clone(), json!([mark(name)]))));
        input.history.extend(self.conversation.history.iter().map(mark));
        Ok(input)
    }
}

/// Neither client has an escape: Python leaves a strange `{{ }}` in place, and JavaScript drops it.
fn mustache(marked: &str) -> Result<String, Unlike> {
    let mut written = String::with_capacity(marked.len());
    let mut pieces = marked.split(VARIABLE);
    while let Some(text) = pieces.next() {
        let name = pieces.next();
        let runs_on = (name.is_some() && text.ends_with('{')).then(|| text.len() - 1);
        if let Some(start) = text.find("{{").or(runs_on) {
            let next = name.filter(|_| Some(start) == runs_on).map(|it| format!("{{{{{it}}}}}"));
            return Err(Unlike::Braces(excerpt(&text[start..], 30) + &next.unwrap_or_default()));
        }
        written.push_str(text);
        written.extend(name.into_iter().flat_map(|name| ["{{", name, "}}"]));
    }
    Ok(written)
}
