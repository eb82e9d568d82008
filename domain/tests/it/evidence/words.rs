use engine::bundle::{Run, TextChange, word_diff};

use crate::support::*;

fn changes(old: &str, new: &str) -> Vec<(String, String)> {
    let mark = |run: &Run| match run {
        Run::Kept(text) => text.clone(),
        Run::Removed(text) => format!("[-{text}]"),
        Run::Added(text) => format!("[+{text}]"),
    };
    let marked = |change: TextChange| (change.name, change.runs.iter().map(mark).collect());
    word_diff(&freeze(old), &freeze(new)).into_iter().map(marked).collect()
}

fn file(temperature: u8, system: &str) -> String {
    format!(
        "---\nmodel: local/m\nparameters: {{ temperature: {temperature} }}\n---\n\
         === SYSTEM ===\n{system}\n=== USER ===\n{{{{ ticket }}}}\n"
    )
}

#[test]
fn only_the_words_that_changed_are_marked() {
    let found = changes(&file(0, "Sort 문의를 빠르게 now."), &file(1, "Sort 문의를 정확히 now."));
    let expected = [
        ("section system", "Sort 문의를 [-빠르게][+정확히] now."),
        ("parameters", "model: local/m\ntemperature: [-0][+1]"),
    ];
    assert_eq!(found, expected.map(|(name, text)| (name.to_owned(), text.to_owned())));
    assert_eq!(changes(&file(0, "Same."), &file(0, "Same.")), []);
}

#[test]
fn a_section_that_only_one_side_has_is_shown_whole() {
    let (with, without) = ("=== SYSTEM ===\nBe brief.\n=== USER ===\nHi", "=== USER ===\nHi");
    assert_eq!(changes(with, without), [("section system".into(), "[-Be brief.]".into())]);
    assert_eq!(changes(without, with), [("section system".into(), "[+Be brief.]".into())]);
}

#[test]
fn a_very_long_text_is_compared_line_by_line() {
    let text =
        |end: &str| file(0, &format!("{}The end is {end}", "A line of rules.\n".repeat(3000)));
    let found = changes(&text("near"), &text("far"));
    assert!(found[0].1.ends_with("rules.\n[-The end is near][+The end is far]"));
}
