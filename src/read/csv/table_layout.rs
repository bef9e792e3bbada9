//! Whether some text is a table, and with which header.

use std::sync::Arc;

use super::split::{self, Splitter};
use super::table::{Header, Table, unguarded};
use crate::error::{Error, excerpt};
use crate::read::detect::{Detector, Head, Layout, Line, Verdict};
use crate::read::json;
use crate::read::names;
use crate::read::options::InputFormat;
use crate::read::text::prose;
use crate::text::lines;

/// A header stands no further down than this among the lines before the data.
const MOST_TITLES: usize = 50;

pub(crate) const TABLE: Detector = Detector {
    formats: &[InputFormat::Csv, InputFormat::Tsv],
    detect,
};

/// Refuses a table whose grids stand in a column of an unknown name. Read as pasted text, it would
/// lose its ids without a word.
pub(crate) const UNKNOWN_TABLE: Detector = Detector {
    formats: &[InputFormat::Csv, InputFormat::Tsv],
    detect: detect_unknown,
};

fn detect(head: &Head<'_>) -> Verdict {
    let mut candidates: Vec<_> = head.lead.iter().take(MOST_TITLES).collect();
    // A form's header may quote a grid: `Email,1. What does [[-2, 3]] need?`.
    if let Some(data) = &head.data
        && !head.options.vocabulary.needs_grid()
        && !json::opens_value(data.text)
        && head.lead.len() < MOST_TITLES
    {
        candidates.push(data);
    }
    for (index, &line) in candidates.into_iter().enumerate() {
        if line.text.starts_with(b"# ") {
            continue;
        }
        let Some(headers) = headers_at(head, line) else {
            return Verdict::TooShort;
        };
        // Of the delimiters that give known names, the first that gives the most columns wins.
        let known = headers
            .into_iter()
            .filter(|header| has_known_names(head, header));
        let Some(mut header) = known.rev().max_by_key(|header| header.names.len()) else {
            continue;
        };
        let height = lines::count(&header.line) as usize + 1;
        let mut later = head.lines_from(line).skip(height);
        let first_row = later.find(|row| !super::is_blank(row.text));
        match fits_its_rows(head, &header, first_row, index) {
            None => return Verdict::TooShort,
            Some(false) => continue,
            Some(true) => {}
        }
        let mut description = format!("a table{}", super::with_delimiter(header.delimiter));
        header.keeps_blank_rows = !head.options.vocabulary.needs_grid();
        if header.names.len() == 1 {
            // With one column, the commas of an unquoted value are its own.
            header.delimiter = head.delimiter.unwrap_or(b'\t');

            description = "a table of one column".to_owned();
        }
        if line.number > 0 {
            description += &format!(", its header on line {}", line.number + 1);
        }
        let rejects_header = [&header.line[..], b"\n"].concat();
        let header = Arc::new(header);
        let syntax = Table(Arc::clone(&header));
        let mut layout = Layout::new(syntax, description, line.number + height);
        layout.table = Some(header);
        layout.rejects_header = rejects_header;
        return Verdict::Mine(layout);
    }
    if head.data.is_some() {
        Verdict::NotMine
    } else {
        head.undecided()
    }
}

/// The line as a header, with each delimiter that it may have; `None` if that takes more text.
fn headers_at(head: &Head<'_>, line: Line<'_>) -> Option<Vec<Header>> {
    let delimiters = head
        .delimiter
        .map_or(b",;\t| ".to_vec(), |named| vec![named]);
    let mut splitter = Splitter::default();
    let mut headers = Vec::new();
    for delimiter in delimiters {
        let row = &head.text[line.start..split::row_end(head.window(), line.start, delimiter)?];
        let words = splitter.words(row, delimiter);
        let mut names: Vec<_> = words.iter().map(|name| unguarded(name).to_vec()).collect();
        // Columns with no name at the end may still hold something.
        let padding = row
            .iter()
            .rev()
            .take_while(|&&byte| byte == delimiter && byte != b' ');
        names.extend(padding.map(|_| Vec::new()));
        headers.push(Header {
            delimiter,
            line: row.to_vec(),
            names,
            keeps_blank_rows: false,
        });
    }
    Some(headers)
}

fn has_known_names(head: &Head<'_>, header: &Header) -> bool {
    let names = &header.names;
    // Any sentence is words with spaces between.
    if header.delimiter == b' ' && names.iter().all(|name| name != b"id") {
        return false;
    }
    // `grid = [[1]]` is an assignment, but `Least health =` is a form's question.
    let has_assignment = names.iter().any(|name| name.ends_with(b"="));
    if has_assignment && head.options.vocabulary.needs_grid() {
        return false;
    }
    names_grids(head, header) || names_other_columns(head, header)
}

fn names_grids(head: &Head<'_>, header: &Header) -> bool {
    let options = head.options;
    let holds_grids = |name: &Vec<u8>| {
        let leads_to_grid = options
            .field
            .as_ref()
            .is_some_and(|path| names::starts_path(name, path));
        options.grid_rank(name).is_some() || leads_to_grid || (options.vocabulary.lists_cases)(name)
    };
    header.names.iter().any(holds_grids)
}

fn names_other_columns(head: &Head<'_>, header: &Header) -> bool {
    let options = head.options;
    let is_named = |name: &Vec<u8>| {
        options
            .known_columns
            .iter()
            .any(|path| names::starts_path(name, path))
    };
    (options.vocabulary.is_header)(&header.names) || header.names.iter().any(is_named)
}

/// Whether the line is a header and no title, such as `Dungeon` or `Week 3, map` above a matrix.
/// `None` if that takes more text. `titles` lines stand before it.
fn fits_its_rows(
    head: &Head<'_>,
    header: &Header,
    first_row: Option<Line<'_>>,
    titles: usize,
) -> Option<bool> {
    let named_columns = header.names.iter().filter(|name| !name.is_empty()).count();
    if names_other_columns(head, header) {
        return Some(named_columns > 1 || titles == 0);
    }
    let Some(row) = first_row else {
        return head.is_final.then_some(true);
    };
    // `"1` is the start of a cell with a line end in it, not a row of numbers.
    let ends_in_quotes = memchr::memchr_iter(b'"', row.text).count() % 2 == 1;
    if !ends_in_quotes && super::is_numeric(head, row) {
        return Some(false);
    }
    let starts_with_grid = matches!(row.text.trim_ascii_start(), [b'"' | b'[' | b'{', ..]);
    let has_grid = row.text.contains(&b'[') && !row.text.contains(&b'=');
    Some(named_columns > 1 || starts_with_grid || has_grid)
}

fn detect_unknown(head: &Head<'_>) -> Verdict {
    let (Some(row), Some(&above)) = (head.data, head.titles().last()) else {
        return Verdict::NotMine;
    };
    let delimiter = super::sniff(above.text).filter(|&delimiter| delimiter != b' ');
    let (Some(delimiter), Some(literal)) = (delimiter, prose::find_literal(head.text, row.start))
    else {
        return Verdict::NotMine;
    };
    let before = head.text[row.start..literal].trim_ascii_end();
    let before = before.strip_suffix(b"\"").unwrap_or(before);
    let starts_cell = before.is_empty() || before.ends_with(&[delimiter]);
    // `Here is one, too:` above a grid is prose.
    let is_caption = above.text.trim_ascii_end().ends_with(b":")
        || before.is_empty() && !row.text.starts_with(b"\"");
    if above.number + 1 == row.number && starts_cell && !is_caption {
        return Verdict::Refused(no_grid_column(head, Some(&above)));
    }
    Verdict::NotMine
}

/// The refusal of text whose first line is a header of other names.
pub(crate) fn no_grid_column(head: &Head<'_>, header: Option<&Line<'_>>) -> Error {
    let Some(header) = header else {
        return Error::usage("the text is not in the format that --from names");
    };
    let cause = match &head.options.field {
        Some(field) => format!("has no column {}, which --field names", excerpt(field)),
        None => "names no column of grids; name that column with --field, or use --header if the \
                 lines below are the rows of one grid"
            .to_owned(),
    };
    Error::usage(format_args!("{} {cause}", excerpt(header.text))).on_line(header.number as u64 + 1)
}
