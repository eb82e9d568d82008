use axum::response::Html;
use leptos::prelude::*;

use crate::page::Page;

/// The options of a model's field.
pub async fn list(page: Page) -> Html<String> {
    let models = page.node.connections.models().await;
    Html(
        page.fragment(|| {
            models.into_iter().map(|name| view! { <option value=name /> }).collect_view()
        }),
    )
}
