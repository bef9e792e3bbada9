//! The reports on a class of submissions, which `grade` and `judge` share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Context;
use super::writing::Writing;
use crate::error::Result;
use crate::grade::gradebook::{Gradebook, Score};
use crate::render::{gradebook, html, junit};
use crate::sys::disk::Spool;
use crate::write::{Column, Target, Writer};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct Reports {
    /// Write a gradebook with one row a submission (.csv, .jsonl, .parquet)
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
    /// Write a self-contained HTML page that draws the scores and the failures
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write JUnit XML for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

/// A gradebook, and the files that it will go to. They are opened first, so that a bad path costs no run.
pub(super) struct Class {
    pub book: Gradebook,
    scores: Option<Writer>,
    page: Option<Target>,
    junit: Option<Target>,
}

impl Reports {
    /// These files, and the file of results.
    pub fn paths<'a>(&'a self, writing: &'a Writing) -> [Option<&'a Path>; 4] {
        [
            self.scores.as_deref(),
            self.report.as_deref(),
            self.junit.as_deref(),
            writing.path(),
        ]
    }

    pub fn open(
        &self,
        context: &Context,
        subject: String,
        counted: &'static [Column],
        names: &[String],
    ) -> Result<Class> {
        let score = |name: &String| Score {
            name: name.clone(),
            counts: vec![0; counted.len()],
            ..Score::default()
        };
        let open_scores = |path| Writing::to_file(path).results(&context.console);
        Ok(Class {
            book: Gradebook {
                subject,
                counted,
                scores: names.iter().map(score).collect(),
                findings: None,
                test_cases: self.junit.as_ref().map(|_| Spool::new()).transpose()?,
            },
            scores: self.scores.as_deref().map(open_scores).transpose()?,
            page: self.report.as_deref().map(Target::create).transpose()?,
            junit: self.junit.as_deref().map(Target::create).transpose()?,
        })
    }
}

impl Class {
    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    pub fn has_scores(&self) -> bool {
        self.scores.is_some()
    }

    /// No file takes an old one's place before all are written.
    pub fn write(mut self, context: &Context) -> Result<()> {
        if let Some(writer) = &mut self.scores {
            gradebook::write_scores(&self.book, &context.engine, writer)?;
        }
        if let Some(target) = &mut self.page {
            html::write(&self.book, target)?;
        }
        if let Some(target) = &mut self.junit {
            junit::write(&self.book, target)?;
        }
        if let Some(writer) = self.scores {
            writer.finish()?;
        }
        self.page
            .into_iter()
            .chain(self.junit)
            .try_for_each(Target::commit)
    }
}
