//! Scores, and how sure they are. The puzzle is the unit: its samples are not independent.

/// The normal quantile for 95%.
const Z: f64 = 1.959_963_984_540_054;

/// An estimate with its bounds at 95%.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// Wilson's interval for a share of `trials`.
pub(crate) fn wilson(share: f64, trials: f64) -> Interval {
    let pull = Z * Z / trials;
    let centre = share + pull / 2.0;
    let radius = Z * ((share * (1.0 - share) + pull / 4.0) / trials).sqrt();
    Interval {
        value: share,
        low: ((centre - radius) / (1.0 + pull)).clamp(0.0, share),
        high: ((centre + radius) / (1.0 + pull)).clamp(share, 1.0),
    }
}

/// How one puzzle went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Outcome {
    /// At least one.
    pub samples: usize,
    pub correct: usize,
}

impl Outcome {
    pub fn share(self) -> f64 {
        self.correct as f64 / self.samples as f64
    }

    /// The chance that `k` of the samples hold a correct one: `1 - C(n - c, k) / C(n, k)`. With
    /// fewer than `k` samples, all are taken.
    fn pass_at(self, k: usize) -> f64 {
        let wrong = self.samples - self.correct;
        let all_wrong: f64 = (0..k.min(self.samples))
            .map(|drawn| wrong.saturating_sub(drawn) as f64 / (self.samples - drawn) as f64)
            .product();
        1.0 - all_wrong
    }
}

/// How many puzzles had each outcome. It is sorted and holds only integers, so no estimate depends
/// on the order in which the threads finished.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcomes(Vec<(Outcome, u64)>);

impl Outcomes {
    #[inline]
    pub fn add(&mut self, outcome: Outcome, puzzles: u64) {
        match self.0.binary_search_by_key(&outcome, |(known, _)| *known) {
            Ok(index) => self.0[index].1 += puzzles,
            Err(index) => self.0.insert(index, (outcome, puzzles)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for &(outcome, puzzles) in &other.0 {
            self.add(outcome, puzzles);
        }
    }

    pub fn puzzles(&self) -> u64 {
        self.count(|_| true)
    }

    /// How many puzzles' outcomes pass the test.
    pub fn count(&self, test: impl Fn(Outcome) -> bool) -> u64 {
        let passing = self.0.iter().filter(|(outcome, _)| test(*outcome));
        passing.map(|(_, puzzles)| puzzles).sum()
    }

    pub fn most_samples(&self) -> usize {
        self.0.last().map_or(0, |(outcome, _)| outcome.samples)
    }

    fn mean(&self, value: impl Fn(Outcome) -> f64) -> f64 {
        let weighted = |&(outcome, puzzles): &(Outcome, u64)| value(outcome) * puzzles as f64;
        self.0.iter().map(weighted).sum::<f64>() / self.puzzles() as f64
    }

    /// The mean over puzzles, with Wilson's interval for as many independent trials as would give
    /// the same standard error as these, clustered by puzzle. With one sample each, those are the
    /// puzzles themselves.
    pub fn score(&self) -> Option<Interval> {
        if self.0.is_empty() {
            return None;
        }
        let puzzles = self.puzzles() as f64;
        let samples = self.mean(|outcome| outcome.samples as f64) * puzzles;
        let mean = self.mean(Outcome::share);
        let squared_error = self.mean(|outcome| (outcome.share() - mean).powi(2)) / puzzles;
        let is_unanimous = mean == 0.0 || mean == 1.0;
        let trials = if is_unanimous {
            puzzles
        } else {
            (mean * (1.0 - mean) / squared_error).min(samples)
        };
        Some(wilson(mean, trials))
    }

    /// Nothing, if no puzzle has `k` samples.
    pub fn pass_at(&self, k: usize) -> Option<f64> {
        (k <= self.most_samples()).then(|| self.mean(|outcome| outcome.pass_at(k)))
    }
}

/// The differences between two submissions' shares, puzzle by puzzle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Paired {
    pub wins: u64,
    pub losses: u64,
    pub ties: u64,
    /// In units of `1 / SCALE`, so that the order of adding makes no difference.
    sum: i128,
    sum_of_squares: i128,
}

/// Which of two submissions is better, as far as the puzzles show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    First,
    Second,
    Unclear,
}

impl Paired {
    const SCALE: f64 = (1u64 << 32) as f64;

    pub fn add(&mut self, first: Outcome, second: Outcome) {
        let difference = i128::from(((first.share() - second.share()) * Self::SCALE) as i64);
        match difference {
            1.. => self.wins += 1,
            0 => self.ties += 1,
            _ => self.losses += 1,
        }
        self.sum += difference;
        self.sum_of_squares += difference * difference;
    }

    pub fn merge(&mut self, other: &Self) {
        self.wins += other.wins;
        self.losses += other.losses;
        self.ties += other.ties;
        self.sum += other.sum;
        self.sum_of_squares += other.sum_of_squares;
    }

    /// The first's score less the second's. It takes two puzzles to tell a spread.
    pub fn difference(&self) -> Option<Interval> {
        let puzzles = (self.wins + self.losses + self.ties) as f64;
        if puzzles < 2.0 {
            return None;
        }
        let mean = self.sum as f64 / Self::SCALE / puzzles;
        let mean_square = self.sum_of_squares as f64 / Self::SCALE.powi(2) / puzzles;
        let radius = Z * ((mean_square - mean * mean).max(0.0) / (puzzles - 1.0)).sqrt();
        Some(Interval {
            value: mean,
            low: (mean - radius).max(-1.0),
            high: (mean + radius).min(1.0),
        })
    }

    /// A lead needs an interval that leaves out 0. Three wins of three give one with no width, so
    /// it also needs more wins than coin tosses would explain.
    pub fn lead(&self) -> Lead {
        let Some(difference) = self.difference() else {
            return Lead::Unclear;
        };
        // The sign test, with the correction for continuity.
        let margin = self.wins.abs_diff(self.losses) as f64 - 1.0;
        if margin <= Z * ((self.wins + self.losses) as f64).sqrt() {
            Lead::Unclear
        } else if difference.low > 0.0 {
            Lead::First
        } else if difference.high < 0.0 {
            Lead::Second
        } else {
            Lead::Unclear
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(samples: usize, correct: &[usize]) -> Outcomes {
        let mut outcomes = Outcomes::default();
        for &correct in correct {
            outcomes.add(Outcome { samples, correct }, 1);
        }
        outcomes
    }

    #[track_caller]
    fn assert_near(interval: Option<Interval>, expected: [f64; 3]) {
        let Interval { value, low, high } = interval.unwrap();
        for (got, expected) in [value, low, high].into_iter().zip(expected) {
            assert!((got - expected).abs() < 1e-6, "{interval:?}");
        }
    }

    // The expected values are SciPy's: `binomtest(..).proportion_ci(method="wilson")`, `sem`, and
    // for fractional trials the roots of the equation that defines Wilson's bounds.

    #[test]
    fn single_samples_get_wilsons_interval() {
        assert_near(
            outcomes(1, &[1, 0, 1, 0, 0, 0]).score(),
            [0.333_333, 0.096_771, 0.700_007],
        );
        assert_near(
            outcomes(1, &[0; 10]).score(),
            [0.000_000, 0.000_000, 0.277_533],
        );
        assert_near(
            outcomes(1, &[1; 10]).score(),
            [1.000_000, 0.722_467, 1.000_000],
        );
        assert_eq!(Outcomes::default().score(), None);
    }

    #[test]
    fn samples_are_clustered_by_puzzle() {
        assert_near(
            outcomes(4, &[4, 3, 1, 0, 0, 1]).score(),
            [0.375_000, 0.152_300, 0.667_083],
        );
        // Samples that always agree say no more than one each.
        assert_near(
            outcomes(8, &[8, 0, 8, 0, 0, 0]).score(),
            [0.333_333, 0.096_771, 0.700_007],
        );
        // Nor can they say more than if they were all independent.
        assert_near(
            outcomes(2, &[1; 5]).score(),
            [0.500_000, 0.236_593, 0.763_407],
        );
    }

    #[test]
    fn pass_at_k_is_the_share_of_subsets_with_a_correct_sample() {
        let samples = 6;
        for correct in 0..=samples {
            for k in 1..=samples {
                let subsets = (0u32..1 << samples).filter(|set| set.count_ones() as usize == k);
                let passing = subsets.clone().filter(|set| set % (1 << correct) != 0);
                let expected = passing.count() as f64 / subsets.count() as f64;
                let got = outcomes(samples, &[correct]).pass_at(k).unwrap();
                assert!((got - expected).abs() < 1e-12, "{correct} correct, k = {k}");
            }
        }
        assert_eq!(outcomes(samples, &[1]).pass_at(samples + 1), None);
    }

    fn paired(wins: usize, losses: usize, ties: usize) -> Paired {
        let outcome = |correct| Outcome {
            samples: 1,
            correct,
        };
        let mut paired = Paired::default();
        for (count, first, second) in [(wins, 1, 0), (losses, 0, 1), (ties, 1, 1)] {
            (0..count).for_each(|_| paired.add(outcome(first), outcome(second)));
        }
        paired
    }

    #[test]
    fn a_lead_needs_enough_puzzles() {
        assert_near(
            paired(20, 5, 75).difference(),
            [0.150_000, 0.056_045, 0.243_955],
        );
        assert_eq!(paired(20, 5, 75).lead(), Lead::First);
        assert_eq!(paired(5, 20, 75).lead(), Lead::Second);
        assert_eq!(paired(12, 8, 80).lead(), Lead::Unclear);
        // Five tosses all fall one way with a chance of 6%, and six with 3%.
        assert_eq!(paired(5, 0, 0).lead(), Lead::Unclear);
        assert_eq!(paired(6, 0, 0).lead(), Lead::First);
    }
}
