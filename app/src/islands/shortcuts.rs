use leptos::ev::keydown;
use leptos::prelude::*;
use wasm_bindgen::JsCast as _;
use web_sys::HtmlElement;

/// A key presses the button or follows the link that names it in `aria-keyshortcuts`.
#[island]
pub fn Shortcuts() -> impl IntoView {
    Effect::new(|| {
        window_event_listener(keydown, |event| {
            let key = event.key().to_uppercase();
            // A key that is held down must not go on to judge the next page too.
            let is_plain =
                !(event.repeat() || event.ctrl_key() || event.meta_key() || event.alt_key());
            if is_plain
                && key.len() == 1
                && let Ok(Some(control)) =
                    document().query_selector(&format!("[aria-keyshortcuts='{key}']"))
            {
                control.unchecked_into::<HtmlElement>().click();
            }
        });
        // The keys are shown only once they work.
        document().body().map(|body| body.set_attribute("data-shortcuts", ""));
    });
}
