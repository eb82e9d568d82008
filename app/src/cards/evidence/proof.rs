use leptos::prelude::*;
use server::store::Proof;

use super::exchange::Text;
use crate::components::numbers::{counted, grouped};
use crate::components::{Badge, Card, Prose, Tone};

#[component]
pub fn ProofCard(proof: Proof) -> impl IntoView {
    let (tone, text, finding) = match proof.verified {
        true => (Tone::Good, t!("verified"), t!("matches")),
        false => (Tone::Bad, t!("does-not-verify"), t!("does-not-match")),
    };
    let finding = t!(
        "the-stored-package-entry-of",
        finding,
        leaf_index = counted(proof.leaf_index),
        tree_size = grouped(proof.tree_size)
    );
    let path: Vec<String> = proof.path.iter().map(ToString::to_string).collect();
    let parts = [
        (t!("leaf"), proof.leaf),
        (t!("salt"), proof.salt),
        (t!("path-to-the-root"), path.join("\n")),
        (t!("checkpoint"), proof.checkpoint),
    ];
    view! {
        <Card title=t!("proof") aside=view! { <Badge tone text /> }.into_any()>
            <p>{finding}</p>
            <p class="muted"><Prose text=t!("that-is-this-servers-word") /></p>
            <details>
                <summary>{t!("inclusion-proof")}</summary>
                {parts.map(|(name, text)| view! { <h3 class="label">{name}</h3><Text text /> })}
            </details>
        </Card>
    }
}
