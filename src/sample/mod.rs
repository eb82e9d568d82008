//! The support-ticket prompt that `demo` and `init` start from.

use reqwest::Url;
use serde_json::json;

/// A version's name, its freeze message and its file. The first is the one that starts live.
pub const VERSIONS: [(&str, &str, &str); 3] = [
    ("v1", "Sort tickets into billing, bug and account", include_str!("triage/v1.md")),
    ("v2-worse", "Save tokens: keep one example of each kind", include_str!("triage/v2-worse.md")),
    (
        "v2-better",
        "Add examples of the tickets that v1 gets wrong",
        include_str!("triage/v2-better.md"),
    ),
];

/// The editable file: the better version and one more example, not frozen yet.
pub const DRAFT: &str = include_str!("triage/draft.md");
pub const SUITE: &str = include_str!("triage/suite.jsonl");

pub fn prompt(file: &str, model: &str) -> String {
    // JSON is YAML, and quotes whatever a model id may hold.
    file.replacen("PROVIDER/MODEL", &json!(model).to_string(), 1)
}

pub fn settings(
    provider: &str,
    url: &Url,
    api_key_env: Option<&str>,
    label: Option<&str>,
) -> String {
    let keys = [
        ("kind", Some("openai")),
        ("base-url", Some(url.as_str())),
        ("api-key-env", api_key_env),
        ("label", label),
    ];
    let lines =
        keys.into_iter().filter_map(|(key, value)| Some(format!("    {key}: {}\n", json!(value?))));
    format!("providers:\n  {provider}:\n{}", lines.collect::<String>())
}
