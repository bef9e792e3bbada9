//! The audit of a reader's records.

use std::sync::OnceLock;

use super::run::Run;
use crate::analysis::audit::{Audit, Limits};
use crate::analysis::leak::Corpus;
use crate::error::{Error, Result, excerpt};
use crate::grade::field::list_fields;
use crate::grade::labels::{finding, name_of};
use crate::job::Summary;
use crate::read::Reader;
use crate::runtime::large::Use;

/// What [`Run::audit`] holds a set against.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AuditOptions<'r> {
    /// What the problem allows.
    pub limits: Limits,
    /// The field that holds the label. By default every label is checked. It is an error if no
    /// record has a label there.
    pub claim: Option<String>,
    /// Other dungeons, from which none of the set may have [leaked](Audit::leaked). A bad record
    /// among them ends the run, and so does an empty set.
    pub against: Option<Reader<'r>>,
}

impl Run<'_> {
    /// How strong the records are as a test set, as `dungeondp audit` says it.
    ///
    /// ```
    /// use dungeondp::{AuditOptions, Engine, Reader};
    ///
    /// let mut options = AuditOptions::default();
    /// options.against = Some(Reader::new("[[-1], [-5]]".as_bytes())?);
    ///
    /// let set = Reader::new(r#"{"grid": [[-1, -5]], "expected": 6}"#.as_bytes())?;
    /// let (audit, _summary) = Engine::new().run(set).audit(options)?;
    /// assert_eq!((audit.wrong_labels, audit.leaked), (1, Some(1)));
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    pub fn audit(mut self, options: AuditOptions<'_>) -> Result<(Audit, Summary)> {
        let limits = options.limits;
        let claim = options.claim.as_deref();
        if limits.rows == 0 || limits.cols == 0 || limits.min > limits.max {
            return Err(Error::usage(
                "the limits allow no dungeon; check --size, --min and --max",
            ));
        }

        let mut audit = Audit::new(limits);
        let mut corpus = None;
        if let Some(others) = options.against {
            let others = Corpus::read(self.engine, others, &self.notify)?;
            if others.len() == 0 {
                return Err(Error::usage(
                    "--against names no dungeon, so no leak could be found",
                ));
            }
            corpus = Some(others);
            audit.leaked = Some(0);
        }
        self.large_use = Use::Often;
        // For the error below. Workers list fields only until the first record's have come in order.
        let first_fields = OnceLock::new();
        let summary = self.map(
            |record, solver| {
                let mut finding = finding(record, claim, &limits, solver.inner())?;
                if let Some(corpus) = &corpus {
                    let leak = corpus.leak_of(record.dungeon()?.source())?;
                    finding.leak = leak.map(|leak| format!("{} {leak}", name_of(record)));
                }
                let wants_fields = claim.is_some() && first_fields.get().is_none();
                Ok((finding, wants_fields.then(|| list_fields(&[*record]))))
            },
            |outcome| {
                // A bad record has been told of, and is counted.
                if let Ok((finding, fields)) = outcome {
                    audit.add(finding);
                    if let Some(fields) = fields {
                        first_fields.get_or_init(|| fields);
                    }
                }
                Ok(())
            },
        )?;
        let has_no_labels = audit.dungeons > 0 && audit.labelled == 0 && !summary.stopped;
        if let Some(claim) = claim
            && has_no_labels
        {
            return Err(Error::usage(format_args!(
                "no record has a label in the field {}, which --claim names; the first record has {}",
                excerpt(claim),
                first_fields.into_inner().unwrap_or_default()
            )));
        }
        audit.bad_records = summary.rejected;
        Ok((audit, summary))
    }
}
