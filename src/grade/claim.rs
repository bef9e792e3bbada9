//! What somebody says the answer is.

use super::harness;
use super::reply::{self, Finish};
use crate::grid::route::Route;
use crate::read::value::Value;
use crate::text::number::{self, NumberError};

/// The number of a claim, or why it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Said {
    #[default]
    Nothing,
    /// The request for the reply failed.
    Failed,
    Number(i64),
    /// A fraction, or a number past 64 bits: clear, and never right.
    OtherNumber,
    Unreadable(Doubt),
}

impl From<Result<i64, NumberError>> for Said {
    fn from(number: Result<i64, NumberError>) -> Self {
        match number {
            Ok(number) => Self::Number(number),
            Err(NumberError::Fraction | NumberError::OutOfRange | NumberError::TooLong) => {
                Self::OtherNumber
            }
            Err(_) => Self::Unreadable(Doubt::SeveralNumbers),
        }
    }
}

/// Why a claim is unreadable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    CutOff,
    OnlyThinking,
    TwoCandidates,
    SeveralNumbers,
    NoNumber,
    NotPlain,
    Refused,
    BadRoute,
    Duplicate,
    BadRecord,
    UnknownShape,
}

impl Doubt {
    /// Each at the place that `as usize` gives it.
    pub const ALL: [Self; 11] = [
        Self::CutOff,
        Self::OnlyThinking,
        Self::TwoCandidates,
        Self::SeveralNumbers,
        Self::NoNumber,
        Self::NotPlain,
        Self::Refused,
        Self::BadRoute,
        Self::Duplicate,
        Self::BadRecord,
        Self::UnknownShape,
    ];

    /// The `reason` in results.
    pub fn reason(self) -> &'static str {
        match self {
            Self::CutOff => "cut off before a closed answer",
            Self::OnlyThinking => "only thinking",
            Self::TwoCandidates => "two candidates",
            Self::SeveralNumbers => "several numbers, and none is marked as the answer",
            Self::NoNumber => "no number",
            Self::NotPlain => "the number is denied, blurred or part of a sum",
            Self::Refused => "the model refused",
            Self::BadRoute => "the route is not moves right and down",
            Self::Duplicate => "two different answers to one puzzle",
            Self::BadRecord => "its record is damaged",
            Self::UnknownShape => "the value holds no reply in a known shape",
        }
    }
}

/// What a claim must hold to be correct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Require {
    /// A number, a route or both; all that is given must be right.
    #[default]
    #[cfg_attr(feature = "cli", value(skip))]
    Either,
    /// The number; a route is ignored.
    Number,
    /// A route; a number is ignored.
    Route,
    /// The number and a route.
    Both,
}

impl Require {
    pub fn needs_number(self) -> bool {
        matches!(self, Self::Number | Self::Both)
    }

    pub fn needs_route(self) -> bool {
        matches!(self, Self::Route | Self::Both)
    }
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
/// assert_eq!(verdict("<think>The answer is 7.</think>")?, Verdict::Unreadable);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    pub(crate) said: Said,
    pub(crate) route: Option<Box<Route>>,
}

impl Claim {
    pub(crate) const NOTHING: Self = Self::saying(Said::Nothing);

    /// A claim of this least health.
    pub fn from_number(min_health: i64) -> Self {
        Self::saying(Said::Number(min_health))
    }

    /// Reads a reply as the command does.
    ///
    /// Thinking is left out. The answer is then the last `<answer>` tag, `\boxed{}`, `####` or JSON
    /// field, else the last phrase such as "the answer is", else the only number. A reply that
    /// offers two candidates is unreadable. One that gives moves and no number claims a route.
    pub fn from_text(text: &str) -> Self {
        reply::read(text, Finish::Complete, Require::Either)
    }

    /// Reads a reply that ran out of tokens. Only a closed mark, such as `<answer>7</answer>`, counts.
    pub fn from_cut_off_text(text: &str) -> Self {
        reply::read(text, Finish::CutOff, Require::Either)
    }

    /// Also claims that this route survives on the least health.
    #[must_use]
    pub fn with_route(self, route: Route) -> Self {
        Self {
            route: Some(Box::new(route)),
            ..self
        }
    }

    #[inline]
    pub(crate) const fn saying(said: Said) -> Self {
        Self { said, route: None }
    }

    pub(crate) const fn unreadable(doubt: Doubt) -> Self {
        Self::saying(Said::Unreadable(doubt))
    }

    /// The one claim in a number, a text or a chat.
    #[inline(always)]
    pub(crate) fn from_value(value: Value<'_>) -> Self {
        if let Some(number) = plain_number(value) {
            return Self::from_number(number);
        }
        match &harness::replies_in(value)[..] {
            [only] => only.claim(Require::Either),
            _ => Self::unreadable(Doubt::TwoCandidates),
        }
    }

    /// Adds the route in a field of its own.
    pub(crate) fn and_route(self, value: Option<Value<'_>>) -> Self {
        let Some(value) = value.filter(|value| !value.is_null()) else {
            return self;
        };
        match value.text().parse() {
            Ok(route) => self.with_route(route),
            Err(_) => Self::unreadable(Doubt::BadRoute),
        }
    }

    /// Whether there is a number or a route, right or wrong.
    pub(crate) fn is_clear(&self) -> bool {
        match self.said {
            Said::Number(_) | Said::OtherNumber => true,
            Said::Nothing => self.route.is_some(),
            Said::Failed | Said::Unreadable(_) => false,
        }
    }
}

/// The value of a field that is a few digits and nothing else, as most labels are.
#[inline(always)]
pub(crate) fn plain_number(value: Value<'_>) -> Option<i64> {
    match value {
        Value::Json([b'"', text @ .., b'"']) | Value::Json(text) | Value::Text(text) => {
            number::plain(text)
        }
        _ => None,
    }
}
