//! When a known mistake may be named as the one that somebody makes.

use super::gradebook::LikelyMistake;
use crate::analysis::mistakes::Mistake;

/// One wrong number may be a slip, whichever method happens to give it too.
const MIN_EXPLAINED: u64 = 2;
/// Of the puzzles on which a method fails, one in so many may have been answered rightly.
const ONE_EXCEPTION_IN: u64 = 5;

/// Somebody's numbers, held against those of each known mistake.
pub(crate) struct Evidence<'a> {
    pub wrong: u64,
    pub right: u64,
    /// How many of the wrong answers each mistake gives too, and how many of the right ones.
    pub explains_wrong: &'a [u64; Mistake::COUNT],
    pub explains_right: &'a [u64; Mistake::COUNT],
}

impl Evidence<'_> {
    /// The mistake that fits the answers, if it fits them better than any other.
    pub fn likely_mistake(&self) -> Option<LikelyMistake> {
        let fitting: Vec<_> = Mistake::all()
            .filter(|&mistake| self.fits(mistake))
            .collect();
        let explained = |mistake: Mistake| {
            self.explains_wrong[mistake.index()] + self.explains_right[mistake.index()]
        };
        let most = fitting.iter().map(|&mistake| explained(mistake)).max()?;
        let mut best = fitting
            .into_iter()
            .filter(|&mistake| explained(mistake) == most);
        let (Some(mistake), None) = (best.next(), best.next()) else {
            return None;
        };
        Some(LikelyMistake {
            mistake,
            explains: self.explains_wrong[mistake.index()],
        })
    }

    fn fits(&self, mistake: Mistake) -> bool {
        let explained = self.explains_wrong[mistake.index()];
        let exceptions = self
            .right
            .saturating_sub(self.explains_right[mistake.index()]);
        let explains_wrong = explained >= MIN_EXPLAINED && 2 * explained > self.wrong;
        let explains_right = 2 * exceptions < self.right || exceptions == 0;
        let has_few_exceptions = ONE_EXCEPTION_IN * exceptions <= explained + exceptions;
        explains_wrong && explains_right && has_few_exceptions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each method is given with how many wrong and right answers it explains.
    fn named(wrong: u64, right: u64, methods: &[(&str, u64, u64)]) -> Option<&'static str> {
        let mut explains_wrong = [0; Mistake::COUNT];
        let mut explains_right = [0; Mistake::COUNT];
        for &(name, of_wrong, of_right) in methods {
            explains_wrong[Mistake::named(name).index()] = of_wrong;
            explains_right[Mistake::named(name).index()] = of_right;
        }
        let evidence = Evidence {
            wrong,
            right,
            explains_wrong: &explains_wrong,
            explains_right: &explains_right,
        };
        Some(evidence.likely_mistake()?.mistake.name())
    }

    #[test]
    fn a_method_that_gives_the_answers_is_named() {
        assert_eq!(
            named(3, 0, &[("zero-is-alive", 3, 0)]),
            Some("zero-is-alive")
        );
        assert_eq!(named(2, 1, &[("greedy", 2, 1)]), Some("greedy"));
        let two = [("greedy", 40, 55), ("worst-cell", 30, 55)];
        assert_eq!(named(45, 60, &two), Some("greedy"));
    }

    #[test]
    fn a_slip_a_tie_and_a_method_that_would_fail_elsewhere_are_not() {
        assert_eq!(named(1, 2, &[("greedy", 1, 2)]), None);
        assert_eq!(named(5, 0, &[("greedy", 2, 0)]), None);
        assert_eq!(named(2, 1, &[("greedy", 2, 1), ("no-clamp", 2, 1)]), None);
        assert_eq!(named(2, 3, &[("greedy", 2, 2)]), None);
        assert_eq!(named(10, 990, &[("forward-min-need", 10, 930)]), None);
    }
}
