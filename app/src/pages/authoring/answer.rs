//! A model's answer as HTML that can be shown while it is still coming.

use std::sync::Arc;

use engine::bundle::Bundle;
use engine::prepare::PromptInput;
use futures::stream::{self, BoxStream, StreamExt as _};
use leptos::prelude::*;
use server::Result;
use server::gateway::TrialEvent;

use crate::components::Notice;
use crate::components::numbers::{grouped, millis};
use crate::page::Page;

pub fn html(page: &Page, asked: Result<(Arc<Bundle>, PromptInput)>) -> BoxStream<'static, String> {
    let pieces = match asked {
        Ok((bundle, input)) => page.node.calls.try_out(bundle, input).boxed(),
        Err(error) => stream::iter([Err(error)]).boxed(),
    };
    let page = page.clone();
    let piece = move |said: Result<TrialEvent>| match said {
        Ok(TrialEvent::Text(text)) => html_escape::encode_text(&text).into_owned(),
        Ok(TrialEvent::Done { latency_ms, usage }) => {
            let figures = move || {
                let tokens = usage.map(|it| [it.input_tokens, it.output_tokens].map(grouped));
                let tokens = tokens.map(|[read, written]| t!("tokens-in-out", read, written));
                view! { <small class="muted">{millis(latency_ms as f64)} {tokens}</small> }
            };
            "</p>".to_owned() + &page.fragment(figures)
        }
        Err(error) => "</p>".to_owned() + &page.fragment(|| Notice::from(&error).view()),
    };
    stream::iter([r#"<p class="said">"#.to_owned()]).chain(pieces.map(piece)).boxed()
}
