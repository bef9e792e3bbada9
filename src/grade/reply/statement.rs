//! The number that stands after "is", `####` or a field's name: `7`, or the 7 of `1 - (-6) = 7`.

use std::ops::Range;

use super::tokens::{Token, Tokens};
use crate::grade::claim::{Doubt, Said};

/// What may follow a number and leave it as it is.
pub(super) const UNITS: &str = "hp health hit point points unit units initial starting";

/// After a number these make it another: `1 more than the loss`, `7 thousand`.
const CHANGES: &str = "more less fewer greater higher lower plus minus times hundred thousand \
    million billion squared percent % ?";

const OPERATORS: &str = "+ - / ^ × ÷ · ± x times cdot div pm plus minus";
const FUNCTIONS: &str = "max min abs dp need frac sqrt |";

/// The longest sum that is followed to its `=`.
const MAX_TOKENS: usize = 96;

/// A place where the reply gives an answer.
#[derive(Clone, Debug)]
pub(super) struct Statement {
    pub span: Range<usize>,
    pub said: Said,
}

/// One side of an equation.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Empty,
    Plain(Said),
    Sum,
}

/// Reads a number or an equation, and leaves `tokens` after it. A formula with no result, such as
/// `dp[0][0]`, states nothing.
pub(super) fn value(tokens: &mut Tokens<'_>) -> Option<Said> {
    let starts_with_number = tokens.peek()?.is_number();
    let mut earlier = None;
    let mut side = Side::Empty;
    let mut depth = 0;
    let mut follows_number = false;
    for _ in 0..MAX_TOKENS {
        let mut ahead = *tokens;
        let Some(token) = ahead.next() else { break };
        match token {
            Token::Number(said) if side == Side::Empty => side = Side::Plain(said),
            Token::Number(_) => side = Side::Sum,
            // A remark: `7 (6 + 1)`.
            Token::Symbol('(' | '[') if follows_number && depth == 0 => break,
            Token::Symbol('(' | '[') => depth += 1,
            Token::Symbol(')' | ']') if depth > 0 => depth -= 1,
            Token::Symbol(',') if depth > 0 => {}
            Token::Symbol('=') if ahead.peek().is_some_and(starts_operand) => {
                if let Side::Plain(said) = side {
                    earlier = Some(said);
                }
                side = Side::Empty;
            }
            _ if token.is_in(OPERATORS) && ahead.peek().is_some_and(starts_operand) => {
                side = Side::Sum;
            }
            _ if starts_operand(token) && (!follows_number || depth > 0) => side = Side::Sum,
            _ => break,
        }
        follows_number = token.is_number();
        *tokens = ahead;
    }
    if is_changed(*tokens) {
        return None;
    }
    match (earlier, side) {
        (Some(one), Side::Plain(other)) if one != other => {
            Some(Said::Unreadable(Doubt::TwoCandidates))
        }
        _ if depth > 0 && side != Side::Sum => None,
        (_, Side::Plain(said)) | (Some(said), _) => Some(said),
        (None, _) if starts_with_number => Some(Said::Unreadable(Doubt::NotPlain)),
        (None, _) => None,
    }
}

fn starts_operand(token: Token<'_>) -> bool {
    match token {
        Token::Number(_) | Token::Symbol('(' | '[') => true,
        Token::Word(word) if word.len() == 1 => true,
        _ => token.is_in(FUNCTIONS),
    }
}

/// Whether the words after a number turn it into another, or into a question.
pub(super) fn is_changed(mut after: Tokens<'_>) -> bool {
    after.pass(UNITS);
    after.next_is_in(CHANGES)
}

/// Whether nothing but a unit and a full stop is left on the line.
pub(super) fn ends_line(mut after: Tokens<'_>) -> bool {
    after.pass(UNITS);
    after.pass(". ! ✅ ✓");
    after.peek().is_none_or(Token::is_line_end)
}
