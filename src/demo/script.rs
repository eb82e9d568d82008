//! The stand-in's fixed replies, for prompts that have no examples to match words against.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct ScriptLine {
    r#if: String,
    /// `$1` stands for what the pattern's first group found.
    answer: Value,
}

static SCRIPT: LazyLock<Vec<(Regex, String)>> = LazyLock::new(|| {
    let read = |text: &str| {
        let line: ScriptLine = serde_json::from_str(text).ok()?;
        Some((Regex::new(&line.r#if).ok()?, line.answer.to_string()))
    };
    TEXT.lines().filter_map(read).collect()
});

const TEXT: &str = include_str!("security/script.jsonl");

/// The answer of the first line whose pattern is found in the message.
pub fn reply(message: &str) -> Option<String> {
    SCRIPT.iter().find_map(|(pattern, answer)| {
        let mut filled = String::new();
        pattern.captures(message)?.expand(answer, &mut filled);
        Some(filled)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_line_of_the_script_is_read() {
        assert_eq!(super::SCRIPT.len(), super::TEXT.lines().count());
    }
}
