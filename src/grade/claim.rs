//! What somebody says the answer is, read strictly from a number or from free text.

use crate::grid::route::Route;
use crate::read::value::Value;
use crate::text::lines::{byte, skip};
use crate::text::number::{self, Decimal, Unfit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Said {
    #[default]
    Nothing,
    Number(i64),
    /// A fraction, or a number past 64 bits: clear, and never right.
    OtherNumber,
    Unreadable,
}

/// An answer to be graded: a number, a route, both, or nothing.
///
/// ```
/// use dungeondp::{Claim, Engine, Grid, Verdict};
///
/// let grid = Grid::from_rows([[-6]])?;
/// let verdict = |reply| Engine::new().grade(&grid, &Claim::from_text(reply)).map(|grade| grade.verdict);
/// assert_eq!(verdict("With 6 he dies, so the answer is 7.")?, Verdict::Correct);
/// assert_eq!(verdict("6 or 7")?, Verdict::Unreadable);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    pub(crate) said: Said,
    pub(crate) route: Option<Box<Route>>,
}

impl Claim {
    pub(crate) const UNREADABLE: Self = Self {
        said: Said::Unreadable,
        route: None,
    };

    /// A claim of this least health.
    pub fn from_number(min_health: i64) -> Self {
        Self {
            said: Said::Number(min_health),
            route: None,
        }
    }

    /// Reads a reply. Its answer is the last `<answer>` tag, `\boxed{}` or "answer is" phrase, else its only
    /// number. Text that is nothing but moves claims a route.
    pub fn from_text(text: &str) -> Self {
        let said = read_reply(text);
        match (said == Said::Unreadable).then(|| text.parse::<Route>()) {
            Some(Ok(route)) if !route.as_str().is_empty() => Self::default().with_route(route),
            _ => Self { said, route: None },
        }
    }

    /// Also claims that this route survives on the least health.
    #[must_use]
    pub fn with_route(self, route: Route) -> Self {
        Self {
            route: Some(Box::new(route)),
            ..self
        }
    }

    #[inline(always)]
    pub(crate) fn from_value(value: Value<'_>) -> Self {
        let number = if let Value::Json(text) | Value::Text(text) = value {
            number::plain(text)
        } else {
            None
        };
        number.map_or_else(|| Self::from_other_value(value), Self::from_number)
    }

    fn from_other_value(value: Value<'_>) -> Self {
        match value {
            Value::Json(b"null") => Self::default(),
            Value::Text(_) | Value::Json([b'"', ..]) => Self::from_text(&value.text()),
            // A chat: the last message is the reply.
            Value::Json(json @ [b'[' | b'{', ..]) => {
                let chat: serde_json::Value = serde_json::from_slice(json).unwrap_or_default();
                let last = chat
                    .as_array()
                    .map_or(Some(&chat), |messages| messages.last());
                let content = last.and_then(|message| message["content"].as_str());
                let only = chat
                    .as_array()
                    .filter(|items| items.len() == 1)
                    .and_then(|items| items[0].as_str());
                content.or(only).map_or(Self::UNREADABLE, Self::from_text)
            }
            Value::Json(json) => Self {
                said: said(number::parse(json, Decimal::Point)),
                route: None,
            },
            Value::Typed(..) => Self::from_value(Value::Json(&value.json().unwrap_or_default())),
            Value::Grid | Value::Large(_) => Self::UNREADABLE,
        }
    }

    /// Adds the route in a field of its own.
    pub(crate) fn and_route(self, value: Option<Value<'_>>) -> Self {
        match value
            .filter(|value| !value.is_null())
            .map(|value| value.text().parse::<Route>())
        {
            Some(Ok(route)) => self.with_route(route),
            Some(Err(_)) => Self::UNREADABLE,
            None => self,
        }
    }
}

fn said(number: Result<i64, Unfit>) -> Said {
    match number {
        Ok(number) => Said::Number(number),
        Err(Unfit::Fraction | Unfit::OutOfRange) => Said::OtherNumber,
        Err(_) => Said::Unreadable,
    }
}

fn read_reply(reply: &str) -> Said {
    if reply.trim().is_empty() {
        return Said::Nothing;
    }
    let text = reply
        .to_lowercase()
        .replace(['−', '–'], "-")
        .replace("{,}", ",")
        .replace("\\!", "")
        .replace('：', ":");
    // An opening tag that is never closed may be a reply that was cut off in the middle of its number.
    let tag = text.rfind("<answer>").map(|at| {
        (
            at,
            text[at + 8..]
                .split_once("</answer>")
                .map(|(inside, _)| inside),
        )
    });
    let boxed = text
        .rfind("\\boxed{")
        .map(|at| (at, braced(&text[at + 7..])));
    let enclosed = tag
        .max(boxed)
        .map(|(at, inside)| (at, inside.map_or(Said::Unreadable, only_number)));
    let phrase = text
        .rmatch_indices("answer")
        .find_map(|(at, word)| Some((at, after_phrase(&text[at + word.len()..])?)));
    match (enclosed, phrase) {
        (Some((at, said)), Some((later, _))) if at > later => said,
        (_, Some((_, said))) | (Some((_, said)), None) => said,
        (None, None) => only_number(without_case_number(&text)),
    }
}

/// The text up to the brace that closes an open one.
fn braced(text: &str) -> Option<&str> {
    let mut depth = 1;
    let closes = |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    };
    text.find(closes).map(|end| &text[..end])
}

/// What follows the word "answer", if it makes a phrase that gives a number.
fn after_phrase(text: &str) -> Option<Said> {
    let decoration = |letter: char| letter.is_whitespace() || "*_`$\"'".contains(letter);
    let rest = text.trim_start_matches(decoration);
    let rest = ["is", ":", "="]
        .iter()
        .find_map(|link| rest.strip_prefix(link))?;
    let rest = rest.trim_start_matches(|letter| decoration(letter) || ":\\([".contains(letter));
    let (number, end) = number_at(rest.as_bytes(), 0)?;
    // A second candidate or a sum: `7 or 8`, `7, 8`, `3 + 4`.
    let rest = rest[end..]
        .trim_start_matches("**")
        .trim_start_matches(['$', ' ']);
    let links = [
        ", or maybe",
        "or maybe",
        ", or",
        "(or",
        "or",
        "to",
        ",",
        "+",
        "-",
        "*",
        "/",
        "^",
        "×",
        "x",
        "=",
    ];
    let starts_number =
        |rest: &str| number_at(rest.trim_start_matches([' ', '*', '$']).as_bytes(), 0).is_some();
    Some(
        if links
            .iter()
            .filter_map(|link| rest.strip_prefix(link))
            .any(starts_number)
        {
            Said::Unreadable
        } else {
            number
        },
    )
}

/// Drops the `Case #1:` that some judges ask for.
fn without_case_number(text: &str) -> &str {
    let numbered = text
        .trim_start()
        .strip_prefix("case ")
        .and_then(|rest| rest.split_once(':'));
    numbered
        .filter(|(case, _)| case.trim_start_matches('#').parse::<u64>().is_ok())
        .map_or(text, |(_, rest)| rest)
}

fn only_number(text: &str) -> Said {
    let Some(digit) = text.bytes().position(|byte| byte.is_ascii_digit()) else {
        return Said::Unreadable;
    };
    let point = digit
        - usize::from(
            text[..digit].ends_with('.')
                && !text[..digit - 1]
                    .ends_with(|letter: char| letter.is_alphabetic() || letter == '.'),
        );
    let start = point - usize::from(text[..point].ends_with(['-', '+']));
    let before = text[..start].trim_end_matches(['*', '$', ' ']);
    let is_changed = ["-", "minus", "negative", "not", "n't", "than", "sqrt{"]
        .iter()
        .any(|word| before.ends_with(word));
    match number_at(text.as_bytes(), start) {
        Some((said, end))
            if !is_changed
                && !text[..start].ends_with(|letter: char| letter.is_ascii_alphabetic())
                && !text[end..].contains(char::is_numeric) =>
        {
            said
        }
        _ => Said::Unreadable,
    }
}

/// The number that starts at `at`, with its thousands, and where it ends.
fn number_at(text: &[u8], at: usize) -> Option<(Said, usize)> {
    let mut end = Some(number::scan(text, at).1).filter(|&end| end > at)?;
    while byte(text, end) == b',' && skip(text, end + 1, |byte| byte.is_ascii_digit()) == end + 4 {
        end = number::scan(text, end + 1).1;
    }
    Some((
        said(number::parse(&text[at..end], Decimal::Point)),
        end - usize::from(text[end - 1] == b'.'),
    ))
}

#[cfg(test)]
mod tests {
    use super::Said::*;
    use super::*;

    #[test]
    fn replies_are_read_strictly() {
        let cases = [
            (" 7\n", Number(7)),
            ("7.0", Number(7)),
            ("7.", Number(7)),
            ("−7", Number(-7)),
            ("1,200", Number(1200)),
            ("7.5", OtherNumber),
            ("He needs 7 HP.", Number(7)),
            ("Case #2: 7", Number(7)),
            ("6? No. <answer>7</answer>", Number(7)),
            (
                "<answer>7</answer> or rather <ANSWER> 8 </ANSWER>",
                Number(8),
            ),
            ("From 3 rows, $\\boxed{1{,}200}$.", Number(1200)),
            ("\\boxed{\\text{7}}; I hope the answer is clear", Number(7)),
            ("The answer is 6. No: \\boxed{7}", Number(7)),
            (
                "\\boxed{6}, but the final answer is 7, as 6 dies",
                Number(7),
            ),
            ("3 rows. **Answer:** **7**", Number(7)),
            ("Answer: 7\n- 3 rows", Number(7)),
            ("6 or 7", Unreadable),
            ("the answer is 6 or 7", Unreadable),
            ("the answer is 3 + 4", Unreadable),
            ("The answer is not 7", Unreadable),
            ("<answer>6, 7</answer>", Unreadable),
            ("7 <answer>dunno</answer>", Unreadable),
            ("<answer>7", Unreadable),
            ("\\boxed{\\frac{14}{2}}", Unreadable),
            ("minus 7", Unreadable),
            ("no idea", Unreadable),
            ("  ", Nothing),
        ];
        for (reply, expected) in cases {
            assert_eq!(Claim::from_text(reply).said, expected, "{reply}");
        }
        assert_eq!(
            Claim::from_text("right, down"),
            Claim::default().with_route("RD".parse().unwrap())
        );
    }
}
