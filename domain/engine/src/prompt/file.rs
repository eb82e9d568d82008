use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::system::near_boundaries;
use super::{
    ASSISTANT, FrontMatter, HISTORY, MESSAGES, SECOND_PASS, SYSTEM, Section, USER, sections,
};
use crate::input::from_yaml;
use crate::text::{as_authored, fixed_pattern};
use crate::{InputError, Limits};

/// Comments, and below them a fence whose block has a key that only front matter would.
static COMMENTED: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(concat!(
        r"\A(\s*(?:(?:#.*|//.*|(?s:<!--.*?-->|\{#.*?#\}|\{\{!.*?\}\}))\s*)+\n)---[ \t]*\n",
        r"(?:(?:[\w-]+:.*|[ \t#].*|- .*)?\n)*?",
        r"(?:model|config|parameters|budget|syntax|input|inputs|output-schema|dictionary):",
    ))
});

/// A parsed `prompts/<key>.md`.
#[derive(Debug, Clone)]
pub struct PromptFile {
    pub front_matter: FrontMatter,
    /// The YAML as written, for pinning. Empty when the file has none.
    pub front_matter_text: String,
    /// By lower-case name, in file order.
    pub sections: IndexMap<String, Section>,
    /// What is probably a mistake, but has a defined meaning.
    pub warnings: Vec<InputError>,
}

impl PromptFile {
    pub fn parse(text: &str, limits: &Limits) -> Result<Self, InputError> {
        if text.len() > limits.prompt_file_bytes {
            return Err(InputError::new(format!(
                "the file has {} bytes, over the limit of {} (limits.prompt-file-bytes)",
                text.len(),
                limits.prompt_file_bytes
            )));
        }
        let text = as_authored(text);
        if let Some(comment) = comment_above_front_matter(&text) {
            let message =
                "the front matter must come first; move the comment above it inside, after a `#`";
            return Err(InputError::new(message).on_line(comment.lines().count() + 1));
        }
        let parts = split_front_matter(&text)?;
        let front_matter = from_yaml::<Option<FrontMatter>>(parts.yaml)
            .map_err(|error| error.within((parts.yaml_line, 1)))?;
        let divided = sections::divide(parts.body, parts.body_line)?;

        let mut warnings = Vec::new();
        if let Some(ahead) = divided.preamble {
            let warning = InputError::new("text ahead of the first section header is never sent");
            warnings.push(warning.on_line(ahead.start.0));
        }
        let is_sent = |name: &String| name == SYSTEM || name.split(' ').next() == Some(USER);
        if !divided.sections.keys().any(is_sent) {
            warnings.push(InputError::new(
                "there is no SYSTEM or USER section, so every request must name a section",
            ));
        }
        warnings.extend(sections::near_misses(parts.body, parts.body_line));
        warnings.extend(near_boundaries(parts.body, parts.body_line));
        Ok(Self {
            front_matter: front_matter.unwrap_or_default(),
            front_matter_text: parts.yaml.to_owned(),
            sections: divided.sections,
            warnings,
        })
    }

    /// Names each section that no request gets unless it asks for it. Those that are probably
    /// misspelt are among the warnings already.
    pub fn unreached_sections(&self) -> Vec<InputError> {
        let is_reached = |name: &str| {
            let numbered = name.rsplit_once(' ').filter(|(_, count)| count.parse::<u32>().is_ok());
            [SYSTEM, SECOND_PASS, HISTORY].contains(&name)
                || [USER, ASSISTANT, MESSAGES].contains(&numbered.map_or(name, |(kind, _)| kind))
        };
        let note = |(name, section): (&String, &Section)| {
            let note = format!("section `{name}` is sent only when a request names it");
            let is_new =
                !is_reached(name) && !self.warnings.iter().any(|it| it.message.starts_with(&note));
            is_new.then(|| InputError::new(note).on_line(section.start.0))
        };
        self.sections.iter().filter_map(note).collect()
    }
}

/// A Markdown file on either side of its front matter, with the line that each part starts on.
pub(crate) struct Parts<'a> {
    pub yaml: &'a str,
    pub yaml_line: usize,
    pub body: &'a str,
    pub body_line: usize,
}

/// Such as a licence, which would turn the settings below it into the prompt's text.
pub(crate) fn comment_above_front_matter(text: &str) -> Option<&str> {
    let comment = COMMENTED.captures(text)?.get(1)?.as_str();
    // `.*?` may have run on to a later comment's end, over the prompt's own text.
    (!comment.lines().any(|line| line.trim_end() == "---")).then_some(comment)
}

pub(crate) fn split_front_matter(text: &str) -> Result<Parts<'_>, InputError> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut end = 0;
    let mut lines = (1..).zip(text.split_inclusive('\n')).map(|(number, line)| {
        end += line.len();
        (number, line, end)
    });

    // A blank line left above the fence must not turn the settings into prompt text.
    let first = lines.find(|(_, line, _)| !line.trim().is_empty());
    let Some((opened, _, yaml_start)) = first.filter(|(_, line, _)| is_fence(line)) else {
        return Ok(Parts { yaml: "", yaml_line: 1, body: text, body_line: 1 });
    };
    let (closed, fence, body_start) =
        lines.find(|(_, line, _)| is_fence(line)).ok_or_else(|| {
            InputError::new("the front matter is never closed by a `---` line").on_line(opened)
        })?;
    Ok(Parts {
        yaml: &text[yaml_start..body_start - fence.len()],
        yaml_line: opened + 1,
        body: &text[body_start..],
        body_line: closed + 1,
    })
}
