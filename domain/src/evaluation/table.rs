//! Suites kept as CSV, in the forms that spreadsheets save.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

use super::suite::family_name;
use super::{Case, Expectation};
use crate::InputError;
use crate::text::{as_authored, quoted_list};

const EXPECTED: &str = "expected";
const FAMILY: &str = "family";
const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may stand, below titles and notes.
const HEADER_SEARCH_ROWS: usize = 20;

/// Each case with the line on which its row starts.
pub fn read_table(
    text: &str,
    renames: &BTreeMap<String, String>,
) -> Result<Vec<(usize, Case)>, InputError> {
    let text = as_authored(text);
    // The header is the first row with an `expected` column, which also settles the separator.
    let found = SEPARATORS.into_iter().filter_map(|separator| {
        let mut start = rows(&text, separator).take(HEADER_SEARCH_ROWS).map_while(Result::ok);
        start.find_map(|(line, row)| Some((line, separator, header(&row, renames)?)))
    });
    let (header_line, separator, columns) =
        found.min_by_key(|(line, ..)| *line).ok_or_else(|| {
            InputError::new(
                "no header row has an `expected` column beside the variables; \
             add one, or rename a column with `columns:` in the policy",
            )
        })?;
    check_columns(&columns, renames).map_err(|error| error.on_line(header_line))?;

    let mut cases = Vec::new();
    for row in rows(&text, separator) {
        let (line, row) = row?;
        // Files that were joined end to end repeat their header.
        if line > header_line && header(&row, renames).as_ref() != Some(&columns) {
            cases.push((line, case(&columns, &row).map_err(|error| error.on_line(line))?));
        }
    }
    Ok(cases)
}

/// The rows that hold anything, each with the line on which it starts.
fn rows(
    text: &str,
    separator: u8,
) -> impl Iterator<Item = Result<(usize, StringRecord), InputError>> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let numbered = std::iter::from_fn(move || {
        let (start, mut row) = (reader.position().clone(), StringRecord::new());
        match reader.read_record(&mut row) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => return Some(Err(InputError::new(error))),
        }
        let raw =
            text.get(start.byte() as usize..reader.position().byte() as usize).unwrap_or_default();
        let line = start.line() as usize + raw.len() - raw.trim_start_matches('\n').len();
        // The reader takes the rows after an open quote for one long cell.
        if raw.trim().contains('\n') && raw.matches('"').count() % 2 == 1 {
            return Some(Err(InputError::new("a quote is never closed").on_line(line)));
        }
        Some(Ok((line, row)))
    });
    numbered.filter(|row| {
        !row.as_ref().is_ok_and(|(_, row)| row.iter().all(|cell| cell.trim().is_empty()))
    })
}

/// The row's column names, if it is a header. A column with no name has an empty one.
fn header(row: &StringRecord, renames: &BTreeMap<String, String>) -> Option<Vec<String>> {
    let name = |cell: &str| {
        let renamed =
            renames.iter().find(|(from, _)| from.to_lowercase() == cell.trim().to_lowercase());
        let name = renamed.map_or(cell.trim(), |(_, to)| to);
        [EXPECTED, FAMILY]
            .into_iter()
            .find(|own| own.eq_ignore_ascii_case(name))
            .unwrap_or(name)
            .to_owned()
    };
    let columns: Vec<String> = row.iter().map(name).collect();
    let named = columns.iter().filter(|name| !name.is_empty()).count();
    (named > 1 && columns.iter().any(|name| name == EXPECTED)).then_some(columns)
}

fn check_columns(columns: &[String], renames: &BTreeMap<String, String>) -> Result<(), InputError> {
    let repeated = columns
        .iter()
        .enumerate()
        .find(|(index, name)| !name.is_empty() && columns[..*index].contains(name));
    if let Some((_, name)) = repeated {
        return Err(InputError::new(format!("the column `{name}` appears twice")));
    }
    let absent: Vec<&String> = renames
        .iter()
        .filter(|(_, to)| !columns.iter().any(|name| name.eq_ignore_ascii_case(to)))
        .map(|(from, _)| from)
        .collect();
    if !absent.is_empty() {
        return Err(InputError::new(format!(
            "the policy renames {}, which the header lacks",
            quoted_list(absent)
        )));
    }
    Ok(())
}

fn case(columns: &[String], row: &StringRecord) -> Result<Case, InputError> {
    if row.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty()) {
        let (found, wanted) = (row.len(), columns.len());
        return Err(InputError::new(format!(
            "{found} cells under {wanted} columns; quote a cell that holds the separator"
        )));
    }
    if row.len() == 1 && row[0].trim() == "```" {
        return Err(InputError::new("this is a Markdown code fence; remove the line"));
    }
    let mut case = Case::new(Default::default(), Expectation::default());
    for (name, cell) in columns.iter().zip(row.iter().map(str::trim).chain(std::iter::repeat(""))) {
        match name.as_str() {
            "" => {}
            EXPECTED if cell.is_empty() => {
                return Err(InputError::new("the `expected` cell is empty"));
            }
            EXPECTED => case.expect = Expectation::equals(cell),
            FAMILY => case.family = family_name(cell),
            variable => drop(case.variables.insert(variable.to_owned(), cell.into())),
        }
    }
    Ok(case)
}
