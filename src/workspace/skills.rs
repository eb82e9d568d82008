//! Finding skills in five tiers. A later tier replaces an equal name.

use std::collections::HashMap;
use std::path::{Component, Path};

use domain::InputError;
use engine::prompt::{Pin, SkillFile};
use serde::Serialize;

use super::{Workspace, list_files, read_text, stem};

/// Each has a `type`, so that it joins only the requests that ask for it.
const BUILT_IN: [(&str, &str); 2] = [
    ("quote-sources", include_str!("built_in/quote-sources.md")),
    ("strict-scoring", include_str!("built_in/strict-scoring.md")),
];
const HIDDEN_FOLDER: &str = ".promptgate/skills";
/// How deep in a skill folder a misplaced skill is looked for.
const STRAY_DEPTH: usize = 5;

/// Weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    BuiltIn,
    Home,
    Project,
    Workspace,
    Configured,
}

/// How far a search for skills goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkillSearch {
    /// Only what every checkout has, which gives the same result on every machine.
    Workspace,
    /// Also the user's home, and configured folders outside the workspace.
    Machine,
}

#[derive(Debug, Clone)]
pub struct FoundSkill {
    pub file: SkillFile,
    pub tier: Tier,
    /// For people: relative to the workspace or to `~` where it can be.
    pub source: String,
    pub in_workspace: bool,
}

impl FoundSkill {
    pub fn pin(&self) -> Option<Pin> {
        self.in_workspace.then(|| self.file.pin(&self.source))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Skills {
    /// One of each name, in the order of discovery.
    pub found: Vec<FoundSkill>,
    pub warnings: Vec<InputError>,
}

impl Skills {
    fn add(&mut self, skill: FoundSkill) {
        self.found.retain(|earlier| earlier.file.skill.name != skill.file.skill.name);
        let warnings = skill.file.warnings.iter().cloned();
        self.warnings.extend(warnings.map(|warning| warning.in_file(&skill.source)));
        self.found.push(skill);
    }
}

impl Workspace {
    /// Reads every skill within reach. The first fault ends the read, and names its file.
    pub fn skills(&self, reach: SkillSearch) -> Result<Skills, InputError> {
        let mut skills = Skills::default();
        for (name, text) in BUILT_IN {
            let (file, source) = (SkillFile::parse(text, name)?, "built in".to_owned());
            skills.add(FoundSkill { file, tier: Tier::BuiltIn, source, in_workspace: false });
        }
        if let (SkillSearch::Machine, Some(home)) = (reach, &self.home) {
            let (folder, shown) = (home.join(HIDDEN_FOLDER), format!("~/{HIDDEN_FOLDER}"));
            self.read_skills(&mut skills, Tier::Home, &shown, Some(&folder))?;
        }
        self.read_skills(&mut skills, Tier::Project, HIDDEN_FOLDER, None)?;
        self.read_skills(&mut skills, Tier::Workspace, "skills", None)?;

        for folder in &self.settings.skill_folders {
            let (path, shown) = (self.root.join(folder), folder.display().to_string());
            let outside = leaves_workspace(folder).then_some(path.as_path());
            let mut warn = |text| skills.warnings.push(InputError::new(text).in_file(&shown));
            if outside.is_some() && reach == SkillSearch::Workspace {
                warn("this skill folder is outside the workspace, so it is not pinned");
            } else if !path.is_dir() {
                warn("there is no such folder (skill-folders)");
            } else {
                let shown = shown.trim_end_matches('/');
                self.read_skills(&mut skills, Tier::Configured, shown, outside)?;
            }
        }
        Ok(skills)
    }

    /// `outside` is where `folder` really is, if that is not in the workspace.
    fn read_skills(
        &self,
        skills: &mut Skills,
        tier: Tier,
        folder: &str,
        outside: Option<&Path>,
    ) -> Result<(), InputError> {
        let list = |depth| match outside {
            Some(outside) => list_files(outside, depth).map_err(|error| error.in_file(folder)),
            None => self.list_to_depth(folder, depth),
        };
        let paths = list(2)?;
        // A broken link among another tool's files is no fault of the skills.
        let deeper = list(STRAY_DEPTH).unwrap_or_else(|_| paths.clone());
        for path in deeper.iter().filter(|path| is_stray(path, &paths)) {
            let source = format!("{folder}/{path}");
            if !self.is_in_configured_folder(&source) {
                let message = format!(
                    "this is not read; a skill is {folder}/<name>.md or {folder}/<name>/SKILL.md"
                );
                skills.warnings.push(InputError::new(message).in_file(source));
            }
        }

        let mut sources: HashMap<String, String> = HashMap::new();
        for (path, name) in paths.iter().filter_map(|path| Some((path, skill_name(path)?))) {
            let source = format!("{folder}/{path}");
            let text = outside.map_or_else(|| self.read(&source), |at| read_text(&at.join(path)));
            let is_plain = |text: &String| {
                !text.trim_start_matches('\u{feff}').trim_start().starts_with("---")
            };
            if is_about_folder(path) && text.as_ref().is_ok_and(is_plain) {
                continue;
            }
            let file = text
                .and_then(|text| SkillFile::parse(&text, name))
                .map_err(|error| error.in_file(&source))?;
            let name = &file.skill.name;
            if let Some(other) = sources.insert(name.clone(), source.clone()) {
                let message = format!("{other} is also named `{name}`; rename one of the two");
                return Err(InputError::new(message).in_file(source));
            }
            skills.add(FoundSkill { file, tier, source, in_workspace: outside.is_none() });
        }
        Ok(())
    }

    /// `skill-folders` may name a folder within another tier's, and then reads its skills.
    fn is_in_configured_folder(&self, source: &str) -> bool {
        let file = self.root.join(source);
        self.settings.skill_folders.iter().any(|folder| {
            let within = file.strip_prefix(self.root.join(folder)).ok().and_then(Path::to_str);
            within.and_then(skill_name).is_some()
        })
    }
}

/// Whether a file that is no skill was probably meant as one. `paths` has those that are.
fn is_stray(path: &str, paths: &[String]) -> bool {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let top = folder.split('/').next().unwrap_or_default();
    let is_text = ["md", "markdown", "mdx", "txt"].iter().any(|kind| stem(file, kind).is_some());
    let is_top_skill = |other: &String| other.contains('/') && skill_name(other) == Some(top);
    is_text
        && skill_name(path).is_none()
        && !is_about_folder(file)
        && (file.eq_ignore_ascii_case("SKILL.md") || !paths.iter().any(is_top_skill))
}

fn is_about_folder(file: &str) -> bool {
    let name = file.split('.').next().unwrap_or_default().to_uppercase();
    ["README", "LICENSE", "CHANGELOG", "CONTRIBUTING"].contains(&name.as_str())
}

/// `<name>.md` or `<name>/SKILL.md`. A skill's folder may hold other files for other tools.
fn skill_name(path: &str) -> Option<&str> {
    match path.split_once('/') {
        Some((name, file)) => file.eq_ignore_ascii_case("SKILL.md").then_some(name),
        None => stem(path, "md"),
    }
}

/// Decided by the spelling alone, which is the same on every machine.
fn leaves_workspace(folder: &Path) -> bool {
    folder.components().any(|part| !matches!(part, Component::Normal(_) | Component::CurDir))
}
