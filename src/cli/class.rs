//! The reports on a class of submissions, which `grade` and `judge` share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Context;
use super::writing::{Writing, keep_apart};
use crate::class::identity::Identity;
use crate::class::import;
use crate::class::pages::Pages;
use crate::class::roster::Roster;
use crate::error::{Error, Result, shown};
use crate::grade::gradebook::{Attendance, Gradebook, Score};
use crate::grade::points;
use crate::job::Notice;
use crate::read::Input;
use crate::render::{feedback, gradescope, html, junit, scores};
use crate::sys::disk::Spool;
use crate::write::{Column, Compression, Format, Target, Writer};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct Reports {
    /// Write a gradebook with one row a submission (.csv, .jsonl, .parquet)
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
    /// The class; --scores is then this table with the points, ready to import
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The heading of the points, new or in the roster [default: Dungeon Game]
    #[arg(long, value_name = "TEXT", requires = "roster")]
    title: Option<String>,
    /// The column that names the student [default: the evident one]
    #[arg(long, value_name = "COLUMN")]
    pub student: Option<String>,
    /// Write a private HTML page for each student
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Write a self-contained HTML page that draws the scores and the failures
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write JUnit XML for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one student's results.json for Gradescope
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
}

/// What a command knows of its submissions before they are marked.
pub(super) struct Enrolment<'a> {
    /// What is checked against what.
    pub subject: String,
    pub counted: &'static [Column],
    /// One for each submission, with no marks yet.
    pub scores: Vec<Score>,
    pub roster: Option<Roster>,
    /// The files that must not be overwritten.
    pub inputs: &'a [Input],
}

/// A gradebook, and the files that it will go to. They are opened first, so that a bad path costs no run.
pub(super) struct Class {
    pub book: Gradebook,
    roster: Option<Roster>,
    title: Option<String>,
    scores: Option<ScoresFile>,
    page: Option<Target>,
    junit: Option<Target>,
    gradescope: Option<Target>,
    feedback: Option<Feedback>,
}

enum ScoresFile {
    Gradebook(Box<Writer>),
    /// The roster with the points.
    Import(Target, Format, Compression),
}

struct Feedback {
    pages: Pages,
    /// One for each page.
    students: Vec<Identity>,
    /// For each page, the indices of its student's submissions.
    submissions: Vec<Vec<usize>>,
}

impl Reports {
    /// These files, and the file of results.
    pub fn paths<'a>(&'a self, writing: &'a Writing) -> [Option<&'a Path>; 5] {
        [
            self.scores.as_deref(),
            self.report.as_deref(),
            self.junit.as_deref(),
            self.gradescope.as_deref(),
            writing.path(),
        ]
    }

    /// Whether any of them is only for students.
    pub fn are_for_students(&self) -> bool {
        self.roster.is_some() || self.feedback.is_some()
    }

    pub fn serve_autograder(&self) -> bool {
        self.gradescope.is_some()
    }

    pub fn read_roster(
        &self,
        context: &Context,
        outputs: &[Option<&Path>],
    ) -> Result<Option<Roster>> {
        let Some(path) = &self.roster else {
            return Ok(None);
        };
        keep_apart(&[Input::path(path.clone())], outputs)?;
        read_roster(path, self.student.as_deref(), context).map(Some)
    }

    pub fn open(&self, context: &Context, enrolment: Enrolment<'_>) -> Result<Class> {
        let mut book = Gradebook {
            subject: enrolment.subject,
            counted: enrolment.counted,
            scores: enrolment.scores,
            findings: None,
            test_cases: self.junit.as_ref().map(|_| Spool::new()).transpose()?,
        };
        for score in &mut book.scores {
            score.counts = vec![0; book.counted.len()];
        }
        if self.serve_autograder() {
            check_one_student(&book, context)?;
        }
        let create = |path: &Option<PathBuf>| path.as_deref().map(Target::create).transpose();
        let open_scores = |path| self.open_scores(path, context);
        let roster = enrolment.roster.as_ref();
        let open_feedback = |folder| self.open_feedback(folder, &book, roster, enrolment.inputs);
        Ok(Class {
            title: self.title.clone(),
            feedback: self.feedback.as_deref().map(open_feedback).transpose()?,
            scores: self.scores.as_deref().map(open_scores).transpose()?,
            page: create(&self.report)?,
            junit: create(&self.junit)?,
            gradescope: create(&self.gradescope)?,
            roster: enrolment.roster,
            book,
        })
    }

    fn open_scores(&self, path: &Path, context: &Context) -> Result<ScoresFile> {
        if self.roster.is_some() {
            let format = match Format::of_path(path) {
                None if path.extension().is_none() => Some(Format::Csv),
                format => format,
            };
            if let Some(format @ (Format::Csv | Format::Tsv)) = format {
                let target = Target::create(path)?;
                return Ok(ScoresFile::Import(
                    target,
                    format,
                    Compression::of_path(path),
                ));
            }
        }
        let writer = Writing::to_file(path).results(&context.console)?;
        if self.roster.is_some() {
            context.console.warn(&format!(
                "{}: this has one row a submission; a .csv file would be the roster, ready to import",
                shown(path)
            ));
        }
        Ok(ScoresFile::Gradebook(Box::new(writer)))
    }

    fn open_feedback(
        &self,
        folder: &Path,
        book: &Gradebook,
        roster: Option<&Roster>,
        inputs: &[Input],
    ) -> Result<Feedback> {
        let submissions = book.by_student();
        let student_of = |own: &Vec<usize>| book.scores[own[0]].student.clone();
        let mut students: Vec<_> = submissions.iter().map(student_of).collect();
        if let Some(roster) = roster {
            roster.rename(&mut students);
        }
        let pages = Pages::new(folder, &students);
        pages.create_folder()?;
        let mut inputs = inputs.to_vec();
        // Each page is held against each input, and a class has many of both.
        inputs.retain(|input| input.name().to_lowercase().ends_with(".html"));
        for page in &pages.paths {
            keep_apart(&inputs, &[self.report.as_deref(), Some(page)])?;
        }
        Ok(Feedback {
            pages,
            students,
            submissions,
        })
    }
}

/// `chosen` is the column that `--student` names. The progress bar is not for the roster.
pub(super) fn read_roster(path: &Path, chosen: Option<&str>, context: &Context) -> Result<Roster> {
    let engine = context.engine.unwatched();
    let notify = |notice: Notice<'_>| context.console.notify(notice);
    Roster::read(&engine, path, chosen, &notify)
}

/// Gradescope shows the file to one student, so it must not hold another's work. But files with no
/// student in their names may all be one student's.
fn check_one_student(book: &Gradebook, context: &Context) -> Result<()> {
    let students = book.by_student();
    let is_named = |own: &&Vec<usize>| {
        let score = &book.scores[own[0]];
        score.attendance != Attendance::Present || score.student.has_more_than_a_name()
    };
    let named = students.iter().filter(is_named).count();
    if named > 1 {
        return Err(Error::usage(format_args!(
            "--gradescope is for one student's work, and here is that of {named}; \
             --scores and --feedback serve a class"
        )));
    }
    if students.len() > 1 {
        let warning = "--gradescope takes all files as one student's, and counts the best";
        context.console.warn(warning);
    }
    Ok(())
}

impl Class {
    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    /// Whether any file names a likely mistake.
    pub fn names_mistakes(&self) -> bool {
        self.page.is_some() || self.scores.is_some() || self.feedback.is_some()
    }

    /// Whether any file shows students their answers one by one.
    pub fn shows_answers(&self) -> bool {
        self.feedback.is_some() || self.gradescope.is_some()
    }

    /// No file but a student's page takes an old one's place before all are written.
    pub fn write(mut self, context: &Context) -> Result<()> {
        self.write_scores(context)?;
        if let Some(target) = &mut self.page {
            html::write(&self.book, target)?;
        }
        if let Some(target) = &mut self.junit {
            junit::write(&self.book, target)?;
        }
        if let Some(target) = &mut self.gradescope {
            target.put(gradescope::spell(&self.book).as_bytes())?;
        }
        if let Some(feedback) = &self.feedback {
            feedback.write(&self.book, context)?;
        }
        match self.scores {
            Some(ScoresFile::Gradebook(writer)) => writer.finish()?,
            Some(ScoresFile::Import(target, ..)) => target.commit()?,
            None => {}
        }
        let targets = [self.page, self.junit, self.gradescope];
        targets.into_iter().flatten().try_for_each(Target::commit)
    }

    fn write_scores(&mut self, context: &Context) -> Result<()> {
        if let Some(ScoresFile::Gradebook(writer)) = &mut self.scores {
            scores::write(&self.book, &context.engine, writer)?;
        }
        let Some(roster) = &self.roster else {
            return Ok(());
        };
        let title = self.title.as_deref();
        let (points, warnings) = points::of_roster(roster, &self.book.scores, title);
        warnings
            .iter()
            .for_each(|warning| context.console.warn(warning));
        if let Some(ScoresFile::Import(target, format, compression)) = &mut self.scores {
            if let Some(warning) = import::warning_of_maximum(roster, &points, title) {
                context.console.warn(&warning);
            }
            let mut text = import::spell(roster, &points, title, *format)?;
            compression.compress(&mut text)?;
            target.put(&text)?;
        }
        Ok(())
    }
}

impl Feedback {
    fn write(&self, book: &Gradebook, context: &Context) -> Result<()> {
        for (page, own) in self.submissions.iter().enumerate() {
            let scores: Vec<_> = own.iter().map(|&index| &book.scores[index]).collect();
            let html = feedback::draw(&self.students[page], &scores)?;
            Target::save(&self.pages.paths[page], html.as_bytes())?;
        }
        if let Some(warning) = self.pages.warning_of_others() {
            context.console.warn(&warning);
        }
        Ok(())
    }
}
