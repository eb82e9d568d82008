//! The checks that promptfoo's tables hold, such as `icontains:refund`.

use std::sync::LazyLock;

use engine::text::{excerpt, fixed_pattern, quoted_list};
use regex::{Regex, escape};
use serde_json::json;

use crate::InputError;
use crate::evaluation::Expectation;

/// Any other text in such a cell is the expected answer, to promptfoo too.
static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(concat!(
        r"(?s)^(?<kind>(?:not-)?(?:equals|regex|starts-with|i?contains(?:-[a-z]+)?|grade|fn|eval",
        r"|is-(?:json|xml|sql|html|refusal|valid-[a-z-]+)|llm-rubric|model-graded-[a-z]+|g-eval",
        r"|factuality|answer-relevance|context-(?:faithfulness|recall|relevance)|select-best",
        r"|javascript|python|ruby|webhook|similar|classifier|moderation|levenshtein|latency|cost",
        r"|perplexity(?:-score)?|rouge-n|bleu|gleu|meteor|word-count|finish-reason))",
        r"(?<threshold>\([0-9.]+\))?(?::(?<value>.*))?$",
    ))
});

/// Columns that label a test, and change nothing in it.
const LABELS: [&str; 3] = ["__description", "__metadata", "__metric"];
const SETTINGS: [&str; 4] = ["__prefix", "__suffix", "__threshold", "__config"];

pub(super) fn is_promptfoos(column: &str) -> bool {
    LABELS.iter().chain(&SETTINGS).any(|own| column.starts_with(own))
}

pub(super) fn pass_over(column: &str) -> Result<(), InputError> {
    if LABELS.iter().any(|label| column.starts_with(label)) {
        return Ok(());
    }
    let column = quoted_list([column]);
    Err(InputError::new(format!(
        "a suite has nothing like promptfoo's {column}; remove the column"
    )))
}

/// A cell under `expected`. As the text to equal, a check would fail every answer.
pub(super) fn add_answer(expect: &mut Expectation, cell: &str) -> Result<(), InputError> {
    let is_check = CHECK.captures(cell).is_some_and(|found| {
        // `python` and `contains: nuts` are answers like any other.
        let is_word =
            !found["kind"].contains('-') && !matches!(&found["kind"], "icontains" | "regex");
        found.name("threshold").is_some()
            || found.name("value").map_or(found["kind"].ends_with("-json"), |value| {
                !is_word || value.as_str().starts_with(|c: char| !c.is_whitespace())
            })
    });
    if is_check {
        return Err(InputError::new(format!(
            "{:?} is one of promptfoo's checks; name the column `__expected` to have it read as \
             one, and there write `equals:` before an answer that looks like one",
            excerpt(cell, 40)
        )));
    }
    set(&mut expect.equals, cell.to_owned())
}

/// A cell under `__expected`.
pub(super) fn add_check(expect: &mut Expectation, cell: &str) -> Result<(), InputError> {
    let unlike = |kind: &str| {
        InputError::new(format!(
            "a table has no check like promptfoo's `{kind}`; write the case in JSON Lines, \
             or `equals:` before the answer if it is one"
        ))
    };
    let Some(found) = CHECK.captures(cell) else {
        if cell.starts_with("file://") {
            return Err(unlike("file://"));
        }
        return set(&mut expect.equals, cell.to_owned());
    };
    let value = found.name("value").map_or("", |value| value.as_str().trim());
    let any = || {
        let choices = value.split(',').map(str::trim).filter(|it| !it.is_empty());
        choices.map(escape).collect::<Vec<_>>().join("|")
    };
    match (&found["kind"], value) {
        ("is-json", "") => set(&mut expect.json_schema, json!({})),
        (kind, "") => Err(unlike(kind)),
        // promptfoo fills variables into a check, or reads it from a file.
        _ if value.contains("{{") => Err(unlike("{{ variable }}")),
        _ if value.starts_with("file://") => Err(unlike("file://")),
        ("equals", _) => set(&mut expect.equals, value.to_owned()),
        ("contains", _) => set(&mut expect.contains, value.to_owned()),
        ("not-contains", _) => set(&mut expect.not_contains, value.to_owned()),
        ("llm-rubric" | "grade", _) => set(&mut expect.rubric, value.to_owned()),
        ("regex", _) => set(&mut expect.regex, value.to_owned()),
        ("icontains", _) => set(&mut expect.regex, format!("(?i){}", escape(value))),
        ("starts-with", _) => set(&mut expect.regex, format!("^{}", escape(value))),
        ("contains-any", _) => set(&mut expect.regex, any()),
        ("icontains-any", _) => set(&mut expect.regex, format!("(?i){}", any())),
        (kind, _) => Err(unlike(kind)),
    }
}

fn set<T>(check: &mut Option<T>, value: T) -> Result<(), InputError> {
    match check.replace(value) {
        None => Ok(()),
        Some(_) => Err(InputError::new(
            "the row has two checks of one kind, and a case holds one of each; \
             `icontains`, `starts-with` and `contains-any` count as `regex`",
        )),
    }
}
