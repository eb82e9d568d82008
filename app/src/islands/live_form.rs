use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::browser::post_into;

const PAUSE: Duration = Duration::from_millis(300);

/// Posts the form `form` to `url` whenever its author pauses, and shows the answer in `target`.
#[island]
pub fn AsYouType(form: String, url: String, target: String) -> impl IntoView {
    let names = StoredValue::new((form, url, target));
    let (changed, sending) = (StoredValue::new(false), StoredValue::new(false));
    // One request at a time, so that an older text never arrives last.
    let send = move || {
        spawn_local(async move {
            let (form, url, target) = names.get_value();
            while changed.get_value() {
                changed.set_value(false);
                post_into(&form, &url, &target).await;
            }
            sending.set_value(false);
        });
    };
    let typed = move |_| {
        changed.set_value(true);
        if !sending.get_value() {
            sending.set_value(true);
            set_timeout(send, PAUSE);
        }
    };
    let (ready, set_ready) = signal(false);
    Effect::new(move || {
        window_event_listener_untyped("input", typed);
        set_ready.set(true);
    });
    view! { <small class="muted" hidden=move || !ready.get()>"Saved as you type."</small> }
}

/// Submits `form`. With JavaScript it posts it to each address instead, and streams the answer into
/// the element that is named beside that.
#[island]
pub fn RunButton(form: String, runs: Vec<(String, String)>) -> impl IntoView {
    let (running, set_running) = signal(0_usize);
    let run = move |click: leptos::ev::MouseEvent| {
        click.prevent_default();
        if running.get_untracked() > 0 {
            return;
        }
        set_running.set(runs.len());
        for (url, target) in runs.clone() {
            let form = form.clone();
            spawn_local(async move {
                post_into(&form, &url, &target).await;
                set_running.update(|count| *count -= 1);
            });
        }
    };
    view! {
        <button class="primary" on:click=run>{move || if running.get() > 0 { "Running…" } else { "Run" }}</button>
    }
}
