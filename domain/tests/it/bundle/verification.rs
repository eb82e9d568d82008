use domain::{Digest, Limits};
use engine::bundle::ElementId::*;
use engine::bundle::{ElementId, ElementState, Registered, Upload};
use serde_json::json;

use crate::support::*;

const MANIFEST: &str = "prompt-bundles/manifests/triage/v1.json";
const CONTENT: &str = "prompt-bundles/content/triage/v1";
const PROMPT: &str = "---\nmodel: local/smol\nvocabulary: w1\noutput-schema: { type: object }\n\
    retrieval: { k: 1 }\ngolden: [{ variables: { x: one } }, { variables: { x: two } }]\n---\n\
    === SYSTEM ===\nSort.\n=== USER ===\nTicket {{ x }}";

fn upload() -> Upload {
    let bundle = freeze(PROMPT);
    typed(json!({ "manifest": bundle.manifest(), "content": bundle.content() }))
}

fn file<'a>(upload: &'a mut Upload, name: &str) -> &'a mut String {
    upload.content.as_mut().unwrap().0.entry(name.to_owned()).or_default()
}

/// Edits an element and makes the hashes agree again, as another release's freeze would.
fn refrozen(id: ElementId, old: &str, new: &str) -> Upload {
    let mut upload = upload();
    let text = file(&mut upload, id.file());
    *text = text.replace(old, new);
    let hash = Digest::of(text);
    let manifest = &mut upload.manifest;
    let element = manifest.elements.iter_mut().find(|element| element.id == id).unwrap();
    (element.state, element.hash) = (ElementState::Present, hash);
    let lines = manifest.elements.iter().map(|e| format!("{}:{}\n", e.id, e.hash));
    manifest.bundle_hash = Digest::of(lines.collect::<String>());
    upload
}

#[test]
fn a_stored_bundle_renders_as_it_did_when_frozen_even_from_a_crlf_checkout() {
    let mut upload = upload();
    for text in upload.content.as_mut().unwrap().0.values_mut() {
        *text = text.replace('\n', "\r\n");
    }
    let registered = upload.verify().unwrap();
    let bundle = registered.bundle().unwrap();
    let messages = preview(bundle, json!({ "variables": { "x": 7 } })).unwrap().messages;
    assert_eq!(transcript(&messages), ["system: Sort.", "user: Ticket 7"]);
    assert_eq!(bundle.content(), freeze(PROMPT).content());
    assert_eq!(bundle.check_golden(&Limits::default()), Ok(()));
}

#[test]
fn an_edited_or_missing_content_file_fails_and_is_named() {
    let names: Vec<String> = upload().content.unwrap().0.into_keys().collect();
    assert_eq!(names.len(), 7);
    for name in names {
        let mut upload = upload();
        file(&mut upload, &name).push(' ');
        assert_starts(upload.verify().unwrap_err(), &format!("{CONTENT}/{name}: the content hash"));
        upload.content.as_mut().unwrap().0.remove(&name);
        assert_starts(upload.verify().unwrap_err(), &format!("{CONTENT}/{name}: the file is miss"));
    }
}

#[test]
fn an_edited_manifest_fails_and_is_named_with_or_without_content() {
    type Edit = fn(&mut engine::bundle::Manifest);
    let edits: [(Edit, &str); 7] = [
        (|m| m.bundle_hash = Digest::of("x"), "bundleHash is"),
        (|m| m.elements[0].hash = Digest::of("x"), "bundleHash is"),
        (|m| m.elements[1].hash = Digest::of("x"), "element B2 is ABSENT, so its hash must be"),
        (|m| m.elements[3].state = ElementState::Absent, "element B4 is ABSENT, so"),
        (|m| m.elements.truncate(10), "element B11 is listed 0 times"),
        (|m| m.elements.push(m.elements[0].clone()), "element B1 is listed 2 times"),
        (|m| m.format_version = 2, "format 2 needs a newer promptgate"),
    ];
    for (edit, cause) in edits {
        let mut upload = upload();
        edit(&mut upload.manifest);
        assert_starts(upload.verify().unwrap_err(), &format!("{MANIFEST}: {cause}"));
        upload.content = None;
        assert_starts(upload.verify().unwrap_err(), &format!("{MANIFEST}: {cause}"));
    }
}

#[test]
fn the_manifest_cannot_claim_another_vocabulary_than_the_hashed_one() {
    let mut upload = upload();
    upload.manifest.vocabulary_version = None;
    assert_starts(upload.verify().unwrap_err(), &format!("{MANIFEST}: vocabularyVersion differs"));
}

#[test]
fn a_file_that_no_hash_covers_has_no_effect() {
    let mut upload = Registered::Runnable(freeze("Hi").into()).to_upload();
    file(&mut upload, B8.file()).push_str(r#"{"model": "other/model"}"#);
    let registered = upload.verify().unwrap();
    let bundle = registered.bundle().unwrap();
    assert_eq!((bundle.provider(), bundle.content().get(B8.file())), (None, None));
}

#[test]
fn content_from_a_newer_release_is_refused_rather_than_half_run() {
    for (id, old, new, cause) in [
        (B1, "\"renderer\": 1", "\"renderer\": 2", "frozen by a newer promptgate"),
        (B8, "\"model\"", "\"router\"", "B8-model.json:2:"),
        (B5, "", r#"{"stages": []}"#, "unknown field `stages`"),
    ] {
        assert_says(refrozen(id, old, new).verify().unwrap_err(), cause);
    }
}

#[test]
fn a_record_or_a_damaged_bundle_is_listed_but_cannot_run() {
    let record = Upload { content: None, ..upload() }.verify().unwrap();
    assert_says(record.runnable().unwrap_err(), "v1 is a manifest with no content");

    let mut upload = upload();
    file(&mut upload, B1.file()).push(' ');
    let damaged = upload.verify_stored();
    assert_eq!(damaged.manifest(), record.manifest());
    assert_says(damaged.runnable().unwrap_err(), "B1-system.json");
}

#[test]
fn golden_renders_store_the_messages_of_each_input() {
    let bundle = freeze(PROMPT);
    let last = bundle.content().get("golden.jsonl").unwrap().lines().last().unwrap();
    let messages = json!([{ "role": "system", "content": "Sort." }, { "role": "user", "content": "Ticket two" }]);
    let expected = json!({ "input": { "variables": { "x": "two" } }, "messages": messages });
    assert_eq!(last, expected.to_string());
    assert_eq!(bundle.manifest().golden_inputs.as_ref().unwrap().case_count, 2);
}

#[test]
fn a_golden_input_that_cannot_render_stops_the_freeze() {
    let error = try_freeze(&PROMPT.replace("x: two", "y: two")).unwrap_err();
    assert_starts(error, "prompts/triage.md: golden input 2: missing variable `x`");
}

#[test]
fn a_changed_render_still_verifies_but_fails_the_golden_check() {
    let registered = refrozen(B3, "{{ x }}", "{{ x|replace('two', '2') }}").verify().unwrap();
    let error = registered.bundle().unwrap().check_golden(&Limits::default()).unwrap_err();
    assert_starts(error, &format!("{CONTENT}/golden.jsonl:2: this input no longer renders"));
}
