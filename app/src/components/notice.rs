use domain::language::Phrase;
use leptos::prelude::*;

use super::values::{Prose, Tone};

/// The outcome of what the user just did, or something that they should know.
#[derive(Debug, Clone)]
pub struct Notice {
    tone: Tone,
    message: Phrase,
    /// Each a code, and its explanation.
    reasons: Vec<(String, Phrase)>,
}

impl Notice {
    pub fn new(tone: Tone, message: impl Into<Phrase>) -> Self {
        Self { tone, message: message.into(), reasons: Vec::new() }
    }

    pub fn refusal(
        message: impl Into<Phrase>,
        reasons: impl IntoIterator<Item = (String, Phrase)>,
    ) -> Self {
        Self { reasons: reasons.into_iter().collect(), ..Self::new(Tone::Bad, message) }
    }

    /// For reasons that were stored, each as a code, a space and its explanation.
    pub fn recorded_refusal(message: impl Into<Phrase>, reasons: Vec<String>) -> Self {
        let parted = reasons.iter().filter_map(|reason| reason.split_once(' '));
        Self::refusal(message, parted.map(|(code, why)| (code.to_owned(), why.into())))
    }

    pub fn view(self) -> impl IntoView {
        let role = match self.tone {
            Tone::Bad => "alert",
            Tone::Good => "status",
            Tone::Warning | Tone::Info | Tone::Neutral => "note",
        };
        let reason = |(code, text): &(String, Phrase)| view! { <li title=code.clone()><Prose text=text.clone() /></li> };
        let reasons = (!self.reasons.is_empty())
            .then(|| view! { <ul>{self.reasons.iter().map(reason).collect_view()}</ul> });
        view! { <div class=self.tone.class("notice") role=role><p><Prose text=self.message /></p> {reasons}</div> }
    }
}

impl From<&server::Error> for Notice {
    /// The error ends here, so this is where it is logged.
    fn from(error: &server::Error) -> Self {
        error.log();
        Self::new(Tone::Bad, error.message.clone())
    }
}

/// What came of the form that this page answers, if it answers one.
#[component]
pub fn FormOutcome() -> impl IntoView {
    use_context::<Notice>().map(Notice::view)
}
