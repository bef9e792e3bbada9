//! The route in a reply.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::tokens::{Token, Tokens};
use super::{Finish, marks};
use crate::grid::route::Route;

static SEARCHER: LazyLock<AhoCorasick> =
    LazyLock::new(|| super::searcher(["route", "path", "moves"]));

const ARROWS: &str = "→ ↓ ➡ ⬇ ⇒ ⇓";
const SEPARATORS: &str = ", ; - > | [ ]";

/// The moves that are the whole text, that are in its last tag or box, or that follow its last
/// `Route:`, `"path":` or `<moves>`.
pub(super) fn find(text: &str, finish: Finish) -> Option<Route> {
    if let Some(route) = marks::last_content(text).and_then(only_run) {
        return Some(route);
    }
    if finish == Finish::CutOff {
        return None;
    }
    if let Some(route) = parse(text) {
        return Some(route);
    }
    let cues: Vec<_> = SEARCHER.find_iter(text).map(|cue| cue.end()).collect();
    for cue in cues.into_iter().rev() {
        let mut after = Tokens::starting_at(text, cue);
        let is_linked = after.take_if(|token| token.is_in("is are : = >"));
        while after.take_if(|token| token.is_in(": (") || token.is_line_end()) {}
        let moves = run(&mut after);
        // In `This route is right` it is no move.
        if !is_linked || moves.trim() == "right" {
            continue;
        }
        let Some(route) = parse(&moves) else { continue };
        after.pass("(");
        if after.next_is_in("or /") {
            return None;
        }
        return Some(route);
    }
    let has_other_words = Tokens::new(text).any(|token| token.is_word() && !is_move(token));
    if has_other_words {
        return None;
    }
    only_run(text)
}

/// The moves of a text that has one run of them, as `7, RRDD` has.
fn only_run(text: &str) -> Option<Route> {
    let mut tokens = Tokens::new(text);
    while tokens.take_if(|token| !is_move(token)) {}
    let moves = run(&mut tokens);
    if tokens.any(|token| token.is_word() && !token.is_in("hp health") || is_move(token)) {
        return None;
    }
    parse(&moves)
}

/// The moves that come next, with what stands between them.
fn run(tokens: &mut Tokens<'_>) -> String {
    let mut moves = String::new();
    while let Some(token) = tokens.peek() {
        match token {
            Token::Word(word) if is_move(token) => moves += word,
            Token::Symbol(arrow) if is_move(token) => moves.push(arrow),
            _ if token.is_in(SEPARATORS) || token.is_in("then") => {}
            _ => break,
        }
        moves.push(' ');
        tokens.next();
    }
    moves
}

fn is_move(token: Token<'_>) -> bool {
    match token {
        Token::Word("right" | "down") => true,
        Token::Word(word) => word.bytes().all(|letter| matches!(letter, b'r' | b'd')),
        _ => token.is_in(ARROWS),
    }
}

fn parse(text: &str) -> Option<Route> {
    let route: Route = text.parse().ok()?;
    (!route.as_str().is_empty()).then_some(route)
}
