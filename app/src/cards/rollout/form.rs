use engine::registry::Canary;
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::Field;

/// What the guard is to do with a canary.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub enum GuardMode {
    #[default]
    Watch,
    Grow,
    Off,
}

impl GuardMode {
    pub fn of(canary: &Canary) -> Self {
        match &canary.guard {
            None => Self::Off,
            Some(plan) if plan.holds => Self::Watch,
            Some(_) => Self::Grow,
        }
    }
}

/// `assign` is what was typed. Empty follows the running rollout, or else the policy.
#[component]
pub fn GuardFields(guard: GuardMode, assign: String) -> impl IntoView {
    let option = |value: String, text: &'static str, selected: bool| {
        view! { <option value=value selected=selected>{text}</option> }
    };
    let modes = [
        (GuardMode::Watch, "Watches it at this share"),
        (GuardMode::Grow, "Watches it and grows it"),
        (GuardMode::Off, "Is off"),
    ];
    let modes = modes.map(|(mode, text)| option(format!("{mode:?}"), text, mode == guard));
    let draws = [
        ("", "The default"),
        ("per-requester", "Each requester"),
        ("per-session", "Each conversation"),
        ("per-request", "Each request"),
    ];
    let draws = draws.map(|(value, text)| option(value.to_owned(), text, value == assign));
    view! {
        <div class="fields">
            <Field label="Guard" hint="It stops a canary that does worse than the live version">
                <select name="guard">{modes}</select>
            </Field>
            <Field label="Drawn into the canary" hint="With few requesters, draw each request">
                <select name="assign">{draws}</select>
            </Field>
        </div>
    }
}
