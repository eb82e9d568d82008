//! Where a caller's messages stand around the user section.

use std::borrow::Cow;

use super::PromptInput;
use crate::Object;
use crate::bundle::Bundle;
use crate::prompt::{Message, Template};

pub(super) struct CallersTurns<'a> {
    pub history: Vec<&'a Message>,
    /// Under `last-message`, the one whose text has become a variable.
    pub question: Option<&'a Message>,
    pub trailing: Vec<&'a Message>,
    pub variables: Cow<'a, Object>,
}

impl<'a> CallersTurns<'a> {
    /// No message is moved for a variable that the request gives itself, or that is not read.
    pub fn of(bundle: &Bundle, input: &'a PromptInput, user: Option<&Template>) -> Self {
        let [mut history, mut trailing] = [&input.history, &input.messages]
            .map(|turns| turns.iter().filter(|turn| !turn.is_system()).collect::<Vec<_>>());
        let (mut variables, mut question) = (Cow::Borrowed(&input.variables), None);
        let name = bundle.last_message.as_ref().filter(|name| {
            !variables.contains_key(*name) && user.is_some_and(|it| it.variables().contains(*name))
        });
        let last = name.and_then(|_| trailing.iter().rposition(|turn| turn.starts_exchange()));
        if let Some((name, last)) = name.zip(last) {
            history.extend(trailing.drain(..last));
            let message = trailing.remove(0);
            variables.to_mut().insert(name.clone(), message.question().into());
            question = Some(message);
        }
        Self { history, question, trailing, variables }
    }
}
