use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::{JsCast as _, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlTemplateElement, RequestInit};

use super::browser::fetch;

const INTERVAL: Duration = Duration::from_secs(5);

/// Fetches the page again every few seconds, and replaces its element `#live` if that has changed.
#[island]
pub fn KeepFresh() -> impl IntoView {
    let shown = StoredValue::new(String::new());
    let (stale, set_stale) = signal(false);
    let tick = move || {
        leptos::task::spawn_local(async move { set_stale.set(refresh(shown).await.is_err()) })
    };
    Effect::new(move || set_interval(tick, INTERVAL));
    let warning =
        "This page has stopped updating: you were signed out, or the server does not answer.";
    move || stale.get().then(|| view! { <p class="notice bad" role="alert">{warning}</p> })
}

async fn refresh(shown: StoredValue<String>) -> Result<(), JsValue> {
    if document().hidden() {
        return Ok(());
    }
    let response = fetch(&window().location().href()?, &RequestInit::new()).await?;
    let page: HtmlTemplateElement = document().create_element("template")?.unchecked_into();
    page.set_inner_html(&JsFuture::from(response.text()?).await?.as_string().unwrap_or_default());
    let fresh = page.content().get_element_by_id("live").ok_or(JsValue::NULL)?.inner_html();
    // Whoever is in it with the keyboard would lose their place.
    let live = document().query_selector("#live:not(:has(:focus-visible))")?;
    if let Some(live) = live.filter(|_| shown.with_value(|shown| *shown != fresh)) {
        live.set_inner_html(&fresh);
        shown.set_value(fresh);
        super::times::localize();
    }
    Ok(())
}
