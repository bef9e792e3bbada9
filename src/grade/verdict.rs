//! Holds a claim against a dungeon.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::claim::{Claim, Require, Said};
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::consistent_with;
use crate::error::Result;
use crate::grid::route::Route;
use crate::grid::source::Source;
use crate::solve::{Solver, verify};

/// What became of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Why the claim is not correct, where the numbers do not show it.
    pub reason: Option<String>,
}

/// Everything that the claim holds must be right.
#[inline(always)]
pub(crate) fn grade(
    source: &dyn Source,
    min_health: i64,
    claim: &Claim,
    solver: &mut Solver<'_>,
) -> Result<Grade> {
    let mut grade = Grade {
        verdict: Verdict::Wrong,
        claimed: None,
        min_health,
        consistent_with: Vec::new(),
        reason: None,
    };
    if let Said::Number(number) = claim.said {
        grade.claimed = Some(number);
    }
    match claim.said {
        Said::Unreadable(doubt) => {
            grade.verdict = Verdict::Unreadable;
            grade.reason = Some(doubt.reason().to_owned());
        }
        Said::Failed => {
            grade.verdict = Verdict::Missing;
            grade.reason = Some("the request failed".to_owned());
        }
        Said::Nothing if !has_route(claim, source) => grade.verdict = Verdict::Missing,
        Said::OtherNumber => {
            grade.reason = Some("the claim is not a whole 64-bit number".to_owned());
        }
        Said::Number(number) if number != min_health => {
            grade.consistent_with = consistent_with(source, min_health, number, solver)?;
        }
        Said::Number(_) | Said::Nothing => {
            if let Some(route) = &claim.route
                && !route.as_str().is_empty()
            {
                grade.reason = replay(source, route, min_health)?;
            }
            if grade.reason.is_none() {
                grade.verdict = Verdict::Correct;
            }
        }
    }
    Ok(grade)
}

/// Only what is required counts, and a claim that lacks it is missing.
pub(crate) fn grade_required(
    source: &dyn Source,
    min_health: i64,
    claim: &Claim,
    require: Require,
    solver: &mut Solver<'_>,
) -> Result<Grade> {
    // One room has no moves to give, so its number stands for them.
    let needs_route = require.needs_route() && source.shape().cells() > 1;
    let mut counted = claim.clone();
    match require {
        Require::Number => counted.route = None,
        Require::Route if needs_route && has_route(claim, source) => counted.said = Said::Nothing,
        _ => {}
    }
    let mut grade = grade(source, min_health, &counted, solver)?;

    let lacks_number = require.needs_number() && claim.said == Said::Nothing;
    let lacks_route = needs_route && !has_route(claim, source);
    let is_wrong_anyway = require == Require::Both && grade.verdict == Verdict::Wrong;
    if claim.is_clear() && (lacks_number || lacks_route) && !is_wrong_anyway {
        let lacking = if lacks_number { "number" } else { "route" };
        grade.verdict = Verdict::Missing;
        grade.consistent_with.clear();
        grade.reason = Some(format!("a {lacking} is required"));
    }
    Ok(grade)
}

/// No moves at all are a route only through a single room.
fn has_route(claim: &Claim, source: &dyn Source) -> bool {
    claim
        .route
        .as_ref()
        .is_some_and(|route| !route.as_str().is_empty() || source.shape().cells() <= 1)
}

/// Walks a route, and says why it fails if it does.
fn replay(source: &dyn Source, route: &Route, start: i64) -> Result<Option<String>> {
    let shape = source.shape();
    let rights = route.as_str().matches('R').count();
    let downs = route.as_str().matches('D').count();
    if downs + 1 != shape.rows || rights + 1 != shape.cols {
        return Ok(Some(format!(
            "the route goes {rights} right and {downs} down, but the last room is {} right and {} down",
            shape.cols.saturating_sub(1),
            shape.rows.saturating_sub(1)
        )));
    }
    let death = |(row, col): (usize, usize)| {
        format!(
            "on the claimed route a knight with {start} dies in row {}, column {}",
            row + 1,
            col + 1
        )
    };
    Ok(verify::fatal_room(source, route, start)?.map(death))
}
