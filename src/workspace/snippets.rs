//! The files that prompts include.

use domain::{Digest, InputError, ShortHash};
use engine::freeze::PromptSource;
use engine::prompt::{Pin, SnippetPath, Snippets, Syntax, includes, snippet_file, snippet_text};

use super::Workspace;

impl Workspace {
    /// Adds those that the prompt includes, and theirs. A freeze names a missing one, or a bad tag.
    pub fn read_snippets(
        &self,
        draft: &PromptSource,
        found: &mut Snippets,
    ) -> Result<(), InputError> {
        if draft.file.front_matter.syntax.unwrap_or(self.settings.syntax) != Syntax::Jinja {
            return Ok(());
        }
        let named_in =
            |text: &str| includes(text).unwrap_or_default().into_iter().map(|(_, path)| path);
        let mut unread: Vec<SnippetPath> =
            draft.file.sections.values().flat_map(|section| named_in(&section.text)).collect();
        while let Some(path) = unread.pop() {
            if !found.contains_key(&path)
                && let Some(text) = self.snippet(&path)?
            {
                unread.extend(named_in(&text));
                found.insert(path, text);
            }
        }
        Ok(())
    }

    /// None if there is no such file.
    pub fn snippet(&self, path: &SnippetPath) -> Result<Option<String>, InputError> {
        let file = snippet_file(path);
        self.has(&file).then(|| Ok(snippet_text(&self.read_attachment(&file)?))).transpose()
    }

    pub fn snippet_hash(&self, path: &SnippetPath) -> Result<Option<ShortHash>, InputError> {
        Ok(self.snippet(path)?.as_deref().map(Pin::hash_file))
    }
}

pub(super) fn pin((path, text): (&SnippetPath, &String)) -> Pin {
    Pin {
        name: Pin::name(&["snippet", path.as_str()]),
        hash: Digest::of(text).short(),
        file: snippet_file(path),
        part: "the text".to_owned(),
    }
}
