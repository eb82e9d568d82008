use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::TextDiff;
use strum::VariantArray;

use super::{Element, ElementId, Manifest, Registered};
use crate::PromptKey;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BundleDiff {
    pub prompt_key: PromptKey,
    pub base: Side,
    pub candidate: Side,
    pub elements: Vec<ElementDiff>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Side {
    pub bundle_version: crate::Version,
    pub manifest: Manifest,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ElementDiff {
    pub id: ElementId,
    pub base: Option<Element>,
    pub candidate: Option<Element>,
    pub changed: bool,
    /// A unified diff, when the element changed and both bundles have content.
    pub patch: Option<String>,
}

/// Compares the very files that are hashed, so nothing that changes a hash can be left out.
pub fn diff(base: &Registered, candidate: &Registered) -> BundleDiff {
    let compare = |&id: &ElementId| {
        let [old, new] = [base, candidate].map(|side| side.manifest().element(id).cloned());
        let changed = old.as_ref().map(|e| e.hash) != new.as_ref().map(|e| e.hash);
        let patch = changed.then(|| patch(id, base, candidate)).flatten();
        ElementDiff { id, base: old, candidate: new, changed, patch }
    };
    let side = |registered: &Registered| Side {
        bundle_version: registered.manifest().bundle_version.clone(),
        manifest: registered.manifest().clone(),
    };
    BundleDiff {
        prompt_key: candidate.manifest().prompt_key.clone(),
        base: side(base),
        candidate: side(candidate),
        elements: ElementId::VARIANTS.iter().map(compare).collect(),
    }
}

fn patch(id: ElementId, base: &Registered, candidate: &Registered) -> Option<String> {
    let sides = [base.bundle()?, candidate.bundle()?];
    let unified = |name: &str, [old, new]: [String; 2]| {
        let [old_name, new_name] = sides.map(|bundle| format!("{}/{name}", bundle.version()));
        TextDiff::from_lines(&old, &new).unified_diff().header(&old_name, &new_name).to_string()
    };
    let mut patch = unified(
        id.file(),
        sides.map(|bundle| bundle.content().get(id.file()).unwrap_or_default().into()),
    );
    if id == ElementId::B3 {
        // Their renders would only repeat, at length, the changes of the other elements.
        patch += &unified("golden inputs", sides.map(|bundle| bundle.golden_input_lines()));
    }
    Some(patch).filter(|patch| !patch.is_empty())
}
