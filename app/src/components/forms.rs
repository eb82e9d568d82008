use std::sync::Arc;

use domain::access::{Permission, Principal};
use domain::release::Reason;
use domain::{PromptKey, Scope};
use leptos::prelude::*;

use crate::links::{MODELS, action, href};

/// A form that posts to a path of the console.
#[component]
pub fn PostForm(#[prop(into)] path: String, children: Children) -> impl IntoView {
    view! { <form class="stack" method="post" action=action(&path)>{children()}</form> }
}

/// A control with its label and, below it, a hint.
#[component]
pub fn Field(
    #[prop(into)] label: String,
    #[prop(optional)] hint: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <div class="field">
            <label><span>{label}</span> {children()}</label>
            {hint.map(|hint| view! { <small class="muted">{hint}</small> })}
        </div>
    }
}

/// Why someone acts. It is kept in the history.
#[component]
pub fn ReasonField(
    #[prop(optional, into)] typed: String,
    #[prop(default = true)] required: bool,
    #[prop(optional)] autofocus: bool,
) -> impl IntoView {
    view! {
        <Field label=t!("reason")>
            <textarea name="reason" rows="2" maxlength=Reason::MAX_CHARS required=required autofocus=autofocus inner_html=escaped(&typed) />
        </Field>
    }
}

/// For text in which every character counts. It grows to show what it starts with.
#[component]
pub fn TextArea(#[prop(into)] name: String, text: String, rows: usize) -> impl IntoView {
    let rows = (text.lines().count() + 1).clamp(rows, 30);
    view! { <textarea class="source" name=name rows=rows spellcheck="false" inner_html=escaped(&text) /> }
}

/// Leptos writes the children of a textarea as they are, and a browser drops their first line end.
fn escaped(text: &str) -> String {
    let spare = if text.starts_with(['\r', '\n']) { "\n" } else { "" };
    [spare, &html_escape::encode_text(text)].concat()
}

/// `blank` names the option that chooses nothing, if there is one.
#[component]
pub fn Choice(
    name: &'static str,
    mut options: Vec<String>,
    chosen: String,
    #[prop(optional)] blank: Option<&'static str>,
) -> impl IntoView {
    // An address may ask for what is not on offer, and the form must not claim otherwise.
    if !chosen.is_empty() && !options.contains(&chosen) {
        options.push(chosen.clone());
    }
    let option = |text: String| {
        let selected = text == chosen;
        view! { <option selected=selected>{text}</option> }
    };
    view! {
        <select name=name>
            {blank.map(|text| view! { <option value="">{text}</option> })}
            {options.into_iter().map(option).collect_view()}
        </select>
    }
}

#[component]
pub fn PeriodFields(from: String, to: String) -> impl IntoView {
    [(t!("from"), "from", from), (t!("to"), "to", to)].map(
        |(label, name, value)| view! { <div class="whole"><TimeField label name value /></div> },
    )
}

/// It is sent as UTC. A browser that runs scripts shows it, and its label, in its own zone.
#[component]
pub fn TimeField(label: &'static str, name: &'static str, value: String) -> impl IntoView {
    view! {
        <div class="field">
            <label><span>{label} " " <span class="zone">"(UTC)"</span></span> <input name=name type="datetime-local" step="1" value=value /></label>
        </div>
    }
}

/// Each option is its value and its label.
#[component]
pub fn Select(
    #[prop(into)] name: String,
    #[prop(into)] options: Vec<(&'static str, &'static str)>,
    #[prop(into)] chosen: String,
) -> impl IntoView {
    let option = |(value, label): (&'static str, &'static str)| {
        view! { <option value=value selected=value.eq_ignore_ascii_case(&chosen)>{label}</option> }
    };
    view! { <select name=name>{options.into_iter().map(option).collect_view()}</select> }
}

/// A field for `<provider>/<id>`, which offers the models that the providers list. One to a page.
#[component]
pub fn ModelInput(name: &'static str, value: String, providers: Vec<String>) -> impl IntoView {
    let offers = providers.into_iter().map(|name| view! { <option value=format!("{name}/") /> });
    let source = may(Permission::Edit).then(|| href(MODELS));
    view! {
        <input name=name value=value list="models" autocomplete="off" />
        <datalist id="models" data-source=source>{offers.collect_view()}</datalist>
    }
}

/// Whether to show a form; its route checks for itself. Call it while a page renders.
pub fn may(permission: Permission) -> bool {
    viewer().is_some_and(|viewer| viewer.may(permission))
}

/// The same, for a form about one prompt.
pub fn may_on(permission: Permission, key: &PromptKey, scope: Option<&Scope>) -> bool {
    viewer().is_some_and(|viewer| viewer.authorize(permission, Some(key), scope).is_ok())
}

/// Whether a link to the text of a scope's traffic would open.
pub fn reads_text(key: &PromptKey, scope: &Scope) -> bool {
    viewer().is_some_and(|viewer| viewer.require_text_across(key, scope).is_ok())
}

pub fn viewer() -> Option<Arc<Principal>> {
    use_context::<Option<Arc<Principal>>>().flatten()
}
