use domain::{Digest, InputError};
use engine::freeze::Library;
use engine::prompt::{Axes, SkillFile};
use serde_json::json;

use crate::support::*;

fn read(fields: &str) -> Result<SkillFile, InputError> {
    SkillFile::parse(&format!("---\n{fields}\n---\n\nBe kind.\n"), "tone")
}

#[test]
fn a_skill_has_defaults_and_leaves_other_tools_keys_alone() {
    let file = read("description: Use when: asked\nallowed-tools:\n  - Read\nnode: a").unwrap();
    let expected = json!({
        "name": "tone", "node": "a", "type": "*", "priority": 100, "version": "0.1",
        "role": "system", "enabled": true, "body": "Be kind.",
    });
    assert_eq!((json!(file.skill), file.warnings), (expected, vec![]));
}

#[test]
fn values_are_read_as_written_and_keys_in_any_letter_case() {
    let skill = read("Name: 'b'\nversion: 1.10\nPRIORITY: \"-3\"\nEnabled: No").unwrap().skill;
    assert_eq!(
        (skill.name.as_str(), skill.version.as_str(), skill.priority, skill.enabled),
        ("b", "1.10", -3, false)
    );
}

#[test]
fn a_doubtful_line_draws_a_warning_that_says_how_it_is_read() {
    for (line, reading) in [
        ("priority: high", "so the priority is 100"),
        ("enabled: off", "so the skill is on"),
        ("role: user", "never sent"),
        ("type: risk # for now", "is read whole"),
        ("type: [a, b]", "not as a list"),
        ("Node: b", "so line 2 is ignored"),
        ("enable: false", "did you mean `enabled`?"),
    ] {
        let warnings = read(&format!("node: a\n{line}")).unwrap().warnings;
        assert_starts(&warnings[0], "line 3: ");
        assert_says(&warnings[0], reading);
    }
}

#[test]
fn a_list_of_nodes_and_a_cache_boundary_are_refused() {
    assert_starts(read("node:\n  - a").unwrap_err(), "line 3: `node` takes one value");
    let marked = "---\nnode: a\n---\nHi\n__GEODE_PROMPT_CACHE_BOUNDARY__";
    assert_starts(SkillFile::parse(marked, "a").unwrap_err(), "line 5, column 1: the cache");
    assert_says(Axes::parse("a: [__GEODE_PROMPT_CACHE_BOUNDARY__]").unwrap_err(), "the cache");
}

#[test]
fn an_axis_is_pinned_as_python_dumps_it_with_sorted_keys() {
    let axes =
        Axes::parse("my-axes: { b: [1, 2.0, 1.0e-7, null], a: \"가😀\\n\", c: true }").unwrap();
    let dumped = r#"{"a": "\uac00\ud83d\ude00\n", "b": [1, 2.0, 1e-07, null], "c": true}"#;
    let pins: Vec<_> = axes.pins().map(|pin| (pin.name, pin.hash)).collect();
    assert_eq!(pins, [("MY_AXES".to_owned(), Digest::of(dumped).short())]);
}

#[test]
fn a_no_break_space_after_a_key_is_named_as_the_cause() {
    let error = Axes::parse("focus:\n  risk:\u{a0}high\n  cost: low\n").unwrap_err();
    assert_says(error, "a no-break space follows a colon");
}

#[test]
fn a_skill_with_no_text_draws_a_warning_unless_it_is_off() {
    let warnings =
        |fields| SkillFile::parse(&format!("---\n{fields}\n---\n \n"), "a").unwrap().warnings;
    assert_says(&warnings("node: a")[0], "has no text");
    assert_eq!(warnings("enabled: false"), []);
}

#[test]
fn reading_an_axis_that_does_not_exist_draws_a_warning() {
    let library =
        Library { axes: Some(typed(json!({ "focus": { "risk": 1 } }))), ..Library::default() };
    for (text, expected) in [
        ("A\n{{ axes.nope }}", "prompts/triage.md:2:4: prompts/axes.yaml has no `nope`"),
        ("{{ axes.focus['cost'].x }}", "has no `focus.cost`"),
        ("{{ axes.nope.x | default(1) }}", "has no `nope`"),
    ] {
        assert_says(&draft(text).warnings(&library)[0], expected);
    }
    for text in [
        "{{ axes.focus.risk }} {{ axes.focus[chosen] }} {{ other.axes.nope }} axes.nope",
        "{{ axes.nope | default(1) }}",
        "{% if axes.nope is defined %}{{ axes.nope.x }}{% endif %}",
        "{% if 'nope' in axes %}{{ axes.nope }}{% endif %}",
    ] {
        assert_eq!(draft(text).warnings(&library), [], "{text}");
    }
    let with_no_file = draft("{{ axes.focus }}").warnings(&Library::default());
    assert_says(&with_no_file[0], "there is no prompts/axes.yaml");
}
