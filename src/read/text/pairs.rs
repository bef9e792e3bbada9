//! Lines of an id and a number with no known header, such as `3,301`, `p3: 301` or `Puzzle 3: 301`.

use std::collections::HashSet;
use std::ops::Range;

use crate::error::{Error, excerpt};
use crate::read::detect::{Detector, Head, Layout, Verdict};
use crate::read::mapper::Mapper;
use crate::read::node::{Field, Node};
use crate::read::options::InputFormat;
use crate::read::syntax::{Frame, Syntax, Window};
use crate::text::lines;
use crate::text::number::{self, Decimal};

pub(crate) const PAIRS: Detector = Detector {
    formats: &[InputFormat::Csv, InputFormat::Tsv],
    detect,
};

const SEPARATORS: &[&str] = &["\t", ";", ",", ":", ")", ". ", " "];

fn detect(head: &Head<'_>) -> Verdict {
    if !head.is_final {
        return Verdict::TooShort;
    }
    let mut filled: Vec<_> = lines::from(head.text, 0).map(|(_, line)| line).collect();
    if !head.is_whole {
        filled.pop();
    }
    filled.retain(|line| !line.trim_ascii().is_empty());
    for &separator in SEPARATORS {
        let pairs: Vec<_> = filled
            .iter()
            .map_while(|line| split(line, separator))
            .collect();
        let is_titled = |(id, _): &(&[u8], &[u8])| titled_number(id).is_some();
        let has_header = pairs
            .first()
            .is_some_and(|pair| is_word(pair.1) && !is_titled(pair));
        let skip = if has_header { 1 } else { 0 };
        let rows = &pairs[skip..];
        let are_titled = !rows.is_empty() && rows.iter().all(is_titled);
        if pairs.len() < filled.len() || !(are_titled || are_answers(rows, separator)) {
            continue;
        }
        if !has_header && filled.iter().all(|line| is_number(line)) {
            return Verdict::Refused(Error::usage(format_args!(
                "{} may be an id and its answer, or one number; add the header line `id,answer` or `answer`",
                excerpt(filled[0])
            )));
        }
        return Verdict::Mine(Layout::new(
            Pairs(separator),
            "an id and an answer a line",
            skip,
        ));
    }
    Verdict::NotMine
}

fn split<'a>(line: &'a [u8], separator: &str) -> Option<(&'a [u8], &'a [u8])> {
    let line = line.trim_ascii_start();
    let at = memchr::memmem::find(line, separator.as_bytes())?;
    Some((
        unquoted(&line[..at]),
        unquoted(&line[at + separator.len()..]),
    ))
}

fn unquoted(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner,
        cell => cell,
    }
}

/// The `3` of `Puzzle 3`, which is how a worksheet heads a puzzle.
fn titled_number(id: &[u8]) -> Option<&[u8]> {
    const TITLE: &[u8] = b"puzzle ";
    let (title, rest) = id.split_at_checked(TITLE.len())?;
    let rest = rest.trim_ascii_start();
    let digits = rest.strip_prefix(b"#").unwrap_or(rest);
    let is_number = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    (title.eq_ignore_ascii_case(TITLE) && is_number).then_some(digits)
}

fn is_number(cell: &[u8]) -> bool {
    number::parse(cell, Decimal::Point).is_ok()
}

fn is_word(cell: &[u8]) -> bool {
    !cell.is_empty() && !cell.iter().any(u8::is_ascii_digit)
}

/// Ids are single words that differ, as those of `Answer: 7` do not, and most answers are numbers.
fn are_answers(rows: &[(&[u8], &[u8])], separator: &str) -> bool {
    let ids: HashSet<_> = rows.iter().map(|(id, _)| id).collect();
    let is_id = |id: &[u8]| {
        // Before a space, a word with no digit is more likely prose: `maybe 7`.
        !id.is_empty() && !id.contains(&b' ') && (separator != " " || !is_word(id))
    };
    let numbers = rows.iter().filter(|(_, value)| is_number(value));
    ids.len() > 1 && ids.iter().all(|id| is_id(id)) && 2 * numbers.count() > rows.len()
}

#[derive(Clone, Debug)]
struct Pairs(&'static str);

impl Syntax for Pairs {
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        let end = window.line_end(at)?;
        Some(Frame::Record(at..lines::skip_end(window.text, end)))
    }

    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>) {
        let line = &mapper.text[record.clone()];
        if line.trim_ascii().is_empty() {
            return;
        }
        let (id, answer) = split(line, self.0).unwrap_or((b"", line.trim_ascii()));
        let fields = [
            Field::new("key", Node::text(titled_number(id).unwrap_or(id))),
            Field::new("answer", Node::text(answer)),
        ];
        mapper.record(record, &fields);
    }

    fn duplicate(&self) -> Box<dyn Syntax> {
        Box::new(self.clone())
    }
}
