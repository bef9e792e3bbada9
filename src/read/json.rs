//! JSON Lines and JSON: a bare grid or an object, one after another or in a list.

use super::decoder::{Decoder, Parsed};
use super::flaw::Flaw;
use super::json_frame::{Framer, Next, Place};
use super::literal::Literal;
use super::members::{self, Member};
use super::skeleton::Skeleton;
use super::{names, prose};
use crate::error::excerpt;
use crate::read::record::Body;
use crate::read::value::Value;
use crate::text::lines::{self, byte};

/// Decodes a chunk that starts at `place`. `ends_in_list` says that the list goes on in the next chunk.
pub(crate) fn decode(decoder: &mut Decoder<'_>, place: Place, ends_in_list: bool) {
    let text = decoder.text;
    let mut framer = Framer {
        text,
        is_whole: true,
        ends_in_list,
        answers: decoder.options.answers,
        place,
    };
    let (mut members, mut skeleton, mut at) = (Vec::new(), Skeleton::default(), 0);
    loop {
        at = match framer.next(at) {
            Some(Next::Record(start)) => {
                match like_the_last(decoder, &mut framer, start, &mut skeleton).or_else(|| {
                    common_record(decoder, &mut framer, start, &mut members, &mut skeleton)
                }) {
                    Some(next) => next,
                    None => {
                        let (end, next) = framer
                            .extent(start)
                            .map_or((text.len(), text.len()), |step| (step.end, step.next));
                        any_record(decoder, start, end);
                        next
                    }
                }
            }
            Some(Next::Unclosed(at)) => unclosed(decoder, at),
            _ => break,
        };
    }
    if matches!(framer.place, Place::InList | Place::AfterItem) && !ends_in_list {
        unclosed(decoder, text.len());
    }
}

/// Reads an object that is written like the last. Returns where the next may start.
#[inline(always)]
fn like_the_last<'a>(
    decoder: &mut Decoder<'a>,
    framer: &mut Framer<'_>,
    start: usize,
    skeleton: &mut Skeleton<'a>,
) -> Option<usize> {
    let (shape, end) = skeleton.fit(decoder, start)?;
    let next = framer.after_value(end)?.ok()?;
    decoder.plain(start..end, shape, skeleton.fields());
    Some(next)
}

/// Reads any well-formed record in one pass, parsing its grid on the way. Returns where the next may start.
#[inline(never)]
fn common_record<'a>(
    decoder: &mut Decoder<'a>,
    framer: &mut Framer<'_>,
    start: usize,
    members: &mut Vec<Member<'a>>,
    skeleton: &mut Skeleton<'a>,
) -> Option<usize> {
    decoder.batch.cells.discard();
    let text = decoder.text;
    if decoder.options.answers {
        return None;
    }
    if text[start] == b'[' {
        let mut literal = Literal::new(text, &mut decoder.scanner, &mut decoder.batch.cells);
        let end = literal.grid(start).ok()?;
        let (shape, next) = (literal.shape, framer.after_value(end)?.ok()?);
        decoder.bare(start..end, Ok(shape), None);
        return Some(next);
    }
    if text[start] != b'{' {
        return None;
    }
    members.clear();
    let (end, parsed) = object(decoder, text, start, members).ok()?;
    let next = framer.after_value(end)?.ok()?;
    // Where the records vary, learning from every one would cost more than it saves.
    if parsed.is_some()
        && decoder.scanner.is_fast()
        && decoder.batch.entries.len().is_multiple_of(8)
    {
        skeleton.learn(decoder, &text[start..end], members);
    }
    decoder.record(start..end, members, parsed);
    Some(next)
}

#[inline(always)]
fn object<'a>(
    decoder: &mut Decoder<'_>,
    text: &'a [u8],
    start: usize,
    members: &mut Vec<Member<'a>>,
) -> Result<(usize, Parsed), Flaw> {
    let mut parsed = None;
    let end = members::object(
        text,
        start,
        members,
        #[inline(always)]
        |index, name, at| {
            if byte(text, at) != b'['
                || parsed.is_some()
                || decoder.options.grid_rank(name).is_none()
            {
                return members::value_end(text, at);
            }
            let mut literal = Literal::new(text, &mut decoder.scanner, &mut decoder.batch.cells);
            match literal.grid(at) {
                Ok(end) => {
                    parsed = Some((index, literal.shape));
                    Ok(end)
                }
                // It may be valid JSON that holds a grid in another way. If not, the literal's message is better.
                Err(flaw) => {
                    decoder.batch.cells.discard();
                    members::value_end(text, at).map_err(|_| flaw)
                }
            }
        },
    )?;
    Ok((end, parsed))
}

/// Reads a record within its extent, so that what is said of it does not depend on what follows.
#[inline(never)]
fn any_record(decoder: &mut Decoder<'_>, start: usize, end: usize) {
    decoder.batch.cells.discard();
    let (text, raw) = (&decoder.text[..end], start..end);
    let stray = |at: usize| {
        let found = excerpt(text[at..lines::end(text, at)].trim_ascii());
        Flaw::invalid(
            at,
            format_args!("{found} follows the record's closing bracket"),
        )
    };
    let mut members = Vec::new();
    let flaw = match text[start] {
        _ if members::is_too_deep(&text[start..], 0) => members::too_deep(start),
        b'{' => match object(decoder, text, start, &mut members) {
            Ok((closed, _)) if closed == end && decoder.options.answers => {
                return answers(decoder, start..end, &members);
            }
            Ok((closed, parsed)) if closed == end => return decoder.record(raw, &members, parsed),
            Ok((closed, _)) => stray(closed),
            Err(flaw) => flaw,
        },
        _ if members::value_end(text, start)
            .is_ok_and(|closed| text[closed..].trim_ascii().is_empty()) =>
        {
            let filters: Vec<_> = decoder.options.filters.iter().collect();
            return decoder.unnamed(&raw, Value::Json(text[start..].trim_ascii()), &filters);
        }
        _ if decoder.options.answers => {
            return decoder.unnamed(&raw, Value::Text(&text[start..]), &[]);
        }
        b'[' => Literal::new(text, &mut decoder.scanner, &mut decoder.batch.cells)
            .grid(start)
            .map_or_else(|flaw| flaw, stray),
        _ => {
            let is_pasted = prose::find_literal(&text[start..], 0).is_some()
                || prose::stated_answer(&text[start..]).is_some();
            let cure = if is_pasted && text[start].is_ascii_alphabetic() {
                "; for pasted text use `--from text`"
            } else {
                ""
            };
            let found = excerpt(&text[start..lines::end(text, start)]);
            Flaw::invalid(
                start,
                format_args!("expected a grid or a JSON object, found {found}{cure}"),
            )
        }
    };
    // The fields before the fault still tell which record it was.
    members.retain(|member| member.is("id"));
    let body = decoder.body(&raw, Err(flaw));
    decoder.entry(&raw, &members, None, body);
}

/// An object is one answer, unless it has no claim and no id: then it maps ids to answers.
fn answers(decoder: &mut Decoder<'_>, raw: std::ops::Range<usize>, members: &[Member<'_>]) {
    let is_field = |member: &Member<'_>| {
        member.is("id") || names::is_claim(&member.name) || decoder.options.field.is_some()
    };
    if members.len() < 2 || members.iter().any(is_field) {
        return decoder.record(raw, members, None);
    }
    for member in members {
        let answer = [
            Member::new("id", Value::Text(&member.name)),
            Member::new("answer", member.value),
        ];
        decoder.entry(&raw, &answer, None, Body::FieldsOnly);
    }
}

fn unclosed(decoder: &mut Decoder<'_>, at: usize) -> usize {
    decoder.broken(
        at..at,
        Flaw::invalid(
            at,
            "the list of records is never closed; the file may be cut short",
        ),
    );
    at
}
