//! Holds every answer that any test gets against the published OpenAPI document.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs};

use axum::http::Method;
use jsonschema::Validator;
use serde_json::{Value, json};

use super::client::Reply;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| published("docs/openapi.json").parse().unwrap());
static VALIDATORS: LazyLock<Mutex<HashMap<String, Arc<Validator>>>> = LazyLock::new(Mutex::default);

fn is_updating() -> bool {
    env::var_os("UPDATE_DOCS").is_some()
}

/// A file of the repository.
pub fn published(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// Asserts that a generated file is current or, under `UPDATE_DOCS=1`, makes it so.
#[track_caller]
pub fn assert_published(path: &str, generated: &str) {
    if is_updating() {
        fs::write(Path::new(ROOT).join(path), generated).unwrap();
    }
    let stored = published(path);
    let change =
        (1..).zip(stored.lines().zip(generated.lines())).find(|(_, (old, new))| old != new);
    assert!(
        stored == generated,
        "{path} is not what the code gives, first at {change:?}. \
         Run the test with UPDATE_DOCS=1, and review the diff for breaks."
    );
}

#[track_caller]
pub(super) fn check(method: &Method, path: &str, reply: &Reply) {
    if is_updating() {
        return;
    }
    let method = method.as_str().to_lowercase();
    let paths = DOCUMENT["paths"].as_object().unwrap();
    let fits = |template: &str| {
        let same = |(wanted, given): (&str, &str)| wanted == given || wanted.starts_with('{');
        template.split('/').count() == path.split('/').count()
            && template.split('/').zip(path.split('/')).all(same)
    };
    let route = paths.get(path).or_else(|| Some(paths.iter().find(|(it, _)| fits(it))?.1));
    let Some(answers) = route.and_then(|route| route[&method].get("responses")) else { return };

    let asked = format!("{method} {path} gave {} {}", reply.status, reply.text);
    let errors = answers.get("default").filter(|_| reply.status >= 400);
    let answer = answers.get(reply.status.to_string()).or(errors);
    assert!(answer.is_some(), "{asked}: the document lacks that status");
    let Some(kinds) = answer.unwrap().get("content") else { return };
    let kind = reply.header("content-type").unwrap_or_default().split(';').next().unwrap();
    assert!(kinds.get(kind).is_some() || kinds.get("*/*").is_some(), "{asked}: not as {kind}");
    if let Some(body) = kinds.get(kind).filter(|_| kind.ends_with("json")) {
        let fault = validator(&body["schema"]).validate(&reply.json).err();
        let fault = fault.map(|fault| format!("at {}: {}", fault.instance_path(), fault.masked()));
        assert_eq!(fault, None, "{asked}");
    }
}

fn validator(schema: &Value) -> Arc<Validator> {
    let compile = || {
        let whole = json!({ "allOf": [schema], "components": DOCUMENT["components"] });
        Arc::new(jsonschema::validator_for(&whole).unwrap())
    };
    VALIDATORS.lock().unwrap().entry(schema.to_string()).or_insert_with(compile).clone()
}
