//! Whether some text is a matrix, and what stands around its cells: titles, a header, an index.

use super::labels::{self, Labels};
use super::matrix::Matrix;
use super::rows::Dialect;
use super::table_layout::no_grid_column;
use crate::error::Result;
use crate::read::detect::{Detector, Head, Layout, Line, Verdict};
use crate::read::options::InputFormat;
use crate::text::number;
use crate::text::units::counted;

/// How many rows of the first block are looked at.
const SAMPLE_ROWS: usize = 50;

pub(crate) const MATRIX: Detector = Detector {
    formats: &[InputFormat::Matrix, InputFormat::Csv, InputFormat::Tsv],
    detect,
};

/// Whether the line is a row of numbers, perhaps after a label such as `r1`.
pub(crate) fn is_numeric(head: &Head<'_>, line: Line<'_>) -> bool {
    let cells = head.cells(line, likely_delimiter(head, line));
    let has_label = match &cells[..] {
        [label, _, ..] => label.len() > 1 && labels::are_serial_names(&cells[..1]),
        _ => false,
    };
    let skipped = if has_label || head.options.index == Some(true) {
        1
    } else {
        0
    };
    let mut filled = cells
        .iter()
        .skip(skipped)
        .filter(|cell| !cell.is_empty())
        .peekable();
    filled.peek().is_some() && filled.all(|cell| labels::is_number(cell))
}

fn likely_delimiter(head: &Head<'_>, line: Line<'_>) -> u8 {
    head.delimiter
        .or_else(|| super::sniff(line.text))
        .unwrap_or(b',')
}

fn detect(head: &Head<'_>) -> Verdict {
    let mut titles = head.titles();
    let is_named = head.is_named(InputFormat::Matrix);
    let first_row = match head.data {
        Some(line) if is_named || is_numeric(head, line) => line,
        Some(_) => return Verdict::NotMine,
        None if !head.is_final => return Verdict::TooShort,
        None if titles.is_empty() => {
            return Verdict::Mine(Layout::new(Matrix::default(), "empty", 0));
        }
        // No line is all numbers. One that nearly is gets its fault named when it is parsed.
        None => {
            let is_row = |line: &Line<'_>| {
                labels::is_bad_row(&head.cells(*line, likely_delimiter(head, *line)), None)
            };
            let Some(row) = titles.iter().position(is_row) else {
                return Verdict::NotMine;
            };
            titles.split_off(row)[0]
        }
    };

    let rows = head
        .lines_from(first_row)
        .filter(|line| !super::is_comment(line.text));
    let mut block: Vec<_> = rows.take(SAMPLE_ROWS).collect();
    match block.iter().position(|line| super::is_blank(line.text)) {
        Some(blank) => block.truncate(blank),
        None if block.len() < SAMPLE_ROWS && !head.is_final => return Verdict::TooShort,
        None => {}
    }
    match Sample::new(head, block).layout(titles) {
        Ok(layout) => Verdict::Mine(layout),
        Err(error) => Verdict::Refused(error),
    }
}

/// The first rows of the first block.
struct Sample<'a> {
    head: &'a Head<'a>,
    lines: Vec<Line<'a>>,
    /// Without the margin.
    rows: Vec<Vec<Vec<u8>>>,
    delimiter: Option<u8>,
    margin: usize,
}

/// The line that labels the columns.
struct Header<'a> {
    line: Line<'a>,
    labels: Labels,
}

impl<'a> Sample<'a> {
    fn new(head: &'a Head<'a>, lines: Vec<Line<'a>>) -> Self {
        let delimiter = head.delimiter.or_else(|| super::sniff(lines[0].text));
        let mut rows = Vec::new();
        for &line in &lines {
            // The first row may be a header. Below the second only the first column counts.
            let most = if rows.len() < 2 { usize::MAX } else { 2 };
            rows.push(head.first_cells(line, delimiter.unwrap_or(b','), most));
        }
        let empty_columns =
            |row: &Vec<Vec<u8>>| row.iter().take_while(|cell| cell.is_empty()).count();
        // In a single row an empty first cell may be a hole, unless it is Markdown's `| 1 | 2 |`.
        let mut margin = 0;
        if rows.len() > 1 || delimiter == Some(b'|') {
            margin = rows.iter().map(empty_columns).min().unwrap_or(0);
        }
        for row in &mut rows {
            row.drain(..margin);
        }
        Self {
            head,
            lines,
            rows,
            delimiter,
            margin,
        }
    }

    fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// Whether there are further rows, in the sample or past the end of the head.
    fn has_several_rows(&self) -> bool {
        self.rows.len() > 1
            || self
                .lines
                .first()
                .is_some_and(|&line| self.head.is_cut(line))
    }

    fn first_column(&self) -> Vec<Vec<u8>> {
        self.rows
            .iter()
            .filter_map(|row| row.first().cloned())
            .collect()
    }

    /// The cells of a line above the rows.
    fn cells(&self, line: Line<'_>) -> Vec<Vec<u8>> {
        let own = super::sniff(line.text).filter(|&delimiter| delimiter != b' ');
        let cells = self
            .head
            .cells(line, self.delimiter.or(own).unwrap_or(b','));
        cells.into_iter().skip(self.margin).collect()
    }

    fn is_bad_row(&self, line: Line<'_>) -> bool {
        labels::is_bad_row_above(&self.cells(line), self.delimiter, self.width())
    }

    fn layout(mut self, mut titles: Vec<Line<'a>>) -> Result<Layout> {
        let options = self.head.options;
        let mut first_line = self.lines[0];
        let mut header = match titles.last() {
            Some(&above) if options.header != Some(false) => self.header_above(above)?,
            _ => None,
        };
        if let Some(header) = &header {
            first_line = header.line;
            titles.pop();
        }
        if let Some(bad_row) = titles.iter().position(|&line| self.is_bad_row(line)) {
            first_line = titles.split_off(bad_row)[0];
        } else if header.is_none() {
            header = self.header_of_numbers();
        }

        let has_corner = header
            .as_ref()
            .is_some_and(|header| header.labels == Labels::WithCorner);
        let has_row_names =
            self.has_several_rows() && labels::are_serial_names(&self.first_column());
        let mut matrix = Matrix::new(Dialect {
            delimiter: self.delimiter,
            margin: self.margin,
            has_index: options.index.unwrap_or(has_corner || has_row_names),
            spans_blanks: options.one_grid,
        });
        matrix.has_titles = !titles.is_empty();
        matrix.header = header.map(|header| header.line.text.into());

        let description = describe(&matrix, titles.len());
        let warnings = self.warnings(&matrix);
        let may_be_one_grid = !labels_its_next_block(self.head, first_line, &matrix);
        let rejects_header = matrix.header.iter().flat_map(|header| [header, &b"\n"[..]]);
        Ok(Layout {
            rejects_header: rejects_header.flatten().copied().collect(),
            warnings,
            may_be_one_grid,
            record_end: b"\n\n",
            ..Layout::new(matrix, description, first_line.number)
        })
    }

    /// The last line of words, if it labels the columns. One that names other things is refused.
    fn header_above(&self, line: Line<'a>) -> Result<Option<Header<'a>>> {
        let cells = self.cells(line);
        let width = self.width();
        let is_cut = self.head.is_cut(self.lines[0]);
        let labels = match labels::labels(&cells) {
            // R leaves the corner out, and numbers the rows from 1.
            Some(Labels::Columns) if cells.len() + 1 == width && !is_cut => {
                let column = self.first_column();
                let is_index = labels::count_from(1, &column) || labels::are_serial_names(&column);
                is_index.then_some(Labels::WithCorner)
            }
            Some(labels) if cells.len() >= width => Some(labels),
            _ => None,
        };
        if let Some(labels) = labels {
            return Ok(Some(Header { line, labels }));
        }

        let next = self.head.lines_from(line).nth(1);
        if next.is_none_or(|next| super::is_blank(next.text)) {
            return Ok(None);
        }
        if self.head.options.header == Some(true) {
            let labels = named_header(&cells);
            return Ok(Some(Header { line, labels }));
        }
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let fits_the_columns = filled > 1 && filled + 1 >= width && cells.len() <= width;
        let has_number = cells.iter().any(|cell| labels::is_number(cell));
        let is_caption = line.text.trim_ascii_end().ends_with(b":");
        if fits_the_columns && !has_number && !is_caption && !self.is_bad_row(line) {
            return Err(no_grid_column(self.head, Some(&line)));
        }
        Ok(None)
    }

    /// Takes the first row as the header if it is pandas' `,0,1,2`, or if the user says so.
    fn header_of_numbers(&mut self) -> Option<Header<'a>> {
        let is_evident =
            labels::labels(&self.rows[0]) == Some(Labels::WithCorner) && self.has_several_rows();
        if !self.head.options.header.unwrap_or(is_evident) {
            return None;
        }
        Some(Header {
            labels: named_header(&self.rows.remove(0)),
            line: self.lines.remove(0),
        })
    }

    /// What could be read in another way too.
    fn warnings(&self, matrix: &Matrix) -> Vec<String> {
        let options = self.head.options;
        let mut first_row = self.rows.first().map_or(&[][..], Vec::as_slice);
        if matrix.dialect.has_index {
            first_row = first_row.get(1..).unwrap_or_default();
        }
        let mut warnings = Vec::new();
        let may_have_header =
            matrix.header.is_none() && options.header.is_none() && self.has_several_rows();
        if may_have_header && labels::count_from(0, first_row) {
            warnings.push(
                "the first row counts 0, 1, 2... and is read as cells; if it is a header, use \
                 --header (--no-header silences this)",
            );
        }
        let is_one_line = self.delimiter == Some(b' ') && self.rows.len() == 1;
        if is_one_line && options.format.is_none() && declares_the_rest(first_row) {
            warnings.push(
                "the line is read as one row; if it starts with ROWS COLS, put those on a line of \
                 their own (`--from matrix` silences this)",
            );
        }
        let may_have_index =
            !matrix.dialect.has_index && options.index.is_none() && self.width() > 1;
        if may_have_index && labels::count_from(0, &self.first_column()) {
            warnings.push(
                "the first column counts 0, 1, 2... and is read as cells; if it is an index, use \
                 --index (--no-index silences this)",
            );
        }
        warnings.into_iter().map(str::to_owned).collect()
    }
}

/// Whether the second block starts with a title or a header, which shows that it is a dungeon of
/// its own. A pipe that pauses before that block is not waited for, since its first result is due.
fn labels_its_next_block(head: &Head<'_>, first_line: Line<'_>, matrix: &Matrix) -> bool {
    let mut later = head.lines_from(first_line);
    let blank = later.find(|line| super::is_blank(line.text));
    let Some(next) = blank.and_then(|blank| head.filled_lines_after(blank).next()) else {
        return false;
    };
    !is_numeric(head, next) || matrix.header.as_deref() == Some(next.text)
}

/// The labels of a line that is known to be a header.
fn named_header(cells: &[Vec<u8>]) -> Labels {
    match cells.first() {
        Some(corner) if labels::is_corner(corner) => Labels::WithCorner,
        _ => Labels::Columns,
    }
}

/// Whether the row reads `ROWS COLS` and then so many cells.
fn declares_the_rest(row: &[Vec<u8>]) -> bool {
    let [rows, cols, rest @ ..] = row else {
        return false;
    };
    let sides = number::plain(rows).zip(number::plain(cols));
    rest.len() > 1
        && sides.is_some_and(|(rows, cols)| {
            rows > 0 && rows.checked_mul(cols) == Some(rest.len() as i64)
        })
}

fn describe(matrix: &Matrix, titles: usize) -> String {
    let mut dropped = Vec::new();
    if titles > 0 {
        dropped.push(counted(titles as u64, "title line"));
    }
    if matrix.header.is_some() {
        dropped.push("a header".to_owned());
    }
    if matrix.dialect.has_index {
        dropped.push("an index column".to_owned());
    }
    let delimiter = matrix
        .dialect
        .delimiter
        .map(super::with_delimiter)
        .unwrap_or_default();
    match &dropped[..] {
        [] => format!("a matrix{delimiter}"),
        _ => format!("a matrix{delimiter}, less {}", dropped.join(" and ")),
    }
}
