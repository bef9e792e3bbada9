//! Takes in what `--answers` names: reads each file, and makes the submissions of it.

use std::collections::HashMap;
use std::path::Path;

use super::answers::{AnswerOptions, Answers, Found, Sheets};
use super::class::handout::{Handout, PuzzleLists};
use super::class::sheet::Sheet;
use super::class::students::{self, Work};
use super::files::{AnswerFiles, Files};
use super::gradebook::{Attendance, Score};
use super::join::{Puzzles, Submission};
use super::look_ahead;
use super::task::Claims;
use crate::class::assignment::STUDENT;
use crate::class::identity::{Identity, Kind};
use crate::class::platform::Student;
use crate::class::roster::Roster;
use crate::error::{Error, ErrorKind, Printable, Result};
use crate::job::{Job, Notice};
use crate::read::{Input, Reader};
use crate::runtime::engine::Engine;

pub(crate) struct Intake<'a> {
    pub engine: &'a Engine,
    pub options: AnswerOptions<'a>,
    pub roster: Option<&'a Roster>,
    /// Whether the user has shown that the files are students', as by giving a roster.
    pub expects_students: bool,
    pub notify: &'a dyn Fn(Notice<'_>),
}

/// All that is to be graded.
pub(crate) struct Received {
    pub claims: Claims,
    /// One for each submission, with no marks yet.
    pub scores: Vec<Score>,
    /// With personal puzzles, who has which.
    pub handout: Option<Handout>,
    /// For the summary, how each response sheet was read.
    pub sheets: Vec<String>,
}

/// A file that has been read, or could not be.
struct Loaded {
    files: AnswerFiles,
    found: Result<Found>,
}

impl Intake<'_> {
    /// Puzzles from a pipe are spooled if a response sheet needs a look at them first.
    pub fn receive(&self, listed: Vec<AnswerFiles>, reader: &mut Reader<'_>) -> Result<Received> {
        let is_alone = listed.len() == 1;
        let mut loaded = Vec::new();
        for files in listed {
            let found = self.read(&files, sheets_among(&files));
            let found = self.tolerate(found, &files, is_alone)?;
            loaded.push(Loaded { files, found });
        }
        let lists = self.list_puzzles(&loaded, reader)?;

        let mut puzzles = Puzzles::new(self.engine, &reader.listing.inputs, &reader.options);
        let mut sheets = Vec::new();
        let mut joined = Vec::new();
        for Loaded { files, mut found } in loaded {
            if let Ok(Found::Table(table)) = found {
                let sheet = Sheet::new(files.name.clone(), table, self.options.student)?;
                if sheet.fits(lists.list(0), self.options) {
                    sheets.push(sheet);
                    continue;
                }
                found = self.read(&files, Sheets::None);
            }
            let submission = found.and_then(|found| self.join(found, &files, &mut puzzles));
            joined.push((
                files.name.clone(),
                self.tolerate(submission, &files, is_alone)?,
            ));
        }
        // A fault that all files have is the user's, such as a mistyped --claim.
        if sheets.is_empty()
            && joined.iter().all(|(_, submission)| submission.is_err())
            && let Some((_, Err(error))) = joined.first()
        {
            return Err(error.clone());
        }

        let works = self.works_of_files(joined);
        let class = students::Class {
            lists: &lists,
            roster: self.roster,
            require: self.options.require,
            warn: &|warning| self.warn(warning),
        };
        class.receive(works, &sheets)
    }

    fn warn(&self, warning: &str) {
        (self.notify)(Notice::Warning(warning));
    }

    fn read(&self, files: &AnswerFiles, sheets: Sheets) -> Result<Found> {
        let job = Job {
            notify: self.notify,
            ..Job::new(self.engine, &mut [])
        };
        Answers::read(job, files, self.options, sheets)
    }

    /// One student's bad file must not stop a class. So this fails only for a file that the user
    /// has picked out.
    fn tolerate<T>(
        &self,
        result: Result<T>,
        files: &AnswerFiles,
        is_alone: bool,
    ) -> Result<Result<T>> {
        let is_students = !is_alone && (files.is_in_folder || self.expects_students);
        match result {
            Err(error) if !is_students || error.kind() == ErrorKind::Cancelled => Err(error),
            result => Ok(result),
        }
    }

    /// Empty, unless there is a response sheet or the puzzles are personal.
    fn list_puzzles(&self, loaded: &[Loaded], reader: &mut Reader<'_>) -> Result<PuzzleLists> {
        let is_table = |loaded: &Loaded| matches!(loaded.found, Ok(Found::Table(_)));
        if loaded.iter().any(is_table) || self.expects_students {
            for input in &mut reader.listing.inputs {
                *input = input.spooled(self.engine)?;
            }
        }
        if !loaded.iter().any(is_table) && !self.may_be_personal(reader) {
            return Ok(PuzzleLists::default());
        }
        PuzzleLists::read(self.engine, reader, self.roster)
    }

    fn may_be_personal(&self, reader: &Reader<'_>) -> bool {
        let inputs = &reader.listing.inputs;
        // Judge text has no fields, and may be many files.
        let is_judge_text = inputs
            .first()
            .is_some_and(|input| input.name().ends_with(".in"));
        if is_judge_text {
            return false;
        }
        let is_cheap = Puzzles::new(self.engine, inputs, &reader.options).are_cheap();
        (is_cheap || self.expects_students)
            && look_ahead::starts_with_field(self.engine, reader, STUDENT.name)
    }

    fn join(
        &self,
        found: Found,
        files: &AnswerFiles,
        puzzles: &mut Puzzles<'_>,
    ) -> Result<Submission> {
        let name = files.name.clone();
        let Found::Answers(answers) = found else {
            return Err(Error::usage("this is no file of answers").at(Printable(&name)));
        };
        let submission = Submission::join(name, *answers, &files.files, puzzles, self.options)?;
        for warning in &submission.warnings {
            self.warn(&format!("{}: {warning}", Printable(&submission.name)));
        }
        Ok(submission)
    }

    fn works_of_files(&self, joined: Vec<(String, Result<Submission>)>) -> Vec<Work> {
        let names: Vec<_> = joined.iter().map(|(name, _)| name.as_str()).collect();
        let students = students_of_files(&names);
        let mut works = Vec::new();
        for ((name, submission), student) in joined.into_iter().zip(students) {
            let mut score = Score::new(name.clone(), student, Attendance::Present);
            let submission = submission.unwrap_or_else(|error| {
                (self.notify)(Notice::BadRecord(&error));
                score.error = Some(error.to_string());
                Submission::placed(name, "the file could not be read".to_owned(), Vec::new())
            });
            works.push(Work { submission, score });
        }
        works
    }
}

fn sheets_among(files: &AnswerFiles) -> Sheets {
    match &files.inputs[..] {
        _ if matches!(files.files, Files::Paired(_)) => Sheets::None,
        [only] if Input::is_rereadable(only) => Sheets::Possible,
        [_] => Sheets::Evident,
        _ => Sheets::None,
    }
}

/// Whose each file is: by a platform's naming, else by its own name or that of its folder.
pub(crate) fn students_of_files(files: &[&str]) -> Vec<Identity> {
    let last_part = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let stem = |file: &str| {
        Path::new(file)
            .file_stem()
            .unwrap_or_default()
            .display()
            .to_string()
    };
    let mut counts = HashMap::<String, usize>::new();
    for file in files {
        *counts.entry(stem(file)).or_default() += 1;
    }
    let student_of = |&file: &&str| {
        let path = Path::new(file);
        let folder = last_part(path.parent().unwrap_or(path));
        let on_platform =
            Student::of_moodle(&folder).or_else(|| Student::of_file(&last_part(path)));
        if let Some(student) = on_platform {
            return student.identity();
        }
        let mut names = [stem(file), folder];
        // As in `student-01/answers.csv` and `student-02/answers.csv`.
        if counts[&names[0]] > 1 {
            names.reverse();
        }
        let mut student = Identity::default();
        names.iter().for_each(|name| student.add(Kind::Name, name));
        student
    };
    files.iter().map(student_of).collect()
}
