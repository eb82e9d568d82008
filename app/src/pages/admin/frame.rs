use domain::access::Permission::{self, Audit, Read};
use leptos::prelude::*;

use super::{audit, providers, reference, settings, tokens, users};
use crate::components::{Heading, may};
use crate::links::{WEBHOOKS, href};

/// The links between the admin pages, and this one's title. `under` is its link's path.
#[component]
pub fn AdminHeading(
    under: &'static str,
    #[prop(into)] title: String,
    lead: &'static str,
) -> impl IntoView {
    let pages = [
        (users::PATH, t!("users"), Audit),
        (tokens::PATH, t!("tokens"), Read),
        (audit::PATH, t!("audit"), Audit),
        (providers::PATH, t!("providers"), Audit),
        (WEBHOOKS, t!("webhooks"), Audit),
        (settings::PATH, t!("settings"), Audit),
        (reference::PATH, "API", Read),
    ];
    let link = |(path, name, needs): (&str, &'static str, Permission)| {
        let current = (path == under).then_some("page");
        may(needs).then(|| view! { <a href=href(path) aria-current=current>{name}</a> })
    };
    view! {
        <nav class="tabs" aria-label=t!("admin")>{pages.map(link)}</nav>
        <Heading title lead />
    }
}
