//! Pasted text: literals among prose or code, such as `Input: ... Output: ...`.

use std::ops::Range;

use super::decoder::Decoder;
use super::flaw::Flaw;
use super::literal::CUT_SHORT;
use super::{embedded, prose};
use crate::read::record::Body;
use crate::read::value::Value;
use crate::text::lines;

struct Frame {
    /// From the start of the literal's line to the end of its answer's.
    raw: Range<usize>,
    literal: Range<usize>,
    answer: Option<Range<usize>>,
    /// Whether more text could not change it.
    is_settled: bool,
}

fn frame(text: &[u8], from: usize) -> Option<Frame> {
    let start = prose::find_literal(text, from)?;
    let line = from + lines::start(&text[from..], start - from);
    let Some(end) = prose::literal_end(text, start) else {
        return Some(Frame {
            raw: line..text.len(),
            literal: start..text.len(),
            answer: None,
            is_settled: false,
        });
    };
    let (mut answer, mut is_settled) = (prose::answer_after(text, end), true);
    if answer.is_none() {
        let next = prose::find_literal(text, end);
        answer = prose::stated_answer(&text[end..next.unwrap_or(text.len())])
            .map(|found| end + found.start..end + found.end);
        is_settled = answer.is_some() || next.is_some();
    }
    let last = answer.as_ref().map_or(end, |answer| answer.end);
    let line_end = lines::end(text, last);
    let shares_line = prose::find_literal(text, last).is_some_and(|next| next < line_end);
    Some(Frame {
        raw: line..if shares_line { last } else { line_end },
        literal: start..end,
        answer,
        is_settled,
    })
}

/// The end of the last record that is surely whole, or 0. Unless `wants_answers`, a literal is whole by itself.
pub(crate) fn cut(text: &[u8], wants_answers: bool) -> usize {
    let text = lines::complete(text);
    let (mut at, mut cut) = (0, 0);
    while let Some(found) = frame(text, at)
        .filter(|frame| frame.is_settled || !wants_answers && frame.literal.end < text.len())
    {
        let last = found.answer.as_ref().unwrap_or(&found.literal).end;
        // Whether a bracket opens a literal can depend on the next lines, which the decoder will not see.
        let has_open_question = matches!(
            text[last..found.raw.end].trim_ascii_end().last(),
            Some(b'[' | b'{' | b'(')
        ) || text[last..found.raw.end]
            .iter()
            .any(|byte| b"#/".contains(byte))
            || prose::find_literal(&text[..found.raw.end], at) != Some(found.literal.start);
        if lines::is_end(lines::byte(text, found.raw.end)) && !has_open_question {
            cut = found.raw.end;
        }
        at = found.raw.end;
    }
    cut
}

pub(crate) fn decode(decoder: &mut Decoder<'_>) {
    let (text, mut at) = (decoder.text, 0);
    while let Some(Frame {
        raw,
        literal,
        answer,
        ..
    }) = frame(text, at)
    {
        at = raw.end;
        let answer = answer.map(|answer| Value::Text(&text[answer]));
        if let Some(index) = decoder.large_in(Value::Text(&text[literal.clone()])) {
            decoder.bare_body(raw, Body::Large(index), answer);
            continue;
        }
        let parsed = embedded::literal(
            &text[..literal.end],
            literal.start,
            &mut decoder.scanner,
            &mut decoder.batch.cells,
        );
        let shape = parsed.and_then(|(shape, end)| {
            if end == literal.end {
                Ok(shape)
            } else {
                Err(Flaw::invalid(end, CUT_SHORT))
            }
        });
        decoder.bare(raw, shape, answer);
    }
}
