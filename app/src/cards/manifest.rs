use engine::bundle::{Element, ElementState, Manifest};
use engine::registry::Descriptor;
use leptos::prelude::*;

use crate::components::{Badge, Card, Fact, Hash, Table, Tone};
use crate::links::{self, href};

#[component]
pub fn ManifestCard(manifest: Manifest, descriptor: Descriptor) -> impl IntoView {
    let or_none =
        |names: &[String]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let targets = or_none(&manifest.rollback_targets).replace('*', "any version that has served");
    let (profiles, compatible) = (
        or_none(&manifest.declared_model_profiles),
        or_none(&manifest.compatible_vocabulary_versions),
    );
    let vocabulary = manifest
        .vocabulary_version
        .map_or("none".to_owned(), |own| format!("{own}; reads {compatible}"));
    let parent = manifest.parent_version.map(|parent| {
        let link = href(&links::compare(&manifest.prompt_key, &parent, &manifest.bundle_version));
        view! { <Fact name="Parent">{parent.to_string()} " · " <a href=link>"what changed"</a></Fact> }
    });
    let element = |element: Element| {
        let tone = if element.state == ElementState::Absent { Tone::Neutral } else { Tone::Info };
        view! {
            <tr>
                <th scope="row">{format!("{} {}", element.id, element.id.title())}</th>
                <td><Badge tone text=element.state.to_string() /></td>
                <td><Hash hash=element.hash /></td>
            </tr>
        }
    };
    view! {
        <Card title="Manifest">
            <dl class="facts">
                <Fact name="Bundle hash"><Hash hash=manifest.bundle_hash copy=true /></Fact>
                <Fact name="Frozen">{format!("{} by {}", manifest.frozen_on, manifest.author)}</Fact>
                <Fact name="Owner">{descriptor.owner}</Fact>
                {parent}
                <Fact name="Model">{profiles}</Fact>
                <Fact name="Rolls back to">{targets}</Fact>
                <Fact name="Vocabulary">{vocabulary}</Fact>
                <Fact name="Golden inputs">{manifest.golden_inputs.map_or(0, |golden| golden.case_count)}</Fact>
            </dl>
            <details>
                <summary>"The eleven elements"</summary>
                <Table columns=&["Element", "State", "Hash"]>{manifest.elements.into_iter().map(element).collect_view()}</Table>
            </details>
        </Card>
    }
}
