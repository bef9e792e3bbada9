//! A knight's moves.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, excerpt};

/// The moves from the first room to the last, written as letters: `RRDD`.
///
/// It also parses from words (`right, down`) and arrows (`→↓`).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Route(String);

impl Route {
    /// The moves as `R` for right and `D` for down.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The row and column of each room entered, the first and last too.
    pub fn rooms(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let later = self.0.bytes().scan((0, 0), |room, letter| {
            *room = if letter == b'R' {
                (room.0, room.1 + 1)
            } else {
                (room.0 + 1, room.1)
            };
            Some(*room)
        });
        std::iter::once((0, 0)).chain(later)
    }

    #[inline]
    pub(crate) fn push(&mut self, right: bool) {
        self.0.push(if right { 'R' } else { 'D' });
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for Route {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_lowercase();
        // Between words an arrow only says "then".
        let has_letters = lower.contains(char::is_alphabetic) && lower.contains(['r', 'd']);
        let (mut rest, mut route) = (lower.as_str(), Self::default());
        while let Some(next) = rest.chars().next() {
            let word = ["right", "down", "->"]
                .into_iter()
                .find(|word| rest.starts_with(word));
            match (word, next) {
                (Some("->"), _) | (_, '→' | '>') if has_letters => {}
                (Some("->"), _) | (_, 'r' | '→' | '>' | '➡' | '⇒') => route.push(true),
                (_, 'd' | '↓' | 'v' | '⬇' | '⇓') => route.push(false),
                _ if next.is_whitespace() || ",;.-|[]()\"'\u{fe0f}".contains(next) => {}
                _ => {
                    return Err(Error::invalid(format_args!(
                        "{} is not a route of moves right and down",
                        excerpt(text)
                    )));
                }
            }
            rest = &rest[word.map_or(next.len_utf8(), str::len)..];
        }
        Ok(route)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_moves() {
        for text in [
            "RRD",
            "r r d",
            "right,right,down",
            "RIGHT -> RIGHT -> DOWN",
            "→→↓",
            r#"["R","R","D"]"#,
            ">>v",
        ] {
            assert_eq!(text.parse::<Route>().unwrap().as_str(), "RRD", "{text}");
        }
        assert!("right, up".parse::<Route>().is_err());
    }
}
