//! Answers with no mark: "the answer is 7", "the least health is 7", a plain ending, or the only number.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input};

use super::statement::{self, Statement};
use super::tokens::{self, Token, Tokens, any_in};
use super::{corrections, hedges};
use crate::grade::claim::{Doubt, Said};

const SUBJECTS: &[&str] = &["answer", "health", "hp", "hit points"];

static SEARCHER: LazyLock<AhoCorasick> =
    LazyLock::new(|| super::searcher(SUBJECTS.iter().copied()));

const LEAST: &str = "minimum minimal min least smallest lowest required necessary";
const INITIAL: &str = "initial starting start";

/// "The least health along the way" is not the least health to start with.
pub(super) const ON_THE_WAY: &str = "along during reached after seen ever at on left remaining encountered \
    cell room here there";

const LINKS: &str = "is be equals of : =";
const ADVERBS: &str = "therefore thus then hence indeed simply just exactly still clearly actually \
    probably likely equal to : , →";

/// A clause with one of these asserts nothing: `If the answer is 6, he dies`.
const SUPPOSITIONS: &str = "if whether unless suppose supposing assume assuming not don't doubt \
    cannot can't far";

/// What a closing sentence says about its number: `So he needs 7 HP.`
const NEEDS: &str = "need needs require requires start output result";

/// A number after one of these is a name: `row 7`, `Error 7`.
const NUMBERED: &str = "row column col room cell step line error errno code status http";

/// How many tokens may stand between a subject and its "is".
const MAX_SUBJECT: usize = 24;

/// How far a sentence after "final answer:" is read.
const MAX_SENTENCE: usize = 240;

/// What the last phrase or the closing sentence says, if there is either.
pub(super) fn last(text: &str) -> Option<Said> {
    let statement = match backward(text, 0..text.len()).next() {
        Some(phrase) if was_a_step(text, &phrase) => {
            return Some(Said::Unreadable(Doubt::TwoCandidates));
        }
        Some(phrase) => phrase,
        None => closing(text)?,
    };
    let start = statement.span.start;
    let earlier = backward(text, hedges::first_possible_rival(text, start)..start);
    Some(settle_loose(text, &statement, earlier))
}

/// `The least health is 9 that way. [...] So he needs 7.`
fn was_a_step(text: &str, phrase: &Statement) -> bool {
    let says_answer = text[phrase.span.clone()].starts_with("answer");
    let has_later_number = || Tokens::starting_at(text, phrase.span.end).any(Token::is_number);
    if says_answer || !has_later_number() {
        return false;
    }
    closing(text)
        .is_some_and(|closing| closing.span.start >= phrase.span.end && closing.said != phrase.said)
}

fn settle_loose(text: &str, last: &Statement, earlier: impl Iterator<Item = Statement>) -> Said {
    let after = Tokens::starting_at(text, last.span.end);
    if corrections::breaks_off(after) {
        return Said::Unreadable(Doubt::CutOff);
    }
    if corrections::is_retracted(after, last.said) {
        return Said::Unreadable(Doubt::TwoCandidates);
    }
    hedges::settle(text, last, earlier)
}

/// The subjects that start in a range, from the last. The answer is mostly near the end, so the
/// range is searched a block at a time.
fn subjects(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    const BLOCK: usize = 256;
    const LONGEST: usize = "hit points".len();
    range.clone().step_by(BLOCK).rev().flat_map(move |start| {
        let end = range.end.min(start + BLOCK);
        let block = Input::new(text).range(start..text.len().min(end + LONGEST));
        let found = SEARCHER.find_iter(block).map(|found| found.range());
        Vec::from_iter(found.filter(|subject| subject.start < end))
            .into_iter()
            .rev()
    })
}

/// The phrases that start in a range, from the last to the first.
fn backward(text: &str, range: Range<usize>) -> impl Iterator<Item = Statement> {
    subjects(text, range).filter_map(|subject| {
        let is_letter = |letter: char| letter.is_ascii_alphabetic();
        if text[..subject.start].ends_with(is_letter) || text[subject.end..].starts_with(is_letter)
        {
            return None;
        }
        let mut after = Tokens::starting_at(text, subject.end);
        let said = match &text[subject.clone()] {
            "answer" => answer_is(&mut after)?,
            _ => least_health_is(text, subject.start, &mut after)?,
        };
        if is_supposed(text, subject.start) {
            return None;
        }
        Some(Statement {
            span: subject.start..after.at,
            said,
        })
    })
}

fn is_supposed(text: &str, at: usize) -> bool {
    let sentence = tokens::sentence_before(text, at);
    any_in(tokens::last_clause(&sentence), SUPPOSITIONS)
}

/// After the word "answer": `is 7`, `to this puzzle: 7`, or 7 under it as a heading.
fn answer_is(after: &mut Tokens<'_>) -> Option<Said> {
    after.pass(
        "to for this the your our puzzle problem question dungeon here must would should will",
    );
    let is_linked = after.take_if(|token| token.is_in("is be equals : = →") || token.is_line_end());
    if !is_linked {
        return None;
    }
    linked_value(after)
}

/// After the word "health", which starts at `at`: `needed to get through is 7`.
fn least_health_is(text: &str, at: usize, after: &mut Tokens<'_>) -> Option<Said> {
    let mut rest_of_subject = Vec::new();
    loop {
        let token = after.next()?;
        if token.is_in(LINKS) && (!token.is_in("of") || after.peek()?.is_number()) {
            break;
        }
        let is_part = token.is_word() || token.is_in("- , ( )");
        if !is_part || token.is_in("not never") || rest_of_subject.len() == MAX_SUBJECT {
            return None;
        }
        rest_of_subject.push(token);
    }
    if any_in(&rest_of_subject, "must") {
        after.pass("at least");
    }
    let said = linked_value(after)?;

    let sentence = tokens::sentence_before(text, at);
    let clause = tokens::last_clause(&sentence);
    let adjectives = &clause[clause.len().saturating_sub(4)..];
    let is_initial = any_in(adjectives, INITIAL) || any_in(&rest_of_subject, INITIAL);
    let is_least = any_in(adjectives, LEAST);
    let is_on_the_way = any_in(&rest_of_subject, ON_THE_WAY)
        || any_in(&sentence, "along during")
        || after.next_is_in(ON_THE_WAY)
        || after.next_is_in("for in") && (*after).take(4).any(|token| token.is_in(ON_THE_WAY));
    // `With a starting health of 6 he dies` is a trial.
    let is_required = any_in(clause, NEEDS) || any_in(&rest_of_subject, "needed required must");
    let names_the_answer = match (is_least, is_initial) {
        (true, true) => true,
        (true, false) => !is_on_the_way,
        (false, true) => is_required,
        (false, false) => false,
    };
    names_the_answer.then_some(said)
}

/// On a later line the number must stand alone, since `Answer:` may also head `1. The last row`.
fn linked_value(after: &mut Tokens<'_>) -> Option<Said> {
    after.pass(ADVERBS);
    let mut is_on_later_line = false;
    while after.take_if(Token::is_line_end) {
        is_on_later_line = true;
    }
    let said = statement::value(after)?;
    let heads_a_list = after.next_is_in(". )") && !statement::ends_line(*after);
    if is_on_later_line && heads_a_list {
        return None;
    }
    Some(said)
}

/// After "final answer", which starts at `at`: `is 7`, or `: the least health is 7`.
pub(super) fn final_answer<'a>(text: &'a str, at: usize, after: &mut Tokens<'a>) -> Option<Said> {
    if is_supposed(text, at) {
        return None;
    }
    let start = after.at;
    if let Some(said) = answer_is(after) {
        return Some(said);
    }
    let window = &text[start..text.floor_char_boundary(start + MAX_SENTENCE)];
    let line = window.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let line_start = start + window.len() - line.len();
    let line_end = line_start + line.find('\n').unwrap_or(line.len());
    let is_whole_line = line_end == text.len() || text[line_end..].starts_with('\n');
    let is_heading = window[..line_start - start].contains([':', '\n']);
    if !is_heading || !is_whole_line {
        return None;
    }
    let line = &text[line_start..line_end];
    let phrase = backward(line, 0..line.len())
        .next()
        .or_else(|| closing(line))?;
    *after = Tokens::starting_at(text, line_start + phrase.span.end);
    Some(phrase.said)
}

/// The number that the text plainly ends on: alone on the last line, or as in `So he needs 7 HP.`
fn closing(text: &str) -> Option<Statement> {
    let start = text.floor_char_boundary(text.len().saturating_sub(MAX_SENTENCE));
    let mut tokens = Tokens::starting_at(text, start);
    let mut last = None;
    loop {
        let at = tokens.at;
        match tokens.next() {
            Some(Token::Number(said)) => last = Some((at..tokens.at, said)),
            Some(_) => {}
            None => break,
        }
    }
    let (span, said) = last.filter(|(span, _)| span.start > start)?;
    let after = Tokens::starting_at(text, span.end);
    let lead = tokens::before(text, span.start);
    let is_plain = is_last_line(&lead, after)
        || is_closing_need(&lead, after)
        || is_called_the_answer(&lead, after);
    is_plain.then_some(Statement { span, said })
}

/// Whether a number has the last line to itself, under a finished sentence.
fn is_last_line(lead: &[Token<'_>], after: Tokens<'_>) -> bool {
    let Some(above) = lead.iter().rposition(|token| !token.is_line_end()) else {
        return false;
    };
    let starts_line = above + 1 < lead.len();
    let is_set_apart = above + 2 < lead.len();
    let is_finished = lead[above].is_in(". !") || is_set_apart && lead[above].is_in("]");
    let is_under_a_sentence = is_finished
        && tokens::last_sentence(&lead[..above])
            .iter()
            .any(|token| token.is_word());
    let mut rest = after;
    rest.pass(statement::UNITS);
    starts_line
        && is_under_a_sentence
        && rest.all(|token| token.is_in(". !") || token.is_line_end())
}

/// `So 7 is the answer.`
fn is_called_the_answer(lead: &[Token<'_>], mut after: Tokens<'_>) -> bool {
    let sentence = tokens::last_sentence(lead);
    let is_asserted = !sentence
        .iter()
        .any(|token| token.is_number() || token.is_in(SUPPOSITIONS));
    after.pass(statement::UNITS);
    if !is_asserted || !after.take_if(|token| token.is_in("is")) {
        return false;
    }
    after.pass("the my our final correct");
    after.next_is_in("answer minimum least") && !after.any(|token| token.is_in(ON_THE_WAY))
}

/// Whether the last sentence says what the knight needs, and has no other number.
fn is_closing_need(lead: &[Token<'_>], after: Tokens<'_>) -> bool {
    let sentence = tokens::last_sentence(lead);
    let verb = sentence
        .iter()
        .rfind(|token| !token.is_in("with at least a minimum of exactly only is :"));
    let states_need = verb.is_some_and(|verb| verb.is_in(NEEDS))
        && !sentence.iter().any(|token| token.is_number())
        && !any_in(sentence, SUPPOSITIONS);
    if !states_need || statement::is_changed(after) {
        return false;
    }
    let is_on_the_way = after
        .into_iter()
        .any(|token| token.is_in("here there after far alive"));
    let names_its_unit = after.next_is_in(statement::UNITS) || any_in(sentence, "output result");
    let is_last_sentence = after
        .skip_while(|token| !token.ends_sentence())
        .all(Token::ends_sentence);
    names_its_unit && is_last_sentence && !is_on_the_way
}

/// The number of a text that has just one.
pub(super) fn only_number(text: &str) -> Said {
    let text = without_case_number(text);
    let mut tokens = Tokens::new(text);
    let mut start = 0;
    let said = loop {
        match tokens.next() {
            Some(Token::Number(said)) => break said,
            Some(_) => start = tokens.at,
            None => return Said::Unreadable(Doubt::NoNumber),
        }
    };
    let statement = Statement {
        span: start..tokens.at,
        said,
    };
    if let Some(other) = tokens.into_iter().position(Token::is_number) {
        let is_offered = tokens
            .take(other)
            .last()
            .is_some_and(|token| token.is_in("or"));
        return Said::Unreadable(if is_offered {
            Doubt::TwoCandidates
        } else {
            Doubt::SeveralNumbers
        });
    }
    let lead = tokens::before(text, start);
    if lead.last().is_some_and(|word| word.is_in(NUMBERED)) {
        return Said::Unreadable(Doubt::NoNumber);
    }
    let is_signed = match lead[..] {
        [.., Token::Symbol('-' | '='), Token::Symbol('>')] => false,
        [.., last] => last.is_in("- > ~ ^ / ±"),
        [] => false,
    };
    if is_signed || is_supposed(text, start) || statement::is_changed(tokens) {
        return Said::Unreadable(Doubt::NotPlain);
    }
    settle_loose(text, &statement, std::iter::empty())
}

/// What the inside of a tag, box or field says.
pub(super) fn enclosed(text: &str) -> Said {
    let mut tokens = Tokens::new(text);
    while tokens.take_if(Token::is_line_end) {}
    let value = statement::value(&mut tokens);
    if let Some(said) = value
        && tokens.all(Token::is_line_end)
    {
        return said;
    }
    match last(text).unwrap_or_else(|| only_number(text)) {
        Said::Unreadable(Doubt::SeveralNumbers) => Said::Unreadable(Doubt::TwoCandidates),
        said => said,
    }
}

/// Drops the `Case #1:` that some judges ask for.
fn without_case_number(text: &str) -> &str {
    let Some((case, rest)) = text.split_once(':') else {
        return text;
    };
    let number = case.trim_start().strip_prefix("case ").unwrap_or_default();
    match number.trim_start_matches('#').parse::<u64>() {
        Ok(_) => rest,
        Err(_) => text,
    }
}
