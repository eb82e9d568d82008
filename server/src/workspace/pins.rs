//! What `pin` and `check` read: the workspace's own files, and nothing else.

use domain::bundle::Draft;
use domain::prompt::{Axes, LivePins, Pin, Pinned};
use domain::{InputError, Timestamp};

use super::{FoundSkill, Reach, Workspace};
use crate::Clock;

pub const PINS_FILE: &str = "prompts/pins.json";

/// The editable files as they stand.
#[derive(Debug, Default)]
pub struct Survey {
    pub prompts: usize,
    /// Incomplete if there are faults.
    pub pins: LivePins,
    pub faults: Vec<InputError>,
    pub warnings: Vec<InputError>,
}

impl Survey {
    /// Notes a fault and goes on, so that one run shows every broken prompt.
    fn sound<T>(&mut self, result: Result<T, InputError>) -> Option<T> {
        result.map_err(|fault| self.faults.push(fault)).ok()
    }

    fn pin(&mut self, pins: impl IntoIterator<Item = Pin>) {
        self.faults.extend(pins.into_iter().filter_map(|pin| self.pins.add(pin).err()));
    }
}

impl Workspace {
    /// Pins every prompt, skill and axis, and freezes each prompt in memory to see that it can be.
    pub fn survey(&self, now: Timestamp) -> Survey {
        let mut survey = Survey::default();
        let (skills, axes) =
            (survey.sound(self.skills(Reach::Workspace)), survey.sound(self.axes()));
        let paths = survey.sound(self.prompt_paths()).unwrap_or_default();
        let drafts: Vec<Draft> =
            paths.iter().filter_map(|path| survey.sound(self.draft_at(path))).collect();
        survey.prompts = paths.len();
        survey.pin(drafts.iter().flat_map(Draft::pins));

        // Without either, sound prompts would take the blame.
        let Some((skills, axes)) = skills.zip(axes) else { return survey };
        survey.pin(skills.found.iter().filter_map(FoundSkill::pin));
        survey.pin(axes.iter().flat_map(Axes::pins));
        let library = self.library_of(&skills, axes);
        for draft in &drafts {
            survey.warnings.extend(draft.warnings(&library));
            survey.sound(draft.try_out(&library, now));
        }
        if drafts.len() == paths.len() {
            survey.warnings.extend(skills.found.iter().filter_map(|skill| idle(skill, &drafts)));
            survey.warnings.extend(self.misnamed_axes(&drafts));
            let keys: Vec<_> = drafts.iter().map(|draft| draft.key.clone()).collect();
            survey.warnings.extend(self.settings.warnings(&keys).into_iter().map(InputError::new));
        }
        survey.warnings.extend(skills.warnings);
        survey
    }

    /// What `pins.json` says, if there is one.
    pub fn pinned(&self) -> Result<Option<Pinned>, InputError> {
        self.read_optional(PINS_FILE, Pinned::parse)
    }

    /// Existing pins stay as they are, or this would be a way to accept drift unseen.
    /// Returns the workspace's faults.
    pub fn pin_new_files(&self, new: &[impl AsRef<str>]) -> Result<Vec<InputError>, InputError> {
        let survey = self.survey(Clock::system().now());
        let before = self.pinned()?;
        let mut pinned = before.clone().unwrap_or_else(|| survey.pins.to_pinned());
        let added = survey.pins.iter().filter(|pin| new.iter().any(|it| it.as_ref() == pin.file));
        pinned.0.extend(added.map(|pin| (pin.name.clone(), pin.hash)));
        if Some(&pinned) != before.as_ref() {
            self.write_pins(&pinned)?;
        }
        Ok(survey.faults)
    }

    pub fn write_pins(&self, pinned: &Pinned) -> Result<(), InputError> {
        let json = serde_json::to_string_pretty(pinned).map_err(InputError::new)?;
        self.write(PINS_FILE, &(json + "\n"))
    }
}

/// A misspelt `node` would otherwise show only in the model's answers.
fn idle(found: &FoundSkill, drafts: &[Draft]) -> Option<InputError> {
    let skill = &found.file.skill;
    let is_idle = skill.enabled && !drafts.iter().any(|draft| draft.node() == skill.node);
    let message = match skill.node.as_str() {
        "" => "the skill names no `node`, so it joins no prompt".to_owned(),
        node => format!("no prompt has the node `{node}`, so the skill joins none"),
    };
    (found.in_workspace && is_idle).then(|| InputError::new(message).in_file(&found.source))
}
