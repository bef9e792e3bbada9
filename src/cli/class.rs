//! The reports on a class of submissions, which `grade` and `judge` share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Context;
use super::writing::Writing;
use crate::error::Result;
use crate::render::gradebook::{Gradebook, Score};
use crate::render::html;
use crate::sys::disk::Spool;
use crate::write::{Column, Report, Target, Writer};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct Reports {
    /// Write a gradebook with one row a submission (.csv, .jsonl, .parquet)
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
    /// Write a self-contained HTML page that draws the failures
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
        let test_cases = self.junit.as_ref().map(|_| Spool::new()).transpose()?;
        Ok(Class {
            book: Gradebook {
                subject,
                counted,
                scores: names.iter().map(score).collect(),
                test_cases,
            },
            scores: self
                .scores
                .as_deref()
                .map(|path| Writing::to_file(path).results(&context.console))
                .transpose()?,
            page: self.report.as_deref().map(Target::create).transpose()?,
            junit: self.junit.as_deref().map(Target::create).transpose()?,
        })
    }
}

impl Class {
    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    pub fn write(self, context: &Context) -> Result<()> {
        let Self {
            book,
            mut scores,
            mut page,
            mut junit,
        } = self;
        if let Some(sink) = &mut scores {
            book.write_scores(Report::new(&context.engine, sink, &book.columns()))?;
        }
        page.iter_mut()
            .try_for_each(|target| html::write(&book, target))?;
        junit
            .iter_mut()
            .try_for_each(|target| book.write_junit(target))?;
        scores.map(Writer::finish).transpose()?;
        page.into_iter().chain(junit).try_for_each(Target::commit)
    }
}
