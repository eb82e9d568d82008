//! Keeps a value on its line, with the escapes of a JSON string.

use std::fmt::Write as _;

/// `reserved` are the signs that would end the value where it is drawn.
pub(super) fn escape(value: &str, reserved: &str) -> String {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'\\' | b'=');
    if value.bytes().all(is_plain) && !reserved.chars().any(|sign| value.contains(sign)) {
        return value.to_owned();
    }
    let mut escaped = String::with_capacity(value.len());
    for c in value.chars() {
        match c {
            '\\' => escaped += r"\\",
            '\n' => escaped += r"\n",
            '\r' => escaped += r"\r",
            '\t' => escaped += r"\t",
            '"' if reserved.contains(c) => escaped += "\\\"",
            // Not even within a line may a value look like a header.
            _ if is_unseen(c) || reserved.contains(c) || (c == '=' && escaped.ends_with("==")) => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    _ = write!(escaped, "\\u{unit:04x}");
                }
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// What breaks a line, turns text around, or hides it from a person who reviews the prompt.
fn is_unseen(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}
