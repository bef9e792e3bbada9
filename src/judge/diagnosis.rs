//! Holds a program's answers against those of the known mistakes.

use super::case::{Case, Failure, Outcome};
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::consistent_with;
use crate::error::Result;
use crate::grade::gradebook::LikelyMistake;
use crate::runtime::engine::Engine;
use crate::solve::Solver;

/// One wrong answer is too easily some mistake's by chance.
const LEAST_EXPLAINED: u64 = 2;

#[derive(Default)]
pub(crate) struct Diagnosis {
    /// The mistakes that give every answer that the program gave, if one was wrong.
    pub consistent_with: Vec<Mistake>,
    pub likely_mistake: Option<LikelyMistake>,
}

/// How the answers of a program and of one mistake compare.
#[derive(Clone, Copy, Default)]
struct Fit {
    both_right: u64,
    /// With the same number.
    both_wrong: u64,
    only_mistake_wrong: u64,
    /// The program's other wrong answers.
    unexplained: u64,
}

impl Fit {
    fn differences(self) -> u64 {
        self.only_mistake_wrong + self.unexplained
    }

    /// A program follows its method on every dungeon, and most methods are right on the easy ones.
    /// So those where either is wrong decide, and the two must agree on three quarters of them.
    fn is_close(self) -> bool {
        self.both_wrong >= LEAST_EXPLAINED
            && self.both_wrong >= 3 * self.differences()
            && (self.both_right > self.only_mistake_wrong || self.only_mistake_wrong == 0)
    }
}

impl Diagnosis {
    pub(super) fn of(
        engine: &Engine,
        cases: &[Case],
        outcomes: &[Outcome],
        failure: &Failure,
    ) -> Result<Self> {
        let answers = || {
            let results = cases.iter().zip(outcomes);
            results.filter_map(|(case, outcome)| Some((case, answer(outcome, case)?)))
        };
        if answers().all(|(case, answer)| answer == case.min_health) {
            return Ok(Self::default());
        }
        let mut solver = Solver::new(engine);
        let mut mistakes_that_give = |case: &Case, answer| {
            consistent_with(&case.grid.view(), case.min_health, answer, &mut solver)
        };
        let mut fits = [Fit::default(); Mistake::COUNT];
        for (case, answer) in answers() {
            let matching = mistakes_that_give(case, answer)?;
            let is_right = answer == case.min_health;
            for (mistake, fit) in Mistake::all().zip(&mut fits) {
                match (is_right, matching.contains(&mistake)) {
                    (true, true) => fit.both_right += 1,
                    (true, false) => fit.only_mistake_wrong += 1,
                    (false, true) => fit.both_wrong += 1,
                    (false, false) => fit.unexplained += 1,
                }
            }
        }

        let fit = |mistake: &Mistake| fits[mistake.index()];
        let mut suspects: Vec<_> = Mistake::all().collect();
        suspects.retain(|mistake| fit(mistake).differences() == 0);
        // The shrunk failure is evidence too, though it is not one of the cases that are counted.
        if let Some(answer) = answer(&failure.outcome, &failure.case) {
            let matching = mistakes_that_give(&failure.case, answer)?;
            suspects.retain(|mistake| matching.contains(mistake));
        }
        let close = Mistake::all().filter(|mistake| fit(mistake).is_close());
        let closest = close.min_by_key(|mistake| fit(mistake).differences());
        Ok(Self {
            consistent_with: suspects,
            likely_mistake: closest.map(|mistake| LikelyMistake {
                mistake,
                explains: fit(&mistake).both_wrong,
            }),
        })
    }
}

/// `None` if the outcome says nothing of the method: it is no number, or the dungeon has no rooms.
fn answer(outcome: &Outcome, case: &Case) -> Option<i64> {
    match *outcome {
        Outcome::Answered(answer) if !case.grid.shape.is_empty() => Some(answer),
        _ => None,
    }
}
