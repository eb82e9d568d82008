//! A form's text, kept in the browser for as long as the server does not have it.

use js_sys::Reflect;
use leptos::prelude::{document, window};
use wasm_bindgen::JsCast as _;
use web_sys::{HtmlFormElement, Storage, UrlSearchParams};

use super::browser::fields_of;

/// A private window may have no storage, and then only the warning on leaving protects the text.
fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

fn form(id: &str) -> Option<HtmlFormElement> {
    document().get_element_by_id(id).map(|form| form.unchecked_into())
}

pub fn keep(id: &str, key: &str) -> Option<()> {
    let fields: String = fields_of(&form(id)?).ok()?.to_string().into();
    storage()?.set_item(key, &fields).ok()
}

pub fn forget(key: &str) -> Option<()> {
    storage()?.remove_item(key).ok()
}

/// Puts the kept text back, with the revision that it was typed on, so that a conflict still shows.
pub fn restore(id: &str, key: &str) -> Option<()> {
    let kept = UrlSearchParams::new_with_str(&storage()?.get_item(key).ok()??).ok()?;
    let fields = form(id)?.query_selector_all("input[name], textarea[name]").ok()?;
    for field in (0..fields.length()).filter_map(|index| fields.item(index)) {
        let get = |property: &str| Reflect::get(&field, &property.into()).ok()?.as_string();
        // What was typed while this code was loading is newer still.
        if let Some(value) = kept.get(&get("name")?).filter(|_| get("value") == get("defaultValue"))
        {
            Reflect::set(&field, &"value".into(), &value.into()).ok()?;
        }
    }
    Some(())
}
