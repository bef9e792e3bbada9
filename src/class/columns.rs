//! Which columns of a roster or a response sheet say who a row's student is.

use super::identity::{Identity, Kind, folded};
use super::list_names;
use super::table::Table;
use crate::error::{Error, Result, excerpt};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Holds {
    Alias(Kind),
    FirstName,
    LastName,
}

/// The known headings, each as its words joined, without [`FILLERS`].
const HEADINGS: &[(Holds, &str)] = &[
    (
        Holds::Alias(Kind::Email),
        "email emailaddress emailid mail studentemail studentemailaddress emailadresse courriel \
         adressedecourriel adresseemail correo correoelectrónico direccióndecorreo \
         direccióndecorreoelectrónico",
    ),
    (
        Holds::Alias(Kind::Login),
        "login loginid sisloginid username netid githubusername anmeldename benutzername nutzername",
    ),
    (
        Holds::Alias(Kind::Number),
        "studentid studentnumber studentno studentidnumber idnumber sisuserid sisid sid userid \
         rollnumber rollno matriculationnumber matrikelnummer idnummer",
    ),
    (Holds::Alias(Kind::Participant), "identifier"),
    (
        Holds::Alias(Kind::Name),
        "student name fullname studentname pupil learner respondent firstandlastname \
         vollständigername nomcomplet nombrecompleto",
    ),
    (
        Holds::FirstName,
        "firstname givenname forename first vorname prénom nombre",
    ),
    (
        Holds::LastName,
        "lastname surname familyname last nachname nom nomdefamille apellido apellidos",
    ),
];

/// The words that make a heading a question: `What is your name?`, `Your school email`.
const FILLERS: &str = "what is s your please enter school university college";

/// What forms write where they have no name.
const NO_NAMES: [&str; 2] = ["anonymous", "-"];

/// The letters of a heading, word by word, in lower case.
pub(crate) fn words(heading: &str) -> Vec<String> {
    let words = heading.split(|letter: char| !letter.is_alphabetic());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Whether the word is in a list with spaces between.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn holds(heading: &str) -> Option<Holds> {
    // `student-01` is a student, and `Name2` is what Microsoft calls a second column of names.
    let without_repeat = heading.strip_suffix(['1', '2']).unwrap_or(heading);
    let has_number = !without_repeat.ends_with(char::is_alphabetic)
        && heading.ends_with(|letter: char| letter.is_ascii_digit());
    if has_number || heading.contains('@') {
        return None;
    }
    // In `Name (as in the roster)` the brackets only explain.
    let before_brackets = heading.split('(').next().unwrap_or(heading);
    let mut words = words(before_brackets);
    words.retain(|word| !is_in(FILLERS, word));
    let joined = words.concat();
    let (holds, _) = HEADINGS.iter().find(|(_, known)| is_in(known, &joined))?;
    Some(*holds)
}

/// Whether a column with this heading names students.
pub(crate) fn names_students(heading: &str) -> bool {
    holds(heading).is_some()
}

#[derive(Default)]
pub(crate) struct StudentColumns {
    /// The most trusted first.
    aliases: Vec<(Kind, usize)>,
    first_name: Option<usize>,
    last_name: Option<usize>,
}

impl StudentColumns {
    /// Those that their headings show.
    pub fn evident(headings: &[String]) -> Self {
        let mut columns = Self::default();
        for (index, heading) in headings.iter().enumerate() {
            match holds(heading) {
                Some(Holds::Alias(kind)) => columns.add(kind, index),
                Some(Holds::FirstName) => columns.first_name = columns.first_name.or(Some(index)),
                Some(Holds::LastName) => columns.last_name = columns.last_name.or(Some(index)),
                None => {}
            }
        }
        columns
    }

    /// Only the one that `--student` names.
    pub fn chosen(headings: &[String], name: &str) -> Result<Self> {
        Ok(Self::only(find_chosen(headings, name)?))
    }

    pub fn only(index: usize) -> Self {
        let mut columns = Self::default();
        columns.add(Kind::Chosen, index);
        columns
    }

    pub fn add(&mut self, kind: Kind, index: usize) {
        self.aliases.push((kind, index));
        self.aliases.sort_by_key(|&(kind, _)| kind);
    }

    pub fn is_empty(&self) -> bool {
        self.aliases.is_empty() && self.first_name.is_none() && self.last_name.is_none()
    }

    pub fn contains(&self, index: usize) -> bool {
        let is_name = self.first_name == Some(index) || self.last_name == Some(index);
        is_name || self.aliases.iter().any(|&(_, column)| column == index)
    }

    /// Whether the row has a last name and nothing else, as Moodle's `Overall average` has.
    pub fn is_only_a_label(&self, cells: &[String]) -> bool {
        let is_blank = |index: usize| cells[index].trim().is_empty();
        self.first_name.is_some_and(is_blank) && self.aliases.iter().all(|&(_, at)| is_blank(at))
    }

    /// The headings of the most trusted columns that name anyone, for a message.
    pub fn describe(&self, table: &Table) -> String {
        let headings = &table.header.headings;
        let is_used = |column: usize| {
            let mut rows = table.rows.iter();
            rows.any(|row| !name_in_cell(&row.cells[column]).is_empty())
        };
        let columns = match self.aliases.iter().find(|&&(_, column)| is_used(column)) {
            Some(&(_, index)) => vec![index],
            None => self.first_name.into_iter().chain(self.last_name).collect(),
        };
        let shown: Vec<_> = columns
            .iter()
            .map(|&index| excerpt(&headings[index]))
            .collect();
        shown.join(" and ")
    }

    /// The student of a row, who is named by the most trusted cell that is filled in. With none,
    /// the name is empty.
    pub fn student(&self, cells: &[String]) -> Identity {
        let cell = |index: Option<usize>| {
            let text = index.and_then(|index| cells.get(index));
            text.map_or("", |text| name_in_cell(text))
        };
        let mut student = Identity::default();
        for &(kind, index) in &self.aliases {
            let text = cell(Some(index));
            match kind {
                Kind::Participant => add_identifier(&mut student, text),
                _ => student.add(kind, text),
            }
        }
        let first = cell(self.first_name);
        let last = cell(self.last_name);
        student.add(Kind::Name, &format!("{first} {last}"));
        student
    }
}

fn name_in_cell(cell: &str) -> &str {
    if NO_NAMES.contains(&folded(cell).as_str()) {
        return "";
    }
    cell.trim()
}

/// Moodle writes `Participant 11`. Other tools have a login under `Identifier`.
fn add_identifier(student: &mut Identity, text: &str) {
    student.add(Kind::Number, text);
    if let Some((_, number)) = text.rsplit_once(' ') {
        student.add(Kind::Participant, number);
    }
}

/// The column with this heading, in any case.
pub(crate) fn find(headings: &[String], name: &str) -> Option<usize> {
    let wanted = folded(name);
    headings.iter().position(|found| folded(found) == wanted)
}

/// The column that `--student` names.
pub(crate) fn find_chosen(headings: &[String], name: &str) -> Result<usize> {
    find(headings, name).ok_or_else(|| {
        Error::usage(format_args!(
            "no column is {}, which --student names; the columns are {}",
            excerpt(name),
            list_names(headings)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_in(headings: &str, row: &str) -> String {
        let split = |line: &str| Vec::from_iter(line.split(',').map(str::to_owned));
        let columns = StudentColumns::evident(&split(headings));
        columns.student(&split(row)).name
    }

    #[test]
    fn the_most_trusted_cell_names_the_student() {
        assert_eq!(
            name_in("Name,E-mail", "One,s1@example.org"),
            "s1@example.org"
        );
        assert_eq!(name_in("Email,Name,Name2", "anonymous,,One"), "One");
        assert_eq!(name_in("Surname,First name", "One,Student"), "Student One");
        assert_eq!(name_in("1. What's your student ID?,Name", "42,One"), "42");
        assert_eq!(name_in("ID,task_name,student-01", "1,a,b"), "");
    }
}
