//! Suite files. A table's rows become cases in the same way, whichever program saved them.

mod cells;
mod checks;
mod columns;
mod delimited;
mod workbook;

use engine::input::from_json_lines;

use super::{Case, Policy};
use crate::InputError;

pub(crate) use cells::type_cells;

/// The extensions of the files that hold cases.
pub const SUITE_EXTENSIONS: [&str; 4] = ["jsonl", "csv", "tsv", "xlsx"];

/// How far down the header may stand, below titles and notes.
const HEADER_SEARCH_ROWS: usize = 20;

/// A row that holds anything.
struct TableRow {
    line: usize,
    cells: Vec<String>,
    /// By column, the number behind a cell that shows it in another way.
    numbers: Vec<(usize, serde_json::Value)>,
    /// Why its cells cannot be trusted. That is no matter in a title.
    fault: Option<String>,
}

/// Each case of a file with the line or row on which it starts. The name tells the format.
pub fn read_cases(
    name: &str,
    bytes: &[u8],
    policy: &Policy,
) -> Result<Vec<(usize, Case)>, InputError> {
    let text = || {
        str::from_utf8(bytes)
            .map_err(|_| InputError::new("the file is not UTF-8; save it as UTF-8"))
    };
    let cases = match name.rsplit('.').next().map(str::to_lowercase).as_deref() {
        Some("jsonl") => text().and_then(from_json_lines),
        Some("csv" | "tsv") => text().and_then(|text| delimited::read(text, &policy.columns)),
        Some("xlsx") => workbook::read(bytes, &policy.columns),
        _ => Err(InputError::new("expected a .csv, .tsv, .xlsx or .jsonl file")),
    };
    cases.map_err(|error| error.in_file(name))
}

impl super::Suite {
    /// The name tells the format.
    pub fn from_file(
        name: &str,
        bytes: &[u8],
        policy: &Policy,
        limits: &crate::Limits,
    ) -> Result<Self, InputError> {
        Self::from_rows(read_cases(name, bytes, policy)?, limits)
            .map_err(|error| error.in_file(name))
    }
}
