//! Tells the format and dialect of text from its first lines.
//!
//! It looks at no more than [`HEAD`] bytes, and decides early only where more text could not change the
//! decision. So a pipe and a file get the same answer.

use std::sync::Arc;

use super::json_frame::Place;
use super::matrix::Matrix;
use super::options::{InputFormat, ReadOptions};
use super::rows::{self, Dialect};
use super::syntax::Syntax;
use super::table::{self, Header};
use super::{judge_text, labels, names, prose};
use crate::error::{Error, Result, excerpt};
use crate::text::lines::{self, byte, skip_blanks};
use crate::text::number;

pub(crate) const HEAD: usize = 256 << 10;
/// Rows of a matrix that are sampled.
const SAMPLE: usize = 50;

#[derive(Debug)]
pub(crate) struct Layout {
    pub syntax: Syntax,
    /// Lines before the first record.
    pub skip: usize,
    /// The line that names a table's columns.
    pub header: Vec<u8>,
    pub warnings: Vec<String>,
}

impl Layout {
    fn new(syntax: Syntax, skip: usize) -> Self {
        Self {
            syntax,
            skip,
            header: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    /// From 0.
    number: usize,
    start: usize,
    text: &'a [u8],
}

struct Detector<'a> {
    head: &'a [u8],
    /// Whether the head is all that will be seen, and whether it is all that there is.
    is_final: bool,
    is_whole: bool,
    options: &'a ReadOptions,
    delimiter: Option<u8>,
}

/// The layout of the text that starts with `head`, or `None` if that takes more of it.
pub(crate) fn detect(head: &[u8], is_whole: bool, options: &ReadOptions) -> Option<Result<Layout>> {
    let is_final = is_whole || head.len() > HEAD;
    let is_whole = is_whole && head.len() <= HEAD;
    let head = if is_final {
        &head[..head.len().min(HEAD)]
    } else {
        lines::complete(head)
    };
    let delimiter = (options.format == Some(InputFormat::Tsv)).then_some(b'\t');
    Detector {
        head,
        is_final,
        is_whole,
        options,
        delimiter,
    }
    .layout()
}

impl<'a> Detector<'a> {
    fn layout(mut self) -> Option<Result<Layout>> {
        let format = self.options.format;
        match format {
            Some(InputFormat::Json) => return Some(Ok(Layout::new(Syntax::Json(Place::Top), 0))),
            Some(InputFormat::Text) => return Some(Ok(Layout::new(Syntax::Pasted, 0))),
            _ => {}
        }
        let mut before: Vec<Line<'a>> = Vec::new();
        for line in self.lines(0) {
            if rows::is_blank(line.text, 0) {
                continue;
            }
            if let Some(delimiter) = separator_hint(line.text).filter(|_| before.is_empty()) {
                self.delimiter = Some(delimiter);
                continue;
            }
            if let Some(table) = self.table(line) {
                return Some(Ok(table));
            }
            if rows::is_comment(line.text, 0) {
                continue;
            }
            if format.is_none() && opens_json(line.text) {
                return self.json(line, &before).map(Ok);
            }
            if self.options.answers {
                return Some(Ok(Layout::new(Syntax::Answers, 0)));
            }
            if self.is_numeric(line) {
                return self.numbers(line, &before);
            }
            let literal = prose::find_literal(self.head, line.start)
                .filter(|&at| at < line.start + line.text.len());
            if let Some(at) = literal
                .filter(|_| !matches!(format, Some(InputFormat::Matrix | InputFormat::Judge)))
            {
                let lead = self.head[line.start..at].trim_ascii_end();
                if let Some(refusal) = self.unknown_table(&before, line, lead) {
                    return Some(Err(refusal));
                }
                // It may be the wreck of a JSON line, which the next line would show.
                if !lead.ends_with(b"\":") || !before.is_empty() {
                    return Some(Ok(Layout::new(Syntax::Pasted, 0)));
                }
            }
            before.push(line);
        }
        if !self.is_final {
            return None;
        }
        let Some(&first) = before.first() else {
            return Some(Ok(Layout::new(Syntax::Matrix(Matrix::default()), 0)));
        };
        // No line is all numbers. One that nearly is gets its fault named by the matrix reader.
        match before
            .iter()
            .position(|&line| labels::is_bad_row(&self.cells(line, self.delimiter_of(line)), 0))
        {
            _ if before.iter().any(|line| line.text.contains(&b'[')) && format.is_none() => {
                Some(Ok(Layout::new(Syntax::Json(Place::Top), 0)))
            }
            Some(row) => self.numbers(before[row], &before[..row]),
            None if self.options.header == Some(true) || self.options.index == Some(true) => {
                self.numbers(*before.last()?, &before[..before.len() - 1])
            }
            None => Some(Err(self.no_grid_column(first))),
        }
    }

    fn lines(&self, from: usize) -> impl Iterator<Item = Line<'a>> + use<'a> {
        lines::from(self.head, 0)
            .enumerate()
            .skip(from)
            .map(|(number, (start, text))| Line {
                number,
                start,
                text,
            })
    }

    fn delimiter_of(&self, line: Line<'_>) -> u8 {
        self.delimiter
            .or_else(|| rows::sniff(line.text))
            .unwrap_or(b',')
    }

    /// The cells of a line, apart from one that the end of the head may have cut.
    fn cells(&self, line: Line<'a>, delimiter: u8) -> Vec<&'a [u8]> {
        let mut cells = rows::split(line.text, delimiter);
        if self.is_cut(line) && cells.len() > 1 {
            cells.pop();
        }
        cells
    }

    fn is_cut(&self, line: Line<'_>) -> bool {
        !self.is_whole && line.start + line.text.len() == self.head.len()
    }

    /// Whether the line is a row of numbers, perhaps after a label.
    fn is_numeric(&self, line: Line<'a>) -> bool {
        let cells = self.cells(line, self.delimiter_of(line));
        let labelled = self.options.index == Some(true)
            || cells.len() > 1 && labels::are_serial_names(&cells[..1]) && cells[0].len() > 1;
        let cells = &cells[usize::from(labelled).min(cells.len())..];
        cells.iter().any(|cell| !cell.is_empty())
            && cells
                .iter()
                .all(|cell| cell.is_empty() || labels::is_number(cell))
    }

    fn json(&self, line: Line<'a>, before: &[Line<'a>]) -> Option<Layout> {
        let is_bare = line.text.trim_ascii_start().starts_with(b"[") && !self.options.answers;
        let states_answer =
            prose::literal_end(line.text, skip_blanks(line.text, 0)).is_some_and(|end| {
                byte(line.text, end) != b',' && prose::answer_after(line.text, end).is_some()
            });
        let is_prose = |line: &Line<'_>| !line.text.iter().any(|byte| b"[]{}\"".contains(byte));
        let introduces = |line: &Line<'_>| {
            let text = line.text.trim_ascii();
            text.ends_with(b"=")
                || is_prose(line)
                    && (text.ends_with(b":")
                        || text.starts_with(b"Example")
                        || text.starts_with(b"Input"))
        };
        if is_bare && (states_answer || before.iter().any(introduces)) {
            return Some(Layout::new(Syntax::Pasted, 0));
        }
        // Words right above the records are a broken record. Set apart by a blank line, they are a title.
        let is_titled = before.iter().all(is_prose)
            && before
                .last()
                .is_some_and(|last| last.number + 1 < line.number);
        Some(Layout::new(
            Syntax::Json(Place::Top),
            if is_titled { line.number } else { 0 },
        ))
    }

    /// The table that the line is the header of.
    fn table(&self, line: Line<'a>) -> Option<Layout> {
        let options = self.options;
        if matches!(
            options.format,
            Some(InputFormat::Matrix | InputFormat::Judge)
        ) || opens_json(line.text)
            || line.text.starts_with(b"# ")
        {
            return None;
        }
        let is_known = |names: &[Vec<u8>]| {
            let has = |name: &str| {
                names
                    .iter()
                    .any(|found| found.eq_ignore_ascii_case(name.as_bytes()))
            };
            match options.answers {
                true => {
                    has("id")
                        || options.field.as_deref().is_some_and(has)
                        || names.iter().any(|name| names::is_claim(name))
                }
                false => {
                    names.iter().any(|name| {
                        options.grid_rank(name).is_some()
                            || names::rank(names::CASES, name).is_some()
                    }) || has("rows") && has("cells")
                }
            }
        };
        let delimiters = self
            .delimiter
            .map_or(b",;\t| ".to_vec(), |delimiter| vec![delimiter]);
        let split = delimiters.into_iter().map(|delimiter| Header {
            delimiter,
            line: line.text.to_vec(),
            names: table::names(line.text, delimiter),
        });
        let is_header = |header: &Header| {
            let is_name = |name: &Vec<u8>| !name.contains(&b'[') && !name.contains(&b'=');
            is_known(&header.names)
                && header.names.iter().all(is_name)
                && (header.delimiter != b' ' || header.names.iter().any(|name| name == b"id"))
        };
        let mut header = split
            .filter(is_header)
            .rev()
            .max_by_key(|header| header.names.len())?;

        // `Dungeon` alone may be a title, and `Input` may be prose. The next line tells.
        if !options.answers && header.names.iter().filter(|name| !name.is_empty()).count() == 1 {
            let next = self
                .lines(line.number + 1)
                .find(|next| !rows::is_blank(next.text, 0));
            let holds_grid = |next: Line<'_>| {
                next.text.starts_with(b"\"") && !self.is_numeric(next)
                    || next.text.contains(&b'[') && !next.text.contains(&b'=')
            };
            if !next.map_or(self.is_final, holds_grid) {
                return None;
            }
            header.delimiter = self.delimiter.unwrap_or(if header.names.len() == 1 {
                b'\t'
            } else {
                header.delimiter
            });
        }
        let mut layout = Layout::new(Syntax::Table(Arc::new(header)), line.number + 1);
        layout.header = [line.text, b"\n"].concat();
        Some(layout)
    }

    /// The refusal of a table whose grids stand in a column of an unknown name.
    fn unknown_table(&self, before: &[Line<'a>], line: Line<'a>, lead: &[u8]) -> Option<Error> {
        let above = *before
            .last()
            .filter(|above| above.number + 1 == line.number)?;
        let delimiter = rows::sniff(above.text).filter(|&delimiter| delimiter != b' ')?;
        let lead = lead.strip_suffix(b"\"").unwrap_or(lead);
        let is_column = lead.is_empty()
            || self.head[line.start..].starts_with(&[lead, &[delimiter]].concat())
            || lead.ends_with(&[delimiter]);
        (is_column
            && table::names(above.text, delimiter).len()
                == table::names(line.text, delimiter).len())
        .then(|| self.no_grid_column(above))
    }

    fn no_grid_column(&self, header: Line<'_>) -> Error {
        let cure = match &self.options.field {
            Some(field) => format!("has no column {}, which --field names", excerpt(field)),
            None => "names no column of grids; name that column with --field, \
                or use --header if the lines below are the rows of one grid"
                .to_owned(),
        };
        Error::usage(format_args!(
            "line {}: {} {cure}",
            header.number + 1,
            excerpt(header.text)
        ))
    }

    /// Judge text or a matrix, given its first row of numbers and the lines before that.
    fn numbers(&self, first: Line<'a>, before: &[Line<'a>]) -> Option<Result<Layout>> {
        let options = self.options;
        let block: Vec<_> = self
            .lines(first.number)
            .filter(|line| !rows::is_comment(line.text, 0))
            .take(SAMPLE)
            .collect();
        let height = block.iter().position(|line| rows::is_blank(line.text, 0));
        let says_matrix = options.header.is_some()
            || options.index.is_some()
            || options.one_grid
            || self.delimiter.is_some();
        let has_typo_above = before.last().is_some_and(|&above| {
            above.text.starts_with(b"[")
                || number::starts_at(above.text, 0)
                    && labels::is_bad_row(&self.cells(above, b' '), 0)
        });
        if (options.format == Some(InputFormat::Judge)
            || options.format.is_none() && !says_matrix && !has_typo_above)
            && let Some(judge) = self.judge(&block)?
        {
            return Some(Ok(judge));
        }
        if height.is_none() && block.len() < SAMPLE && !self.is_final {
            return None;
        }
        Some(self.matrix(&block[..height.unwrap_or(block.len()).max(1)], before))
    }

    /// `Some(None)` if the lines are not judge text.
    fn judge(&self, block: &[Line<'a>]) -> Option<Option<Layout>> {
        let first = block[0];
        let declared = judge_text::counts(first.text, 0).map(|[count]| count);
        let mut layout = Layout::new(
            Syntax::Judge { declared, found: 0 },
            first.number + usize::from(declared.is_some()),
        );
        if self.options.format == Some(InputFormat::Judge) {
            return Some(Some(layout));
        }
        let sizes = judge_text::counts::<2>(first.text, 0).filter(|_| !first.text.contains(&b'\t'));
        if declared.is_none() && sizes.is_none() {
            return Some(None);
        }
        let Some(&second) = block.get(1) else {
            return self.is_final.then_some(None);
        };
        let width = self.cells(second, b' ').len();
        let could_be_matrix = width == 0 || width == if declared.is_some() { 1 } else { 2 };
        if !could_be_matrix {
            return Some(
                (sizes.is_some() || judge_text::counts::<2>(second.text, 0).is_some())
                    .then_some(layout),
            );
        }
        if declared.is_some() && width == 1 {
            return Some(None);
        }
        if !self.is_final {
            return None;
        }
        let text = if self.is_whole {
            self.head
        } else {
            lines::complete(self.head)
        };
        let text = text.get(first.start..).unwrap_or_default();
        let widths: Vec<_> = lines::from(text, 0)
            .map(|(_, line)| rows::split(line, b' ').len())
            .collect();
        if widths
            .split(|&width| width == 0)
            .all(|block| block.iter().all(|&width| width == block[0]))
        {
            let warning = "read as judge text, with `ROWS COLS` before the rows; if that line is a row of cells, \
                use `--from matrix` (`--from judge` silences this)";
            layout.warnings.push(warning.to_owned());
            return Some(judge_text::fits(text, self.is_whole).then_some(layout));
        }
        let first_fits = judge_text::frame(text, judge_text::skip_count(text, 0).0)
            .is_some_and(|(range, _)| judge_text::fits(&text[range], true));
        Some(first_fits.then_some(layout))
    }

    fn matrix(&self, block: &[Line<'a>], before: &[Line<'a>]) -> Result<Layout> {
        let options = self.options;
        let known = self.delimiter.or_else(|| rows::sniff(block[0].text));
        let delimiter = known.unwrap_or(b',');
        let mut sample: Vec<_> = block
            .iter()
            .map(|&line| self.cells(line, delimiter))
            .collect();
        let empty_columns =
            |cells: &Vec<&[u8]>| cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin = if sample.len() > 1 || delimiter == b'|' {
            sample.iter().map(empty_columns).min().unwrap_or(0)
        } else {
            0
        };
        sample
            .iter_mut()
            .for_each(|cells| drop(cells.drain(..margin)));
        let width = sample[0].len();
        let cells_of = |line: Line<'a>| {
            self.cells(
                line,
                known.unwrap_or_else(|| {
                    rows::sniff(line.text)
                        .filter(|&found| found != b' ')
                        .unwrap_or(b',')
                }),
            )
            .into_iter()
            .skip(margin)
            .collect::<Vec<_>>()
        };

        let (mut skip, mut titles) = (block[0].number, before.len());
        let above = before.last().map(|&line| (line, cells_of(line)));
        let (mut header, mut corner) = (false, false);
        if let Some((line, cells)) = above.filter(|_| options.header != Some(false)) {
            let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
            let is_adjacent = self
                .lines(line.number + 1)
                .next()
                .is_some_and(|next| !rows::is_blank(next.text, 0));
            if let Some(has_corner) =
                labels::header_corner(&cells).filter(|_| cells.len() + 1 >= width)
            {
                // R leaves the corner out.
                (header, corner, titles) = (
                    true,
                    has_corner || cells.len() + 1 == width && !self.is_cut(block[0]),
                    titles - 1,
                );
            } else if is_adjacent && options.header == Some(true) {
                (header, corner, titles) = (
                    true,
                    cells.first().is_some_and(|cell| cell.is_empty()),
                    titles - 1,
                );
            } else if is_adjacent
                && filled > 1
                && filled + 1 >= width
                && cells.len() <= width
                && !labels::is_bad_row(&cells, width)
            {
                return Err(self.no_grid_column(line));
            }
        }
        if let Some(row) = before[..titles]
            .iter()
            .position(|&line| labels::is_bad_row(&cells_of(line), width))
        {
            (skip, titles) = (before[row].number, row);
        } else if !header {
            let has_corner = labels::header_corner(&sample[0]) == Some(true)
                && (sample.len() > 1 || self.is_cut(block[0]));
            if options.header.unwrap_or(has_corner) {
                (header, corner, skip) = (
                    true,
                    sample[0].first().is_some_and(|cell| cell.is_empty()),
                    skip + 1,
                );
                sample.remove(0);
            }
        }

        let column: Vec<_> = sample
            .iter()
            .filter_map(|cells| cells.first().copied())
            .collect();
        let index = options
            .index
            .unwrap_or(corner || column.len() > 1 && labels::are_serial_names(&column));
        let dialect = Dialect {
            delimiter: known,
            decimal: options.decimal,
            margin,
            index,
            spans_blanks: options.one_grid,
        };
        let mut layout = Layout::new(
            Syntax::Matrix(Matrix {
                dialect,
                titled: titles > 0,
                header,
            }),
            skip,
        );
        let first_row = sample
            .first()
            .and_then(|cells| cells.get(usize::from(index)..))
            .unwrap_or_default();
        if !header
            && options.header.is_none()
            && (sample.len() > 1 || self.is_cut(block[0]))
            && labels::count_from_zero(first_row)
        {
            layout.warnings.push(
                "the first row counts 0, 1, 2... and is read as cells; if it is a header, \
                use --header (--no-header silences this)"
                    .to_owned(),
            );
        }
        let declares_the_rest = |[rows, cols]: [&[u8]; 2]| {
            number::plain(rows)
                .zip(number::plain(cols))
                .is_some_and(|(rows, cols)| {
                    rows > 0 && rows.checked_mul(cols) == Some(width as i64 - 2)
                })
        };
        if options.format.is_none()
            && delimiter == b' '
            && sample.len() == 1
            && width > 3
            && first_row
                .first_chunk()
                .copied()
                .is_some_and(declares_the_rest)
        {
            layout.warnings.push(
                "the line is read as one row; if it starts with ROWS COLS, \
                put those and each row on a line of their own (`--from matrix` silences this)"
                    .to_owned(),
            );
        }
        if !index && options.index.is_none() && width > 1 && labels::count_from_zero(&column) {
            layout.warnings.push(
                "the first column counts 0, 1, 2... and is read as cells; if it is an index, \
                use --index (--no-index silences this)"
                    .to_owned(),
            );
        }
        Ok(layout)
    }
}

/// The delimiter in Excel's `sep=;` line.
fn separator_hint(line: &[u8]) -> Option<u8> {
    match line.strip_prefix(b"\"").unwrap_or(line) {
        [
            b's' | b'S',
            b'e' | b'E',
            b'p' | b'P',
            b'=',
            delimiter,
            rest @ ..,
        ] if rows::is_blank(rest, 0) => Some(*delimiter).filter(|byte| {
            !byte.is_ascii_alphanumeric()
                && !b"\"-+.[]".contains(byte)
                && byte.is_ascii()
                && *byte != 0
        }),
        _ => None,
    }
}

fn opens_json(line: &[u8]) -> bool {
    let at = skip_blanks(line, 0);
    let next = skip_blanks(line, (at + 1).min(line.len()));
    match byte(line, at) {
        b'{' => next == line.len() || line[next] != b'{' && !number::starts_at(line, next),
        b'[' => !byte(line, next).is_ascii_alphabetic() && !line[next..].starts_with(b"(["),
        _ => false,
    }
}
