use engine::bundle::{Element, ElementState, Manifest};
use engine::registry::Descriptor;
use leptos::prelude::*;

use crate::components::{Badge, Card, Fact, Hash, Table, Tone};
use crate::links::{self, href};

#[component]
pub fn ManifestCard(manifest: Manifest, descriptor: Descriptor) -> impl IntoView {
    let or_none =
        |names: &[String]| if names.is_empty() { t!("none").to_owned() } else { names.join(", ") };
    let targets =
        or_none(&manifest.rollback_targets).replace('*', t!("any-version-that-has-served"));
    let (profiles, compatible) = (
        or_none(&manifest.declared_model_profiles),
        or_none(&manifest.compatible_vocabulary_versions),
    );
    let vocabulary = manifest
        .vocabulary_version
        .map_or(t!("none").to_owned(), |own| t!("own-reads-compatible", own, compatible));
    let parent = manifest.parent_version.map(|parent| {
        let link = href(&links::compare(&manifest.prompt_key, &parent, &manifest.bundle_version));
        view! { <Fact name=t!("parent")>{parent.to_string()} " · " <a href=link>{t!("what-changed-inline")}</a></Fact> }
    });
    let element = |element: Element| {
        let tone = if element.state == ElementState::Absent { Tone::Neutral } else { Tone::Info };
        view! {
            <tr>
                <th scope="row" title=element.id.to_string()>{element.id.title()}</th>
                <td><Badge tone text=element.state.to_string() /></td>
                <td><Hash hash=element.hash /></td>
            </tr>
        }
    };
    view! {
        <Card title=t!("manifest")>
            <dl class="facts">
                <Fact name=t!("bundle-hash")><Hash hash=manifest.bundle_hash copy=true /></Fact>
                <Fact name=t!("frozen")>{t!("frozen-on-by-author", frozen_on = manifest.frozen_on, author = manifest.author)}</Fact>
                <Fact name=t!("owner")>{descriptor.owner}</Fact>
                {parent}
                <Fact name=t!("model")>{profiles}</Fact>
                <Fact name=t!("rolls-back-to")>{targets}</Fact>
                <Fact name=t!("vocabulary")>{vocabulary}</Fact>
                <Fact name=t!("golden-inputs")>{manifest.golden_inputs.map_or(0, |golden| golden.case_count)}</Fact>
            </dl>
            <details>
                <summary>{t!("the-eleven-elements")}</summary>
                <Table columns=[t!("element"), t!("state"), t!("hash")]>{manifest.elements.into_iter().map(element).collect_view()}</Table>
            </details>
        </Card>
    }
}
