//! Tasks that write no rows, but gather something from the records: for `audit`, `show` and `judge`.

use crate::analysis::audit::{Finding, Limits};
use crate::error::{Error, Printable, Result, excerpt};
use crate::grade::claim::{Claim, Said};
use crate::grid::source::Source;
use crate::job::{Task, Worker};
use crate::read::names::{LABELS, rank};
use crate::read::record::RecordView;
use crate::runtime::large::Use;
use crate::solve::{self, Solver};

/// Gathers what the function makes of each record.
pub(crate) struct Gather<F>(pub F);

impl<T: Send, F: Fn(&RecordView<'_>, &mut Solver<'_>) -> Result<Option<T>> + Sync> Task
    for Gather<F>
{
    type Tally = Vec<T>;

    fn run(
        &self,
        record: &RecordView<'_>,
        worker: &mut Worker<'_>,
        gathered: &mut Vec<T>,
    ) -> Result<()> {
        gathered.extend(self.0(record, &mut worker.solver)?);
        Ok(())
    }
}

/// Gathers the id of every record, with what the function makes of its dungeon or why that failed.
pub(crate) struct Outcomes<F>(pub F);

impl<T: Send, F: Fn(&dyn Source, &mut Solver<'_>) -> Result<T> + Sync> Task for Outcomes<F> {
    type Tally = Vec<(String, Result<T>)>;

    fn large_use(&self) -> Use {
        Use::Answer(solve::climb)
    }

    fn run(
        &self,
        record: &RecordView<'_>,
        worker: &mut Worker<'_>,
        outcomes: &mut Self::Tally,
    ) -> Result<()> {
        let outcome = self.0(record.dungeon()?.source(), &mut worker.solver)?;
        outcomes.push((record.id().into_owned(), Ok(outcome)));
        Ok(())
    }

    fn reject(&self, record: &RecordView<'_>, error: &Error, outcomes: &mut Self::Tally) {
        outcomes.push((record.id().into_owned(), Err(error.clone())));
    }
}

/// What a record adds to an audit. Every label is checked, or only the field that `claim` names.
pub(crate) fn finding(
    record: &RecordView<'_>,
    claim: Option<&str>,
    limits: &Limits,
    solver: &mut Solver<'_>,
) -> Result<Finding> {
    /// Under these names, words are something other than an answer.
    const VAGUE: &[&str] = &["label", "target", "result"];
    let is_label = |name: &[u8]| {
        claim.map_or_else(
            || rank(LABELS, name).is_some(),
            |claim| name.eq_ignore_ascii_case(claim.as_bytes()),
        )
    };
    let labels = record
        .fields()
        .filter(|(name, _)| is_label(name))
        .filter_map(|(name, value)| match Claim::from_value(value).said {
            Said::Number(number) => Some(Ok(number)),
            Said::Nothing => None,
            Said::Unreadable(_) if claim.is_none() && rank(VAGUE, name).is_some() => None,
            _ => Some(Err(excerpt(value.bytes()))),
        });
    let name = || {
        format!(
            "{} ({})",
            Printable(&record.id().chars().take(40).collect::<String>()),
            record.place()
        )
    };
    Finding::of(
        record.dungeon()?.source(),
        &Vec::from_iter(labels),
        limits,
        name,
        solver,
    )
}
