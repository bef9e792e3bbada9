//! What a data set's card says of one part: its tiers, its answers, and how well shortcuts do.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::rate::{self, Tier};
use crate::analysis::rooms::Rooms;
use crate::analysis::shortcuts::Shortcut;
use crate::error::Result;
use crate::grid::source::Source;
use crate::solve::Solver;

/// Longer answers are counted by their first digits, so that the counts stay few.
const SIGNIFICANT_DIGITS: u32 = 4;

/// Manifests of format 2 store it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub dungeons: u64,
    /// In the order of [`Tier::ALL`].
    pub tiers: [u64; Tier::ALL.len()],
    /// The dungeons that each of [`Shortcut::ALL`] gets right.
    pub shortcuts: [u64; Shortcut::ALL.len()],
    /// How often each answer comes, rounded down to [`SIGNIFICANT_DIGITS`].
    answers: BTreeMap<i64, u64>,
}

impl Scores {
    pub fn add(&mut self, source: &dyn Source, solver: &mut Solver<'_>) -> Result<()> {
        let answer = solver.min_health(source)?;
        let rooms = Rooms::of(source, solver.engine, &mut solver.wide_cells)?;
        let mut right_methods = Vec::new();
        for (shortcut, count) in Shortcut::ALL.into_iter().zip(&mut self.shortcuts) {
            if shortcut.gives(&rooms, answer)? != answer.into() {
                continue;
            }
            *count += 1;
            if let Shortcut::Method(method) = shortcut {
                right_methods.push(method);
            }
        }
        self.dungeons += 1;
        self.tiers[rate::tier(source, answer, &right_methods)? as usize] += 1;
        *self.answers.entry(rounded(answer)).or_default() += 1;
        Ok(())
    }

    pub fn merge(&mut self, other: &Self) {
        self.dungeons += other.dungeons;
        for (count, more) in self.tiers.iter_mut().zip(other.tiers) {
            *count += more;
        }
        for (count, more) in self.shortcuts.iter_mut().zip(other.shortcuts) {
            *count += more;
        }
        for (&answer, more) in &other.answers {
            *self.answers.entry(answer).or_default() += more;
        }
    }

    /// The least answer, the three quartiles and the greatest.
    pub fn spread(&self) -> [Option<i64>; 5] {
        [0, 1, 2, 3, 4].map(|quarters| {
            let rank = u128::from(self.dungeons.saturating_sub(1)) * quarters / 4;
            let mut passed = 0;
            let mut answers = self.answers.iter();
            let found = answers.find(|&(_, &count)| {
                passed += u128::from(count);
                passed > rank
            });
            found.map(|(&answer, _)| answer)
        })
    }

    /// The answer that comes most often, and how often. Of several it is the least.
    pub fn commonest(&self) -> Option<(i64, u64)> {
        let answers = self.answers.iter().rev();
        let (&answer, &count) = answers.max_by_key(|&(_, count)| count)?;
        Some((answer, count))
    }
}

fn rounded(answer: i64) -> i64 {
    let digits = answer.max(1).ilog10() + 1;
    let unit = 10i64.pow(digits.saturating_sub(SIGNIFICANT_DIGITS));
    answer / unit * unit
}
