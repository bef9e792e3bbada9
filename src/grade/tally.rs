//! What grading counts. Each chunk fills an [`Evaluation`] of its own, and they are added up.

use std::collections::BTreeMap;

use super::claim::{Doubt, Said};
use super::estimate::{Outcome, Outcomes, Paired};
use super::evidence::Evidence;
use super::gradebook::LikelyMistake;
use super::group::{Group, GroupBy};
use super::verdict::{Grade, Verdict};
use crate::analysis::mistakes::Mistake;

/// Up to this many submissions are each compared with each. More are compared with the first.
const MAX_ALL_PAIRS: usize = 6;
/// It takes so many wrong answers to name a mistake, if all of them are 1.
const ENOUGH_ONES: u64 = 10;

/// What the user asks to know.
#[derive(Clone, Debug, Default)]
pub(crate) struct Questions {
    pub by: Vec<GroupBy>,
    pub pass_at: Vec<usize>,
    /// Whether the known mistakes are tried on every puzzle, which takes longer than solving it.
    pub tries_shortcuts: bool,
    /// Whether submissions are compared in pairs. That takes all to have the same puzzles.
    pub compares: bool,
}

impl Questions {
    /// Students are not compared. A teacher's report shows which puzzles were hard.
    pub fn suit_class(&mut self) {
        self.compares = false;
        let by_puzzle = GroupBy::Puzzle;
        if self.tries_shortcuts && !self.by.contains(&by_puzzle) {
            self.by.push(by_puzzle);
        }
    }
}

/// A set of known mistakes, one bit each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mistakes(u64);

impl Mistakes {
    pub fn of(mistakes: &[Mistake]) -> Self {
        let bits = mistakes.iter().map(|mistake| 1 << mistake.index());
        Self(bits.sum())
    }

    #[inline]
    fn count_into(self, counts: &mut [u64; Mistake::COUNT]) {
        let mut bits = self.0;
        while bits != 0 {
            counts[bits.trailing_zeros() as usize] += 1;
            bits &= bits - 1;
        }
    }
}

/// What is known of a puzzle, whoever answers it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// One for each of [`Questions::by`].
    pub groups: Vec<Group>,
    /// The mistakes that happen to give the right answer, if they were tried.
    pub lucky: Mistakes,
    pub first_room_is_right: bool,
}

/// One graded reply.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub submission: usize,
    pub verdict: Verdict,
    said: Said,
    consistent_with: Mistakes,
}

impl Sample {
    #[inline]
    pub fn new(submission: usize, said: Said, grade: &Grade) -> Self {
        Self {
            submission,
            verdict: grade.verdict,
            said,
            consistent_with: Mistakes::of(&grade.consistent_with),
        }
    }
}

/// The counts of one submission, over all puzzles or over a group.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// Of samples, as are all but the last two.
    verdicts: [u64; 4],
    doubts: [u64; Doubt::ALL.len()],
    pub failed_requests: u64,
    /// Correct with no number given.
    pub by_route: u64,
    /// How many wrong answers each mistake gives too, and how many right ones.
    explains_wrong: [u64; Mistake::COUNT],
    explains_right: [u64; Mistake::COUNT],
    /// The wrong answers that are 1.
    wrong_ones: u64,
    pub outcomes: Outcomes,
    majorities: u64,
}

impl Tally {
    #[inline]
    fn add(&mut self, facts: &Facts, samples: &[Sample]) -> Outcome {
        let mut outcome = Outcome {
            samples: samples.len(),
            correct: 0,
        };
        for sample in samples {
            self.verdicts[sample.verdict as usize] += 1;
            match (sample.verdict, sample.said) {
                (Verdict::Correct, Said::Number(_)) => {
                    outcome.correct += 1;
                    facts.lucky.count_into(&mut self.explains_right);
                }
                (Verdict::Correct, _) => {
                    outcome.correct += 1;
                    self.by_route += 1;
                }
                (Verdict::Unreadable, Said::Unreadable(doubt)) => self.doubts[doubt as usize] += 1,
                (_, Said::Failed) => self.failed_requests += 1,
                (_, said) => {
                    sample.consistent_with.count_into(&mut self.explains_wrong);
                    if said == Said::Number(1) {
                        self.wrong_ones += 1;
                    }
                }
            }
        }
        self.outcomes.add(outcome, 1);
        if has_majority(outcome, samples) {
            self.majorities += 1;
        }
        outcome
    }

    pub fn merge(&mut self, other: &Self) {
        add_each(&mut self.verdicts, &other.verdicts);
        add_each(&mut self.doubts, &other.doubts);
        add_each(&mut self.explains_wrong, &other.explains_wrong);
        add_each(&mut self.explains_right, &other.explains_right);
        self.failed_requests += other.failed_requests;
        self.by_route += other.by_route;
        self.wrong_ones += other.wrong_ones;
        self.outcomes.merge(&other.outcomes);
        self.majorities += other.majorities;
    }

    pub fn total(&self) -> u64 {
        self.verdicts.iter().sum()
    }

    pub fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    /// The wrong, the missing and the unreadable.
    pub fn failures(&self) -> [u64; 3] {
        [Verdict::Wrong, Verdict::Missing, Verdict::Unreadable].map(|verdict| self.count(verdict))
    }

    pub fn unreadable_for(&self, doubt: Doubt) -> u64 {
        self.doubts[doubt as usize]
    }

    pub fn has_samples(&self) -> bool {
        self.outcomes.most_samples() > 1
    }

    /// The share of puzzles whose most frequent answer is right.
    pub fn majority(&self) -> f64 {
        self.majorities as f64 / self.outcomes.puzzles().max(1) as f64
    }

    pub fn likely_mistake(&self) -> Option<LikelyMistake> {
        let wrong = self.count(Verdict::Wrong);
        // Several methods give 1 for most dungeons, and so does anyone who only guesses.
        if self.wrong_ones == wrong && wrong < ENOUGH_ONES {
            return None;
        }
        let evidence = Evidence {
            wrong,
            right: self.count(Verdict::Correct) - self.by_route,
            explains_wrong: &self.explains_wrong,
            explains_right: &self.explains_right,
        };
        evidence.likely_mistake()
    }
}

/// Whether the right answer has more votes than any other. A reply with no answer has no vote.
#[inline]
fn has_majority(outcome: Outcome, samples: &[Sample]) -> bool {
    if outcome.correct == 0 || 2 * outcome.correct > outcome.samples {
        return outcome.correct > 0;
    }
    let mut numbers = Vec::new();
    let mut most_votes = 0;
    for sample in samples {
        match (sample.verdict, sample.said) {
            (Verdict::Wrong, Said::Number(number)) => numbers.push(number),
            (Verdict::Wrong, _) => most_votes = 1,
            _ => {}
        }
    }
    numbers.sort_unstable();
    for votes in numbers.chunk_by(|one, other| one == other) {
        most_votes = most_votes.max(votes.len());
    }
    outcome.correct > most_votes
}

fn add_each(counts: &mut [u64], more: &[u64]) {
    for (count, more) in counts.iter_mut().zip(more) {
        *count += more;
    }
}

/// How many puzzles each shortcut gets right.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shortcuts {
    pub puzzles: u64,
    pub first_room: u64,
    pub mistakes: [u64; Mistake::COUNT],
}

/// Two submissions on the same puzzles.
#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub first: usize,
    pub second: usize,
    pub paired: Paired,
}

/// For each group, a tally for each submission.
pub(crate) type Breakdown = BTreeMap<Group, Vec<Tally>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Evaluation {
    /// One for each submission.
    pub tallies: Vec<Tally>,
    /// One for each of [`Questions::by`].
    pub breakdowns: Vec<Breakdown>,
    pub shortcuts: Shortcuts,
    pub comparisons: Vec<Comparison>,
    /// Those of the puzzle that is being added.
    outcomes: Vec<Outcome>,
}

impl Evaluation {
    pub fn new(submissions: usize, questions: &Questions) -> Self {
        let firsts = if !questions.compares {
            0
        } else if submissions <= MAX_ALL_PAIRS {
            submissions
        } else {
            1
        };
        let mut comparisons = Vec::new();
        for first in 0..firsts {
            comparisons.extend((first + 1..submissions).map(|second| Comparison {
                first,
                second,
                paired: Paired::default(),
            }));
        }
        Self {
            tallies: vec![Tally::default(); submissions],
            breakdowns: vec![Breakdown::new(); questions.by.len()],
            comparisons,
            ..Self::default()
        }
    }

    /// Adds a puzzle. The samples are in the order of the submissions, at least one for each whose
    /// puzzle it is.
    #[inline]
    pub fn add(&mut self, facts: &Facts, samples: &[Sample]) {
        let by_submission = || samples.chunk_by(|one, other| one.submission == other.submission);
        self.outcomes.clear();
        for samples in by_submission() {
            let tally = &mut self.tallies[samples[0].submission];
            self.outcomes.push(tally.add(facts, samples));
        }
        for Comparison {
            first,
            second,
            paired,
        } in &mut self.comparisons
        {
            paired.add(self.outcomes[*first], self.outcomes[*second]);
        }
        for (breakdown, group) in self.breakdowns.iter_mut().zip(&facts.groups) {
            let tallies = breakdown.entry(group.clone()).or_default();
            tallies.resize_with(self.tallies.len(), Tally::default);
            for samples in by_submission() {
                tallies[samples[0].submission].add(facts, samples);
            }
        }
        self.shortcuts.puzzles += 1;
        if facts.first_room_is_right {
            self.shortcuts.first_room += 1;
        }
        facts.lucky.count_into(&mut self.shortcuts.mistakes);
    }

    pub fn merge(&mut self, other: &Self) {
        merge_each(&mut self.tallies, &other.tallies);
        for (breakdown, more) in self.breakdowns.iter_mut().zip(&other.breakdowns) {
            for (group, tallies) in more {
                merge_each(breakdown.entry(group.clone()).or_default(), tallies);
            }
        }
        for (comparison, more) in self.comparisons.iter_mut().zip(&other.comparisons) {
            comparison.paired.merge(&more.paired);
        }
        self.shortcuts.puzzles += other.shortcuts.puzzles;
        self.shortcuts.first_room += other.shortcuts.first_room;
        add_each(&mut self.shortcuts.mistakes, &other.shortcuts.mistakes);
    }
}

/// Adds each submission's tally to its own.
pub(crate) fn merge_each(tallies: &mut Vec<Tally>, more: &[Tally]) {
    tallies.resize_with(tallies.len().max(more.len()), Tally::default);
    for (tally, more) in tallies.iter_mut().zip(more) {
        tally.merge(more);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tally of one puzzle whose answer is 7. A claim of 0 stands for an unreadable one.
    fn tally(claims: &[i64]) -> Tally {
        let sample = |&number: &i64| Sample {
            submission: 0,
            verdict: match number {
                7 => Verdict::Correct,
                0 => Verdict::Unreadable,
                _ => Verdict::Wrong,
            },
            said: Said::Number(number),
            consistent_with: Mistakes::default(),
        };
        let mut tally = Tally::default();
        tally.add(
            &Facts::default(),
            &Vec::from_iter(claims.iter().map(sample)),
        );
        tally
    }

    #[test]
    fn the_majority_is_the_most_frequent_answer_and_a_tie_is_wrong() {
        assert_eq!(tally(&[7, 7, 5, 6, 8]).majority(), 1.0);
        assert_eq!(tally(&[7, 0, 0]).majority(), 1.0);
        assert_eq!(tally(&[7, 6, 7, 6]).majority(), 0.0);
        assert_eq!(tally(&[7, 6]).majority(), 0.0);
        assert_eq!(tally(&[0]).majority(), 0.0);
    }
}
