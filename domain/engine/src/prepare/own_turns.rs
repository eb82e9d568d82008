//! Renders a prompt's example turns, and reads the lists of messages that it takes from variables.

use serde_json::Value;

use super::PrepareError;
use crate::input::from_borrowed;
use crate::prompt::{Message, TemplateError, Turn, Turns};
use crate::{Limits, Object};

pub(super) fn render(
    turns: &Turns,
    variables: &Object,
    limits: &Limits,
    explain: impl Fn(&str, TemplateError) -> PrepareError,
) -> Result<Turns<Message>, PrepareError> {
    let mut room = limits.rendered_bytes;
    let mut render_all = |turns: &[Turn]| {
        let mut messages = Vec::new();
        for turn in turns {
            let new = match turn {
                Turn::Listed { variable } => listed(variable, variables)?,
                Turn::Said { section, role, template } => {
                    let text = template.render(variables, limits);
                    let text = text.map_err(|cause| explain(section, cause))?;
                    Vec::from_iter((!text.is_empty()).then(|| Message::new(role, &text)))
                }
            };
            let bytes = new.iter().map(|message| message.text().len()).sum();
            room = room.checked_sub(bytes).ok_or(PrepareError::TooLarge(limits.rendered_bytes))?;
            messages.extend(new);
        }
        Ok::<_, PrepareError>(messages)
    };
    Ok(Turns {
        before_history: render_all(&turns.before_history)?,
        before_user: render_all(&turns.before_user)?,
        after_user: render_all(&turns.after_user)?,
    })
}

/// Like the history, a list that was left out is an empty one.
fn listed(variable: &str, variables: &Object) -> Result<Vec<Message>, PrepareError> {
    let fault = |why: String| PrepareError::NotMessages { variable: variable.to_owned(), why };
    let given: Option<Vec<Message>> =
        from_borrowed(variables.get(variable).unwrap_or(&Value::Null))
            .map_err(|error| fault(error.message))?;
    let messages = given.unwrap_or_default();
    // It would get past `callers.overrides`, and Anthropic's protocol has no place for one.
    if messages.iter().any(Message::is_system) {
        return Err(fault("it holds a system message".to_owned()));
    }
    Ok(messages)
}
