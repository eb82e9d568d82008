//! The pins of one prompt. A section has the same pin in its file and in any bundle made from it.

use super::Draft;
use crate::prompt::Pin;
use crate::text::trim;
use crate::{Digest, PromptKey, ShortHash};

pub(super) fn section_pin(key: &PromptKey, section: &str, text: &str) -> (String, ShortHash) {
    (Pin::name(&[key.as_str(), section]), Digest::of(text).short())
}

impl Draft {
    /// One for each section, for the front matter, and for each file that it names.
    pub fn pins(&self) -> Vec<Pin> {
        let key = self.key.as_str();
        let sections = self.file.sections.iter().map(|(section, body)| {
            let (name, hash) = section_pin(&self.key, section, &body.text);
            Pin { name, hash, file: self.path(), part: format!("section `{section}`") }
        });
        let yaml = trim(&self.file.front_matter_text);
        let front_matter = (!yaml.is_empty()).then(|| Pin {
            name: Pin::name(&[key, "front_matter"]),
            hash: Digest::of(yaml).short(),
            file: self.path(),
            part: "the front matter".to_owned(),
        });
        let files = self.attachments.iter().map(|(name, text)| Pin {
            name: Pin::name(&[key, "file", name.as_str()]),
            hash: Pin::hash_file(text),
            file: self.path_of(name),
            part: "the text".to_owned(),
        });
        sections.chain(front_matter).chain(files).collect()
    }
}
