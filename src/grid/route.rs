//! A knight's moves.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::error::{Error, excerpt};

/// The moves from the first room to the last, written as letters: `RRDD`.
///
/// It also parses from words (`right, down`) and arrows (`→↓`). With serde it is a string.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct Route(String);

impl Route {
    /// The moves as `R` for right and `D` for down.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The row and column of each room entered, the first and last too.
    pub fn rooms(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let later = self.0.bytes().scan((0, 0), |(row, col), letter| {
            if letter == b'R' {
                *col += 1;
            } else {
                *row += 1;
            }
            Some((*row, *col))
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
        // In `right -> down` the arrow only says "then".
        let arrows_are_moves = !lower.contains(['r', 'd']);
        let mut route = Self::default();
        let mut rest = lower.as_str();
        while let Some(token) = first_token(rest) {
            match token {
                "->" | "→" | ">" if !arrows_are_moves => {}
                "right" | "r" | "->" | "→" | ">" | "➡" | "⇒" => route.0.push('R'),
                "down" | "d" | "↓" | "v" | "⬇" | "⇓" => route.0.push('D'),
                _ if token.chars().all(is_separator) => {}
                _ => {
                    return Err(Error::invalid(format_args!(
                        "{} is not a route of moves right and down",
                        excerpt(text)
                    )));
                }
            }
            rest = &rest[token.len()..];
        }
        Ok(route)
    }
}

/// The word, arrow or single character with which `text` starts.
fn first_token(text: &str) -> Option<&str> {
    let first = text.chars().next()?;
    let word = ["right", "down", "->"]
        .into_iter()
        .find(|word| text.starts_with(word));
    Some(word.unwrap_or(&text[..first.len_utf8()]))
}

fn is_separator(letter: char) -> bool {
    // U+FE0F follows an arrow that is shown as an emoji.
    letter.is_whitespace() || ",;.-|[]()\"'\u{fe0f}".contains(letter)
}

impl<'de> Deserialize<'de> for Route {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(de::Error::custom)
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
