//! Takes in what `--answers` names: reads each file, and makes the submissions of it.

use std::collections::HashSet;

use super::answers::{AnswerOptions, Answers, Found, Sheets};
use super::claim::Claim;
use super::class::handout::{Handout, PuzzleLists};
use super::class::sheet::Sheet;
use super::class::students::{self, Work};
use super::files::{AnswerFiles, Files};
use super::gradebook::{Attendance, Score};
use super::join::{Puzzles, Submission};
use super::look_ahead;
use super::task::Claims;
use crate::class::assignment::STUDENT;
use crate::class::file_names::students_of_files;
use crate::class::identity::Identity;
use crate::class::roster::Roster;
use crate::class::table::Table;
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
    /// Whether even a file that cannot be read must get a score, as an autograder needs.
    pub must_score: bool,
    /// The files beside the answers that are in no format of answers, such as pictures.
    pub passed_over: &'a [String],
    pub notify: &'a dyn Fn(Notice<'_>),
}

/// All that is to be graded.
pub(crate) struct Received {
    pub claims: Claims,
    /// One for each submission, with no marks yet.
    pub scores: Vec<Score>,
    /// With personal puzzles, who has which.
    pub handout: Option<Handout>,
    /// Whether a sheet or personal puzzles show the submissions to be students.
    pub is_class: bool,
    /// For the summary, how each response sheet was read.
    pub sheets: Vec<String>,
}

/// A file that has been read, or could not be.
struct Loaded {
    files: AnswerFiles,
    /// Whose it is, by its name.
    student: Identity,
    /// Whether a fault in it costs only its student. One in a file that the user has picked out
    /// stops the run.
    is_upload: bool,
    found: Result<Found>,
}

/// The files, once the response sheets have been told from the single submissions.
#[derive(Default)]
struct Sorted {
    sheets: Vec<Sheet>,
    joined: Vec<(Score, Result<Submission>)>,
}

impl Intake<'_> {
    /// Puzzles from a pipe are spooled if a response sheet needs a look at them first.
    pub fn receive(
        mut self,
        listed: Vec<AnswerFiles>,
        reader: &mut Reader<'_>,
    ) -> Result<Received> {
        if self.expects_students {
            self.spool(reader)?;
        }
        let may_be_personal = self.may_be_personal(reader);
        self.options.has_students = may_be_personal || self.roster.is_some();

        let others = self.students_passed_over(&listed);
        let loaded = self.load(listed)?;
        let is_table = |loaded: &Loaded| matches!(loaded.found, Ok(Found::Table(_)));
        let mut lists = PuzzleLists::default();
        if may_be_personal || loaded.iter().any(is_table) {
            self.spool(reader)?;
            lists = PuzzleLists::read(self.engine, reader, self.roster)?;
        }
        let Sorted { sheets, joined } = self.sort(loaded, &lists, reader)?;

        let work = |(score, submission)| self.work(score, submission);
        let mut works: Vec<_> = joined.into_iter().map(work).collect();
        works.extend(self.unreadable_uploads(others, &works, &sheets, &lists));
        let matching = students::Matching {
            lists: &lists,
            roster: self.roster,
            require: self.options.require,
            warn: &|warning| self.warn(warning),
        };
        matching.receive(works, &sheets)
    }

    fn load(&self, listed: Vec<AnswerFiles>) -> Result<Vec<Loaded>> {
        let are_several = listed.len() > 1;
        let names: Vec<_> = listed.iter().map(|files| files.name.as_str()).collect();
        let students = students_of_files(&names);
        let mut loaded = Vec::new();
        for (files, student) in listed.into_iter().zip(students) {
            let is_one_of_a_class = are_several && (files.is_in_folder || self.expects_students);
            let file = Loaded {
                found: self.read(&files, sheets_among(&files)),
                is_upload: is_one_of_a_class || self.must_score,
                files,
                student,
            };
            if let Err(error) = &file.found
                && (!file.is_upload || is_cancelled(error))
            {
                return Err(error.clone());
            }
            loaded.push(file);
        }
        Ok(loaded)
    }

    fn sort(
        &self,
        loaded: Vec<Loaded>,
        lists: &PuzzleLists,
        reader: &Reader<'_>,
    ) -> Result<Sorted> {
        let are_several = loaded.len() > 1;
        let mut puzzles = Puzzles::new(self.engine, &reader.listing.inputs, &reader.options);
        let mut sorted = Sorted::default();
        for Loaded {
            files,
            student,
            is_upload,
            mut found,
        } in loaded
        {
            if let Ok(Found::Table(table)) = found {
                found = match self.sheet(&files, table, lists) {
                    Ok(Some(mut sheet)) => {
                        if are_several && self.is_known(&student, lists) {
                            sheet.owner = Some(student);
                        }
                        sorted.sheets.push(sheet);
                        continue;
                    }
                    Ok(None) => self.read(&files, Sheets::None),
                    Err(error) => Err(error),
                };
            }
            let submission = if is_empty(&found) && self.is_known(&student, lists) {
                Err(Error::invalid("the file holds no answers").at(Printable(&files.name)))
            } else {
                match found.and_then(|found| self.join(found, &files, &mut puzzles)) {
                    Err(error) if !is_upload || is_cancelled(&error) => return Err(error),
                    submission => submission,
                }
            };
            let score = Score::new(files.name, student, Attendance::Present);
            sorted.joined.push((score, submission));
        }
        // A fault that all files have is the user's, such as a mistyped --claim.
        if sorted.sheets.is_empty()
            && !self.must_score
            && sorted
                .joined
                .iter()
                .all(|(_, submission)| submission.is_err())
            && let Some((_, Err(error))) = sorted.joined.first()
        {
            return Err(error.clone());
        }
        Ok(sorted)
    }

    /// The files of answers help to show whether a folder or a file bears the student's name.
    fn students_passed_over(&self, listed: &[AnswerFiles]) -> Vec<Identity> {
        let mut names: Vec<_> = listed.iter().map(|files| files.name.as_str()).collect();
        names.extend(self.passed_over.iter().map(String::as_str));
        students_of_files(&names).split_off(listed.len())
    }

    /// A known student who has handed in only a picture is not absent. `students` are those of the
    /// files that were passed over.
    fn unreadable_uploads(
        &self,
        students: Vec<Identity>,
        works: &[Work],
        sheets: &[Sheet],
        lists: &PuzzleLists,
    ) -> Vec<Work> {
        // Beside the sheet of a whole class, no file is an upload.
        if sheets.iter().any(|sheet| sheet.owner.is_none()) {
            return Vec::new();
        }
        let directory = self
            .roster
            .map_or(&lists.directory, |roster| &roster.directory);
        let person = |student: &Identity| Some(directory.find(student)?.person);
        let of_files = works.iter().map(|work| &work.score.student);
        let of_sheets = sheets.iter().filter_map(|sheet| sheet.owner.as_ref());
        let mut present: HashSet<_> = of_files.chain(of_sheets).filter_map(person).collect();
        let mut uploads = Vec::new();
        for (name, student) in self.passed_over.iter().zip(students) {
            if person(&student).is_some_and(|person| present.insert(person)) {
                let error = Error::invalid("this is no file of answers").at(Printable(name));
                let score = Score::new(name.clone(), student, Attendance::Present);
                uploads.push(self.work(score, Err(error)));
            }
        }
        uploads
    }

    fn warn(&self, warning: &str) {
        (self.notify)(Notice::Warning(warning));
    }

    fn read(&self, files: &AnswerFiles, sheets: Sheets) -> Result<Found> {
        if let Some(fault) = &files.fault {
            return Err(fault.clone());
        }
        let job = Job {
            notify: self.notify,
            ..Job::new(self.engine, &mut [])
        };
        Answers::read(job, files, self.options, sheets)
    }

    fn spool(&self, reader: &mut Reader<'_>) -> Result<()> {
        for input in &mut reader.listing.inputs {
            *input = input.spooled(self.engine)?;
        }
        Ok(())
    }

    /// None, if the table turns out to be one submission.
    fn sheet(
        &self,
        files: &AnswerFiles,
        table: Table,
        lists: &PuzzleLists,
    ) -> Result<Option<Sheet>> {
        let sheet = Sheet::new(files.name.clone(), table, self.options)?;
        if !sheet.fits(lists.list(0), self.options) {
            return Ok(None);
        }
        sheet.check(lists.list(0))?;
        Ok(Some(sheet))
    }

    /// Whether a file under this name is one student's, who cannot answer for others in it.
    fn is_known(&self, student: &Identity, lists: &PuzzleLists) -> bool {
        let is_in_roster = self
            .roster
            .is_some_and(|roster| roster.directory.find(student).is_some());
        is_in_roster || lists.directory.find(student).is_some()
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

    fn work(&self, mut score: Score, submission: Result<Submission>) -> Work {
        let submission = submission.unwrap_or_else(|error| {
            (self.notify)(Notice::BadRecord(&error));
            score.error = Some(error.to_string());
            let source = "the file could not be read".to_owned();
            Submission::placed(score.name.clone(), source, Vec::new())
        });
        Work { submission, score }
    }
}

fn is_cancelled(error: &Error) -> bool {
    error.kind() == ErrorKind::Cancelled
}

fn is_empty(found: &Result<Found>) -> bool {
    let Ok(Found::Answers(answers)) = found else {
        return false;
    };
    answers
        .rows
        .claims
        .iter()
        .all(|claim| *claim == Claim::default())
}

fn sheets_among(files: &AnswerFiles) -> Sheets {
    match &files.inputs[..] {
        _ if matches!(files.files, Files::Paired(_)) => Sheets::None,
        [only] if Input::is_rereadable(only) => Sheets::Possible,
        [_] => Sheets::Evident,
        _ => Sheets::None,
    }
}
