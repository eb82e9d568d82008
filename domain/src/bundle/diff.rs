use serde::{Deserialize, Serialize};
use similar::TextDiff;
use strum::VariantArray;

use super::content::GOLDEN_FILE;
use super::{Element, ElementId, Manifest, Registered};
use crate::PromptKey;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BundleDiff {
    pub prompt_key: PromptKey,
    pub base: Side,
    pub candidate: Side,
    pub elements: Vec<ElementDiff>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Side {
    pub bundle_version: crate::Version,
    pub manifest: Manifest,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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
    let (base, candidate) = (base.bundle()?, candidate.bundle()?);
    let file_patch = |file: &str| {
        let [old, new] =
            [base, candidate].map(|bundle| bundle.content().get(file).unwrap_or_default());
        let [old_name, new_name] =
            [base, candidate].map(|bundle| format!("{}/{file}", bundle.version()));
        TextDiff::from_lines(old, new).unified_diff().header(&old_name, &new_name).to_string()
    };
    let golden = (id == ElementId::B3).then_some(GOLDEN_FILE);
    let patch: String = std::iter::once(id.file()).chain(golden).map(file_patch).collect();
    Some(patch).filter(|patch| !patch.is_empty())
}
