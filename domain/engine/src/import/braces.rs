//! Writes a text as a Jinja template in which nothing but its variables is code.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::{Captures, Regex};

use crate::text::{fixed_pattern, quoted_list};

/// Names that mean something else in a template.
const RESERVED: [&str; 18] = [
    "True", "False", "None", "true", "false", "none", "and", "or", "not", "if", "else", "in", "is",
    "self", "loop", "caller", "super", "axes",
];

/// How many tags a note names.
const NAMED: usize = 10;

static DOUBLE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\{\{\s*([\p{L}_]\w*)\s*\}\}"));
static MUSTACHE: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(r"\{\{\{\s*([\p{L}_]\w*)\s*\}\}\}|\{\{&?\s*([\p{L}_]\w*)\s*\}\}")
});
static SINGLE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\{([\p{L}_]\w*)\}"));
/// What Jinja would take for the start of a tag, alone or with the variable that follows.
static OPENING: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"\{+[%#]|\{\{+|\{\z"));
/// What another engine may have run. JSON starts with a quoted key.
static TAG: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r#"\{\{\s*[^{}"\s][^{}]*\}\}|\{%[^{}]+%\}|\{#[^{}]+#\}"#));

/// How the source writes a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Braces {
    Double,
    /// As `Double`, but null is printed as nothing.
    Langfuse,
    /// As `Langfuse`, and `{{{name}}}` is a variable too.
    Mustache,
    Single,
}

pub(super) fn to_jinja(text: &str, braces: Braces, notes: &mut Vec<String>) -> String {
    let (variable, close) = match braces {
        Braces::Double => (&DOUBLE, " }}"),
        Braces::Langfuse => (&DOUBLE, " | or_empty }}"),
        Braces::Mustache => (&MUSTACHE, " | or_empty }}"),
        Braces::Single => (&SINGLE, " }}"),
    };
    let (mut template, mut done, mut kept) = (String::new(), 0, IndexSet::new());
    let mut add_text = |template: &mut String, text: &str| {
        kept.extend(TAG.find_iter(text).map(|tag| tag.as_str().to_owned()));
        *template += &OPENING.replace_all(text, |it: &Captures<'_>| quoted(&it[0]));
    };
    for found in variable.captures_iter(text) {
        let (_, [name]) = found.extract();
        if RESERVED.contains(&name) {
            continue;
        }
        add_text(&mut template, &text[done..found.get_match().start()]);
        template.extend(["{{ ", name, close]);
        done = found.get_match().end();
    }
    add_text(&mut template, &text[done..]);
    if !kept.is_empty() {
        let more = if kept.len() > NAMED {
            format!(" and {} more", kept.len() - NAMED)
        } else {
            String::new()
        };
        notes.push(format!(
            "kept as text, not as code: {}{more}",
            quoted_list(kept.iter().take(NAMED))
        ));
    }
    template
}

/// The `{name}`s of a text, which may be Python's variables or may be part of a path.
pub(super) fn single_names(text: &str) -> Vec<String> {
    let rest = DOUBLE.replace_all(text, "");
    SINGLE.find_iter(&rest).take(5).map(|found| found.as_str().to_owned()).collect()
}

/// Jinja that prints these signs.
pub(super) fn quoted(signs: &str) -> String {
    format!("{{{{ \"{signs}\" }}}}")
}
