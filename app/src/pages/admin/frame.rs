use leptos::prelude::*;

use super::{providers, reference, settings, tokens, users};
use crate::components::Heading;
use crate::links::{WEBHOOKS, href};

const PAGES: [(&str, &str); 6] = [
    (users::PATH, "Users"),
    (tokens::PATH, "Tokens"),
    (providers::PATH, "Providers"),
    (WEBHOOKS, "Webhooks"),
    (settings::PATH, "Settings"),
    (reference::PATH, "API"),
];

/// The links between the admin pages, and this one's title. `under` is its link's path.
#[component]
pub fn AdminHeading(
    under: &'static str,
    #[prop(into)] title: String,
    lead: &'static str,
) -> impl IntoView {
    let link = |(path, name): (&str, &'static str)| {
        let current = (path == under).then_some("page");
        view! { <a href=href(path) aria-current=current>{name}</a> }
    };
    view! {
        <nav class="subnav" aria-label="Admin">{PAGES.map(link)}</nav>
        <Heading title lead />
    }
}
