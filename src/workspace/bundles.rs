use std::collections::HashMap;
use std::path::Path;

use domain::{InputError, PromptKey, Version};
use engine::bundle::{Bundle, BundleFiles, Manifest, Registered, Upload, sort_by_descent};
use engine::input::from_json;

use super::{Workspace, read_inside, read_text, stem};

const MANIFESTS: &str = "prompt-bundles/manifests";

/// The verified bundles of a workspace, by key and then oldest first.
#[derive(Debug, Clone, Default)]
pub struct Frozen(pub Vec<Registered>);

impl Frozen {
    pub fn get(&self, key: &PromptKey, version: &Version) -> Option<&Registered> {
        self.of(key).find(|frozen| frozen.manifest().bundle_version == *version)
    }

    pub fn latest(&self, key: &PromptKey) -> Option<&Registered> {
        self.of(key).last()
    }

    pub fn of(&self, key: &PromptKey) -> impl Iterator<Item = &Registered> {
        self.0.iter().filter(move |frozen| frozen.manifest().prompt_key == *key)
    }
}

impl Workspace {
    /// Reads and verifies every bundle. The first fault ends the read, and names its file.
    pub fn frozen(&self) -> Result<Frozen, InputError> {
        let mut seen: HashMap<(PromptKey, Version), (String, domain::Digest)> = HashMap::new();
        let mut manifests = Vec::new();
        for name in self.list(MANIFESTS)?.into_iter().filter(|name| stem(name, "json").is_some()) {
            let path = format!("{MANIFESTS}/{name}");
            let located = |error: InputError| error.in_file(&path);
            let manifest: Manifest = from_json(&self.read(&path)?).map_err(located)?;
            manifest.verify().map_err(located)?;

            let name = (manifest.prompt_key.clone(), manifest.bundle_version.clone());
            if let Some((first, hash)) = seen.get(&name) {
                manifest
                    .agrees_with(*hash)
                    .map_err(|error| located(InputError::new(format!("in {first}, {error}"))))?;
                continue;
            }
            seen.insert(name, (path, manifest.bundle_hash));
            manifests.push(manifest);
        }
        // Content comes last: two manifests of one name share it, and it would take the blame.
        let open = |manifest: Manifest| {
            Upload { content: read_content(&self.root, &manifest)?, manifest }.verify()
        };
        let mut bundles = manifests.into_iter().map(open).collect::<Result<Vec<_>, _>>()?;
        sort_by_descent(&mut bundles, Registered::manifest);
        Ok(Frozen(bundles))
    }

    /// Writes the manifest last, so that an interrupted freeze leaves no bundle behind.
    pub fn write_bundle(&self, bundle: &Bundle) -> Result<(), InputError> {
        let manifest = bundle.manifest();
        // Only where the file system ignores letter case can a new name find its file taken.
        if self.has(&manifest.path()) {
            return Err(InputError::new("the file exists already").in_file(manifest.path()));
        }
        for (name, text) in &bundle.content().0 {
            self.write(&format!("{}/{name}", manifest.content_path()), text)?;
        }
        let json = serde_json::to_string_pretty(manifest).map_err(InputError::new)?;
        self.write(&manifest.path(), &(json + "\n"))
    }
}

/// Reads a manifest from anywhere, with its content if it lies in a workspace that has that.
pub fn read_manifest_file(file: &Path) -> Result<Upload, InputError> {
    let manifest: Manifest =
        read_text(file).and_then(|text| from_json(&text)).map_err(|e| e.in_file(file.display()))?;
    let absolute = std::path::absolute(file).map_err(InputError::new)?;
    let root = absolute
        .ancestors()
        .find(|folder| folder.ends_with(MANIFESTS))
        .and_then(|folder| folder.ancestors().nth(2));
    let content = root.map(|root| read_content(root, &manifest)).transpose()?.flatten();
    Ok(Upload { manifest, content })
}

fn read_content(root: &Path, manifest: &Manifest) -> Result<Option<BundleFiles>, InputError> {
    let folder = manifest.content_path();
    let mut content = BundleFiles::default();
    for name in BundleFiles::file_names() {
        let path = format!("{folder}/{name}");
        if root.join(&path).is_file() {
            content.0.insert(name.to_owned(), read_inside(root, &path)?);
        }
    }
    Ok((!content.0.is_empty()).then_some(content))
}
