use std::time::Duration;

use leptos::prelude::*;

const POLL_INTERVAL: Duration = Duration::from_secs(15);

// The default endpoint hashes the checkout's path, so two builds would disagree.
#[server(prefix = "/console", endpoint = "count-waiting")]
pub async fn count_waiting() -> Result<usize, ServerFnError> {
    let server::platform::http::Caller(by) = leptos_axum::extract().await?;
    let node = expect_context::<std::sync::Arc<server::Node>>();
    let waiting = node.releases.awaiting_review(&by).await;
    waiting.map(|queue| queue.len()).map_err(ServerFnError::new)
}

/// How many items wait for a second admin. It keeps up while a page stays open.
#[island]
pub fn WaitingCount(initial: usize) -> impl IntoView {
    let (count, set_count) = signal(initial);
    let ask = move || {
        leptos::task::spawn_local(async move {
            if let Ok(count) = count_waiting().await {
                set_count.set(count);
            }
        });
    };
    Effect::new(move || set_interval(ask, POLL_INTERVAL));
    view! { <span class="count" hidden=move || count.get() == 0>{count}</span> }
}
