use std::time::Duration;

use leptos::prelude::*;

/// Hidden until it is known to work: browsers offer the clipboard only on https and localhost.
#[island]
pub fn ClipboardButton(text: String, labels: [String; 2]) -> impl IntoView {
    let (usable, set_usable) = signal(false);
    let (copied, set_copied) = signal(false);
    Effect::new(move || set_usable.set(window().is_secure_context()));
    let copy = move |_| {
        let _pending = window().navigator().clipboard().write_text(&text);
        set_copied.set(true);
        set_timeout(move || set_copied.set(false), Duration::from_secs(2));
    };
    view! {
        <button type="button" class="copy" hidden=move || !usable.get() on:click=copy>
            {move || labels[usize::from(copied.get())].clone()}
        </button>
    }
}
