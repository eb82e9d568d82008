use std::sync::Arc;

use domain::Digest;
use engine::bundle::ElementId::*;
use engine::bundle::{Bundle, ElementId, ElementState, Registered, diff};
use engine::freeze::{FreezeNote, Library};
use serde_json::json;

use crate::support::*;

/// Uses every element that can have content.
const FULL: &str = "---
model: local/smol
parameters: { temperature: 0, stop: [END] }
budget: { max-input-tokens: 4000, token-counting: estimate, cache: static-prefix, compaction: refuse }
syntax: jinja
assembly: { max-skills: 3 }
callers: { tools: true }
output-schema: { type: object, properties: { reasoning: {}, answer: {} } }
tools: [{ name: lookup, description: Finds an order, parameters: { type: object } }]
retrieval: { top-k: 5 }
vocabulary: words-1
golden: [{ variables: { ticket: 환불 } }]
---
=== SYSTEM ===
You sort tickets.
Be {{ axes.tone }}.
=== USER ===
Ticket: {{ ticket }}
=== SECOND_PASS ===
Look again.
";

fn library() -> Library {
    Library {
        skills: vec![skill("care", KEY, "Read twice.")],
        axes: Some(typed(json!({ "tone": "calm" }))),
        ..Library::default()
    }
}

fn frozen(text: &str, library: &Library) -> Bundle {
    draft(text).freeze(library, &note("v1")).unwrap()
}

/// The elements in which a bundle differs from [`FULL`], and the lines that the diff adds.
fn changes(candidate: Bundle) -> (Vec<ElementId>, String) {
    let base = frozen(FULL, &library());
    assert_ne!(base.hash(), candidate.hash());
    let [base, candidate] = [base, candidate].map(|bundle| Registered::Runnable(Arc::new(bundle)));
    let mut elements = diff(&base, &candidate).elements;
    elements.retain(|element| element.changed);
    let patches: String = elements.iter().map(|element| element.patch.clone().unwrap()).collect();
    let added = patches.lines().filter(|line| line.starts_with('+')).collect();
    (elements.iter().map(|element| element.id).collect(), added)
}

/// If this fails, freezing an unchanged prompt gives users a new hash. Do not update the value.
#[test]
fn the_frozen_format_does_not_drift() {
    assert_eq!(
        frozen(FULL, &library()).hash().to_string(),
        "6db5ee859c3bac24c2192c1b499319ff6712587d35ac156d3b489b6623dc73b4"
    );
    assert_eq!(
        freeze("Hello").hash().to_string(),
        "b224d31fe393b6fb7f6581fad83536cd2067c1de0905037d726d9af0c9ad0268"
    );
}

#[test]
fn the_bundle_hash_covers_eleven_lines_in_numeric_order() {
    let bundle = frozen(FULL, &library());
    let elements = &bundle.manifest().elements;
    assert_eq!(elements.len(), 11);
    let lines: String = (1..).zip(elements).map(|(n, e)| format!("B{n}:{}\n", e.hash)).collect();
    assert_eq!(bundle.hash(), Digest::of(lines));
}

#[test]
fn an_element_hashes_its_content_or_else_its_state() {
    let bundle = freeze("---\nvocabulary: unversioned\n---\n=== SECOND_PASS ===\nAgain");
    let element = |id| bundle.manifest().element(id).map(|e| (e.state, e.hash)).unwrap();
    let content = bundle.content().get("B3-user.json").unwrap();
    assert_eq!(element(B3), (ElementState::Present, Digest::of(content)));
    assert_eq!(
        element(B2),
        (
            ElementState::Absent,
            parse("523248d73a7012bbe9d9f900615ee3daba3400943c9ab0897cac9dd9cc1b0507")
        )
    );
    assert_eq!(element(B10), (ElementState::Unversioned, Digest::of("UNVERSIONED:B10")));
    assert_eq!(element(B11), (ElementState::Included, Digest::of("INCLUDED:B11")));
}

#[test]
fn every_edit_that_can_alter_a_request_changes_the_hash_and_shows_in_the_diff() {
    let edits: &[(&str, &str, &[ElementId], &str)] = &[
        ("You sort", "You rank", &[B1, B3], "You rank"),
        ("syntax: jinja", "syntax: plain", &[B1, B3], "plain"),
        ("syntax: jinja", "node: desk", &[B1, B3], "desk"),
        ("max-skills: 3", "max-skills: 2", &[B1], "\"max-skills\": 2"),
        ("max-skills: 3", "allow-full-override: true", &[B1], "override\": true"),
        ("tools: true", "tools: false", &[B1], "\"tools\": false"),
        ("Ticket:", "Case:", &[B3], "Case: {{ ticket }}"),
        ("Look again", "Look closer", &[B3], "Look closer"),
        ("환불", "배송", &[B3], r#""ticket":"배송""#),
        ("reasoning: {}, answer: {}", "answer: {}, reasoning: {}", &[B4], "\"answer\""),
        ("Finds an order", "Finds a user", &[B4], "Finds a user"),
        ("top-k: 5", "top-k: 6", &[B7], "\"top-k\": 6"),
        ("local/smol", "local/large", &[B8], "local/large"),
        ("local/smol", "cloud/smol", &[B8], "cloud/smol"),
        ("temperature: 0", "temperature: 0.7", &[B8], "\"temperature\": 0.7"),
        ("4000", "3000", &[B8], "3000"),
        ("estimate", "bytes", &[B8], "bytes"),
        ("static-prefix", "off", &[B8], "off"),
        ("refuse", "trim", &[B8], "trim"),
        ("words-1", "words-2", &[B10], "words-2"),
    ];
    for &(old, new, elements, shown) in edits {
        let (changed, added) = changes(frozen(&FULL.replace(old, new), &library()));
        assert_eq!(changed, elements, "{new}");
        assert_says(added, shown);
    }
}

#[test]
fn the_skills_and_axes_that_a_prompt_uses_are_frozen_with_it() {
    let skills = vec![skill("care", KEY, "Read once.")];
    assert_says(changes(frozen(FULL, &Library { skills, ..library() })).1, "Read once.");
    let axes = Some(typed(json!({ "tone": "warm" })));
    assert_says(changes(frozen(FULL, &Library { axes, ..library() })).1, "warm");
}

#[test]
fn skills_and_axes_that_a_prompt_does_not_use_leave_its_hash_alone() {
    let unrelated = Library { skills: vec![skill("care", "other", "Read twice.")], ..library() };
    assert_eq!(frozen("Hello", &unrelated).hash(), freeze("Hello").hash());
}

#[test]
fn line_endings_a_bom_comments_and_notes_leave_the_hash_alone() {
    let hash = frozen(FULL, &library()).hash();
    for text in [
        FULL.replace('\n', "\r\n"),
        format!("\u{feff}{FULL}\n\n"),
        FULL.replace("model:", "# A comment\nowner: bo\ndescription: Sorts\nmodel:"),
    ] {
        assert_eq!(frozen(&text, &library()).hash(), hash);
    }
    let other = FreezeNote { message: "Other".into(), author: "bo".into(), ..note("v9") };
    assert_eq!(draft(FULL).freeze(&library(), &other).unwrap().hash(), hash);
}

#[test]
fn a_schema_hashes_alike_and_keeps_its_order_inline_or_in_a_file() {
    let inline = freeze("---\noutput-schema: { properties: { z: {}, a: {} } }\n---\nHi");
    assert_eq!(inline.schema().unwrap().as_json().to_string(), r#"{"properties":{"z":{},"a":{}}}"#);
    for (name, text) in [
        ("s.json", "\u{feff}{\"properties\":\r\n{\"z\": {}, \"a\": {}}}"),
        ("s.yaml", "properties:\r\n  z: {}\r\n  a: {}\r\n"),
    ] {
        let mut draft = draft(&format!("---\noutput-schema: {name}\n---\nHi"));
        draft.attachments.insert(parse(name), text.into());
        assert_eq!(draft.freeze(&Library::default(), &note("v1")).unwrap().hash(), inline.hash());
    }
}

#[test]
fn a_record_is_compared_by_its_hashes_alone() {
    let record = Registered::Record(Box::new(freeze("One").manifest().clone()));
    let elements = diff(&record, &Registered::Runnable(Arc::new(freeze("Two")))).elements;
    let changed: Vec<_> = elements.iter().filter(|e| e.changed).map(|e| (e.id, &e.patch)).collect();
    assert_eq!(changed, [(B1, &None)]);
}
