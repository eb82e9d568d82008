//! What every source comes down to: settings and a list of messages.

use serde_json::{Value, json};

use super::braces::quoted;
use super::{Converted, Models};
use crate::input::to_yaml;
use crate::prompt::{
    ASSISTANT, HISTORY, MESSAGES, SYSTEM, Syntax, USER, comment_above_front_matter, header_name,
};
use crate::text::{excerpt, quoted_list, trim};
use crate::{InputError, Object};

/// The settings that a chat completion takes under these very names.
const PARAMETERS: [&str; 12] = [
    "temperature",
    "top_p",
    "top_k",
    "max_tokens",
    "max_completion_tokens",
    "stop",
    "seed",
    "frequency_penalty",
    "presence_penalty",
    "logit_bias",
    "reasoning_effort",
    "response_format",
];

/// Prompty's and Dotprompt's names for what a chat completion takes.
const OPTIONS: [(&str, &str); 8] = [
    ("maxOutputTokens", "max_tokens"),
    ("topP", "top_p"),
    ("topK", "top_k"),
    ("frequencyPenalty", "frequency_penalty"),
    ("presencePenalty", "presence_penalty"),
    ("stopSequences", "stop"),
    ("reasoningEffort", "reasoning_effort"),
    ("allowMultipleToolCalls", "parallel_tool_calls"),
];

pub(super) fn parameter_name(theirs: &str) -> &str {
    OPTIONS.iter().find(|(name, _)| *name == theirs).map_or(theirs, |(_, ours)| ours)
}

pub(super) enum ScriptPart {
    /// The text is a template already.
    Said { role: String, template: String },
    /// A list of messages that the application supplies.
    Placeholder(String),
}

#[derive(Default)]
pub(super) struct Script {
    /// The provider's own id.
    pub model: Option<String>,
    pub parameters: Object,
    pub syntax: Syntax,
    /// More of the front matter.
    pub settings: Object,
    pub notes: Vec<String>,
}

impl Script {
    /// Takes the model and its parameters out of a loose mapping, and returns the rest.
    pub fn take_settings(&mut self, fields: Object) -> Object {
        let mut rest = Object::new();
        for (name, value) in fields {
            match (name.as_str(), value) {
                ("model", Value::String(id)) if !id.trim().is_empty() => self.model = Some(id),
                (known, value) if PARAMETERS.contains(&known) && !value.is_null() => {
                    self.parameters.insert(name, value);
                }
                (_, value) => drop(rest.insert(name, value)),
            }
        }
        rest
    }

    /// Blank lines take the place of a comment above the front matter, so errors keep their lines.
    pub fn without_opening_comment(&mut self, text: &str) -> String {
        let comment = comment_above_front_matter(text).unwrap_or_default();
        let first = comment.lines().find(|line| !line.trim().is_empty());
        self.left_out("the comment above its front matter", first);
        "\n".repeat(comment.lines().count()) + &text[comment.len()..]
    }

    pub fn left_out<T: AsRef<str>>(&mut self, what: &str, names: impl IntoIterator<Item = T>) {
        let names = quoted_list(names);
        self.notes.extend((!names.is_empty()).then(|| format!("{what} not carried over: {names}")));
    }

    pub fn with_parts(
        mut self,
        parts: &[ScriptPart],
        models: &Models,
    ) -> Result<Converted, InputError> {
        let body = self.sections(parts)?;
        self.with_body(&body, models)
    }

    pub fn with_body(mut self, body: &str, models: &Models) -> Result<Converted, InputError> {
        let named = self.model.map(|id| format!("{}/{id}", models.provider));
        let model = named.or_else(|| models.fallback.as_ref().map(ToString::to_string));
        if model.is_none() {
            self.notes.push(
                "it names no model, which the gateway and evaluations need; see --model".to_owned(),
            );
        }
        let mut front = Object::from_iter(model.map(|model| ("model".to_owned(), model.into())));
        if !self.parameters.is_empty() {
            front.insert("parameters".to_owned(), self.parameters.into());
        }
        // The gate asks for a budget. This one changes no request.
        let budget = json!({
            "max-input-tokens": 128_000, "token-counting": "estimate",
            "cache": "off", "compaction": "observe",
        });
        front.extend([("budget".to_owned(), budget), ("syntax".to_owned(), json!(self.syntax))]);
        front.extend(self.settings);
        self.notes.dedup();
        let text = format!("---\n{}---\n{}\n", to_yaml(&front)?, body.trim_end());
        Ok(Converted { text, notes: self.notes })
    }

    fn sections(&mut self, parts: &[ScriptPart]) -> Result<String, InputError> {
        let leading: Vec<&str> = parts.iter().map_while(ScriptPart::system_text).collect();
        let (mut body, turns) = (String::new(), &parts[leading.len()..]);
        if leading.len() > 1 {
            self.notes.push(format!("its {} system messages were joined into one", leading.len()));
        }
        if !leading.is_empty() {
            self.add(&mut body, SYSTEM, &leading.join("\n\n"))?;
        }

        // A placeholder right behind the last question holds an agent's steps, and no history.
        let user = turns.iter().rposition(|part| part.role() == Some(USER));
        let is_list = |part: &ScriptPart| part.role().is_none();
        let (earlier, later) = turns.split_at(user.unwrap_or(turns.len()));
        let closing =
            turns.iter().rposition(is_list).filter(|_| !later.get(1).is_some_and(is_list));
        let history = earlier.iter().rposition(is_list).or(closing);
        let user = user.filter(|&user| history < Some(user));
        let mut counts = [(USER, 0), (ASSISTANT, 0), (MESSAGES, 0)];
        for (index, part) in turns.iter().enumerate() {
            // The application may go on sending its earlier turns in that variable.
            if let ScriptPart::Placeholder(name) = part
                && Some(index) == history
            {
                self.add(&mut body, MESSAGES, name)?;
            }
            let (kind, text) = match part {
                ScriptPart::Placeholder(name) => (MESSAGES, name),
                ScriptPart::Said { role, template } => (role.as_str(), template),
            };
            let header = match counts.iter_mut().find(|(known, _)| *known == kind) {
                _ if Some(index) == history => HISTORY.to_owned(),
                _ if Some(index) == user => USER.to_owned(),
                Some((kind, count)) if (*kind == MESSAGES) == part.role().is_none() => {
                    *count += 1;
                    format!("{kind} {count}")
                }
                _ => {
                    return Err(InputError::new(format!(
                        "message {} has the role `{}`; after the system text, a prompt file holds \
                         only user and assistant turns",
                        leading.len() + index + 1,
                        excerpt(kind, 40)
                    )));
                }
            };
            self.add(&mut body, &header, text)?;
        }
        Ok(body)
    }

    /// A line of the text that looks like a header must not start a section.
    fn add(&self, body: &mut String, header: &str, text: &str) -> Result<(), InputError> {
        body.extend(["=== ", &header.to_uppercase(), " ===\n"]);
        for line in trim(text).split('\n') {
            match (header_name(line), self.syntax) {
                (None, _) => body.push_str(line),
                (Some(_), Syntax::Jinja) => body.push_str(&line.replacen("===", &quoted("==="), 1)),
                (Some(_), _) => {
                    let line = excerpt(line, 60);
                    let message = format!("the line {line:?} would start a section; drop --syntax");
                    return Err(InputError::new(message));
                }
            }
            body.push('\n');
        }
        Ok(())
    }
}

impl ScriptPart {
    pub fn said(role: &str, template: String) -> Self {
        Self::Said { role: role.to_lowercase(), template }
    }

    fn role(&self) -> Option<&str> {
        match self {
            Self::Said { role, .. } => Some(role),
            Self::Placeholder(_) => None,
        }
    }

    fn system_text(&self) -> Option<&str> {
        match self {
            Self::Said { role, template } if role == SYSTEM || role == "developer" => {
                Some(trim(template))
            }
            _ => None,
        }
    }
}
