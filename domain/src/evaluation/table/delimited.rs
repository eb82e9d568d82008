//! The rows of a CSV file, in the forms that spreadsheets save and people type or paste.

use std::collections::HashSet;

use csv::{ReaderBuilder, StringRecord};
use engine::text::as_authored;

use super::columns::{Header, Renames};
use super::{HEADER_SEARCH_ROWS, TableRow};
use crate::InputError;
use crate::evaluation::Case;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// An empty cell is one byte in a file, and dozens in memory.
const MOST_CELLS: usize = 10_000_000;
const UNCLOSED: &str = "a quote is never closed";
/// Stands for Markdown's `\|` while a row is split. Unicode keeps it for a program's inner use.
const ESCAPED_BAR: &str = "\u{fdd0}";

pub(super) fn read(text: &str, renames: &Renames) -> Result<Vec<(usize, Case)>, InputError> {
    let text = as_authored(text);
    // The header is the first row with an `expected` column, which also settles the separator.
    let found = SEPARATORS.into_iter().filter_map(|separator| {
        let mut start = rows(&text, separator, true).take(HEADER_SEARCH_ROWS);
        start.find_map(|(row, _)| Some((Header::of(&row, renames)?, row, separator)))
    });
    let (header, own, separator) =
        found.min_by_key(|(_, row, _)| row.line).ok_or_else(Header::absent)?;

    // In Markdown a quote is text, and a backslash escapes a bar.
    let is_markdown = separator == b'|' && text.lines().nth(own.line).is_some_and(is_ruler);
    let text = if is_markdown { text.replace("\\|", ESCAPED_BAR).into() } else { text };
    let is_case = |(row, raw): &(TableRow, &str)| {
        row.line > own.line && !(is_ruler(raw) && (is_markdown || raw.contains("---")))
    };
    let mut cells = 0;
    let fits = |(row, _): &(TableRow, &str)| {
        cells += row.cells.len();
        cells <= MOST_CELLS
    };
    let (mut body, raw): (Vec<TableRow>, Vec<&str>) =
        rows(&text, separator, !is_markdown).take_while(fits).filter(is_case).unzip();
    if cells > MOST_CELLS {
        return Err(InputError::new(format!(
            "a table of over {MOST_CELLS} cells is too large for a suite"
        )));
    }
    if is_markdown {
        let cells = body.iter_mut().flat_map(|row| &mut row.cells);
        cells.for_each(|cell| *cell = cell.replace(ESCAPED_BAR, "|"));
    }
    if let Some(line) = swallowing(&body, &raw, separator.into(), header.expected_column()) {
        return Err(
            InputError::new(format!("{UNCLOSED}, so several rows are one cell")).on_line(line)
        );
    }
    header.cases(&own, &body, renames)
}

/// The line below the header of a table in Markdown, or of one that a database printed.
fn is_ruler(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| "-:+|,;".contains(c) || c.is_whitespace())
}

/// Each with its text as it stands in the file.
fn rows(text: &str, separator: u8, quoting: bool) -> impl Iterator<Item = (TableRow, &str)> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .quoting(quoting)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let numbered = std::iter::from_fn(move || {
        let (start, mut record) = (reader.position().clone(), StringRecord::new());
        // Text in memory, in rows of any length, gives no error.
        reader.read_record(&mut record).ok().filter(|more| *more)?;
        let raw = text.get(start.byte() as usize..reader.position().byte() as usize)?;
        let line = start.line() as usize + raw.len() - raw.trim_start_matches('\n').len();
        let raw = raw.trim_matches('\n');
        let fault = match raw.trim() {
            "```" => Some("this is a Markdown code fence; remove the line"),
            _ => quoting.then(|| misquoted(raw, separator.into())).flatten(),
        };
        let cells = record.iter().map(str::to_owned).collect();
        Some((TableRow { line, cells, numbers: Vec::new(), fault: fault.map(str::to_owned) }, raw))
    });
    numbered.filter(|(row, _)| row.cells.iter().any(|cell| !cell.trim().is_empty()))
}

/// The reader refuses nothing: it drops a stray quote, or takes the rows after it for one cell.
fn misquoted(mut rest: &str, separator: char) -> Option<&'static str> {
    loop {
        let Some(quoted) = rest.strip_prefix('"') else {
            let (cell, after) = rest.split_once(separator).unzip();
            let cell = cell.unwrap_or(rest).trim();
            if cell.starts_with('"') && (cell.ends_with('"') || cell.matches('"').count() == 1) {
                return Some("a space stands before a cell's opening quote; remove it");
            }
            rest = after?;
            continue;
        };
        let mut end = 0;
        loop {
            let Some(quote) = quoted[end..].find('"') else { return Some(UNCLOSED) };
            end += quote + 1;
            if !quoted[end..].starts_with('"') {
                break;
            }
            end += 1;
        }
        let (stray, after) = quoted[end..].split_once(separator).unzip();
        if !stray.unwrap_or(&quoted[end..]).trim().is_empty() {
            return Some(match quoted[..end].contains('\n') {
                true => UNCLOSED,
                false => {
                    "text follows a closing quote; quote the whole cell, and double each quote in it"
                }
            });
        }
        rest = after?;
    }
}

/// An inch mark at a cell's end closes a stray quote by the rules. The lines between give it away:
/// each is a whole row, and they expect what other rows do.
fn swallowing(rows: &[TableRow], raw: &[&str], separator: char, expected: usize) -> Option<usize> {
    let answers: HashSet<&str> =
        rows.iter().filter_map(|row| row.cells.get(expected)).map(|it| it.trim()).collect();
    let is_several = |(row, raw): &(&TableRow, &&str)| {
        let lines = || raw.lines().filter(|it| !it.is_empty()).map(|it| it.split(separator));
        let known = lines().filter_map(|mut cells| cells.nth(expected));
        known.filter(|it| !it.is_empty() && answers.contains(it.trim())).count() > 1
            && lines().all(|cells| cells.count() == row.cells.len())
    };
    rows.iter().zip(raw).find(is_several).map(|(row, _)| row.line)
}
