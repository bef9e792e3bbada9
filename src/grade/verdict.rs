//! Holds a claim against a dungeon.

use std::fmt;

use super::claim::{Claim, Said};
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::consistent_with;
use crate::error::Result;
use crate::grid::Rect;
use crate::grid::cells::Cells;
use crate::grid::route::Route;
use crate::grid::source::Source;
use crate::solve::Solver;

/// What became of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// The number is equal, and the route survives on the least health, as far as each is claimed.
    Correct,
    /// The number or the route is not.
    Wrong,
    /// Nothing is claimed.
    Missing,
    /// It is not clear what is claimed.
    Unreadable,
}

impl Verdict {
    /// The name in results.
    pub fn name(self) -> &'static str {
        ["correct", "wrong", "missing", "unreadable"][self as usize]
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A verdict and its reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grade {
    /// What became of the claim.
    pub verdict: Verdict,
    /// The number that was claimed, if it is a 64-bit integer.
    pub claimed: Option<i64>,
    /// The right answer.
    pub min_health: i64,
    /// The known mistakes that give the claimed number, if that is wrong.
    pub consistent_with: Vec<Mistake>,
    /// Why the claim is wrong, where the numbers do not show it.
    pub reason: Option<String>,
}

#[inline(always)]
pub(crate) fn grade(
    source: &dyn Source,
    min_health: i64,
    claim: &Claim,
    solver: &mut Solver<'_>,
) -> Result<Grade> {
    let claimed = if let Said::Number(number) = claim.said {
        Some(number)
    } else {
        None
    };
    let mut grade = Grade {
        verdict: Verdict::Wrong,
        claimed,
        min_health,
        consistent_with: Vec::new(),
        reason: None,
    };
    match (claim.said, &claim.route) {
        (Said::Unreadable, _) => grade.verdict = Verdict::Unreadable,
        (Said::Nothing, None) => grade.verdict = Verdict::Missing,
        (Said::Nothing, Some(route)) if route.as_str().is_empty() && source.shape().cells() > 1 => {
            grade.verdict = Verdict::Missing
        }
        (Said::OtherNumber, _) => {
            grade.reason = Some("the claim is not a whole 64-bit number".to_owned())
        }
        (Said::Number(number), _) if number != min_health => {
            grade.consistent_with = consistent_with(source, min_health, number, solver)?
        }
        (_, route) => {
            if let Some(route) = route.as_ref().filter(|route| !route.as_str().is_empty()) {
                grade.reason = replay(source, route, min_health)?;
            }
            if grade.reason.is_none() {
                grade.verdict = Verdict::Correct;
            }
        }
    }
    Ok(grade)
}

/// Walks a route, and says why it fails if it does.
fn replay(source: &dyn Source, route: &Route, start: i64) -> Result<Option<String>> {
    let shape = source.shape();
    let (rights, downs) = (
        route.as_str().matches('R').count(),
        route.as_str().matches('D').count(),
    );
    if (downs + 1, rights + 1) != (shape.rows, shape.cols) {
        let (wanted_rights, wanted_downs) =
            (shape.cols.saturating_sub(1), shape.rows.saturating_sub(1));
        return Ok(Some(format!(
            "the route goes {rights} right and {downs} down, but the last room is {wanted_rights} right and \
             {wanted_downs} down"
        )));
    }
    let (mut health, mut col, mut buffer) = (i128::from(start), 0, Cells::default());
    for (row, rights) in route.as_str().split('D').map(str::len).enumerate() {
        let rooms = source.fetch(
            &Rect {
                rows: row..row + 1,
                cols: col..col + rights + 1,
            },
            &mut buffer,
        )?;
        for step in 0..=rights {
            health += i128::from(rooms.get(0, step));
            if health <= 0 {
                return Ok(Some(format!(
                    "on the claimed route a knight with {start} dies in row {}, column {}",
                    row + 1,
                    col + step + 1
                )));
            }
        }
        col += rights;
    }
    Ok(None)
}
