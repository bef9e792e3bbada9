//! The one decision on what some text is: its format, and the dialect of that.
//!
//! Each format has one function that says whether a [`Head`] is its own. They are tried in the
//! order that the [`Vocabulary`](super::vocabulary::Vocabulary) lists.

use std::cell::RefCell;
use std::sync::Arc;

use super::csv::{self, Splitter};
use super::json;
use super::options::{InputFormat, ReadOptions};
use super::syntax::{Syntax, Window};
use super::text::prose;
use crate::error::{Error, Result};
use crate::text::decode::utf8;
use crate::text::lines;

/// How much of the text is looked at.
pub(crate) const HEAD_BYTES: usize = 256 << 10;
/// The head grows up to this size to hold a very wide header and the rows under it.
const MOST_HEAD_BYTES: usize = 64 << 20;

/// The decision.
pub(crate) struct Layout {
    pub syntax: Box<dyn Syntax>,
    /// For the summary: `a table with semicolons`.
    pub description: String,
    /// The lines before the first record.
    pub skip: usize,
    /// What a file of rejected records needs at its top, and after each record.
    pub rejects_header: Vec<u8>,
    pub record_end: &'static [u8],
    /// The columns, if it is a table.
    pub table: Option<Arc<csv::Header>>,
    /// Whether its records might be meant as the rows of one grid, which deserves a warning.
    pub may_be_one_grid: bool,
    pub warnings: Vec<String>,
}

impl Layout {
    pub fn new(syntax: impl Syntax + 'static, description: impl Into<String>, skip: usize) -> Self {
        Self {
            syntax: Box::new(syntax),
            description: description.into(),
            skip,
            rejects_header: Vec::new(),
            record_end: b"\n",
            table: None,
            may_be_one_grid: false,
            warnings: Vec::new(),
        }
    }
}

/// What a format says of a head.
pub(crate) enum Verdict {
    Mine(Layout),
    NotMine,
    /// More text could change the answer.
    TooShort,
    /// It is this format, but cannot be read as it is.
    Refused(Error),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Detector {
    /// The values of `--from` under which it is tried.
    pub formats: &'static [InputFormat],
    pub detect: fn(&Head<'_>) -> Verdict,
}

#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// From 0.
    pub number: usize,
    pub start: usize,
    pub text: &'a [u8],
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// How much of the text a head is.
#[derive(Clone, Copy, PartialEq)]
enum Coverage {
    /// What has come through a pipe so far.
    SoFar,
    /// All that is looked at.
    Enough,
    Whole,
}

/// The start of some text.
pub(crate) struct Head<'a> {
    pub text: &'a [u8],
    /// Whether the decision is due: this is all the text, or all that is looked at.
    pub is_final: bool,
    /// Whether it is all the text.
    pub is_whole: bool,
    pub options: &'a ReadOptions,
    /// The delimiter that `--from tsv` or a `sep=;` line has named.
    pub delimiter: Option<u8>,
    /// The first line that looks like data: JSON, a grid literal or a row of numbers.
    pub data: Option<Line<'a>>,
    /// The lines before that, apart from blank ones: titles, headers and comments.
    pub lead: Vec<Line<'a>>,
    splitter: RefCell<Splitter>,
}

/// The layout of the text that starts with `start`, or `None` if that takes more of it.
pub(crate) fn detect(start: Window<'_>, options: &ReadOptions) -> Result<Option<Layout>> {
    let mut size = HEAD_BYTES;
    loop {
        let (coverage, bytes) = if start.text.len() > size {
            (Coverage::Enough, &start.text[..size])
        } else if start.is_last {
            (Coverage::Whole, start.text)
        } else {
            (Coverage::SoFar, lines::complete(start.text))
        };
        let text = utf8(bytes);
        let head = Head::new(text.as_bytes(), coverage, options);
        let has_wide_header = head.lead.iter().any(|line| line.text.len() > size / 8);
        if coverage == Coverage::Enough && has_wide_header && size < MOST_HEAD_BYTES {
            size *= 4;
            continue;
        }
        return head.layout();
    }
}

impl<'a> Head<'a> {
    fn new(text: &'a [u8], coverage: Coverage, options: &'a ReadOptions) -> Self {
        let mut head = Self {
            text,
            is_final: coverage != Coverage::SoFar,
            is_whole: coverage == Coverage::Whole,
            options,
            delimiter: (options.format == Some(InputFormat::Tsv)).then_some(b'\t'),
            data: None,
            lead: Vec::new(),
            splitter: RefCell::default(),
        };
        let literal = prose::find_literal(text, 0).unwrap_or(usize::MAX);
        for line in head.lines_from(Line {
            number: 0,
            start: 0,
            text: &[],
        }) {
            if csv::is_blank(line.text) {
                continue;
            }
            if head.lead.is_empty()
                && let Some(delimiter) = csv::separator_hint(line.text)
            {
                head.delimiter = Some(delimiter);
                continue;
            }
            let has_literal =
                literal < line.end() && prose::has_literal(text, line.start..line.end());
            let is_data =
                json::opens_value(line.text) || has_literal || csv::is_numeric(&head, line);
            if is_data && !csv::is_comment(line.text) {
                head.data = Some(line);
                break;
            }
            head.lead.push(line);
        }
        head
    }

    fn layout(&self) -> Result<Option<Layout>> {
        for detector in self.options.vocabulary.formats {
            if self
                .options
                .format
                .is_some_and(|format| !detector.formats.contains(&format))
            {
                continue;
            }
            match (detector.detect)(self) {
                Verdict::Mine(layout) => return Ok(Some(layout)),
                Verdict::Refused(error) => return Err(error),
                Verdict::TooShort => return Ok(None),
                Verdict::NotMine => {}
            }
        }
        if !self.is_final {
            return Ok(None);
        }
        let first = self.lead.first().or(self.data.as_ref());
        Err(csv::no_grid_column(self, first))
    }

    /// Whether the user has named this format.
    pub fn is_named(&self, format: InputFormat) -> bool {
        self.options.format == Some(format)
    }

    /// The verdict of a format that has found nothing so far.
    pub fn undecided(&self) -> Verdict {
        if self.is_final {
            Verdict::NotMine
        } else {
            Verdict::TooShort
        }
    }

    pub fn window(&self) -> Window<'a> {
        Window {
            text: self.text,
            is_last: self.is_final,
        }
    }

    /// This line and all after it.
    pub fn lines_from(&self, first: Line<'_>) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let numbered = lines::from(self.text, first.start).zip(first.number..);
        numbered.map(|((start, text), number)| Line {
            number,
            start,
            text,
        })
    }

    /// The lines after this one that are neither blank nor comments.
    pub fn filled_lines_after(&self, line: Line<'_>) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let later = self.lines_from(line).skip(1);
        later.filter(|line| !csv::is_filler(line.text))
    }

    /// The lines before the data that are not comments.
    pub fn titles(&self) -> Vec<Line<'a>> {
        let titles = self.lead.iter().filter(|line| !csv::is_comment(line.text));
        titles.copied().collect()
    }

    /// Whether the end of the head may have cut the line.
    pub fn is_cut(&self, line: Line<'_>) -> bool {
        !self.is_whole && line.end() == self.text.len()
    }

    /// The cells of a line, without the empty ones at its end, or one that may have been cut.
    pub fn cells(&self, line: Line<'_>, delimiter: u8) -> Vec<Vec<u8>> {
        self.first_cells(line, delimiter, usize::MAX)
    }

    /// The same, until `most` cells that are not empty have come.
    pub fn first_cells(&self, line: Line<'_>, delimiter: u8, most: usize) -> Vec<Vec<u8>> {
        let text = csv::without_comment(line.text);
        let mut splitter = self.splitter.borrow_mut();
        let mut cells = splitter.first_words(text, delimiter, most);
        let is_in_cell = self.is_cut(line) && !line.text.ends_with(&[delimiter]);
        if is_in_cell && cells.len() > 1 {
            cells.pop();
        }
        cells
    }
}
