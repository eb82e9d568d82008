//! What is live, and what it says.

use std::sync::Arc;

use domain::{PromptKey, Scope};
use engine::bundle::Bundle;
use engine::prompt::CACHE_BOUNDARY;
use engine::registry::Release;
use leptos::prelude::*;

use crate::components::{Badge, Card, Hash, Notice, StateBadge, Time, Tone};
use crate::links::{self, href};

/// `scope` is the one that is looked at, which may inherit the release.
#[component]
pub fn LiveCard(
    key: PromptKey,
    scope: Scope,
    release: Release,
    bundle: Option<Arc<Bundle>>,
) -> impl IntoView {
    let link = href(&links::release(&release.scope, &key, &release.version));
    let aside = view! {
        {(release.scope != scope).then(|| view! { <Badge tone=Tone::Neutral text=t!("follows-the-global-scope") /> })}
        <a href=link>{release.version.to_string()}</a>
        <StateBadge state=release.state />
        {bundle.as_ref().map(|bundle| view! { <Hash hash=bundle.hash() /> })}
    };
    let decision = release.decision.map(|made| view! {
        <p class="muted"><Time at=release.updated_at /> " · " {made.actor} " · " {made.reason}</p>
    });
    let texts = match bundle {
        Some(bundle) => bundle
            .texts()
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(passage)
            .collect_view()
            .into_any(),
        None => Notice::new(Tone::Bad, t!("its-content-is-missing-or")).view().into_any(),
    };
    view! { <Card title=t!("live") aside=aside.into_any()>{decision} {texts}</Card> }
}

fn passage((name, text): (String, String)) -> impl IntoView {
    let name = name.trim_start_matches("section ").to_owned();
    let part = |(index, part): (usize, &str)| {
        let boundary = (index > 0)
            .then(|| view! { <div class="boundary">{t!("cache-boundary-a-provider-may")}</div> });
        view! { {boundary} <p>{part.trim_matches('\n').to_owned()}</p> }
    };
    let (role, parts) =
        (name.clone(), text.split(CACHE_BOUNDARY).enumerate().map(part).collect_view());
    view! { <article class="turn" data-role=role><h3>{name}</h3><div class="passage" tabindex="0">{parts}</div></article> }
}
