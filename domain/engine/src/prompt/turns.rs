//! The sections that make a prompt a conversation: example turns, and places for messages.

use super::{Template, USER};
use crate::InputError;
use crate::text::excerpt;

/// Marks where a request's `history` goes.
pub const HISTORY: &str = "history";
/// Holds the name of a variable that is a list of messages.
pub const MESSAGES: &str = "messages";
pub const ASSISTANT: &str = "assistant";

#[derive(Debug)]
pub enum Turn {
    Said { section: String, role: &'static str, template: Template },
    Listed { variable: String },
}

/// A prompt's own turns, by where they stand around the history and the user section.
#[derive(Debug, Clone)]
pub struct Turns<T = Turn> {
    pub before_history: Vec<T>,
    pub before_user: Vec<T>,
    pub after_user: Vec<T>,
}

impl<T> Turns<T> {
    pub const fn new() -> Self {
        Self { before_history: Vec::new(), before_user: Vec::new(), after_user: Vec::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.before_history.iter().chain(&self.before_user).chain(&self.after_user)
    }
}

impl Turn {
    pub fn template(&self) -> Option<&Template> {
        match self {
            Self::Said { template, .. } => Some(template),
            Self::Listed { .. } => None,
        }
    }

    pub fn list_variable(&self) -> Option<&String> {
        match self {
            Self::Said { .. } => None,
            Self::Listed { variable } => Some(variable),
        }
    }
}

/// Takes a prompt's sections in their order, and keeps those that are turns.
#[derive(Debug)]
pub struct Conversation {
    pub turns: Turns,
    /// The name by which Langfuse's clients fill the history, if the prompt marks its place.
    pub history: Option<String>,
    past_user: bool,
}

impl Conversation {
    pub const fn new() -> Self {
        Self { turns: Turns::new(), history: None, past_user: false }
    }

    /// Hands back the template of a section that is no turn.
    pub fn take(
        &mut self,
        section: &str,
        text: &str,
        template: Template,
    ) -> Result<Option<Template>, InputError> {
        let numbered = section.rsplit_once(' ').filter(|(_, count)| count.parse::<u32>().is_ok());
        let said = |role, template| Turn::Said { section: section.to_owned(), role, template };
        let turn = match (numbered.map_or(section, |(kind, _)| kind), numbered) {
            (USER, Some(_)) => said(USER, template),
            (ASSISTANT, _) => said(ASSISTANT, template),
            (MESSAGES, _) => Turn::Listed { variable: only_a_name(MESSAGES, text)? },
            (HISTORY, None) if self.past_user => {
                return Err(InputError::new(
                    "HISTORY stands above USER; call an earlier user turn `=== USER 1 ===`",
                ));
            }
            (HISTORY, None) => {
                let name = if text.is_empty() { HISTORY } else { text };
                self.history = Some(only_a_name(HISTORY, name)?);
                return Ok(None);
            }
            _ => {
                self.past_user |= section == USER;
                return Ok(Some(template));
            }
        };
        match (self.past_user, &self.history) {
            (true, _) => self.turns.after_user.push(turn),
            (false, Some(_)) => self.turns.before_user.push(turn),
            (false, None) => self.turns.before_history.push(turn),
        }
        Ok(None)
    }

    pub fn is_empty(&self) -> bool {
        self.history.is_none() && self.turns.iter().next().is_none()
    }
}

fn only_a_name(section: &str, text: &str) -> Result<String, InputError> {
    if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Ok(text.to_owned());
    }
    Err(InputError::new(format!(
        "a {} section holds only a name, such as `earlier_turns`, and not {:?}",
        section.to_uppercase(),
        excerpt(text, 40)
    )))
}
