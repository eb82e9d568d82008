use leptos::prelude::*;

use crate::components::Field;

/// `assign` is what was typed. Empty follows the running rollout, or else the policy.
#[component]
pub fn GuardFields(guard: bool, assign: String) -> impl IntoView {
    let choices =
        [("", "The default"), ("per-requester", "Each requester"), ("per-request", "Each request")];
    let options = choices.map(|(value, text)| {
        let selected = value == assign;
        view! { <option value=value selected=selected>{text}</option> }
    });
    view! {
        <label class="inline">
            <input type="checkbox" name="guard" value="true" checked=guard />
            "Guard it: grow in steps, and stop if it fails more than the live version"
        </label>
        <div class="fields">
            <Field label="The guard draws" hint="With few requesters, draw each request">
                <select name="assign">{options}</select>
            </Field>
        </div>
    }
}
