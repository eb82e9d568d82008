use domain::access::Role;
use domain::language::Phrase;
use domain::{Digest, Scope, Timestamp};
use engine::registry::State;
use leptos::prelude::*;

use crate::islands::ClipboardButton;
use crate::text::said;

/// The gravest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Bad,
    Warning,
    Info,
    Neutral,
    Good,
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
pub fn Badge(tone: Tone, #[prop(into)] text: Phrase) -> impl IntoView {
    view! { <span class=tone.class("badge")>{said(&text)}</span> }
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

#[component]
pub fn CopyButton(text: String) -> impl IntoView {
    let labels = [t!("copy"), t!("copied")].map(str::to_owned);
    view! { <ClipboardButton text labels /> }
}

pub fn scope_name(scope: &Scope) -> String {
    if scope.is_global() { t!("global").to_owned() } else { scope.to_string() }
}

/// One of our own messages, in which backticks mark a command or a name.
#[component]
pub fn Prose(#[prop(into)] text: Phrase) -> impl IntoView {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => with_times(piece).into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    said(&text)
        .split('`')
        .enumerate()
        .filter(|(_, piece)| !piece.is_empty())
        .map(piece)
        .collect_view()
}

/// Marks each time that [`Timestamp::readable`] wrote, so that the browser shows it like the others.
pub fn with_times(text: &str) -> Vec<AnyView> {
    const LENGTH: usize = "2026-10-17 09:30:05".len();
    let piece = |piece: &str| {
        let timed = piece.strip_suffix(" UTC").and_then(|start| {
            let (words, time) = start.split_at_checked(start.len().checked_sub(LENGTH)?)?;
            Some((words.to_owned(), format!("{}Z", time.replace(' ', "T")).parse().ok()?))
        });
        match timed {
            Some((words, at)) => view! { {words} <Time at /> }.into_any(),
            None => piece.to_owned().into_any(),
        }
    };
    text.split_inclusive(" UTC").map(piece).collect()
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Admin => t!("admin"),
        Role::Auditor => t!("auditor"),
        Role::Editor => t!("editor"),
        Role::Releaser => t!("releaser"),
    }
}
