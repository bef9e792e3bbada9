//! Delimited text: tables with a dungeon in each row, and matrices with a grid row in each line.

mod labels;
mod matrix;
mod matrix_layout;
mod rows;
mod split;
mod table;
mod table_layout;

pub(crate) use labels::is_bad_row;
pub(crate) use matrix_layout::{MATRIX, is_numeric};
pub(crate) use rows::{Dialect, Rows, without_comment};
pub(crate) use split::Splitter;
pub(crate) use table::{Header, needs_guard, unguarded};
pub(crate) use table_layout::{TABLE, UNKNOWN_TABLE, no_grid_column};

use crate::text::lines::{self, byte};
use crate::text::number::{self, Decimal};

/// Whether the first line of `text` holds nothing but padding, such as a spreadsheet's `,,,`.
#[inline]
pub(crate) fn is_blank(text: &[u8]) -> bool {
    let end = lines::skip(text, 0, |byte| {
        matches!(byte, b' ' | b'\t' | b',' | b';' | b'|' | b'"' | 0x1a)
    });
    end == text.len() || lines::is_end(text[end])
}

/// Whether the first line of `text` is a comment, a code fence or the rule under a Markdown header.
#[inline]
pub(crate) fn is_comment(text: &[u8]) -> bool {
    match &text[lines::skip_blanks(text, 0)..] {
        line @ [b'#', ..] => !is_spreadsheet_error(line),
        line @ ([b'|', ..] | [b'`', ..]) => is_markdown(&line[..lines::end(line, 0)]),
        line => line.starts_with(b"//"),
    }
}

/// Whether the first line of `text` is blank or a comment.
pub(crate) fn is_filler(text: &[u8]) -> bool {
    is_blank(text) || is_comment(text)
}

/// Whether the line is a fence such as ```` ```csv ````, or a rule such as `|---|:-:|`.
fn is_markdown(line: &[u8]) -> bool {
    match line.trim_ascii().strip_prefix(b"```") {
        Some(language) => language.iter().all(u8::is_ascii_alphanumeric),
        None => {
            line.iter().all(|byte| b"|-: ".contains(byte))
                && line.windows(2).any(|pair| pair == b"--")
        }
    }
}

/// `#REF!`, `#NAME?` or `#N/A`, in any language, or the hashes of a column that is too narrow.
fn is_spreadsheet_error(cell: &[u8]) -> bool {
    let hashes = lines::skip(cell, 0, |byte| byte == b'#');
    let end = lines::skip(cell, hashes, |byte| {
        byte.is_ascii_uppercase() || !byte.is_ascii() || b"/0".contains(&byte)
    });
    let ends_cell = b",;\t|".contains(&byte(cell, end));
    if hashes != 1 || byte(cell, 1) == b'0' || end == 1 {
        return hashes > 2 && end == hashes && ends_cell;
    }
    let is_in_row = ends_cell && number::starts_at(cell, end + 1);
    matches!(byte(cell, end), b'!' | b'?') || is_in_row || matches!(&cell[..end], b"#N/A" | b"#NV")
}

/// The delimiter of the first line of `text`; `None` if it has one cell.
pub(crate) fn sniff(text: &[u8]) -> Option<u8> {
    let start = &text[..text.len().min(4096)];
    let line = start[..lines::end(start, 0)].trim_ascii();
    let unquoted = || line.split(|&byte| byte == b'"').step_by(2);
    // In `1,<tab>2` the tabs only align.
    let tabs_align = unquoted().any(|part| part.windows(2).any(|pair| pair == b",\t"));
    let is_delimiter = |&delimiter: &u8| {
        unquoted().any(|part| part.contains(&delimiter)) && !(delimiter == b'\t' && tabs_align)
    };
    b";\t|, ".iter().copied().find(is_delimiter)
}

/// The delimiter in Excel's `sep=;` line.
pub(crate) fn separator_hint(line: &[u8]) -> Option<u8> {
    let (key, rest) = line
        .strip_prefix(b"\"")
        .unwrap_or(line)
        .split_at_checked(4)?;
    let (&delimiter, padding) = rest.split_first()?;
    let is_usable = b",;\t| :~^".contains(&delimiter);
    (key.eq_ignore_ascii_case(b"sep=") && is_usable && is_blank(padding)).then_some(delimiter)
}

/// Where semicolons part the cells, a comma may start decimals.
fn notation_beside(delimiter: u8) -> Decimal {
    if delimiter == b';' {
        Decimal::Unknown
    } else {
        Decimal::Point
    }
}

/// ` with semicolons`, for the description of a layout.
fn with_delimiter(delimiter: u8) -> String {
    match delimiter {
        b',' => " with commas".to_owned(),
        b';' => " with semicolons".to_owned(),
        b'\t' => " with tabs".to_owned(),
        b' ' => " with spaces".to_owned(),
        other => format!(" with `{}`", char::from(other)),
    }
}
