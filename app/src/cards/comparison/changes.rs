use engine::bundle::{ElementDiff, Run, TextChange};
use leptos::prelude::*;

use crate::components::Card;

#[component]
pub fn Changes(texts: Vec<TextChange>, mut elements: Vec<ElementDiff>) -> impl IntoView {
    elements.retain(|element| element.changed);
    if elements.is_empty() && texts.is_empty() {
        let same = t!("nothing-the-two-versions-have");
        return view! { <Card title=t!("what-changed")><p class="muted">{same}</p></Card> }
            .into_any();
    }
    // With no text to show, the elements are all that there is to read.
    let open = texts.is_empty();
    let heading = (!elements.is_empty())
        .then(|| view! { <h3 class="label">{t!("changed-elements-as-they-are")}</h3> });
    let legend = (!open).then(|| {
        view! { <small class="words"><del>{t!("removed-inline")}</del> " " <ins>{t!("added")}</ins></small> }
    });
    view! {
        <Card title=t!("what-changed") aside=legend.into_any()>
            {texts.into_iter().map(|text| view! { <Words text /> }).collect_view()}
            {heading}
            {elements.into_iter().map(|element| view! { <Patch element open /> }).collect_view()}
        </Card>
    }
    .into_any()
}

#[component]
fn Words(text: TextChange) -> impl IntoView {
    let run = |run: Run| match run {
        Run::Kept(text) => text.into_any(),
        Run::Removed(text) => view! { <del>{text}</del> }.into_any(),
        Run::Added(text) => view! { <ins>{text}</ins> }.into_any(),
    };
    view! {
        <article class="turn">
            <h3>{text.name}</h3>
            <p class="words">{text.runs.into_iter().map(run).collect_view()}</p>
        </article>
    }
}

#[component]
fn Patch(element: ElementDiff, open: bool) -> impl IntoView {
    let line = |line: &str| {
        let text = format!("{line}\n");
        match line.as_bytes() {
            [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] | [b'@', ..] => {
                view! { <span class="muted">{text}</span> }.into_any()
            }
            [b'+', ..] => view! { <ins>{text}</ins> }.into_any(),
            [b'-', ..] => view! { <del>{text}</del> }.into_any(),
            _ => text.into_any(),
        }
    };
    let opaque = t!("the-hashes-differ-and-the");
    let body = match &element.patch {
        Some(patch) => {
            view! { <pre class="patch">{patch.lines().map(line).collect_view()}</pre> }.into_any()
        }
        None => view! { <p class="muted">{opaque}</p> }.into_any(),
    };
    let name = element.id.title();
    view! { <details open=open title=element.id.to_string()><summary>{name}</summary>{body}</details> }
}
