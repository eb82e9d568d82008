//! Google's `.prompt` files, whose turns are marked with Handlebars tags.

use std::sync::LazyLock;

use regex::Regex;

use super::braces::{Braces, to_jinja};
use super::script::ScriptPart;
use crate::prompt::{ASSISTANT, HISTORY, USER};
use crate::text::{fixed_pattern, trim};

static MARK: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r#"\{\{~?\s*(?:role\s+["'](\w+)["']|history)\s*~?\}\}"#));
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"(?s)\{\{!--.*?--\}\}|\{\{!.*?\}\}"));

pub(super) fn has_roles(body: &str) -> bool {
    MARK.captures_iter(body).any(|mark| mark.get(1).is_some())
}

pub(super) fn parts(body: &str, notes: &mut Vec<String>) -> Vec<ScriptPart> {
    let body = COMMENT.replace_all(body, "");
    let mut said = |role: &str, text: &str| {
        (!trim(text).is_empty())
            .then(|| ScriptPart::said(role, to_jinja(text, Braces::Mustache, notes)))
    };
    let (mut parts, mut role, mut start) = (Vec::new(), USER, 0);
    for mark in MARK.captures_iter(&body) {
        parts.extend(said(role, &body[start..mark.get_match().start()]));
        let named = mark.get(1).map(|role| role.as_str());
        parts.extend(named.is_none().then(|| ScriptPart::Placeholder(HISTORY.to_owned())));
        // What follows the history is the model's, unless a role is named.
        role = named.filter(|role| *role != "model").unwrap_or(ASSISTANT);
        start = mark.get_match().end();
    }
    parts.extend(said(role, &body[start..]));
    parts
}
