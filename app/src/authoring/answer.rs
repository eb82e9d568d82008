//! A model's answer as HTML that can be shown while it is still coming.

use std::sync::Arc;

use domain::bundle::Bundle;
use domain::runtime::PromptInput;
use futures::stream::{self, BoxStream, StreamExt as _};
use leptos::prelude::*;
use server::Result;
use server::runtime::Said;

use crate::components::Notice;
use crate::components::numbers::grouped;
use crate::page::Page;

pub fn html(page: &Page, asked: Result<(Arc<Bundle>, PromptInput)>) -> BoxStream<'static, String> {
    let pieces = match asked {
        Ok((bundle, input)) => page.services.try_out(bundle, input).boxed(),
        Err(error) => stream::iter([Err(error)]).boxed(),
    };
    let page = page.clone();
    let piece = move |said: Result<Said>| match said {
        Ok(Said::Text(text)) => html_escape::encode_text(&text).into_owned(),
        Ok(Said::Done { latency_ms, usage }) => {
            let tokens = usage.map(|it| {
                format!(
                    ", {} tokens in, {} out",
                    grouped(it.input_tokens),
                    grouped(it.output_tokens)
                )
            });
            let figures = format!("{} ms{}", grouped(latency_ms), tokens.unwrap_or_default());
            "</p>".to_owned() + &page.fragment(|| view! { <small class="muted">{figures}</small> })
        }
        Err(error) => "</p>".to_owned() + &page.fragment(|| Notice::from(&error).view()),
    };
    stream::iter([r#"<p class="said">"#.to_owned()]).chain(pieces.map(piece)).boxed()
}
