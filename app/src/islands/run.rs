use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::AbortController;

use super::browser::post_into;

/// Submits `form`. With JavaScript it posts it to each address instead, and streams the answer into
/// the element that is named beside that. `labels` are those of running and of stopping.
#[island]
pub fn RunButton(form: String, runs: Vec<(String, String)>, labels: [String; 2]) -> impl IntoView {
    let (running, set_running) = signal(0_usize);
    let controller = StoredValue::new_local(None::<AbortController>);
    let run = move |click: leptos::ev::MouseEvent| {
        click.prevent_default();
        if running.get_untracked() > 0 {
            return;
        }
        set_running.set(runs.len());
        controller.set_value(AbortController::new().ok());
        for (url, target) in runs.clone() {
            let (form, signal) = (form.clone(), controller.get_value().map(|it| it.signal()));
            spawn_local(async move {
                post_into(&form, &url, &target, signal.as_ref()).await;
                set_running.update(|count| *count -= 1);
            });
        }
    };
    // The server cancels a call whose answer nobody reads.
    let stop = move |_| controller.get_value().iter().for_each(AbortController::abort);
    let [run_label, stop_label] = labels;
    view! {
        <button class="primary" on:click=run>{run_label}</button>
        <button type="button" class="danger" hidden=move || running.get() == 0 on:click=stop>{stop_label}</button>
    }
}
