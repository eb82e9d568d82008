//! Printing. Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{Write as _, stderr, stdout};

use console::{Alignment, Style, measure_text_width, pad_str};
use engine::bundle::Run;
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
    labelled("warning:", Style::new().yellow(), text);
}

pub fn error(text: impl Display) {
    labelled("error:", Style::new().red(), text);
}

/// A style shows only on a terminal, and not under `NO_COLOR`.
fn labelled(label: &str, style: Style, text: impl Display) {
    let _ = writeln!(stderr(), "{} {}", style.for_stderr().bold().apply_to(label), harmless(text));
}

/// A word diff. Without colours, marks stand in for them, as in git's.
pub fn words(title: &str, runs: impl IntoIterator<Item = Run>) {
    let marked =
        |text: &str, style: Style, [open, close]: [&str; 2]| match console::colors_enabled() {
            true => style.apply_to(harmless(text)).to_string(),
            false => format!("{open}{}{close}", harmless(text)),
        };
    let run = |run: Run| match run {
        Run::Kept(text) => harmless(text),
        Run::Removed(text) => marked(&text, Style::new().red().strikethrough(), ["[-", "-]"]),
        Run::Added(text) => marked(&text, Style::new().green().underlined(), ["{+", "+}"]),
    };
    let (title, text) = (Style::new().bold().apply_to(harmless(title)), runs.into_iter().map(run));
    let _ = writeln!(stdout(), "{title}\n{}\n", text.collect::<String>());
}

pub fn json(value: &impl Serialize) {
    let _ = writeln!(stdout(), "{}", serde_json::to_string_pretty(value).unwrap_or_default());
}

pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let one_line = |row: [String; N]| row.map(|cell| harmless(cell).replace(['\n', '\t'], " "));
    let rows: Vec<[String; N]> =
        std::iter::once(heading.map(str::to_owned)).chain(rows.into_iter().map(one_line)).collect();
    let width =
        |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    for (index, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(widths).map(|(cell, width)| {
            let style = if index == 0 { Style::new().bold() } else { style_of(cell) };
            pad_str(&style.apply_to(cell).to_string(), width, Alignment::Left, None).into_owned()
        });
        let _ = writeln!(stdout(), "{}", cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}

fn style_of(cell: &str) -> Style {
    match cell.split(' ').next().unwrap_or_default() {
        "ACTIVE" => Style::new().green(),
        "CANARY" => Style::new().yellow(),
        "SHADOW" => Style::new().cyan(),
        "DEPRECATED" | "RETIRED" => Style::new().dim(),
        _ => Style::new(),
    }
}

/// [`line`], with a format.
macro_rules! say {
    ($($format:tt)+) => { $crate::output::line(format_args!($($format)+)) };
}
pub(crate) use say;
