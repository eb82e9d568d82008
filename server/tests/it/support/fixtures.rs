//! Prompts and cases that fit the mock provider, which repeats the last message.

use engine::bundle::Upload;
use serde_json::{Value, json};
use server::testing::{TestApp, freeze};

/// The user section with which every one of [`cases`] passes.
pub const ECHO: &str = "{{ ticket }}";

/// A prompt file that lacks nothing that the gate asks for.
pub fn prompt_file(front_matter: &str, system: &str, user: &str) -> String {
    let budget = "max-input-tokens: 50000, token-counting: estimate, cache: static-prefix, \
                  compaction: refuse";
    format!(
        "---\nmodel: mock/small\nbudget: {{ {budget} }}\n{front_matter}\n---\n\
         === SYSTEM ===\n{system}\n=== USER ===\n{user}\n"
    )
}

/// A version that passes [`cases`], and whose system text is `You are <version>.`
pub fn good_bundle(key: &str, version: &str) -> Upload {
    freeze(key, version, &prompt_file("", &format!("You are {version}."), ECHO))
}

pub fn case(number: usize) -> Value {
    let ticket = format!("ticket {number}");
    json!({ "variables": { "ticket": ticket }, "expect": { "equals": ticket } })
}

pub fn cases(count: usize) -> Vec<Value> {
    (1..=count).map(case).collect()
}

/// Changes a stored version's system text, so that it no longer matches its hash.
pub async fn damage(app: &TestApp, version: &str) {
    app.database
        .edit_body("bundles", &format!("version = '{version}'"), ["You are", "You were"])
        .await;
}
