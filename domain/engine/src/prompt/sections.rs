//! The `=== NAME ===` form that divides a prompt file.

use indexmap::IndexMap;
use similar::get_close_matches;

use super::ASSISTANT;
use crate::InputError;
use crate::text::{excerpt, is_space, position, trim};

pub const SYSTEM: &str = "system";
pub const USER: &str = "user";
/// Sent in place of `user` when a request asks for the second pass.
pub const SECOND_PASS: &str = "second_pass";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// The trimmed, unrendered text.
    pub text: String,
    /// Line and column in the file at which the text starts.
    pub start: (usize, usize),
}

impl Section {
    fn new(untrimmed: &str, first_line: usize) -> Self {
        let text = trim(untrimmed).to_owned();
        let skipped = untrimmed.len() - untrimmed.trim_start_matches(is_space).len();
        let (line, column) = position(untrimmed, skipped);
        Self { text, start: (first_line + line - 1, column) }
    }
}

pub(super) struct SplitFile {
    pub sections: IndexMap<String, Section>,
    /// Text ahead of the first header, which is never sent.
    pub preamble: Option<Section>,
}

pub fn header_name(line: &str) -> Option<String> {
    let name = trim(trim(line).strip_prefix("=== ")?.strip_suffix(" ===")?);
    (!name.is_empty()).then(|| name.to_lowercase())
}

/// Warns of lines that were probably meant to start a section that is sent.
pub(super) fn near_misses(body: &str, first_line: usize) -> Vec<InputError> {
    let present: Vec<String> = body.lines().filter_map(header_name).collect();
    let mut absent = vec![SYSTEM, USER, SECOND_PASS];
    absent.retain(|known| !present.iter().any(|name| name == known));
    let meant = |name: &str| get_close_matches(name, &absent, 1, 0.75).pop();

    let warning = |line: &str| {
        let line = trim(line);
        if let Some(name) = header_name(line) {
            let is_turn = name.strip_prefix("user ").is_some_and(|n| n.parse::<u32>().is_ok());
            let meant = meant(&name).filter(|_| !is_turn)?.to_uppercase();
            return Some(format!(
                "section `{name}` is sent only when a request names it; \
                 did you mean `=== {meant} ===`?"
            ));
        }
        let inner = line.strip_prefix("==")?.trim_matches(|c: char| c == '=' || is_space(c));
        let name = inner.to_lowercase();
        let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        // `== Title ==` is a heading in wiki markup, so it takes a known name to be suspect.
        let is_fenced = line.starts_with("===") && line.ends_with("===");
        let meant = meant(&name).or((is_word && is_fenced).then_some(name.as_str()))?;
        Some(format!(
            "`{}` is sent as text; a header is written `=== {} ===`",
            excerpt(line, 60),
            excerpt(meant, 60).to_uppercase()
        ))
    };
    (first_line..)
        .zip(body.lines())
        .filter_map(|(number, line)| Some(InputError::new(warning(line)?).on_line(number)))
        .collect()
}

/// Divides a body whose first line is line `first_line` of its file.
pub(super) fn divide(body: &str, first_line: usize) -> Result<SplitFile, InputError> {
    let mut headers: Vec<(String, usize, std::ops::Range<usize>)> = Vec::new();
    let mut offset = 0;
    for (number, line) in (first_line..).zip(body.split_inclusive('\n')) {
        if let Some(name) = header_name(line) {
            headers.push((name, number, offset..offset + line.len()));
        }
        offset += line.len();
    }

    let Some((_, _, first_header)) = headers.first() else {
        let sections = IndexMap::from([(SYSTEM.to_owned(), Section::new(body, first_line))]);
        return Ok(SplitFile { sections, preamble: None });
    };
    let preamble = Section::new(&body[..first_header.start], first_line);

    let ends = headers.iter().skip(1).map(|(_, _, next)| next.start).chain([body.len()]);
    let mut sections = IndexMap::new();
    for ((name, number, header), end) in headers.iter().zip(ends) {
        let section = Section::new(&body[header.end..end], number + 1);
        if sections.insert(name.clone(), section).is_some() {
            let hint = match name.as_str() {
                USER | ASSISTANT => "; number the example turns, as in `=== USER 1 ===`",
                _ => "",
            };
            let message = format!("section {name} appears twice{hint}");
            return Err(InputError::new(message).on_line(*number));
        }
    }
    Ok(SplitFile { sections, preamble: Some(preamble).filter(|ahead| !ahead.text.is_empty()) })
}
