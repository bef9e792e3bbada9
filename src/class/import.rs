//! A roster with the points added, which Canvas and Moodle import as it is.

use super::columns;
use super::identity::folded;
use super::roster::{Entry, POINTS_POSSIBLE, Roster, is_from_canvas};
use crate::error::{Error, Result, excerpt};
use crate::write::{Format, guarded};

const DEFAULT_TITLE: &str = "Dungeon Game";
/// A column of Moodle's grading worksheet.
const MAXIMUM_GRADE: &str = "Maximum Grade";

pub(crate) struct Points {
    /// One for each student of the roster. With none the cell stays as it is, so that an import
    /// gives no grade and takes none away.
    pub earned: Vec<Option<u64>>,
    pub possible: u64,
}

/// The roster as CSV or TSV. `title` is the heading of the points: a column that has it already is
/// filled in, and otherwise one is added.
pub(crate) fn spell(
    roster: &Roster,
    points: &Points,
    title: Option<&str>,
    format: Format,
) -> Result<Vec<u8>> {
    let mut headings = roster.headings().to_vec();
    let existing = title.and_then(|title| column_of(&headings, title));
    let column = existing.unwrap_or(headings.len());
    if existing.is_none() {
        headings.push(title.map_or_else(|| unused_title(&headings), str::to_owned));
    }

    let mut rows = Vec::new();
    for (row, entry) in roster.table.rows.iter().zip(&roster.entries) {
        let mut cells = row.cells.clone();
        cells.resize(headings.len(), String::new());
        let value = match *entry {
            Entry::Student(student) => points.earned[student],
            Entry::PointsPossible => Some(points.possible),
            Entry::Nobody => None,
        };
        if let Some(value) = value {
            cells[column] = value.to_string();
        }
        rows.push(cells);
    }
    // To Moodle such a row would be an unknown user, which fails the whole import.
    if is_from_canvas(&headings) && !roster.entries.contains(&Entry::PointsPossible) {
        let mut cells = vec![String::new(); headings.len()];
        POINTS_POSSIBLE.clone_into(&mut cells[0]);
        cells[column] = points.possible.to_string();
        let entries = roster.entries.iter();
        let above_students = entries.take_while(|&&entry| entry == Entry::Nobody);
        rows.insert(above_students.count(), cells);
    }
    rows.insert(0, headings);

    let delimiter = match (format, roster.table.header.delimiter) {
        (Format::Tsv, _) => b'\t',
        // Its other numbers may have decimal commas.
        (_, Some(b';')) => b';',
        _ => b',',
    };
    spell_rows(&rows, delimiter)
}

/// For each student, whether the roster has a grade under this title already.
pub(crate) fn are_graded(roster: &Roster, title: Option<&str>) -> Vec<bool> {
    let mut are_graded = vec![false; roster.students.len()];
    let Some(column) = title.and_then(|title| column_of(roster.headings(), title)) else {
        return are_graded;
    };
    for (row, entry) in roster.table.rows.iter().zip(&roster.entries) {
        if let Entry::Student(student) = *entry {
            are_graded[student] |= !matches!(row.cells[column].trim(), "" | "-");
        }
    }
    are_graded
}

/// Points are never scaled, so a roster that expects another maximum needs a look.
pub(crate) fn warning_of_maximum(
    roster: &Roster,
    points: &Points,
    title: Option<&str>,
) -> Option<String> {
    let possible = points.possible;
    let differs = |cell: &&String| {
        let maximum = cell.trim().replace(',', ".").parse::<f64>();
        maximum.is_ok_and(|maximum| maximum != possible as f64)
    };
    let rows = &roster.table.rows;
    if let Some(column) = columns::find(roster.headings(), MAXIMUM_GRADE) {
        let maximum = rows.iter().map(|row| &row.cells[column]).find(differs)?;
        return Some(format!(
            "the points are out of {possible} and are not scaled, but the roster's \
             `{MAXIMUM_GRADE}` is {}; set it to {possible} in Moodle before the import",
            excerpt(maximum)
        ));
    }
    let column = column_of(roster.headings(), title?)?;
    let mut entries = roster.entries.iter();
    let row = entries.position(|&entry| entry == Entry::PointsPossible)?;
    let maximum = Some(&rows[row].cells[column]).filter(differs)?;
    Some(format!(
        "`{POINTS_POSSIBLE}` of {} changes from {} to {possible}, and no points are scaled",
        excerpt(&roster.headings()[column]),
        excerpt(maximum)
    ))
}

fn spell_rows(rows: &[Vec<String>], delimiter: u8) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .from_writer(Vec::new());
    for row in rows {
        let cells = row.iter().map(|cell| match cell.as_str() {
            // Moodle's "no grade" is no formula, and must come back as it was.
            "-" => cell.as_bytes().into(),
            _ => guarded(cell.as_bytes()),
        });
        writer.write_record(cells).map_err(Error::io)?;
    }
    writer.into_inner().map_err(Error::io)
}

/// Canvas adds an assignment's id to its title: `Homework 3 (123)`.
fn column_of(headings: &[String], title: &str) -> Option<usize> {
    let title = folded(title);
    let is_id = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    headings.iter().position(|heading| {
        let heading = folded(heading);
        match heading
            .strip_suffix(')')
            .and_then(|open| open.rsplit_once(" ("))
        {
            Some((name, id)) if is_id(id) && name == title => true,
            _ => heading == title,
        }
    })
}

/// Last week's points must not be taken for this week's.
fn unused_title(headings: &[String]) -> String {
    let mut title = DEFAULT_TITLE.to_owned();
    let mut number = 1;
    while column_of(headings, &title).is_some() {
        number += 1;
        title = format!("{DEFAULT_TITLE} {number}");
    }
    title
}
