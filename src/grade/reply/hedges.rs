//! Tells an answer from one of several candidates.

use super::phrases::ON_THE_WAY;
use super::statement::{self, Statement, UNITS};
use super::tokens::{self, Token, Tokens, any_in};
use crate::grade::claim::{Doubt, Said};

/// These offer another candidate wherever they stand: `It could also be 8`.
const OFFERS: &str = "maybe perhaps possibly potentially probably alternatively alternative \
    otherwise could might may";

/// These head a list of them: `other candidates: 6, 8`.
const LISTS: &str = "candidates alternatives possibilities options answers guesses";

/// These offer one next to the answer: `7 or 8`, `7, 8`.
const JOINS: &str = "or and to vs versus either , ; / | &";

/// After "or" these leave the answer open.
const BOUNDS: &str = "so more less fewer higher lower above below thereabouts not";

/// These take back what was said: `No, it is 8`.
pub(super) const CORRECTIONS: &str = "no wait actually rather correction corrected sorry oops mistake error \
    wrong incorrect instead mean recheck rechecking recompute recomputing revised";

/// After these an earlier number was only a step.
const CONCLUSIONS: &str = "so therefore thus hence final finally";

/// In the sentence of a later answer, these put it beside the earlier one.
const ALTERNATIVES: &str = "or either else another possible option candidate guess also if";

/// What may stand between an offer and its candidate.
pub(super) const FILLERS: &str = "it it's that that's the answer is are be been have would should also even just \
    else well very as he needs i think guess say rather a , : ( ) - — … .";

const NUMBER_WORDS: &str = "two three four five six seven eight nine ten eleven twelve";

/// Just before a number these deny it or blur it.
const DENIALS: &str = "not isn't never except neq ≠ minus negative sqrt than most about around \
    approximately approx roughly nearly almost ≈ ≤ <";

/// With fewer words between them, two answers are a list.
const MIN_WORDS_OF_A_REVISION: usize = 4;

/// How many tokens may stand between an offer and its candidate.
const MAX_FILLERS: usize = 10;

const TWO_CANDIDATES: Said = Said::Unreadable(Doubt::TwoCandidates);

/// What the `last` statement says, unless a rival stands beside it. `earlier` goes backward.
pub(super) fn settle(
    text: &str,
    last: &Statement,
    earlier: impl Iterator<Item = Statement>,
) -> Said {
    if matches!(last.said, Said::Unreadable(_)) {
        return last.said;
    }
    let mut first = last.span.start;
    // The two overlap in `The final answer is \boxed{7}`.
    for statement in earlier {
        if statement.span.end <= first {
            if !are_listed_together(text, &statement, first) {
                break;
            }
            if statement.said != last.said {
                return TWO_CANDIDATES;
            }
        }
        first = statement.span.start;
    }
    let lead = tokens::before(text, first);
    let after = Tokens::starting_at(text, last.span.end);
    let is_tag_or_box = text[first..].starts_with(['<', '\\']);
    let has_rival = follows_candidate(&lead, last.said)
        || is_tag_or_box && ends_list(&lead, last.said)
        || precedes_candidate(after, last.said);
    if has_rival {
        return TWO_CANDIDATES;
    }
    if is_denied(&tokens::sentence_before(text, last.span.start), after) {
        return Said::Unreadable(Doubt::NotPlain);
    }
    last.said
}

/// How far back a phrase could stand beside the one that starts at `at`. Only a sentence that
/// offers an alternative reaches past what is near.
pub(super) fn first_possible_rival(text: &str, at: usize) -> usize {
    const NEAR: usize = 200;
    let sentence = &tokens::sentence_before(text, at);
    if any_in(sentence, OFFERS) || any_in(sentence, ALTERNATIVES) {
        return 0;
    }
    at.saturating_sub(NEAR)
}

/// Whether the text from an earlier answer to the one that starts at `end` leaves both standing.
fn are_listed_together(text: &str, earlier: &Statement, end: usize) -> bool {
    let start = earlier.span.end;
    let between = Tokens::starting_at(&text[..end], start);
    let sentence = &tokens::sentence_before(&text[start..end], end - start);
    if any_in(sentence, OFFERS) {
        return true;
    }
    if between.into_iter().any(|token| token.is_in(CORRECTIONS)) {
        return false;
    }
    let says_final = |at: usize| text[at..].starts_with("final");
    // `The lowest health is -6, answer: 7`
    let says_answer = |at: usize| text[at..].starts_with("answer");
    let outranks = says_final(end) && !says_final(earlier.span.start)
        || says_answer(end) && is_about_health(text, earlier) && !any_in(sentence, ALTERNATIVES);
    let concludes = any_in(sentence, CONCLUSIONS) || outranks;
    if concludes && !any_in(tokens::last_clause(sentence), "or") {
        return false;
    }
    let words = between.filter(|token| token.is_word()).count();
    let is_one_sentence = !between.into_iter().any(Token::ends_sentence);
    is_one_sentence || words < MIN_WORDS_OF_A_REVISION || any_in(sentence, ALTERNATIVES)
}

fn is_about_health(text: &str, statement: &Statement) -> bool {
    Tokens::starting_at(text, statement.span.start).next_is_in("health hp hit")
}

/// `5, 6, \boxed{7}`, but not `He loses 6, \boxed{7}`.
fn ends_list(lead: &[Token<'_>], said: Said) -> bool {
    let sentence = tokens::last_sentence(lead);
    let Some(item) = sentence.iter().rposition(|token| !token.is_in(JOINS)) else {
        return false;
    };
    let is_joined = item + 1 < sentence.len();
    let is_item = match &sentence[..item] {
        [] => true,
        [.., Token::Number(_), join] if join.is_in(JOINS) => true,
        before => any_in(before, LISTS),
    };
    is_joined && is_item && is_rival(sentence[item], said)
}

/// `6 or \boxed{7}`, `It could be 6, but maybe the answer is 7`
fn follows_candidate(lead: &[Token<'_>], said: Said) -> bool {
    let mut is_offered = false;
    for &token in lead.iter().rev() {
        if token.is_in("or") || token.is_in(OFFERS) {
            is_offered = true;
        } else if token.is_in(CORRECTIONS) {
            return false;
        } else if !token.is_in(FILLERS) && !token.is_in(UNITS) && !token.is_line_end() {
            return is_offered && is_rival(token, said);
        }
    }
    false
}

/// `7 or 8`, `7. It could also be 8`, or 8 alone on the next line.
fn precedes_candidate(mut after: Tokens<'_>, said: Said) -> bool {
    after.pass(UNITS);
    if is_joined_to_rival(after, said) || is_alone_on_its_line(after, said) {
        return true;
    }
    let is_conditional = after.next_is_in("if when unless assuming");
    // In `row 1 or 2` the "or" offers nothing, so it counts only after a mark.
    let mut previous = Token::Symbol(',');
    while let Some(token) = after.next() {
        let offers = match token {
            Token::Word("or") if previous.ends_sentence() => {
                let rest = after.take_while(|token| !token.ends_sentence());
                rest.take(MAX_FILLERS).any(|token| is_rival(token, said))
            }
            Token::Word("or") => {
                matches!(previous, Token::Symbol(_)) && leads_to_rival(after, said)
            }
            Token::Number(_) => {
                // `7 if he goes right, 8 if he goes down`
                let starts_clause = previous.is_in(JOINS) || previous.is_in("but ( .");
                let is_other_case = is_conditional && starts_clause && has_condition(after);
                is_rival(token, said) && (is_other_case || is_also_offered(after))
            }
            _ if token.is_in(LISTS) => leads_to_rival(after, said),
            _ if previous.is_in("health hp") && tells_of_the_way(after) => false,
            _ => token.is_in(OFFERS) && leads_to_rival(after, said),
        };
        if offers {
            return true;
        }
        previous = token;
    }
    false
}

/// `7, 8` or `7 (or so)`, but not `7, 3 rows on`.
fn is_joined_to_rival(mut after: Tokens<'_>, said: Said) -> bool {
    after.pass("(");
    let Some(join) = after.next().filter(|token| token.is_in(JOINS)) else {
        return false;
    };
    if join.is_in("or") && after.next_is_in(BOUNDS) {
        return true;
    }
    after.pass("or and");
    if !after.take_if(|token| is_rival(token, said)) {
        return false;
    }
    after.pass(UNITS);
    let counts_something = after.peek().is_some_and(Token::is_word)
        && !after.next_is_in("or and if depending otherwise respectively are");
    !(join.is_in(", ; and") && counts_something)
}

/// After a number: `is also possible`.
fn is_also_offered(mut after: Tokens<'_>) -> bool {
    after.pass("is could might would");
    if after.take_if(|token| token.is_in("also")) {
        return after.next_is_in("possible be correct valid right work works");
    }
    after.take_if(|token| token.is_in("work works")) && after.next_is_in("too")
}

fn has_condition(mut after: Tokens<'_>) -> bool {
    after.pass(UNITS);
    after.next_is_in("if when otherwise")
}

/// After "health may": `be 1 at the end`.
fn tells_of_the_way(mut after: Tokens<'_>) -> bool {
    after.pass("be just even");
    after.take_if(Token::is_number) && after.next_is_in(ON_THE_WAY)
}

/// Whether the first thing after an answer is another number, with nothing else on its line.
fn is_alone_on_its_line(mut after: Tokens<'_>, said: Said) -> bool {
    while after.take_if(|token| token.is_line_end() || token.is_in(". - •")) {}
    after.take_if(|token| is_rival(token, said)) && statement::ends_line(after)
}

pub(super) fn leads_to_rival(after: Tokens<'_>, said: Said) -> bool {
    after
        .take(MAX_FILLERS)
        .find(|token| !token.is_in(FILLERS) && !token.is_in(OFFERS) && !token.is_line_end())
        .is_some_and(|token| is_rival(token, said))
}

pub(super) fn is_rival(token: Token<'_>, said: Said) -> bool {
    match token {
        Token::Number(other) => other != said,
        _ => token.is_in(NUMBER_WORDS),
    }
}

/// `not 7`, `about 7`, `cannot be 7`, `is at least 7`, `7 is not enough`
fn is_denied(lead: &[Token<'_>], mut after: Tokens<'_>) -> bool {
    let denied_before = match lead {
        [.., denial, Token::Word("be")] => denial.is_in("not cannot can't won't couldn't"),
        [
            ..,
            Token::Word("is"),
            Token::Word("at"),
            Token::Word("least"),
        ] => true,
        [.., last] => last.is_in(DENIALS),
        [] => false,
    };
    after.pass(UNITS);
    let denied_after = after.next_is_in("isn't")
        || after.take_if(|token| token.is_in("is")) && after.next_is_in("not wrong incorrect too");
    denied_before || denied_after
}
