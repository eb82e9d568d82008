use domain::Limits;
use engine::freeze::Library;
use engine::prepare::prepare;
use engine::prompt::CACHE_BOUNDARY;
use serde_json::{Value, json};

use crate::support::*;

/// The system text, with `|` where the part that may be cached ends.
fn cut(text: &str, fields: Value) -> String {
    let input = request(fields).input;
    let prepared = prepare(&freeze(text), &input, &Limits::default()).unwrap();
    let (cached, rest) = prepared.assembled().system().split_at(prepared.cacheable_bytes);
    format!("{cached}|{rest}")
}

fn user(name: &str) -> Value {
    json!({ "variables": { "name": name } })
}

fn with_boundary(front_matter: &str) -> String {
    format!("---\n{front_matter}\n---\nRules\n\n{CACHE_BOUNDARY}\n\nFor {{{{ name }}}}")
}

#[test]
fn two_users_share_the_block_before_the_boundary_which_is_not_sent() {
    assert_eq!(cut(&with_boundary(""), user("Ada")), "Rules|\n\nFor Ada");
    assert_eq!(cut(&with_boundary(""), user("철수")), "Rules|\n\nFor 철수");
}

#[test]
fn without_a_boundary_a_static_prefix_ends_at_the_first_variable() {
    for (syntax, source, expected) in [
        ("jinja", "Rules for {{ name }}.", "Rules for |Ada."),
        ("jinja", "Rules: \n{{- name }}.", "Rules:|Ada."),
        ("format", "{{Rules}} for {name}.", "{Rules} for |Ada."),
        ("plain", "Rules.", "Rules.|"),
    ] {
        let text =
            format!("---\nsyntax: {syntax}\nbudget: {{ cache: static-prefix }}\n---\n{source}");
        assert_eq!(cut(&text, user("Ada")), expected);
    }
}

#[test]
fn nothing_is_cached_unless_asked_for_or_after_a_full_override() {
    assert_eq!(cut("Rules", json!({})), "|Rules");
    assert_eq!(cut(&with_boundary("budget: { cache: off }"), user("A")), "|Rules\n\nFor A");
    let replaced = merged(user("A"), json!({ "assembly": { "override": "X" } }));
    assert_eq!(cut(&with_boundary("assembly: { allow-full-override: true }"), replaced), "|X");
}

#[test]
fn a_boundary_inside_a_value_is_only_text() {
    assert_eq!(cut("A {{ name }}", user(CACHE_BOUNDARY)), format!("|A {CACHE_BOUNDARY}"));
}

#[test]
fn a_second_or_misplaced_boundary_is_refused_where_it_stands() {
    let twice = try_freeze(&format!("A\n{CACHE_BOUNDARY}\nB\n {CACHE_BOUNDARY}"));
    assert_starts(twice.unwrap_err(), "prompts/triage.md:4:2: the cache boundary may stand once");
    let in_user = try_freeze(&format!("=== USER ===\nA {CACHE_BOUNDARY}"));
    assert_starts(in_user.unwrap_err(), "prompts/triage.md:2:3: ");
}

#[test]
fn a_variable_before_the_boundary_draws_a_warning() {
    let warnings = |text: &str| draft(text).warnings(&Library::default());
    assert_eq!(warnings(&with_boundary("")), []);
    let found = warnings(&format!("=== SYSTEM ===\nOn {{{{ date }}}}\n{CACHE_BOUNDARY}\nB"));
    assert_starts(&found[0], "prompts/triage.md:2: ");
    assert_says(&found[0], "`date`");
}

#[test]
fn a_nearly_right_boundary_draws_a_warning() {
    let warnings = |line: &str| draft(&format!("A\n{line}\nB")).warnings(&Library::default());
    for line in [
        "**GEODE_PROMPT_CACHE_BOUNDARY**",
        r"\_\_GEODE\_PROMPT\_CACHE\_BOUNDARY\_\_",
        "Rules. _geode_prompt_cache_boundary_ More rules follow here.",
        "__GEODE_PROMT_CACHE_BOUNDRY__",
        "__CACHE_BOUNDARY__",
    ] {
        assert_starts(&warnings(line)[0], "prompts/triage.md:2: this is sent as text");
    }
    assert_eq!(warnings("Explain what a prompt cache boundary is."), []);
}
