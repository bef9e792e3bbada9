//! Pasted text: literals among prose or code, such as `Input: ... Output: ...`.

use std::ops::Range;

use super::{embedded, prose};
use crate::read::detect::{Detector, Head, Layout, Verdict};
use crate::read::large::LargeStart;
use crate::read::mapper::Mapper;
use crate::read::options::InputFormat;
use crate::read::syntax::{Frame, Syntax, Window};
use crate::text::lines;

/// How far after a literal its answer is looked for, and how much prose is held to see one start.
const LOOK_AHEAD: usize = 16 << 10;

pub(crate) const PASTED: Detector = Detector {
    formats: &[InputFormat::Text, InputFormat::Csv, InputFormat::Tsv],
    detect,
};

fn detect(head: &Head<'_>) -> Verdict {
    let has_literal = head
        .data
        .is_some_and(|line| prose::has_literal(head.text, line.start..line.end()));
    if !has_literal && !head.is_named(InputFormat::Text) {
        return head.undecided();
    }
    let lead = memchr::memchr3(b'[', b'{', b'(', head.text).map(|bracket| &head.text[..bracket]);
    if lead.is_none() && !head.is_final {
        return Verdict::TooShort;
    }
    let pasted = Pasted {
        waits_for_answers: head.options.keep_fields || head.options.keep_rejects,
    };
    let mut layout = Layout::new(pasted, "pasted text", 0);
    // `Expected: 7`, and only then `Input: [[-6]]`.
    let starts_with_an_answer = lead.is_some_and(|lead| prose::stated_answer(lead, 0).is_some());
    if head.options.keep_fields && starts_with_an_answer {
        layout.warnings.push(
            "an answer stands before the first grid, but each is read as that of the grid above it; \
             write each answer after its grid"
                .to_owned(),
        );
    }
    Verdict::Mine(layout)
}

#[derive(Clone, Debug)]
struct Pasted {
    /// If not, a literal is passed on as soon as its line is whole.
    waits_for_answers: bool,
}

impl Syntax for Pasted {
    /// A record reaches from the start of a literal's line to the end of its answer's.
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        let text = &window.text[at..];
        let Some(start) = prose::find_literal(text, 0) else {
            if window.is_last {
                return Some(Frame::Skip(window.text.len()));
            }
            let prose = text.len().checked_sub(2 * LOOK_AHEAD)? + LOOK_AHEAD;
            let whole_lines = lines::complete(&text[..prose]).len();
            return Some(Frame::Skip(
                at + if whole_lines > 0 { whole_lines } else { prose },
            ));
        };
        let first = at + lines::start(text, start);
        let Some(end) = prose::literal_end(text, start) else {
            return window
                .is_last
                .then_some(Frame::Record(first..window.text.len()));
        };

        let ahead = &text[..text.len().min(end + LOOK_AHEAD)];
        let next = prose::find_literal(ahead, end);
        let own = &ahead[..next.unwrap_or(ahead.len())];
        let answer = prose::answer(own, end);
        let last = answer.as_ref().map_or(end, |answer| answer.end);
        let line_end = lines::end(own, last);
        let ends_line = line_end < own.len();

        let has_seen_all = window.is_last || ahead.len() == end + LOOK_AHEAD;
        let has_seen_next = next.is_some_and(|next| prose::literal_end(text, next).is_some());
        // Whether a bracket starts another literal may show only on a later line.
        let may_have_next =
            next.is_some() || own[end..line_end].iter().any(|byte| b"[{(".contains(byte));
        let has_seen_enough =
            ends_line && !may_have_next && (answer.is_some() || !self.waits_for_answers);
        if !has_seen_all && !has_seen_next && !has_seen_enough {
            return None;
        }
        let ends_text = window.is_last && line_end == text.len();
        let record_end = if ends_line || ends_text {
            line_end
        } else {
            last
        };
        Some(Frame::Record(first..at + record_end))
    }

    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>) {
        let text = &mapper.text[record.clone()];
        let start = prose::find_literal(text, 0).unwrap_or(0);
        let end = prose::literal_end(text, start).unwrap_or(text.len());
        let cells = &mut mapper.batch.cells;
        let grid = match embedded::whole_literal(&text[..end], start, &mut mapper.parsers, cells) {
            Ok(parsed) if parsed.end < text[..end].trim_ascii_end().len() => Err(
                embedded::stray_text(text, parsed.end, "the grid's closing bracket"),
            ),
            Ok(parsed) => Ok(mapper.parsed(record.start + start..record.start + end, parsed.shape)),
            Err(error) => Err(error),
        };
        let grid = grid.map_err(|error| error.shifted(record.start));
        let answer = prose::answer(text, end).map(|answer| &text[answer]);
        mapper.bare(record, grid, answer);
    }

    fn large_grid(&self, text: &[u8]) -> Option<LargeStart> {
        LargeStart::of_literal(text)
    }

    fn next_record(&self, stretch: &[u8]) -> Option<usize> {
        let is_foreign = |line: &[u8]| {
            line.first().is_some_and(u8::is_ascii_alphabetic) || line.starts_with(b"[[")
        };
        lines::find_later(stretch, is_foreign)
    }

    fn duplicate(&self) -> Box<dyn Syntax> {
        Box::new(self.clone())
    }
}
