use domain::Digest;
use domain::evidence::{Agreement, Fact, Leaf, Package, SealedRequest, Stage, commitment};
use engine::registry::{Descriptor, Release};
use engine::select::Source;
use serde_json::{Value, json};

use crate::support::*;

pub const SALT: &str = "salt";

/// A package that has its answer, and is not yet finished.
pub fn answered(request_key: &str, variables: Value, answer: &str) -> Package {
    let mut world = World::new();
    world.push("v1");
    let release = Release::available(parse(GLOBAL), parse("v1"), noon());
    let descriptor = Descriptor::new(world.registered("v1"), &release, None, None);
    let subject = SealedRequest {
        request_key: request_key.to_owned(),
        request_id: format!("req1.{request_key}"),
        captured_at: noon(),
        registry_scope: parse(GLOBAL),
        source: Source::Registry,
        event: typed(json!({ "id": "e1", "userId": "u7", "tenantId": "acme" })),
    };
    let input = request(json!({ "variables": variables })).input;
    let mut package = Package::begin(subject, Stage::Decision, descriptor);
    let content = package.content_mut();
    content.input = json!(input);
    content.request = "Sort this ticket".to_owned();
    (content.answer, content.answer_text) = (answer.to_owned(), answer.to_owned());
    package
}

/// The leaf and the payload.
pub fn seal(package: &Package) -> (Leaf, String) {
    let payload = serde_json::to_string(package).unwrap();
    let fact = Fact::Package {
        package_id: package.package_id.clone(),
        prompt_key: package.descriptor.prompt_key.clone(),
        request_key: package.subject.request_key.clone(),
        commitment: commitment(SALT, &payload),
    };
    (Leaf::new(package.subject.captured_at, fact), payload)
}

fn pointers(value: &Value, path: &str) -> Vec<String> {
    match value.as_object().filter(|fields| !fields.is_empty()) {
        Some(fields) => {
            fields.iter().flat_map(|(name, v)| pointers(v, &format!("{path}/{name}"))).collect()
        }
        None => vec![path.to_owned()],
    }
}

#[test]
fn the_leaf_commits_to_every_field() {
    let mut package = answered("r1", json!({ "ticket": "환불" }), "bug");
    package.finish(None, false);
    let ((leaf, payload), columns) = (seal(&package), package.columns());
    let opens = |payload: &Value| leaf.opens_with(SALT, &payload.to_string(), Some(&columns));

    // No field is left out of the payload.
    assert_eq!(serde_json::from_str::<Package>(&payload).unwrap(), package);
    let whole: Value = serde_json::from_str(&payload).unwrap();
    assert!(opens(&whole));
    let named = ["/event/userId", "/event/tenantId", "/capturedAt", "/content/request"];
    for pointer in pointers(&whole, "").iter().map(String::as_str).chain(named) {
        let mut changed = whole.clone();
        *changed.pointer_mut(pointer).unwrap() = "changed".into();
        assert!(!opens(&changed), "{pointer}");
    }
    assert!(!leaf.opens_with("pepper", &payload, Some(&columns)));
}

#[test]
fn the_start_of_a_payload_cannot_pass_for_salt() {
    let fact = Fact::History { prompt_key: parse(KEY), commitment: commitment("s", "one\ntwo") };
    let leaf = Leaf::new(noon(), fact);
    assert!(leaf.opens_with("s", "one\ntwo", None));
    assert!(!leaf.opens_with("s\none", "two", None));
}

#[test]
fn variables_as_deep_as_a_request_may_be_still_verify() {
    let deep = (0..125).fold(json!(1), |inner, _| Value::Array(vec![inner]));
    let package = answered("r1", json!({ "deep": deep }), "bug");
    let (leaf, payload) = seal(&package);
    assert!(leaf.opens_with(SALT, &payload, Some(&package.columns())));
}

fn decision(answer: &str, field: Option<&str>) -> Option<String> {
    let mut package = answered("r1", json!({}), answer);
    package.finish(field, false);
    package.outcome.decision
}

#[test]
fn the_decision_is_the_whole_text_or_the_field_that_the_bundle_names() {
    let verdict = r#"{"verdict": {"action": "BLOCK", "score": 0.5}, "tags": ["a"]}"#;
    for (answer, field, expected) in [
        (" 버그\n", None, Some("버그")),
        (verdict, Some("verdict.action"), Some("BLOCK")),
        (verdict, Some("/verdict/score"), Some("0.5")),
        (verdict, Some("tags.0"), Some("a")),
        (verdict, Some("verdict.absent"), None),
        ("BLOCK", Some("verdict"), None),
    ] {
        assert_eq!(decision(answer, field).as_deref(), expected, "{field:?}");
    }
}

#[test]
fn long_decisions_are_cut_and_still_differ() {
    let [one, two] = ["1", "2"].map(|end| decision(&("가".repeat(500) + end), None).unwrap());
    assert_ne!(one, two);
    assert_eq!(one.chars().count(), 134);
}

#[test]
fn a_failed_call_decided_nothing() {
    let mut package = answered("r1", json!({}), "half an ans");
    package.outcome.error = Some("PROVIDER_STREAM_BROKEN".to_owned());
    package.finish(None, false);
    assert_eq!(package.outcome.decision, None);
}

#[test]
fn a_hashes_only_package_keeps_no_text() {
    let mut package = answered("r1", json!({ "ticket": "secret" }), "secret too");
    package.finish(None, true);
    let payload = seal(&package).1;
    assert!(!payload.contains("secret") && !payload.contains("Sort this"), "{payload}");
    assert_eq!(package.hashes.unwrap().request, Digest::of("Sort this ticket"));
    assert_starts(package.outcome.decision.unwrap(), "sha256:");
}

#[test]
fn tool_calls_decide_by_their_names_and_arguments_and_not_by_their_ids() {
    let said = |text: &str, id: &str, arguments: &str| {
        let function = json!({ "name": "look", "arguments": arguments });
        format!("{text}{}", json!([{ "id": id, "type": "function", "function": function }]))
    };
    let look = r#"look({"a":1,"b":2})"#;
    for (answer, field, expected) in [
        (said("", "c1", r#"{"a":1,"b":2}"#), None, look),
        (said("", "c2", r#"{ "b": 2, "a": 1 }"#), None, look),
        (said("Wait.\n", "c3", ""), None, "look({})\nWait."),
        (said("Wait.\n", "c4", r#"{"a":7}"#), Some("0.function.arguments.a"), "7"),
        (said("Wait.\n", "c5", "{}"), Some("action"), "look({})"),
        (said("{\"action\": \"GO\"}\n", "c6", "{}"), Some("action"), "GO"),
    ] {
        assert_eq!(decision(&answer, field).as_deref(), Some(expected), "{answer}");
    }
}

#[test]
fn a_pair_that_lacks_a_decision_neither_agrees_nor_differs() {
    assert_eq!(Agreement::of(Some("a"), Some("a")), Agreement::Agrees);
    assert_eq!(Agreement::of(Some("a"), Some("")), Agreement::Differs);
    for other in [None, Some("a")] {
        assert_eq!(Agreement::of(None, other), Agreement::NotComparable);
    }
}
