use leptos::prelude::*;
use server::store::Proof;

use super::exchange::Text;
use crate::components::numbers::{counted, grouped};
use crate::components::{Badge, Card, Prose, Tone};

const OUTSIDE: &str = "That is this server's word. To check it yourself, export this request and \
    run `promptgate evidence verify`.";

#[component]
pub fn ProofCard(proof: Proof) -> impl IntoView {
    let (tone, text, finding) = match proof.verified {
        true => (Tone::Good, "Verified", "matches"),
        false => (Tone::Bad, "Does not verify", "does not match"),
    };
    let finding = format!(
        "The stored package {finding} entry {} of the signed log, which has {} entries.",
        counted(proof.leaf_index),
        grouped(proof.tree_size)
    );
    let path: Vec<String> = proof.path.iter().map(ToString::to_string).collect();
    let parts = [
        ("Leaf", proof.leaf),
        ("Salt", proof.salt),
        ("Path to the root", path.join("\n")),
        ("Checkpoint", proof.checkpoint),
    ];
    view! {
        <Card title="Proof" aside=view! { <Badge tone text /> }.into_any()>
            <p>{finding}</p>
            <p class="muted"><Prose text=OUTSIDE /></p>
            <details>
                <summary>"Inclusion proof"</summary>
                {parts.map(|(name, text)| view! { <h3 class="label">{name}</h3><Text text /> })}
            </details>
        </Card>
    }
}
