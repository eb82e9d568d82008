//! The language of the request that is being answered. Only the console sets and reads it.

use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_LANGUAGE, COOKIE};
use domain::language::Language;
use tower_sessions::cookie::Cookie;

/// The cookie that holds a person's own choice.
pub const CHOICE: &str = "promptgate-language";

tokio::task_local! {
    pub static LANGUAGE: Language;
}

pub fn current() -> Language {
    LANGUAGE.try_get().unwrap_or_default()
}

/// The person's choice, or else their browser's.
pub fn asked_for(headers: &HeaderMap) -> Language {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let chosen = Cookie::split_parse(text(COOKIE)).flatten().find(|it| it.name() == CHOICE);
    Language::negotiate(chosen.as_ref().map_or(text(ACCEPT_LANGUAGE), Cookie::value))
}
