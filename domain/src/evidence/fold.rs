//! Lets a pattern of plain digits, spaces and hyphens find their other spellings.

use std::ops::Range;
use std::sync::LazyLock;

use engine::text::fixed_pattern;
use regex::Regex;

/// Escapes of JSON and of URLs, and what a word processor or a wide keyboard makes.
static SPELLING: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"\\[nrt]|%[0-35][0-9A-Fa-f]|[_＋０-９[\p{Zs}\p{Pd}--[ \-]]]"));

fn plain(spelling: &str) -> char {
    match spelling.chars().next() {
        Some('＋') => '+',
        Some(digit @ '０'..='９') => char::from(b'0' + (digit as u32 - '０' as u32) as u8),
        _ if spelling.eq_ignore_ascii_case("%2B") => '+',
        Some('\\' | '%' | '_') => '\n',
        Some(space) if space.is_whitespace() => ' ',
        _ => '-',
    }
}

/// What `find` finds in the text, as it stands or with those spellings made plain.
pub(super) fn find_folded(
    text: &str,
    find: impl Fn(&str) -> Vec<Range<usize>>,
) -> Vec<Range<usize>> {
    // After each replacement, the same place in the folded text and in the original.
    let (mut folded, mut places) = (String::new(), vec![(0, 0)]);
    let mut done = 0;
    for spelling in SPELLING.find_iter(text) {
        folded.push_str(&text[done..spelling.start()]);
        folded.push(plain(spelling.as_str()));
        done = spelling.end();
        places.push((folded.len(), done));
    }
    let mut found = find(text);
    if done > 0 {
        folded.push_str(&text[done..]);
        let original = |at: usize| {
            let (short, long) = places[places.partition_point(|(short, _)| *short <= at) - 1];
            long + at - short
        };
        found.extend(find(&folded).into_iter().map(|at| original(at.start)..original(at.end)));
    }
    found
}
