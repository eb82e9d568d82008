//! Printing. Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{Write as _, stderr, stdout};

use serde::Serialize;

/// Other people wrote much of what is printed, and must not be able to steer the terminal.
fn harmless(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// Unlike `println!`, this does not panic when the reader, such as `head`, has gone.
pub fn line(text: impl Display) {
    let _ = writeln!(stdout(), "{}", harmless(text));
}

pub fn note(text: impl Display) {
    let _ = writeln!(stderr(), "{}", harmless(text));
}

pub fn warning(text: impl Display) {
    note(format_args!("warning: {text}"));
}

pub fn error(text: impl Display) {
    note(format_args!("error: {text}"));
}

pub fn json(value: &impl Serialize) {
    let _ = writeln!(stdout(), "{}", serde_json::to_string_pretty(value).unwrap_or_default());
}

pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let one_line = |row: [String; N]| row.map(|cell| cell.replace(['\n', '\t'], " "));
    let rows: Vec<[String; N]> =
        std::iter::once(heading.map(str::to_owned)).chain(rows.into_iter().map(one_line)).collect();
    let width = |column: usize| {
        rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    for row in &rows {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None));
        line(cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}
