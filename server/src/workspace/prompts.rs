use domain::bundle::{Draft, Library};
use domain::prompt::PromptFile;
use domain::{InputError, PromptKey};

use super::Workspace;

impl Workspace {
    /// The prompt as it stands, with the files that its front matter names.
    pub fn draft(&self, key: &PromptKey) -> Result<Draft, InputError> {
        let path = format!("prompts/{key}.md");
        let file = PromptFile::parse(&self.read(&path)?, &self.settings.limits)
            .map_err(|error| error.in_file(&path))?;
        let mut draft = Draft { key: key.clone(), file, attachments: Default::default() };
        for name in draft.file.front_matter.named_files() {
            let text = self.read(&draft.path_of(name))?;
            draft.attachments.insert(name.clone(), text);
        }
        Ok(draft)
    }

    pub fn library(&self) -> Result<Library, InputError> {
        Ok(Library {
            syntax: self.settings.syntax,
            limits: self.settings.limits,
            ..Library::default()
        })
    }
}
