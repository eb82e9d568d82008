//! The `=== NAME ===` form that divides a prompt file.

use indexmap::IndexMap;

use crate::InputError;
use crate::text::{is_space, position, trim};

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

pub(super) struct Divided {
    pub sections: IndexMap<String, Section>,
    /// Text ahead of the first header, which is never sent.
    pub preamble: Option<Section>,
}

fn header_name(line: &str) -> Option<String> {
    let name = trim(trim(line).strip_prefix("=== ")?.strip_suffix(" ===")?);
    (!name.is_empty()).then(|| name.to_lowercase())
}

/// Divides a body whose first line is line `first_line` of its file.
pub(super) fn divide(body: &str, first_line: usize) -> Result<Divided, InputError> {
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
        return Ok(Divided { sections, preamble: None });
    };
    let preamble = Section::new(&body[..first_header.start], first_line);

    let ends = headers.iter().skip(1).map(|(_, _, next)| next.start).chain([body.len()]);
    let mut sections = IndexMap::new();
    for ((name, number, header), end) in headers.iter().zip(ends) {
        let section = Section::new(&body[header.end..end], number + 1);
        if sections.insert(name.clone(), section).is_some() {
            return Err(InputError::new(format!("section {name} appears twice")).on_line(*number));
        }
    }
    Ok(Divided { sections, preamble: Some(preamble).filter(|ahead| !ahead.text.is_empty()) })
}
