use domain::language::Phrase;
use leptos::prelude::*;

use super::values::with_times;
use crate::links::href;
use crate::text::said;

/// A page's title, with anything that belongs beside it.
#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(optional, into)] lead: Option<String>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="heading">
            <div><h1>{title}</h1> {lead.map(|lead| view! { <p class="muted">{with_times(&lead)}</p> })}</div>
            {children.map(|children| view! { <div class="row">{children()}</div> })}
        </div>
    }
}

#[component]
pub fn Card(
    #[prop(into)] title: String,
    #[prop(optional, into)] aside: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    let label = title.clone();
    view! {
        <section class="card" aria-label=label>
            <header><h2>{with_times(&title)}</h2> <div class="row">{aside}</div></header>
            {children()}
        </section>
    }
}

/// A table that scrolls sideways by itself on a narrow screen. Its children are rows.
#[component]
pub fn Table(
    #[prop(into)] columns: Vec<&'static str>,
    /// On a phone, stacks each row's cells under their `data-label` instead.
    #[prop(optional)]
    cards: bool,
    children: Children,
) -> impl IntoView {
    view! {
        <div class="scroll" tabindex="0">
            <table class:cards=cards>
                <thead><tr>{columns.iter().map(|name| view! { <th scope="col">{*name}</th> }).collect_view()}</tr></thead>
                <tbody>{children()}</tbody>
            </table>
        </div>
    }
}

/// One entry of a `<dl class="facts">`.
#[component]
pub fn Fact(#[prop(into)] name: Phrase, children: Children) -> impl IntoView {
    view! { <dt>{said(&name)}</dt><dd>{children()}</dd> }
}

/// Says that there is nothing yet, and what to do next.
#[component]
pub fn Empty(title: &'static str, children: Children) -> impl IntoView {
    view! { <div class="empty"><strong>{title}</strong> <div class="muted">{children()}</div></div> }
}

/// Links to other pages of a list, as labels and paths.
#[component]
pub fn Pager(links: [(&'static str, Option<String>); 2]) -> impl IntoView {
    let link = |(label, path): (&'static str, Option<String>)| {
        path.map(|path| view! { <a class="button" href=href(&path)>{label}</a> })
    };
    view! { <div class="row pager">{links.map(link)}</div> }
}

/// Links of which one is in force, each as its label, its path and whether it is that one.
#[component]
pub fn Switch(label: &'static str, links: Vec<(String, String, bool)>) -> impl IntoView {
    let link = |(text, path, current): (String, String, bool)| {
        view! { <a href=href(&path) aria-current=current.then_some("true")>{text}</a> }
    };
    view! { <nav class="switch" aria-label=label>{links.into_iter().map(link).collect_view()}</nav> }
}
