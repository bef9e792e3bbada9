//! Judge text: an optional count, then `ROWS COLS` and the rows, repeated.

use std::ops::Range;

use crate::error::{Error, excerpt};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::read::csv::{self, Dialect, Rows, is_filler};
use crate::read::detect::{Detector, Head, Layout, Line, Verdict};
use crate::read::large::{Ending, LargeStart, Style};
use crate::read::mapper::Mapper;
use crate::read::node::Node;
use crate::read::options::InputFormat;
use crate::read::parse_error::ParseError;
use crate::read::parsers::Parsers;
use crate::read::syntax::{Frame, Syntax, Window};
use crate::text::lines::{self, byte, skip_blanks, skip_space};
use crate::text::number;
use crate::text::units::counted;

pub(crate) const JUDGE: Detector = Detector {
    formats: &[InputFormat::Judge],
    detect,
};

const MATRIX_TOO: &str = "read as judge text, with `ROWS COLS` before the rows; if that line is a \
    row of cells, use `--from matrix` (`--from judge` silences this)";

fn detect(head: &Head<'_>) -> Verdict {
    let is_named = head.is_named(InputFormat::Judge);
    let Some(first) = head.data else {
        if head.is_final && is_named {
            return Verdict::Mine(Layout::new(Judge::default(), "judge text", 0));
        }
        return head.undecided();
    };
    let declared = count(first.text);
    let skip = if declared.is_some() {
        first.number + 1
    } else {
        first.number
    };
    let mut layout = Layout::new(Judge { declared, found: 0 }, "judge text", skip);
    if is_named {
        return Verdict::Mine(layout);
    }
    let has_sizes = sizes(first.text).is_some() && !first.text.contains(&b'\t');
    if declared.is_none() && !has_sizes || says_matrix(head) {
        return Verdict::NotMine;
    }

    // `0 0` alone is how a dungeon with no rooms is written.
    let is_alone = head.is_whole && head.filled_lines_after(first).next().is_none();
    if is_alone && declares_no_rooms(first.text) {
        layout.warnings.push(MATRIX_TOO.to_owned());
        return Verdict::Mine(layout);
    }

    let mut later = head.lines_from(first).skip(1);
    let Some(second) = later.find(|line| !csv::is_comment(line.text)) else {
        return head.undecided();
    };
    let width = words(second.text);
    if width > 0 && width != words(first.text) {
        // As a matrix it would be ragged.
        let is_judge = has_sizes || sizes(second.text).is_some();
        return if is_judge {
            Verdict::Mine(layout)
        } else {
            Verdict::NotMine
        };
    }
    if width == 1 {
        return Verdict::NotMine;
    }
    if !head.is_final {
        return Verdict::TooShort;
    }

    let text = if head.is_whole {
        head.text
    } else {
        lines::complete(head.text)
    };
    let text = text.get(first.start..).unwrap_or_default();
    let is_judge = if is_matrix_too(text) {
        layout.warnings.push(MATRIX_TOO.to_owned());
        let window = Window {
            text,
            is_last: head.is_whole,
        };
        // Lines of `0 0` and nothing else are a matrix.
        let has_rooms = |dungeon: &Range<usize>| !declares_no_rooms(&text[dungeon.clone()]);
        sound_dungeons(window).is_some_and(|found| found.iter().any(has_rooms))
    } else {
        let start = if declared.is_some() {
            lines::next(text, 0)
        } else {
            0
        };
        let window = Window::whole(text);
        dungeon_end(window, skip_filler(text, start)).is_some_and(|end| is_sound(&text[start..end]))
    };
    if is_judge {
        Verdict::Mine(layout)
    } else {
        Verdict::NotMine
    }
}

/// Whether an option, or a row with a typo above the first line of numbers, shows a matrix.
fn says_matrix(head: &Head<'_>) -> bool {
    let options = head.options;
    let has_option = options.header.is_some() || options.index.is_some() || options.one_grid;
    let is_bad_row = |line: &Line<'_>| {
        line.text.starts_with(b"[")
            || number::starts_at(line.text, 0) && csv::is_bad_row(&head.cells(*line, b' '), None)
    };
    has_option || head.delimiter.is_some() || head.titles().last().is_some_and(is_bad_row)
}

/// Whether the lines between blank ones are equally wide.
fn is_matrix_too(text: &[u8]) -> bool {
    let widths: Vec<_> = lines::from(text, 0).map(|(_, line)| words(line)).collect();
    let mut blocks = widths.split(|&width| width == 0);
    blocks.all(|block| block.iter().all(|&width| width == block[0]))
}

#[derive(Clone, Debug, Default)]
struct Judge {
    /// The count in the first line.
    declared: Option<u64>,
    found: u64,
}

impl Syntax for Judge {
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        let line = &window.text[at..window.line_end(at)?];
        if is_filler(line) {
            return Some(Frame::Skip(lines::next(window.text, at)));
        }
        let end = dungeon_end(window, at)?;
        self.found += 1;
        Some(Frame::Record(at..end))
    }

    fn finish(&mut self, end: usize) -> Option<Frame> {
        let declared = self.declared.filter(|&declared| declared != self.found)?;
        let message = format!(
            "the first line declares {}, but the file ends after {}",
            counted(declared, "dungeon"),
            self.found
        );
        if self.found > declared {
            Some(Frame::Warning(message))
        } else {
            Some(Frame::bad(end..end, Error::invalid(message)))
        }
    }

    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>) {
        let text = &mapper.text[..record.end];
        let grid = match mapper.large_at(record.end) {
            Some(large) => Ok(Node::Large(large)),
            None => grid(
                text,
                record.start,
                &mut mapper.parsers,
                &mut mapper.batch.cells,
            )
            .map(Node::Parsed),
        };
        mapper.bare(record, grid, None);
    }

    fn large_grid(&self, text: &[u8]) -> Option<LargeStart> {
        let at = lines::first_end(text)?;
        Some(LargeStart {
            record_start: 0,
            at,
            style: Style::Rows(Dialect::JUDGE),
            ending: Ending::Declared(sizes(text)?),
        })
    }

    fn frame_large(&mut self, record: Range<usize>) -> Frame {
        self.found += 1;
        Frame::Record(record)
    }

    fn next_record(&self, stretch: &[u8]) -> Option<usize> {
        lines::find_later(lines::complete(stretch), |line| sizes(line).is_some())
    }

    fn abandon_record(&mut self) {
        self.found += 1;
    }

    fn duplicate(&self) -> Box<dyn Syntax> {
        Box::new(self.clone())
    }
}

/// What a line `ROWS COLS` declares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    pub rows: u64,
    pub cols: u64,
}

impl Sizes {
    /// Whether they are those of `[]` or `[[]]`.
    fn has_no_rooms(self) -> bool {
        self.rows <= 1 && self.cols == 0
    }

    /// The declared shape, if the cells that were found have it or stand all on one line.
    pub fn check(self, found: Shape) -> Result<Shape, Error> {
        let declared = Shape::checked(self.rows, self.cols)?;
        let is_one_line = found.rows == 1 && found.cells() == declared.cells() && !found.is_empty();
        let is_empty = declared.is_empty() && found.is_empty() && self.rows <= 1;
        if found == declared || is_one_line || is_empty {
            return Ok(declared);
        }
        Err(Error::invalid(format_args!(
            "this line declares {declared} rooms, but the dungeon ends after {} of {}; if the line is \
             a row of cells, use `--from matrix`",
            counted(found.rows as u64, "row"),
            counted(found.cols as u64, "cell")
        )))
    }

    /// Whether a line that follows `rows` rows is no longer part of the dungeon.
    ///
    /// Two counts start the next one, so that a missing row does not swallow it. A row too many
    /// still belongs to this one, and spoils it.
    pub fn is_ended_by(self, line: &[u8], rows: u64) -> bool {
        let is_full = rows >= self.rows || self.cols == 0;
        match sizes(line) {
            Some(_) => is_full || self.cols != 2,
            None => is_full && line[0].is_ascii_alphabetic(),
        }
    }
}

/// The `N` counts that make up the first line of `text`.
fn counts<const N: usize>(text: &[u8]) -> Option<[u64; N]> {
    let mut counts = [0; N];
    let mut at = 0;
    for count in &mut counts {
        at = skip_blanks(text, at);
        if !byte(text, at).is_ascii_digit() {
            return None;
        }
        let (value, end) = number::scan(text, at);
        *count = value.ok()? as u64;
        at = end;
    }
    at = skip_blanks(text, at);
    (at == text.len() || lines::is_end(text[at])).then_some(counts)
}

fn count(line: &[u8]) -> Option<u64> {
    counts(line).map(|[count]| count)
}

fn sizes(line: &[u8]) -> Option<Sizes> {
    counts(line).map(|[rows, cols]| Sizes { rows, cols })
}

fn declares_no_rooms(text: &[u8]) -> bool {
    sizes(text).is_some_and(Sizes::has_no_rooms)
}

fn words(line: &[u8]) -> usize {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .count()
}

/// The start of the first line from `at` on that holds anything.
fn skip_filler(text: &[u8], at: usize) -> usize {
    let filled = lines::from(text, at).find(|(_, line)| !is_filler(line));
    filled.map_or(text.len(), |(start, _)| start)
}

/// Where the dungeon ends whose first line is at `start`. Only the line after it shows that.
fn dungeon_end(window: Window<'_>, start: usize) -> Option<usize> {
    let text = window.text;
    // A first line that is no `ROWS COLS` takes all lines up to the next one that is.
    let unknown = Sizes {
        rows: u64::MAX,
        cols: 1,
    };
    let declared = sizes(&text[start..]).unwrap_or(unknown);
    let mut end = lines::skip_end(text, window.line_end(start)?);
    let mut rows = 0;
    for (at, line) in lines::from(text, end).filter(|(_, line)| !is_filler(line)) {
        let line_end = at + line.len();
        if line_end == text.len() && !window.is_last {
            return None;
        }
        if declared.is_ended_by(line, rows) {
            return Some(end);
        }
        let holds_all_cells = rows == 0
            && declared.cols == 2
            && words(line) as u64 == declared.rows.saturating_mul(2);
        rows = if holds_all_cells {
            declared.rows
        } else {
            rows + 1
        };
        end = lines::skip_end(text, line_end);
    }
    window.is_last.then_some(end)
}

/// Whether a framed dungeon has the rows and words that it declares.
fn is_sound(dungeon: &[u8]) -> bool {
    let mut filled = lines::from(dungeon, 0)
        .map(|(_, line)| line)
        .filter(|line| !is_filler(line));
    let Some(declared) = filled.next().and_then(sizes) else {
        return false;
    };
    let widths: Vec<_> = filled.map(words).collect();
    let Some(&cols) = widths.first() else {
        return declared.has_no_rooms();
    };
    widths.iter().all(|&width| width == cols)
        && declared.check(Shape::new(widths.len(), cols)).is_ok()
}

/// The dungeons of text that is sound judge text as far as it goes, and agrees with its count.
fn sound_dungeons(window: Window<'_>) -> Option<Vec<Range<usize>>> {
    let text = window.text;
    let mut at = skip_space(text, 0);
    let declared = count(&text[at..]);
    if declared.is_some() {
        at = lines::next(text, at);
    }
    let mut dungeons = Vec::new();
    loop {
        let start = skip_filler(text, at);
        if start == text.len() {
            break;
        }
        match dungeon_end(window, start) {
            Some(end) if is_sound(&text[start..end]) => at = end,
            Some(_) => return None,
            None => at = text.len(),
        }
        dungeons.push(start..at);
    }
    let found = dungeons.len() as u64;
    let agrees =
        declared.is_none_or(|declared| found == declared || !window.is_last && found < declared);
    agrees.then_some(dungeons)
}

/// The dungeons of a string that is judge text with more than one.
pub(crate) fn counted_dungeons(text: &[u8]) -> Option<Vec<Range<usize>>> {
    let start = skip_space(text, 0);
    count(&text[start..]).filter(|&count| count > 1)?;
    sound_dungeons(Window::whole(text))
}

/// Where `ROWS COLS` stands, if the text starts like judge text with one dungeon.
pub(crate) fn only_dungeon(text: &[u8], first: usize) -> Option<usize> {
    let start = match count(&text[first..]) {
        Some(1) => lines::next(text, first),
        _ => first,
    };
    sizes(&text[start..]).map(|_| start)
}

/// Reads the dungeon that fills `text` from `start` on into the open grid of `cells`.
pub(crate) fn grid(
    text: &[u8],
    start: usize,
    parsers: &mut Parsers,
    cells: &mut Cells,
) -> Result<Shape, ParseError> {
    let Some(declared) = sizes(&text[start..]) else {
        let found = excerpt(&text[start..lines::end(text, start)]);
        return Err(ParseError::invalid(
            start,
            format_args!("expected `ROWS COLS`, found {found}"),
        ));
    };
    let mut rows = Rows::new(text, Dialect::JUDGE, parsers, cells);
    rows.block(lines::next(text, start))?;
    declared
        .check(rows.shape)
        .map_err(|error| ParseError::new(start, error))
}
