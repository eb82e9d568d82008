use domain::access::Permission::{self, Audit, Read};
use leptos::prelude::*;

use super::{audit, providers, reference, settings, tokens, users};
use crate::components::{Heading, may};
use crate::links::{WEBHOOKS, href};

const PAGES: [(&str, &str, Permission); 7] = [
    (users::PATH, "Users", Audit),
    (tokens::PATH, "Tokens", Read),
    (audit::PATH, "Audit", Audit),
    (providers::PATH, "Providers", Audit),
    (WEBHOOKS, "Webhooks", Audit),
    (settings::PATH, "Settings", Audit),
    (reference::PATH, "API", Read),
];

/// The links between the admin pages, and this one's title. `under` is its link's path.
#[component]
pub fn AdminHeading(
    under: &'static str,
    #[prop(into)] title: String,
    lead: &'static str,
) -> impl IntoView {
    let link = |(path, name, needs): (&str, &'static str, Permission)| {
        let current = (path == under).then_some("page");
        may(needs).then(|| view! { <a href=href(path) aria-current=current>{name}</a> })
    };
    view! {
        <nav class="subnav" aria-label="Admin">{PAGES.map(link)}</nav>
        <Heading title lead />
    }
}
