use engine::bundle::{Manifest, sort_by_descent};
use engine::freeze::{FreezeNote, Library};
use serde_json::json;

use crate::support::*;

#[test]
fn a_manifest_carries_the_note_and_what_the_front_matter_declares() {
    let text = "---\nmodel: local/smol\nmodel-profiles: [small]\nvocabulary: w2\n\
        compatible-vocabularies: [w1]\nrollback-targets: [v1]\n---\nHi";
    let note = FreezeNote { parent: Some(parse("v1")), ..note("v2") };
    let manifest = json!(draft(text).freeze(&Library::default(), &note).unwrap().manifest());
    let expected = json!({
        "promptKey": "triage", "bundleVersion": "v2", "parentVersion": "v1",
        "changeSummary": "Sharpen the wording", "author": "ada", "frozenOn": "2026-10-17",
        "vocabularyVersion": "w2", "compatibleVocabularyVersions": ["w2", "w1"],
        "rollbackTargets": ["v1"], "declaredModelProfiles": ["local/smol", "small"],
        "evaluationScenarioFamilies": ["QUALITY", "PROMPT_INJECTION"],
    });
    assert_eq!(merged(manifest.clone(), expected), manifest);
    assert_eq!(freeze("Hi").manifest().rollback_targets, ["*"]);
}

#[test]
fn a_manifest_needs_only_its_names_and_hashes_in_any_order() {
    let bundle = freeze("Hi");
    let elements: Vec<_> = bundle.manifest().elements.iter().rev().collect();
    let manifest: Manifest = typed(json!({
        "promptKey": "other", "bundleVersion": "2026.10.17-v20.25", "bundleHash": bundle.hash(),
        "elements": elements, "problemIds": null, "addedLater": true,
    }));
    assert_eq!(manifest.verify(), Ok(()));
}

#[test]
fn one_name_cannot_have_two_hashes() {
    let [one, two] = ["One", "Two"].map(freeze);
    assert_eq!(one.manifest().agrees_with(one.hash()), Ok(()));
    assert_says(two.manifest().agrees_with(one.hash()).unwrap_err(), "triage v1 already has");
}

#[test]
fn parameters_cannot_set_what_the_bundle_sets_elsewhere() {
    for yaml in [
        "parameters: { model: other }",
        "parameters: { stream: true }",
        "parameters: { response_format: {} }\noutput-schema: { type: object }",
    ] {
        let error = try_freeze(&format!("---\n{yaml}\n---\nHi")).unwrap_err();
        assert_starts(error, "prompts/triage.md: `parameters` cannot set");
    }
}

#[test]
fn versions_of_one_day_sort_by_descent_and_a_cycle_does_not_hang() {
    let sorted = |family: &[(&str, Option<&str>)]| {
        let manifest = |&(version, parent): &(&str, Option<&str>)| Manifest {
            bundle_version: parse(version),
            parent_version: parent.map(parse),
            ..freeze("Hi").manifest().clone()
        };
        let mut manifests: Vec<Manifest> = family.iter().map(manifest).collect();
        sort_by_descent(&mut manifests, |manifest| manifest);
        manifests.iter().map(|m| m.bundle_version.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(
        sorted(&[("a", Some("v10")), ("v10", Some("v9")), ("v9", None)]),
        ["v9", "v10", "a"]
    );
    assert_eq!(sorted(&[("b", Some("a")), ("a", Some("b"))]), ["a", "b"]);
}
