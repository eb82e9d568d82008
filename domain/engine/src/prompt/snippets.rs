//! `{% include "snippets/tone.md" %}`. The file's text takes the tag's place before anything is
//! compiled, so variables, cache boundaries and turns work in a snippet as they do around it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::{as_authored, excerpt, fixed_pattern, position};
use crate::{FileName, InputError};

/// From `prompts/`, wherever the including file lies.
pub type SnippetPath = FileName;
pub type Snippets = BTreeMap<SnippetPath, String>;

// A few files that each include the next twice would otherwise fill any memory.
const MOST_BYTES: usize = 4 << 20;
const MOST_INCLUDES: usize = 1000;
const DEEPEST: usize = 20;

/// Comments, raw blocks, and the strings in other tags are matched only to be passed over.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(concat!(
        r"(?s)\{#.*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}",
        r"|(?:\s*\{%-|\{%\+?)\s*include\b(?<target>.*?)(?:-%\}\s*|\+?%\})",
        r#"|\{[{%](?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^"'])*?[}%]\}"#,
    ))
});

/// Each tag's place in the text, and the file that it names.
pub fn includes(text: &str) -> Result<Vec<(Range<usize>, SnippetPath)>, InputError> {
    let mut found = Vec::new();
    for tag in text.contains("include").then(|| TAG.captures_iter(text)).into_iter().flatten() {
        let Some(target) = tag.name("target") else { continue };
        let fault = |message: String| InputError::new(message).at(position(text, target.start()));
        let unquoted = |quote| target.as_str().trim().strip_prefix(quote)?.strip_suffix(quote);
        let name = unquoted('"').or(unquoted('\'')).ok_or_else(|| {
            fault("include takes one path in quotes, such as \"snippets/tone.md\"".to_owned())
        })?;
        let path = name.parse().map_err(|_| {
            let name = excerpt(name, 80);
            fault(format!("`{name}` is not a path below prompts/, such as snippets/tone.md"))
        })?;
        found.push((tag.get_match().range(), path));
    }
    Ok(found)
}

/// A snippet's text as a bundle holds it. Like Jinja, it drops the file's last line end.
pub fn snippet_text(file: &str) -> String {
    let text = as_authored(file);
    text.strip_suffix('\n').unwrap_or(&text).to_owned()
}

pub fn snippet_file(path: &SnippetPath) -> String {
    format!("prompts/{path}")
}

/// Puts snippets in place, and notes which.
pub struct Includer<'a> {
    known: &'a Snippets,
    pub used: Snippets,
    /// Those that are being put in place, outermost first.
    open: Vec<SnippetPath>,
    count: usize,
}

impl<'a> Includer<'a> {
    pub fn new(known: &'a Snippets) -> Self {
        Self { known, used: Snippets::new(), open: Vec::new(), count: 0 }
    }

    pub fn expand(&mut self, text: &str) -> Result<String, InputError> {
        let (mut whole, mut done) = (String::new(), 0);
        for (tag, path) in includes(text)? {
            let here = |message: String| InputError::new(message).at(position(text, tag.start));
            let snippet = self.admit(&path).map_err(here)?;
            self.open.push(path.clone());
            let expanded =
                self.expand(snippet).map_err(|error| error.in_file(snippet_file(&path)))?;
            self.open.pop();
            self.used.insert(path, snippet.clone());
            whole.extend([&text[done..tag.start], &expanded]);
            done = tag.end;
            if whole.len() > MOST_BYTES {
                return Err(here(format!(
                    "with its snippets, the text has over {MOST_BYTES} bytes"
                )));
            }
        }
        Ok(whole + &text[done..])
    }

    fn admit(&mut self, path: &SnippetPath) -> Result<&'a String, String> {
        if let Some(first) = self.open.iter().position(|open| open == path) {
            let cycle: Vec<&str> =
                self.open[first..].iter().chain([path]).map(FileName::as_str).collect();
            return Err(format!("snippets include each other: {}", cycle.join(" → ")));
        }
        self.count += 1;
        if self.count > MOST_INCLUDES || self.open.len() >= DEEPEST {
            return Err(format!(
                "at most {MOST_INCLUDES} includes, and {DEEPEST} within each other"
            ));
        }
        self.known.get(path).ok_or_else(|| format!("there is no snippet {}", snippet_file(path)))
    }
}

/// With spaces for its tags, so that a fault in the rest is found on its own line.
pub fn without_includes(text: &str) -> Result<String, InputError> {
    let mut text = text.to_owned();
    for (tag, _) in includes(&text)?.into_iter().rev() {
        let blank = text[tag.clone()].replace(|c| c != '\n', " ");
        text.replace_range(tag, &blank);
    }
    Ok(text)
}
