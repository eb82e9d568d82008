use domain::{Digest, Timestamp};
use engine::registry::State;
use leptos::prelude::*;

use crate::islands::CopyButton;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Warning,
    Bad,
    Info,
    Neutral,
}

impl Tone {
    pub fn class(self, base: &str) -> String {
        let tone = match self {
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
            Self::Info => "info",
            Self::Neutral => "neutral",
        };
        format!("{base} {tone}")
    }
}

#[component]
pub fn Badge(tone: Tone, #[prop(into)] text: String) -> impl IntoView {
    view! { <span class=tone.class("badge")>{text}</span> }
}

#[component]
pub fn StateBadge(state: State) -> impl IntoView {
    let tone = match state {
        State::Active => Tone::Good,
        State::Canary => Tone::Warning,
        State::Shadow => Tone::Info,
        State::Available | State::Deprecated | State::Retired => Tone::Neutral,
    };
    view! { <Badge tone text=state.to_string() /> }
}

/// The short form, with the whole hash on hover and, if asked for, on a button.
#[component]
pub fn Hash(hash: Digest, #[prop(optional)] copy: bool) -> impl IntoView {
    view! {
        <span class="hash">
            <code title=hash.to_string()>{hash.short().to_string()}</code>
            {copy.then(|| view! { <CopyButton text=hash.to_string() /> })}
        </span>
    }
}

#[component]
pub fn Time(at: Timestamp) -> impl IntoView {
    view! { <time datetime=at.to_string()>{at.readable()}</time> }
}

/// One of our own messages, in which backticks mark a command or a name.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let piece = |(index, piece): (usize, &str)| match (index % 2, piece.to_owned()) {
        (0, words) => words.into_any(),
        (_, code) => view! { <code>{code}</code> }.into_any(),
    };
    text.split('`').enumerate().filter(|(_, piece)| !piece.is_empty()).map(piece).collect_view()
}
