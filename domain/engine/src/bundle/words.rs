//! A bundle as people read it, and two of them compared word by word.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};

use super::{Bundle, ElementId, SystemPart, UserPart};

/// Above this many bytes, lines are compared instead of words, to bound the work.
const WORD_DIFF_BYTES: usize = 64 * 1024;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TextChange {
    /// Such as `section system`, `skill tone` or `parameters`.
    pub name: String,
    pub runs: Vec<Run>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "change", content = "text", rename_all = "lowercase")]
pub enum Run {
    Kept(String),
    Removed(String),
    Added(String),
}

impl Bundle {
    /// The sections, the snippets, the skills, and the model with its parameters, each as text by its name.
    pub fn texts(&self) -> IndexMap<String, String> {
        let (manifest, content) = (self.manifest(), self.content());
        let system = content.part::<SystemPart>(manifest, ElementId::B1).ok().flatten();
        let system = system.and_then(|part| part.system);
        let user =
            content.part::<UserPart>(manifest, ElementId::B3).ok().flatten().unwrap_or_default();
        let sections =
            system.map(|lines| ("system".to_owned(), lines)).into_iter().chain(user.sections);
        let sections = sections.map(|(name, lines)| (format!("section {name}"), lines.text()));
        let skills =
            self.skills().iter().map(|skill| (format!("skill {}", skill.name), skill.body.clone()));

        let model = self.model().model.iter().map(|model| format!("model: {model}"));
        let model = model.chain(self.model().fallback.iter().map(|it| format!("fallback: {it}")));
        let model = model.chain(self.last_message.iter().map(|it| format!("last-message: {it}")));
        let parameters =
            self.chat_parameters().iter().map(|(name, value)| format!("{name}: {value:#}"));
        let parameters = model.chain(parameters).collect::<Vec<_>>().join("\n");
        let snippets =
            self.snippets().iter().map(|(path, text)| (format!("snippet {path}"), text.clone()));
        sections
            .chain(snippets)
            .chain(skills)
            .chain([("parameters".to_owned(), parameters)])
            .collect()
    }
}

/// For a version with nothing to be compared with.
pub fn all_words(bundle: &Bundle) -> Vec<TextChange> {
    let added = |(name, text)| TextChange { name, runs: vec![Run::Added(text)] };
    bundle.texts().into_iter().map(added).collect()
}

/// The texts that differ.
pub fn word_diff(base: &Bundle, candidate: &Bundle) -> Vec<TextChange> {
    let (old, new) = (base.texts(), candidate.texts());
    let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
    let change = |name: &String| {
        let [old, new] = [&old, &new].map(|texts| texts.get(name).map_or("", String::as_str));
        (old != new).then(|| TextChange { name: name.clone(), runs: runs(old, new) })
    };
    names.filter_map(change).collect()
}

fn runs(old: &str, new: &str) -> Vec<Run> {
    let small = old.len() + new.len() <= WORD_DIFF_BYTES;
    let diff = if small { TextDiff::from_words(old, new) } else { TextDiff::from_lines(old, new) };
    let mut runs: Vec<Run> = Vec::new();
    for change in diff.iter_all_changes() {
        match (runs.last_mut(), change.tag(), change.value()) {
            (Some(Run::Kept(text)), ChangeTag::Equal, more)
            | (Some(Run::Removed(text)), ChangeTag::Delete, more)
            | (Some(Run::Added(text)), ChangeTag::Insert, more) => text.push_str(more),
            (_, ChangeTag::Equal, text) => runs.push(Run::Kept(text.to_owned())),
            (_, ChangeTag::Delete, text) => runs.push(Run::Removed(text.to_owned())),
            (_, ChangeTag::Insert, text) => runs.push(Run::Added(text.to_owned())),
        }
    }
    runs
}
