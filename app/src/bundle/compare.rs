use axum::response::Response;
use domain::bundle::ElementDiff;
use leptos::prelude::*;
use server::Result;
use server::bundle::Comparing;
use server::http::Query;

use crate::components::{Card, Empty, Heading};
use crate::page::Page;

pub async fn show(page: Page, asked: Result<Query<Comparing>>) -> Response {
    page.attempt(async {
        let Query(asked) = asked?;
        let mut elements = page.services.compare(&asked).await?.elements;
        elements.retain(|element| element.changed);
        let title = format!("{} {} → {}", asked.prompt_key, asked.base, asked.candidate);
        Ok(page.render(&title.clone(), move || {
            let same = elements.is_empty();
            view! {
                <Heading title lead="Everything that the bundle hash covers, element by element." />
                {elements.into_iter().map(|element| view! { <Change element /> }).collect_view()}
                {same.then(|| view! { <Empty title="No difference">"The two versions have the same hash."</Empty> })}
            }
        }))
    })
    .await
}

#[component]
fn Change(element: ElementDiff) -> impl IntoView {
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
    let body = match &element.patch {
        Some(patch) => view! { <pre class="patch">{patch.lines().map(line).collect_view()}</pre> }.into_any(),
        None => view! { <p class="muted">"The hashes differ, and there is no content on both sides to compare."</p> }.into_any(),
    };
    view! { <Card title=format!("{} {}", element.id, element.id.title())>{body}</Card> }
}
