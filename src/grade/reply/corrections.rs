//! What undoes an answer after it is given: the reply takes it back, or breaks off.

use super::hedges::{CORRECTIONS, FILLERS, is_rival, leads_to_rival};
use super::statement::UNITS;
use super::tokens::{Token, Tokens};
use crate::grade::claim::Said;

/// At the start of a clause these announce a change of mind.
const SECOND_THOUGHTS: &str = "no wait actually correction sorry oops";

/// How many tokens may stand between a second thought and its number.
const MAX_APOLOGY: usize = 20;

/// No sentence ends on one of these.
const DANGLING: &str = "and or but the an of if because";

/// Whether the text after a loose answer takes it back: `No wait, it is 8`.
pub(super) fn is_retracted(mut after: Tokens<'_>, said: Said) -> bool {
    while let Some(token) = after.next() {
        if token.is_in(CORRECTIONS) && leads_to_rival(after, said) {
            return true;
        }
        let calls_it_wrong = token.is_in("that that's this which") && {
            let mut verdict = after;
            verdict.pass("is was");
            verdict.next_is_in("wrong incorrect")
        };
        if calls_it_wrong {
            return true;
        }
    }
    false
}

/// Whether the text after a mark plainly puts another number in its place. A mark outranks loose
/// words, so `Greedy gives 8, which is wrong` leaves it standing.
pub(super) fn is_replaced(mut after: Tokens<'_>, said: Said) -> bool {
    let mut starts_clause = true;
    while let Some(token) = after.next() {
        if starts_clause && token.is_in(SECOND_THOUGHTS) && ends_on_rival(after, said) {
            return true;
        }
        starts_clause = matches!(token, Token::Symbol(_)) || token.is_in("but oh hmm");
    }
    false
}

/// `I made a mistake. The answer is 8.`, but not `6 would not do`.
fn ends_on_rival(mut after: Tokens<'_>, said: Said) -> bool {
    for _ in 0..MAX_APOLOGY {
        let Some(token) = after.next() else { break };
        let is_apology = token.is_in(CORRECTIONS) || token.is_in("made an my was correct so !");
        if !is_apology && !token.is_in(FILLERS) && !token.is_line_end() {
            after.pass(UNITS);
            return is_rival(token, said) && !after.peek().is_some_and(Token::is_word);
        }
    }
    false
}

/// Whether the text breaks off after a loose answer: `7, but let me check row`. A template that
/// opens the thinking in the prompt leaves no other sign of a cut.
pub(super) fn breaks_off(after: Tokens<'_>) -> bool {
    match after.filter(|token| !token.is_line_end()).last() {
        None => false,
        Some(last) if last.is_in(". ! ) ✓ ✔ ✅") => false,
        Some(last) => last.is_in(DANGLING) || has_doubts(after),
    }
}

/// "But" doubts the answer only as the next word, and "let me know" doubts nothing.
fn has_doubts(mut after: Tokens<'_>) -> bool {
    let mut is_next_word = true;
    while let Some(token) = after.next() {
        let doubts = match token {
            Token::Word("wait" | "hmm" | "let's") => true,
            Token::Word("but" | "however") => is_next_word,
            Token::Word("let") => !after.take(2).any(|next| next.is_in("know")),
            _ => false,
        };
        if doubts {
            return true;
        }
        is_next_word &= !token.is_word() || token.is_in(UNITS);
    }
    false
}
