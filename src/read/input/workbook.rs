//! Excel workbooks, through `calamine`. The first sheet becomes CSV, and is then read like any.

use std::io;
use std::sync::Arc;

use calamine::{Data, Reader, SheetVisible, Xlsx, XlsxError};

use super::Zipped;
use super::archive::Archive;
use crate::error::{Error, Result, excerpt};
use crate::runtime::engine::Engine;
use crate::sys::disk::Stored;

/// Excel's own limits.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Self {
        Self::io(format_args!("the workbook cannot be read: {error}"))
    }
}

pub(super) fn first_sheet(archive: &Archive, engine: &Engine) -> Result<Zipped> {
    let afford = |bytes| {
        engine
            .afford(bytes, "unpacking the workbook")
            .map_err(Error::usage)
    };
    afford(archive.unpacked_size())?;
    // `calamine` would believe the sizes that the archive declares.
    for member in archive.members()? {
        member.copy_to(&mut io::sink())?;
    }

    let mut workbook = Xlsx::new(archive.reader())?;
    let sheets = workbook.sheets_metadata();
    let first = sheets
        .iter()
        .find(|sheet| sheet.visible == SheetVisible::Visible);
    let name = first
        .ok_or_else(|| Error::io("the workbook has no sheet"))?
        .name
        .clone();
    let description = match sheets.len() {
        1 => format!("the sheet {}", excerpt(&name)),
        count => format!("the sheet {}, the first of {count}", excerpt(&name)),
    };

    // Cells come one by one, since a sheet with A1 and XFD1048576 in it has 17 billion.
    let mut cells = workbook.worksheet_cells_reader(&name)?;
    let mut sheet = Sheet::new();
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        let text = match cell.value.into() {
            // Scripts write formulas, and leave it to Excel to compute them.
            Data::Empty if cell.formula.is_some() => "#UNCALCULATED!".to_owned(),
            value => spelled(value),
        };
        if !text.is_empty() {
            sheet.put(cell.pos, text)?;
            afford(sheet.csv.get_ref().len() as u128)?;
        }
    }
    let text = Arc::new(Stored::Memory(sheet.finish()?));
    Ok(Zipped::Sheet { text, description })
}

/// A cell as it would be typed.
fn spelled(cell: Data) -> String {
    match &cell {
        Data::DateTime(moment) if moment.is_datetime() => match moment.as_datetime() {
            Some(moment) => moment.to_string().trim_end_matches(" 00:00:00").to_owned(),
            None => cell.to_string(),
        },
        // Past 2^53 a float is no exact integer, and must not pass for one.
        Data::Float(number) if number.abs() > 9e15 => format!("{number:e} (rounded)"),
        _ => cell.to_string(),
    }
}

/// Writes cells as CSV, with a line for each row of the sheet.
struct Sheet {
    csv: csv::Writer<Vec<u8>>,
    row: u32,
    cells: Vec<String>,
}

impl Sheet {
    fn new() -> Self {
        Self {
            csv: csv::WriterBuilder::new()
                .flexible(true)
                .from_writer(Vec::new()),
            row: 0,
            cells: Vec::new(),
        }
    }

    fn put(&mut self, (row, column): (u32, u32), text: String) -> Result<()> {
        if row < self.row || row >= MOST_ROWS || column >= MOST_COLUMNS {
            return Err(Error::io(
                "the workbook is damaged: a cell is out of its place",
            ));
        }
        while self.row < row {
            self.end_row()?;
        }
        let column = column as usize;
        if self.cells.len() <= column {
            self.cells.resize(column + 1, String::new());
        }
        self.cells[column] = text;
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        // An empty cell at the end shows the delimiter even in a row of one cell, such as `1 200`.
        self.cells.resize(self.cells.len().max(2), String::new());
        self.csv
            .write_record(self.cells.drain(..))
            .map_err(Error::io)?;
        self.row += 1;
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        self.end_row()?;
        self.csv.into_inner().map_err(Error::io)
    }
}
