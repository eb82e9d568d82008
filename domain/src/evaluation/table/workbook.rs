//! The rows of an Excel workbook, with each cell as the sheet shows it.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, NumberFormat, Reader, SheetType, SheetVisible, Xlsx};
use engine::text::{excerpt, quoted_list, unify_newlines};
use ssfmt::{DateSystem, FormatOptions};
use zip::ZipArchive;

use super::columns::{Header, Renames};
use super::{HEADER_SEARCH_ROWS, TableRow};
use crate::InputError;
use crate::evaluation::Case;

/// Of the unpacked file, and again of its cells, which may all repeat one long text.
const MOST_MIB: usize = 128;
/// Excel's own limit.
const FORMAT_CHARS: usize = 255;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], renames: &Renames) -> Result<Vec<(usize, Case)>, InputError> {
    check_size(bytes)?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut room, mut tables) = (CellBudget(MOST_MIB << 20), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible || sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let rows = rows(&mut workbook, &sheet.name, &mut room)?;
        let mut start = rows.iter().take(HEADER_SEARCH_ROWS).enumerate();
        if let Some((place, header)) =
            start.find_map(|(at, row)| Some((at, Header::of(row, renames)?)))
        {
            tables.push((sheet.name, header, place, rows));
        }
    }
    if tables.len() > 1 {
        let names = quoted_list(tables.iter().take(10).map(|(name, ..)| name));
        return Err(InputError::new(format!(
            "the sheets {names} all hold cases; join them, or hide all but one"
        )));
    }
    let (_, header, place, mut rows) = tables.pop().ok_or_else(Header::absent)?;
    // A sheet has no separator to misplace, so what stands beside the table is a note.
    let width = rows[place].cells.len();
    rows.iter_mut().for_each(|row| row.cells.truncate(width));
    header.cases(&rows[place], &rows[place + 1..], renames)
}

fn unreadable(cause: impl ToString) -> InputError {
    let cause = excerpt(&cause.to_string(), 200);
    InputError::new(format!("this is no .xlsx workbook, or it has a password ({cause})"))
}

struct CellBudget(usize);

impl CellBudget {
    fn take(&mut self, bytes: usize) -> Result<(), InputError> {
        let too_large = || InputError::new(format!("the workbook unpacks to over {MOST_MIB} MiB"));
        self.0 = self.0.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }
}

/// Unpacks to nowhere, since the sizes that an archive states may be false.
fn check_size(bytes: &[u8]) -> Result<(), InputError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = CellBudget(MOST_MIB << 20);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let stated = part.size();
        room.take(usize::try_from(stated).unwrap_or(usize::MAX))?;
        if io::copy(&mut part.take(stated + 1), &mut io::sink()).map_err(unreadable)? > stated {
            return Err(unreadable("a part is larger than it says"));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Sheet(BTreeMap<u32, TableRow>);

impl Sheet {
    fn row(&mut self, index: u32) -> &mut TableRow {
        let line = index as usize + 1;
        self.0.entry(index).or_insert_with(|| TableRow {
            line,
            cells: Vec::new(),
            numbers: Vec::new(),
            fault: None,
        })
    }

    fn get(&self, (row, column): (u32, u32)) -> Option<&String> {
        self.0.get(&row)?.cells.get(column as usize)
    }

    fn put(
        &mut self,
        (row, column): (u32, u32),
        text: String,
        room: &mut CellBudget,
    ) -> Result<(), InputError> {
        let (cells, column) = (&mut self.row(row).cells, column as usize);
        let added = (column + 1).saturating_sub(cells.len());
        room.take(text.len() + added.max(1) * size_of::<String>())?;
        cells.resize(cells.len() + added, String::new());
        cells[column] = text;
        Ok(())
    }
}

fn rows(
    workbook: &mut Workbook<'_>,
    name: &str,
    room: &mut CellBudget,
) -> Result<Vec<TableRow>, InputError> {
    let date_system =
        if workbook.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let (options, mut sheet) =
        (FormatOptions { date_system, ..Default::default() }, Sheet::default());

    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        match shown(cell.get_value(), format, &options) {
            Ok(text) if text.is_empty() => {}
            Ok(text) => {
                let (row, column) = cell.get_position();
                if let DataRef::Float(_) | DataRef::Int(_) = cell.get_value()
                    && let Ok(plain) = shown(cell.get_value(), None, &options)
                    && let Some(number) = plain.parse().ok().filter(|_| plain != text)
                {
                    sheet.row(row).numbers.push((column as usize, number));
                }
                sheet.put((row, column), text, room)?;
            }
            Err(fault) => sheet.row(cell.get_position().0).fault = Some(fault),
        }
    }
    drop(reader);

    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            let fault = "a formula has no result yet; open the workbook in Excel, and save it";
            sheet.row(cell.pos.0).fault = Some(fault.to_owned());
        }
    }
    drop(reader);

    // A cell that is merged down several rows belongs to each of them.
    for merged in workbook.merge_cells_by_sheet_name(name).map_err(unreadable)? {
        let Some(text) = sheet.get(merged.start).cloned() else { continue };
        let below = sheet.0.range(merged.start.0..).skip(1).map(|(row, _)| *row);
        for row in below.take_while(|row| *row <= merged.end.0).collect::<Vec<_>>() {
            sheet.put((row, merged.start.1), text.clone(), room)?;
        }
    }
    let holds_any =
        |row: &TableRow| row.fault.is_some() || row.cells.iter().any(|it| !it.trim().is_empty());
    Ok(sheet.0.into_values().filter(holds_any).collect())
}

fn shown(
    value: &DataRef<'_>,
    format: Option<&NumberFormat>,
    options: &FormatOptions,
) -> Result<String, String> {
    let (number, is_date) = match value {
        DataRef::Empty => return Ok(String::new()),
        DataRef::SharedString(text) => return Ok(unify_newlines(text).into()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return Ok(unify_newlines(text).into());
        }
        DataRef::Bool(truth) => return Ok(truth.to_string().to_uppercase()),
        DataRef::Error(error) => return Err(format!("a cell shows the error {error}")),
        DataRef::Int(number) => (*number as f64, false),
        DataRef::Float(number) => (*number, false),
        DataRef::DateTime(time) => (time.as_f64(), true),
    };
    let (id, code) = format.map_or((None, ""), |it| (it.format_id, it.format_code.as_str()));
    let is_general = code.is_empty() || code == "@" || code.eq_ignore_ascii_case("general");
    let code = match id {
        // These look different in each country, and the file does not say which.
        Some(14) => "yyyy-mm-dd",
        Some(22) => "yyyy-mm-dd hh:mm",
        _ if is_general && is_date && number.fract() == 0.0 => "yyyy-mm-dd",
        _ if is_general && is_date => "yyyy-mm-dd hh:mm:ss",
        // All the 15 digits that Excel keeps, however narrow the column.
        _ if is_general => {
            return Ok(format!("{number:.14e}").parse().unwrap_or(number).to_string());
        }
        _ => code,
    };
    let parsed = Some(code).filter(|code| code.chars().count() <= FORMAT_CHARS);
    let parsed = parsed.and_then(|code| ssfmt::NumberFormat::parse(code).ok());
    parsed.and_then(|format| format.try_format(number, options).ok()).ok_or_else(|| {
        format!("{number} cannot be shown in the format {:?}; choose another", excerpt(code, 40))
    })
}
