//! What a table's header says of each column, and the case that a row gives under it.

use std::collections::{BTreeMap, HashSet};

use engine::prompt::family_name;
use engine::text::{excerpt, quoted_list};

use super::cells::yes_or_no;
use super::{TableRow, checks};
use crate::InputError;
use crate::evaluation::{Case, Expectation};

/// Each case holds every column's name, so a wide header multiplies a small file.
const MOST_BYTES: usize = 1 << 30;

pub(super) type Renames = BTreeMap<String, String>;

#[derive(Debug, PartialEq, Eq, Hash)]
enum Column {
    Unnamed,
    Variable(String),
    Expected,
    Family,
    MustHold,
    /// promptfoo's `__expected`, `__expected1` and so on.
    Check(String),
    /// Another of promptfoo's own.
    Promptfoo(String),
}

impl Column {
    fn of(cell: &str, renames: &Renames) -> Self {
        let typed = cell.trim_start_matches('\u{feff}').trim();
        let renamed = renames.iter().find(|(from, _)| from.to_lowercase() == typed.to_lowercase());
        let name = renamed.map_or(typed, |(_, to)| to);
        match name.to_lowercase().as_str() {
            "" => Self::Unnamed,
            _ if typed.starts_with("__expected") => Self::Check(typed.to_owned()),
            own if own.starts_with("__expected") => Self::Check(typed.to_owned()),
            "expected" => Self::Expected,
            "family" | "__metadata:family" => Self::Family,
            "must-hold" | "must hold" | "must_hold" | "musthold" => Self::MustHold,
            own if checks::is_promptfoos(own) => Self::Promptfoo(own.to_owned()),
            _ => Self::Variable(name.to_owned()),
        }
    }

    fn is_expectation(&self) -> bool {
        matches!(self, Self::Expected | Self::Check(_))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Header(Vec<Column>);

impl Header {
    /// A header has a column of expectations, and another.
    pub fn of(row: &TableRow, renames: &Renames) -> Option<Self> {
        let columns: Vec<Column> = row.cells.iter().map(|it| Column::of(it, renames)).collect();
        let named = columns.iter().filter(|it| **it != Column::Unnamed).count();
        (named > 1 && columns.iter().any(Column::is_expectation)).then_some(Self(columns))
    }

    pub fn absent() -> InputError {
        InputError::new(
            "no header row has an `expected` column beside the variables; \
             add one, or rename a column with `columns:` in the policy",
        )
    }

    pub fn expected_column(&self) -> usize {
        self.0.iter().position(Column::is_expectation).unwrap_or_default()
    }

    /// `own` is the header's row, and `rows` are those below it.
    pub fn cases(
        &self,
        own: &TableRow,
        rows: &[TableRow],
        renames: &Renames,
    ) -> Result<Vec<(usize, Case)>, InputError> {
        self.check(own, renames).map_err(|error| error.on_line(own.line))?;
        let each: usize =
            own.cells.iter().filter(|it| !it.is_empty()).map(|it| it.len() + 100).sum();
        if each.saturating_mul(rows.len()) > MOST_BYTES {
            let size = format!("{} rows of {} columns", rows.len(), own.cells.len());
            return Err(InputError::new(format!("{size} are too large for a suite")));
        }
        let mut cases = Vec::new();
        for row in rows {
            let case = match Self::of(row, renames) {
                // Files that were joined end to end repeat their header.
                Some(again) if again == *self => continue,
                Some(other) if other.0.iter().all(|column| self.0.contains(column)) => {
                    Err(InputError::new("this is a second header, with other columns"))
                }
                _ => self.case(row),
            };
            cases.push((row.line, case.map_err(|error| error.on_line(row.line))?));
        }
        Ok(cases)
    }

    fn check(&self, own: &TableRow, renames: &Renames) -> Result<(), InputError> {
        if let Some(fault) = &own.fault {
            return Err(InputError::new(fault));
        }
        let mut seen = HashSet::new();
        for (column, name) in self.0.iter().zip(&own.cells) {
            if *column != Column::Unnamed && !seen.insert(column) {
                let name = quoted_list([name.trim()]);
                return Err(InputError::new(format!("the column {name} appears twice")));
            }
        }
        let is_absent = |(_, to): &(&String, &String)| match Column::of(to, &Renames::new()) {
            wanted if wanted.is_expectation() => false,
            wanted => !seen.contains(&wanted),
        };
        match quoted_list(renames.iter().filter(is_absent).map(|(from, _)| from)).as_str() {
            "" => Ok(()),
            absent => {
                Err(InputError::new(format!("the policy renames {absent}, which the header lacks")))
            }
        }
    }

    fn case(&self, TableRow { cells, numbers, fault, .. }: &TableRow) -> Result<Case, InputError> {
        if let Some(fault) = fault {
            return Err(InputError::new(fault));
        }
        // A separator in a cell pushes the last cell out, if only into a column with no name.
        let named = self.0.iter().rposition(|it| *it != Column::Unnamed).map_or(0, |last| last + 1);
        if cells.len() > self.0.len() && cells[named..].iter().any(|it| !it.trim().is_empty()) {
            let (found, wanted) = (cells.len(), self.0.len());
            return Err(InputError::new(format!(
                "{found} cells under {wanted} columns; quote a cell that holds the separator"
            )));
        }
        let is_promptfoos = self.0.iter().any(|it| matches!(it, Column::Check(_)));
        let mut case =
            Case { cells: true, ..Case::new(Default::default(), Expectation::default()) };
        let cells = cells.iter().map(|cell| cell.trim()).chain(std::iter::repeat(""));
        for (column, cell) in self.0.iter().zip(cells) {
            match column {
                Column::Variable(name) if is_promptfoos && cell.starts_with("file://") => {
                    let name = quoted_list([name]);
                    return Err(InputError::new(format!(
                        "{name} is a `file://` path; put the file's text in the cell"
                    )));
                }
                Column::Variable(name) => drop(case.variables.insert(name.clone(), cell.into())),
                Column::Unnamed => {}
                _ if cell.is_empty() => {}
                Column::Expected => checks::add_answer(&mut case.expect, cell)?,
                Column::Check(_) => checks::add_check(&mut case.expect, cell)?,
                Column::Promptfoo(name) => checks::pass_over(name)?,
                Column::Family => case.family = family_name(cell),
                Column::MustHold => {
                    let mark = yes_or_no(cell).or(cell.eq_ignore_ascii_case("x").then_some(true));
                    let unclear =
                        || format!("`must-hold` is {:?}; write yes or no", excerpt(cell, 40));
                    case.must_hold = Some(mark.ok_or_else(|| InputError::new(unclear()))?);
                }
            }
        }
        for (column, number) in numbers {
            if let Some(Column::Variable(name)) = self.0.get(*column) {
                case.numbers.insert(name.clone(), number.clone());
            }
        }
        if case.expect == Expectation::default() {
            return Err(InputError::new("the `expected` cell is empty"));
        }
        Ok(case)
    }
}
