use indexmap::IndexMap;

use super::sections::{self, Section};
use super::system::near_boundaries;
use super::{FrontMatter, SYSTEM, USER};
use crate::input::from_yaml;
use crate::text::as_authored;
use crate::{InputError, Limits};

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
}

/// A Markdown file on either side of its front matter, with the line that each part starts on.
pub(crate) struct Parts<'a> {
    pub yaml: &'a str,
    pub yaml_line: usize,
    pub body: &'a str,
    pub body_line: usize,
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
