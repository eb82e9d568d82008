use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::browser::post_into;
use super::unsaved;

const PAUSE: Duration = Duration::from_millis(300);
const RETRY_INTERVAL: Duration = Duration::from_secs(3);

/// Posts the form `form` to `url` whenever its author pauses, and shows the answer in `target`.
/// Until the server has the text, the browser keeps it, and warns before the page is left.
/// `labels` say that it is saved, and that it is not.
#[island]
pub fn AsYouType(form: String, url: String, target: String, labels: [String; 2]) -> impl IntoView {
    let names = StoredValue::new((form, url, target));
    let [changed, sending, submitting] = [false; 3].map(StoredValue::new);
    let (saved, set_saved) = signal(true);
    // The server has seen the text and will not take it, so sending it again is no use.
    let refused = StoredValue::new(false);
    // One request at a time, so that an older text never arrives last.
    let send = move || {
        if sending.get_value() {
            return;
        }
        sending.set_value(true);
        let work = async move {
            let (form, url, target) = names.get_value();
            let mut status = None;
            // The form itself has the text now, and may be ending the draft.
            while changed.get_value() && !submitting.get_value() {
                changed.set_value(false);
                status = post_into(&form, &url, &target, None).await;
            }
            refused.set_value(matches!(status, Some(400..500)));
            if status == Some(200) {
                unsaved::forget(&url);
                set_saved.set(true);
            }
            sending.set_value(false);
        };
        set_timeout(move || spawn_local(work), PAUSE);
    };
    let save = move || {
        changed.set_value(true);
        set_saved.set(false);
        send();
    };
    let typed = move |_| {
        names.with_value(|(form, url, _)| unsaved::keep(form, url));
        submitting.set_value(false);
        save();
    };
    let retry = move || {
        if !saved.get_untracked() && !refused.get_value() {
            save();
        }
    };
    let submitted = move |_| {
        submitting.set_value(true);
        // It is on its way to a draft of its own, and must not come back into this one.
        if refused.get_value() {
            names.with_value(|(_, url, _)| unsaved::forget(url));
        }
    };
    let leaving = move |event: web_sys::Event| {
        if !saved.get_untracked() && !submitting.get_value() {
            event.prevent_default();
        }
    };
    let (ready, set_ready) = signal(false);
    Effect::new(move || {
        if names.with_value(|(form, url, _)| unsaved::restore(form, url)).is_some() {
            save();
        }
        window_event_listener_untyped("input", typed);
        window_event_listener_untyped("submit", submitted);
        window_event_listener_untyped("beforeunload", leaving);
        set_interval(retry, RETRY_INTERVAL);
        set_ready.set(true);
    });
    let state = move || labels[usize::from(!saved.get())].clone();
    view! { <small class="muted" hidden=move || !ready.get()>{state}</small> }
}
