//! The list of a class, as Canvas, Moodle or a teacher's own spreadsheet has it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use super::columns::{self, StudentColumns};
use super::directory::Directory;
use super::identity::{Identity, Kind, folded};
use super::list_names;
use super::table::{Header, Row, Table};
use crate::error::{At, Error, Result, shown};
use crate::job::{Job, Notice, Task, Worker};
use crate::read::detect::{Detector, Verdict};
use crate::read::record::{Batch, Origin, RecordView};
use crate::read::vocabulary::Vocabulary;
use crate::read::{Input, InputFormat, Listing, ReadOptions, Reader, csv, json};
use crate::runtime::engine::Engine;

pub(super) const POINTS_POSSIBLE: &str = "Points Possible";

const NO_STUDENT_COLUMN: &str = "no column says who the students are; give the roster a header \
    such as `Student` or `Email`, or name the column with --student";

static ROSTER: Vocabulary = Vocabulary {
    grids: &[],
    lists_cases: |_| false,
    is_header: |headings| {
        let mut headings = headings.iter();
        headings.any(|heading| columns::names_students(&String::from_utf8_lossy(heading)))
    },
    unnamed: "student",
    formats: &[csv::TABLE, json::JSON, NO_HEADER],
    extensions: &[],
};

/// Without this, the refusal would speak of grids.
const NO_HEADER: Detector = Detector {
    formats: &[InputFormat::Csv],
    detect: |_| Verdict::Refused(Error::usage(NO_STUDENT_COLUMN)),
};

pub(crate) struct Roster {
    pub(super) table: Table,
    /// One for each row of the table.
    pub(super) entries: Vec<Entry>,
    pub students: Vec<Identity>,
    pub directory: Directory,
}

/// What a row of a roster is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    /// An index into the students. One who is in two sections may have two rows.
    Student(usize),
    PointsPossible,
    /// Such as Canvas's row that says `Manual Posting` under an assignment.
    Nobody,
}

impl Roster {
    /// `chosen` is the column that `--student` names. It may be one that only a sheet has.
    pub fn read(
        engine: &Engine,
        path: &Path,
        chosen: Option<&str>,
        notify: &dyn Fn(Notice<'_>),
    ) -> Result<Self> {
        let table = read_table(engine, path, chosen, notify)?;
        let headings = &table.header.headings;
        let mut student_columns = StudentColumns::evident(headings);
        if let Some(index) = chosen.and_then(|name| columns::find(headings, name)) {
            student_columns.add(Kind::Chosen, index);
        }
        if let Some(index) = columns::find(headings, "id") {
            student_columns.add(Kind::CanvasId, index);
        }
        if student_columns.is_empty() {
            let columns = list_names(headings);
            let cause = format!("{NO_STUDENT_COLUMN}; the columns are {columns}");
            return Err(Error::usage(cause).at(shown(path)));
        }

        let mut roster = Self {
            table,
            entries: Vec::new(),
            students: Vec::new(),
            directory: Directory::default(),
        };
        roster.find_students(&student_columns);
        if roster.students.is_empty() {
            return Err(no_students(path));
        }
        Ok(roster)
    }

    fn find_students(&mut self, student_columns: &StudentColumns) {
        let mut known = HashMap::new();
        for row in &self.table.rows {
            let mut student = student_columns.student(&row.cells);
            if is_points_possible(row) {
                self.entries.push(Entry::PointsPossible);
                continue;
            }
            if is_test_student(&self.table.header.headings, row) {
                self.entries.push(Entry::Nobody);
                continue;
            }
            let Some(first) = student.aliases.first() else {
                self.entries.push(Entry::Nobody);
                continue;
            };
            // Two rows with one address are one student. Two with only a name may be two.
            let is_only_a_name = first.kind == Kind::Name;
            // Students know their names, and not the numbers that a platform has for them.
            if first.kind == Kind::CanvasId
                && let Some(name) = student.full_name()
            {
                student.name = name.to_owned();
            }
            let next = self.students.len();
            let mut index = next;
            if !is_only_a_name {
                index = *known.entry(student.clone()).or_insert(next);
            }
            if index == next {
                self.students.push(student);
            }
            self.entries.push(Entry::Student(index));
        }
        self.directory = Directory::new(&self.students);
    }

    /// Gives the students whom it knows the names that it has for them.
    pub fn rename(&self, students: &mut [Identity]) {
        let matches = self.directory.find_all(students.iter());
        for (student, found) in students.iter_mut().zip(matches) {
            if let Some(found) = found {
                student.clone_from(&self.students[found.person]);
            }
        }
    }

    pub fn headings(&self) -> &[String] {
        &self.table.header.headings
    }
}

fn is_points_possible(row: &Row) -> bool {
    let first = row.cells.iter().find(|cell| !cell.trim().is_empty());
    first.is_some_and(|cell| folded(cell) == folded(POINTS_POSSIBLE))
}

/// Canvas lists the account behind a teacher's Student View among the students.
fn is_test_student(headings: &[String], row: &Row) -> bool {
    is_from_canvas(headings) && matches!(row.cells[0].trim(), "Student, Test" | "Test Student")
}

pub(super) fn is_from_canvas(headings: &[String]) -> bool {
    let starts_so = matches!(headings, [student, id, ..] if student == "Student" && id == "ID");
    starts_so && headings.iter().any(|heading| heading == "Section")
}

fn no_students(path: &Path) -> Error {
    Error::usage("the roster has no students").at(shown(path))
}

fn read_table(
    engine: &Engine,
    path: &Path,
    chosen: Option<&str>,
    notify: &dyn Fn(Notice<'_>),
) -> Result<Table> {
    if path.is_dir() {
        return Err(Error::usage("a roster is one file, not a folder").at(shown(path)));
    }
    let input = if path.as_os_str() == "-" {
        Input::stdin()
    } else {
        Input::path(path.to_owned())
    };
    let options = ReadOptions {
        vocabulary: &ROSTER,
        known_columns: Vec::from_iter(chosen.map(str::to_owned)),
        ..ReadOptions::default()
    };
    let reader = Reader::of(Listing::of(input)).with_options(options);
    let job = Job {
        notify,
        ..Job::new(engine, &mut [])
    };
    let task = Load::default();
    let mut rows = Vec::new();
    let summary = job.read(reader, &task, |more| {
        rows.extend(more);
        Ok(())
    })?;
    // A student who was left out would get no puzzles, or no marks.
    if summary.rejected > 0 {
        return Err(Error::usage("mend the roster's bad rows first")).at(shown(path));
    }
    match task.header.into_inner() {
        Some(header) => Ok(Table { header, rows }),
        None => Err(no_students(path)),
    }
}

#[derive(Default)]
struct Load {
    header: OnceLock<Header>,
}

impl Task for Load {
    type Tally = Vec<Row>;

    fn survey(&self, batch: &Batch, origin: &Origin) -> Result<()> {
        if batch.len() > 0 {
            self.header.get_or_init(|| Header::of(batch, origin));
        }
        Ok(())
    }

    fn run(&self, record: &RecordView<'_>, _: &mut Worker<'_>, rows: &mut Vec<Row>) -> Result<()> {
        rows.extend(self.header.get().and_then(|header| header.row(record)));
        Ok(())
    }
}
