//! The starter library: this repository's own `prompts/`, which its CI checks.

use serde_json::json;

/// The model that the files name, as `init` does by default.
const MODEL: &str = "local/llama3.2";

macro_rules! embed {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)))),*]
    };
}
pub(crate) use embed;

/// Each file's path in a workspace, and its text for this model.
pub fn files(model: &str) -> impl Iterator<Item = (&'static str, String)> {
    let files = embed![
        "prompts/analyst.md",
        "prompts/commentary.md",
        "prompts/cross_llm.md",
        "prompts/decomposer.md",
        "prompts/evaluator.md",
        "prompts/router.md",
        "prompts/synthesizer.md",
        "prompts/tool_augmented.md",
        "prompts/axes.yaml",
    ];
    files.into_iter().map(move |(path, text)| (path, for_model(text, model)))
}

pub fn for_model(file: &str, model: &str) -> String {
    file.replacen(MODEL, &json!(model).to_string(), 1)
}
