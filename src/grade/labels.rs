//! The labels of a test set, for an audit.

use super::claim::{Claim, Said};
use crate::analysis::audit::{Finding, Limits};
use crate::error::{Printable, Result, excerpt};
use crate::read::names::{self, LABELS};
use crate::read::record::RecordView;
use crate::solve::Solver;

/// Under these names, words are something other than an answer.
const VAGUE: &[&str] = &["label", "target", "result"];

/// What a record adds to an audit. Every label is checked, or only the field that `claim` names.
pub(crate) fn finding(
    record: &RecordView<'_>,
    claim: Option<&str>,
    limits: &Limits,
    solver: &mut Solver<'_>,
) -> Result<Finding> {
    let mut labels = Vec::new();
    for (name, value) in record.fields() {
        let is_label = match claim {
            Some(claim) => names::is(name, claim),
            None => names::rank(LABELS, name).is_some(),
        };
        if !is_label {
            continue;
        }
        let is_vague = claim.is_none() && names::rank(VAGUE, name).is_some();
        match Claim::from_value(value).said {
            Said::Number(number) => labels.push(Ok(number)),
            Said::Nothing => {}
            Said::OtherNumber => labels.push(Err(excerpt(value.bytes()))),
            _ if is_vague => {}
            _ => labels.push(Err(excerpt(value.bytes()))),
        }
    }
    let name = || name_of(record);
    Finding::of(record.dungeon()?.source(), &labels, limits, name, solver)
}

/// A record in a sentence of an audit.
pub(crate) fn name_of(record: &RecordView<'_>) -> String {
    let id: String = record.id().chars().take(40).collect();
    format!("{} ({})", Printable(&id), record.place())
}
