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
        (GuardMode::Watch, t!("watches-it-at-this-share")),
        (GuardMode::Grow, t!("watches-it-and-grows-it")),
        (GuardMode::Off, t!("is-off")),
    ];
    let modes = modes.map(|(mode, text)| option(format!("{mode:?}"), text, mode == guard));
    let draws = [
        ("", t!("the-default")),
        ("per-requester", t!("each-requester")),
        ("per-session", t!("each-conversation")),
        ("per-request", t!("each-request")),
    ];
    let draws = draws.map(|(value, text)| option(value.to_owned(), text, value == assign));
    view! {
        <div class="fields">
            <Field label=t!("guard") hint=t!("it-stops-a-canary-that")>
                <select name="guard">{modes}</select>
            </Field>
            <Field label=t!("drawn-into-the-canary") hint=t!("with-few-requesters-draw-each")>
                <select name="assign">{draws}</select>
            </Field>
        </div>
    }
}
