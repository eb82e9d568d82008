use domain::{InputError, PromptKey};
use engine::freeze::{Library, PromptSource};
use engine::prompt::{AXES_FILE, Axes, PromptFile};

use super::skills::Skills;
use super::{Workspace, stem};

impl Workspace {
    /// The prompt as it stands, with the files that its front matter names.
    pub fn draft(&self, key: &PromptKey) -> Result<PromptSource, InputError> {
        let path = format!("prompts/{key}.md");
        let file = PromptFile::parse(&self.read(&path)?, &self.settings.limits)
            .map_err(|error| error.in_file(&path))?;
        let mut draft = PromptSource { key: key.clone(), file, attachments: Default::default() };
        for name in draft.file.front_matter.named_files() {
            let text = self.read_attachment(&draft.path_of(name))?;
            draft.attachments.insert(name.clone(), text);
        }
        Ok(draft)
    }

    /// Its text goes into a bundle, so a link must not bring in just any file.
    pub(super) fn read_attachment(&self, path: &str) -> Result<String, InputError> {
        let real = |path: &str| self.root.join(path).canonicalize().ok();
        if real(path).zip(real("prompts")).is_some_and(|(file, ours)| !file.starts_with(ours)) {
            return Err(InputError::new("this is a link to a file outside prompts/").in_file(path));
        }
        self.read(path)
    }

    /// Every Markdown file below `prompts/`, relative to that folder.
    pub(super) fn prompt_paths(&self) -> Result<Vec<String>, InputError> {
        Ok(self.list("prompts")?.into_iter().filter(|path| stem(path, "md").is_some()).collect())
    }

    pub(super) fn draft_at(&self, path: &str) -> Result<PromptSource, InputError> {
        let fault = |message| InputError::new(message).in_file(format!("prompts/{path}"));
        let key = path.strip_suffix(".md");
        let key = key.ok_or_else(|| fault("write the extension in lower case".to_owned()))?;
        self.draft(&key.parse::<PromptKey>().map_err(|error| fault(error.to_string()))?)
    }

    pub fn axes(&self) -> Result<Option<Axes>, InputError> {
        self.read_optional(AXES_FILE, Axes::parse)
    }

    /// Files that look like the axes, and that nothing reads.
    pub(super) fn misnamed_axes(&self, drafts: &[PromptSource]) -> Vec<InputError> {
        let is_attached = |path: &String| {
            drafts.iter().any(|it| it.attachments.keys().any(|name| it.path_of(name) == *path))
        };
        let looks_like_axes = |path: &String| {
            let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
            ["axes.yaml", "axes.yml", "axes.json"].contains(&name.as_str())
        };
        let paths = self.list("prompts").unwrap_or_default().into_iter();
        paths
            .map(|path| format!("prompts/{path}"))
            .filter(|path| looks_like_axes(path) && path != AXES_FILE && !is_attached(path))
            .map(|path| {
                InputError::new(format!("this is not read; the axes are in {AXES_FILE}"))
                    .in_file(path)
            })
            .collect()
    }

    pub fn library_of(&self, skills: &Skills, axes: Option<Axes>) -> Library {
        Library {
            skills: skills.found.iter().map(|found| found.file.skill.clone()).collect(),
            axes: axes.map(|axes| axes.0),
            ..self.settings.library()
        }
    }
}
