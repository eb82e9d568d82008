//! Skills and their files.
//!
//! The front matter is read line by line, as GEODE reads it, and not as YAML: `version: 1.10`
//! must stay `1.10`, and descriptions written for other tools are seldom valid YAML.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use similar::get_close_matches;

use super::system::near_boundaries;
use super::{CACHE_BOUNDARY, Pin, split_front_matter};
use crate::text::{as_authored, excerpt, position, trim};
use crate::{InputError, ShortHash};

const FIELDS: [&str; 7] = ["name", "node", "type", "priority", "version", "role", "enabled"];
const DEFAULT_PRIORITY: i64 = 100;

/// Guidance that joins the system text of one node, for one type of role or for all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skill {
    pub name: String,
    pub node: String,
    #[serde(rename = "type")]
    pub role_type: String,
    pub priority: i64,
    pub version: String,
    pub role: String,
    pub enabled: bool,
    pub body: String,
}

impl Skill {
    pub fn serves(&self, node: &str) -> bool {
        self.enabled && self.node == node && self.role == "system"
    }
}

/// A parsed `<name>.md` or `<name>/SKILL.md`.
#[derive(Debug, Clone)]
pub struct SkillFile {
    pub skill: Skill,
    /// What is probably a mistake, but has a defined meaning.
    pub warnings: Vec<InputError>,
    hash: ShortHash,
}

impl SkillFile {
    pub fn parse(text: &str, default_name: &str) -> Result<Self, InputError> {
        let text = as_authored(text);
        let parts = split_front_matter(&text)?;
        let fields = SkillFields::read(parts.yaml, parts.yaml_line)?;
        if let Some(offset) = parts.body.find(CACHE_BOUNDARY) {
            let fault = InputError::new("the cache boundary may only stand in a SYSTEM section");
            return Err(fault.at(position(parts.body, offset)).within((parts.body_line, 1)));
        }
        let text_or = |key: &str, default: &str| fields.get(key).unwrap_or(default).to_owned();
        let skill = Skill {
            name: text_or("name", default_name),
            node: text_or("node", ""),
            role_type: text_or("type", "*"),
            priority: fields.priority().unwrap_or(DEFAULT_PRIORITY),
            version: text_or("version", "0.1"),
            role: text_or("role", "system"),
            enabled: fields.enabled().unwrap_or(true),
            body: trim(parts.body).to_owned(),
        };
        let mut warnings = fields.warnings();
        // One that is off needs no text: it is there to hide its namesake.
        if skill.enabled && skill.body.is_empty() {
            warnings.push(InputError::new("the skill has no text below its front matter"));
        }
        warnings.extend(near_boundaries(parts.body, parts.body_line));
        Ok(Self { skill, warnings, hash: Pin::hash_file(&text) })
    }

    pub fn pin(&self, file: &str) -> Pin {
        let name = &self.skill.name;
        Pin {
            name: Pin::name(&["skill", name]),
            hash: self.hash,
            file: file.to_owned(),
            part: format!("skill `{name}`"),
        }
    }
}

struct SkillFields<'a> {
    /// Each key's last value, and its line.
    values: HashMap<&'a str, (&'a str, usize)>,
    repeats: Vec<InputError>,
}

impl<'a> SkillFields<'a> {
    fn read(front_matter: &'a str, first_line: usize) -> Result<Self, InputError> {
        let (mut fields, mut repeats, mut latest) = (HashMap::new(), Vec::new(), None);
        for (number, line) in (first_line..).zip(front_matter.lines()) {
            let fault = |message: String| Err(InputError::new(message).on_line(number));
            if trim(line).is_empty() || trim(line).starts_with('#') {
                continue;
            }
            // Other tools' keys may have lists and blocks below them.
            match (line.starts_with([' ', '\t', '-']), latest, line.split_once(':')) {
                (true, Some(key), _) if FIELDS.contains(&key) => {
                    return fault(format!("`{key}` takes one value, on its own line"));
                }
                (true, Some(_), _) => {}
                (false, _, Some((key, value))) => {
                    let key = unquoted(key);
                    // Or `Enabled: false` would pass for another tool's key, and leave it on.
                    let own = FIELDS.into_iter().find(|own| own.eq_ignore_ascii_case(key));
                    let key = own.unwrap_or(key);
                    let earlier = fields.insert(key, (unquoted(value), number));
                    if let Some((_, line)) = earlier.filter(|_| own.is_some()) {
                        let message = format!("`{key}` is given again, so line {line} is ignored");
                        repeats.push(InputError::new(message).on_line(number));
                    }
                    latest = Some(key);
                }
                _ => return fault("expected `key: value`, with no indent".to_owned()),
            }
        }
        if fields.is_empty() {
            let message = "a skill starts with `key: value` lines between two `---` lines";
            return Err(InputError::new(message).on_line(1));
        }
        Ok(Self { values: fields, repeats })
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.values.get(key).map(|(value, _)| *value).filter(|value| !value.is_empty())
    }

    fn priority(&self) -> Option<i64> {
        self.get("priority")?.parse().ok()
    }

    fn enabled(&self) -> Option<bool> {
        match self.get("enabled")?.to_lowercase().as_str() {
            "true" | "1" | "yes" => Some(true),
            "false" | "0" | "no" => Some(false),
            _ => None,
        }
    }

    fn warnings(&self) -> Vec<InputError> {
        let warning = |key: &str| {
            let (value, line) = (self.get(key)?, self.values.get(key)?.1);
            let reading = match key {
                "priority" if self.priority().is_none() => {
                    format!("is not a whole number, so the priority is {DEFAULT_PRIORITY}")
                }
                "enabled" if self.enabled().is_none() => {
                    "is not `false`, `no` or `0`, so the skill is on".to_owned()
                }
                "role" if value != "system" => "is not `system`, so it is never sent".to_owned(),
                "node" | "type" if value.starts_with('[') || value.contains(',') => {
                    "is read as one name, and not as a list".to_owned()
                }
                _ if value.contains(" #") => "is read whole; `#` starts no comment".to_owned(),
                _ => return None,
            };
            let message = format!("`{key}: {}` {reading}", excerpt(value, 60));
            Some(InputError::new(message).on_line(line))
        };
        let mut warnings: Vec<InputError> = FIELDS.into_iter().filter_map(warning).collect();
        warnings
            .extend(self.values.iter().filter_map(|(key, (_, line))| self.misspelt(key, *line)));
        warnings.extend(self.repeats.iter().cloned());
        warnings.sort_by_key(|warning| warning.line);
        warnings
    }

    /// Unknown keys are allowed, for other tools, so only one close to ours is suspect.
    fn misspelt(&self, key: &str, line: usize) -> Option<InputError> {
        let meant = get_close_matches(key, &FIELDS, 1, 0.8).pop()?;
        let message = format!("`{key}` is ignored; did you mean `{meant}`?");
        (!self.values.contains_key(meant)).then(|| InputError::new(message).on_line(line))
    }
}

fn unquoted(text: &str) -> &str {
    let text = trim(text);
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}
