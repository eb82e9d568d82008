use domain::PromptKey;
use domain::access::Permission;
use leptos::prelude::*;

use crate::components::may_on;
use crate::links::{self, href};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PromptTab {
    Overview,
    Edit,
    Tests,
    Quality,
    Versions,
    Evidence,
    History,
}

/// The top of every page that is about one prompt. Its children are buttons beside the key.
#[component]
pub fn PromptTabs(
    key: PromptKey,
    current: PromptTab,
    /// The page has a heading of its own.
    #[prop(optional)]
    above_heading: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let tabs = [
        (PromptTab::Overview, "/prompts/detail", t!("overview")),
        (PromptTab::Edit, "/prompts/edit", t!("edit")),
        (PromptTab::Tests, "/prompts/tests", t!("tests")),
        (PromptTab::Quality, "/quality", t!("quality")),
        (PromptTab::Versions, "/prompts/versions", t!("versions")),
        (PromptTab::Evidence, "/evidence", t!("evidence")),
        (PromptTab::History, "/history", t!("history")),
    ];
    let tabs = tabs.map(|(tab, path, name)| {
        let link = href(&links::of_prompt(path, &key));
        (tab != PromptTab::Evidence || may_on(Permission::ReadText, &key, None)).then(
            || view! { <a href=link aria-current=(tab == current).then_some("page")>{name}</a> },
        )
    });
    let name = match above_heading {
        true => view! { <p class="name">{key.to_string()}</p> }.into_any(),
        false => view! { <h1 class="name">{key.to_string()}</h1> }.into_any(),
    };
    view! {
        <div class="prompt-head">
            <div class="heading">{name} {children.map(|children| view! { <div class="row">{children()}</div> })}</div>
            <nav class="tabs" aria-label=t!("this-prompt")>{tabs}</nav>
        </div>
    }
}
