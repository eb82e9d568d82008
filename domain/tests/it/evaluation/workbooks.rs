use std::io::{Cursor, Write};

use domain::evaluation::{Policy, Suite};
use domain::{InputError, Limits};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use zip::write::SimpleFileOptions;

use crate::support::*;

fn read(bytes: &[u8]) -> Result<Suite, InputError> {
    Suite::from_file("a.xlsx", bytes, &Policy::default(), &Limits::default())
}

/// A title, the header in B3 and C3, and this many rows that lack only their `x`.
fn table(workbook: &mut Workbook, rows: u32) -> &mut Worksheet {
    let sheet = workbook.add_worksheet();
    sheet.write(0, 0, "Tickets").unwrap().write_row(2, 1, ["x", "Expected"]).unwrap();
    sheet.write_column(3, 2, (0..rows).map(|_| "bug")).unwrap()
}

fn cells(workbook: &mut Workbook) -> Result<Vec<String>, InputError> {
    let cases = read(&workbook.save_to_buffer().unwrap())?.into_cases();
    Ok(cases.iter().map(|case| case.variables["x"].as_str().unwrap().to_owned()).collect())
}

#[test]
fn a_number_reads_as_its_cell_shows_it() {
    let code = |code: &str| Format::new().set_num_format(code);
    let shown = [
        (42.0, Format::new(), "42"),
        (0.1 + 0.2, Format::new(), "0.3"),
        (4_006_381_333_931.0, Format::new(), "4006381333931"),
        (501.0, code("00000"), "00501"),
        (1234.5, code("#,##0.00"), "1,234.50"),
        (0.125, code("0.0%"), "12.5%"),
        (45_352.0, Format::new().set_num_format_index(14), "2024-03-01"),
        (45_352.0, code("dd.mm.yyyy"), "01.03.2024"),
        (0.75, code("hh:mm"), "18:00"),
        (1.5, code("[h]:mm"), "36:00"),
    ];
    let mut workbook = Workbook::new();
    let sheet = table(&mut workbook, 10);
    for (row, (number, format, _)) in (3..).zip(&shown) {
        sheet.write_with_format(row, 1, *number, format).unwrap();
    }
    assert_eq!(cells(&mut workbook).unwrap(), shown.map(|(.., text)| text));
}

#[test]
fn text_booleans_formulas_and_merged_cells_read_as_shown() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "How to fill this in").unwrap();
    let sheet = table(&mut workbook, 6);
    sheet.write(3, 1, "27\", 한글\nand more").unwrap().write(3, 7, "a note").unwrap();
    sheet.write(4, 1, false).unwrap().write(5, 1, Formula::new("1+1").set_result("2")).unwrap();
    sheet.merge_range(6, 1, 7, 1, "both", &Format::new()).unwrap();
    table(&mut workbook, 1).set_hidden(true);
    assert_eq!(
        cells(&mut workbook).unwrap(),
        ["27\", 한글\nand more", "FALSE", "2", "both", "both", ""]
    );
}

#[test]
fn what_cannot_be_known_is_refused() {
    let mut workbook = Workbook::new();
    table(&mut workbook, 2).write(4, 1, Formula::new("NA()").set_result("#N/A")).unwrap();
    assert_starts(cells(&mut workbook).unwrap_err(), "a.xlsx:5: a cell shows the error #N/A");
    table(&mut workbook, 1);
    assert_says(cells(&mut workbook).unwrap_err(), "`Sheet1`, `Sheet2` all hold cases");
    assert_says(read(b"x,expected\na,b").unwrap_err(), "this is no .xlsx workbook");
}

#[test]
fn a_small_file_cannot_unpack_to_a_huge_one() {
    let mut workbook = Workbook::new();
    let long = "a".repeat(32_000);
    table(&mut workbook, 4300).write_column(3, 1, (0..4300).map(|_| long.as_str())).unwrap();
    assert_says(cells(&mut workbook).unwrap_err(), "unpacks to over 128 MiB");

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("0", SimpleFileOptions::default()).unwrap();
    archive.write_all(&vec![b' '; 1 << 20]).unwrap();
    let mut part = zip::ZipArchive::new(archive.finish().unwrap()).unwrap();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in 0..129 {
        archive.raw_copy_file_rename(part.by_index(0).unwrap(), name.to_string()).unwrap();
    }
    assert_says(
        read(&archive.finish().unwrap().into_inner()).unwrap_err(),
        "unpacks to over 128 MiB",
    );
}

#[test]
fn a_prompt_computes_with_the_stored_number_and_prints_the_shown_one() {
    for (number, code, shown) in
        [(99.6, "0", "100"), (0.125, "0%", "13%"), (1234.5, "#,##0.00", "1,234.50")]
    {
        let mut workbook = Workbook::new();
        table(&mut workbook, 1)
            .write_with_format(3, 1, number, &Format::new().set_num_format(code))
            .unwrap();
        let case = read(&workbook.save_to_buffer().unwrap()).unwrap().into_cases().remove(0);
        assert_eq!(case.asked_of(&freeze("{{ X * 2 }}")).variables["X"], number);
        assert_eq!(case.asked_of(&freeze("{{ x }}")).variables["x"], shown);
    }
}
