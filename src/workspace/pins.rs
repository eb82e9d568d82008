//! What `pin` and `check` read: the workspace's own files, and nothing else.

use domain::{InputError, Timestamp};
use engine::freeze::{Library, PromptSource};
use engine::prompt::{Axes, LivePins, Pin, Pinned, Snippets};
use server::Clock;

use super::Workspace;
use super::skills::{FoundSkill, SkillSearch};

pub const PINS_FILE: &str = "prompts/pins.json";

/// The editable files as they stand.
#[derive(Debug, Default)]
pub struct WorkspaceScan {
    pub prompts: usize,
    pub pins: LivePins,
    /// Some file gave no pins, because it could not be read or its pin's name was taken.
    pub is_incomplete: bool,
    pub faults: Vec<InputError>,
    pub warnings: Vec<InputError>,
}

impl WorkspaceScan {
    /// Notes a fault and goes on, so that one run shows every broken prompt.
    fn sound<T>(&mut self, result: Result<T, InputError>) -> Option<T> {
        result.map_err(|fault| self.faults.push(fault)).ok()
    }

    fn pin(&mut self, pins: impl IntoIterator<Item = Pin>) {
        self.faults.extend(pins.into_iter().filter_map(|pin| self.pins.add(pin).err()));
    }
}

impl Workspace {
    /// Pins every prompt, snippet, skill and axis, and freezes each prompt in memory to see that it can be.
    pub fn scan(&self, now: Timestamp) -> WorkspaceScan {
        let mut scan = WorkspaceScan::default();
        let (skills, axes) =
            (scan.sound(self.skills(SkillSearch::Workspace)), scan.sound(self.axes()));
        let paths = scan.sound(self.prompt_paths()).unwrap_or_default();
        let mut read: Vec<_> = paths.iter().map(|path| (path, self.draft_at(path))).collect();
        let mut snippets = Snippets::new();
        for draft in read.iter().filter_map(|(_, draft)| draft.as_ref().ok()) {
            scan.sound(self.read_snippets(draft, &mut snippets));
        }
        // A file that is included is no prompt, unless it has front matter.
        read.retain(|(path, draft)| {
            let is_included = snippets.keys().any(|snippet| snippet.as_str() == *path);
            !is_included || draft.as_ref().is_ok_and(|it| !it.file.front_matter_text.is_empty())
        });
        scan.prompts = read.len();
        let drafts: Vec<PromptSource> =
            read.into_iter().filter_map(|(_, draft)| scan.sound(draft)).collect();
        scan.pin(snippets.iter().map(super::snippets::pin));
        scan.pin(drafts.iter().flat_map(PromptSource::pins));
        scan.pin(skills.iter().flat_map(|it| &it.found).filter_map(FoundSkill::pin));
        scan.pin(axes.iter().flatten().flat_map(Axes::pins));
        scan.is_incomplete = !scan.faults.is_empty();

        // Without either, sound prompts would take the blame.
        let Some((skills, axes)) = skills.zip(axes) else { return scan };
        let library = Library { snippets, ..self.library_of(&skills, axes) };
        for draft in &drafts {
            scan.warnings.extend(draft.warnings(&library));
            scan.sound(draft.try_out(&library, now));
        }
        if drafts.len() == scan.prompts {
            scan.warnings.extend(skills.found.iter().filter_map(|skill| idle(skill, &drafts)));
            scan.warnings.extend(self.misnamed_axes(&drafts));
            let keys: Vec<_> = drafts.iter().map(|draft| draft.key.clone()).collect();
            scan.warnings.extend(self.settings.warnings(&keys).into_iter().map(InputError::new));
        }
        scan.warnings.extend(skills.warnings);
        scan
    }

    /// What `pins.json` says, if there is one.
    pub fn pinned(&self) -> Result<Option<Pinned>, InputError> {
        self.read_optional(PINS_FILE, Pinned::parse)
    }

    /// Existing pins stay as they are, or this would be a way to accept drift unseen.
    /// Returns the workspace's faults.
    pub fn pin_new_files(&self, new: &[impl AsRef<str>]) -> Result<Vec<InputError>, InputError> {
        let scan = self.scan(Clock::system().now());
        let before = self.pinned()?;
        let mut pinned = before.clone().unwrap_or_else(|| scan.pins.to_pinned());
        let added = scan.pins.iter().filter(|pin| new.iter().any(|it| it.as_ref() == pin.file));
        pinned.0.extend(added.map(|pin| (pin.name.clone(), pin.hash)));
        if Some(&pinned) != before.as_ref() {
            self.write_pins(&pinned)?;
        }
        Ok(scan.faults)
    }

    pub fn write_pins(&self, pinned: &Pinned) -> Result<(), InputError> {
        let json = serde_json::to_string_pretty(pinned).map_err(InputError::new)?;
        self.write(PINS_FILE, &(json + "\n"))
    }
}

/// A misspelt `node` would otherwise show only in the model's answers.
fn idle(found: &FoundSkill, drafts: &[PromptSource]) -> Option<InputError> {
    let skill = &found.file.skill;
    let is_idle = skill.enabled && !drafts.iter().any(|draft| draft.node() == skill.node);
    let message = match skill.node.as_str() {
        "" => "the skill names no `node`, so it joins no prompt".to_owned(),
        node => format!("no prompt has the node `{node}`, so the skill joins none"),
    };
    (found.in_workspace && is_idle).then(|| InputError::new(message).in_file(&found.source))
}
