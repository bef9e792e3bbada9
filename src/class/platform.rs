//! Whose work a file is, as the teaching platforms write it into their downloads.

use std::collections::HashMap;

use super::identity::{Identity, Kind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Student {
    /// As the platform writes it: `lovelaceada` on Canvas, `Ada Lovelace` on Moodle, a login on
    /// GitHub. With no platform it is the name of the student's folder or file.
    pub name: String,
    /// Canvas's user id, Gradescope's student id, or Moodle's participant id. The last is not the
    /// user id of a Moodle roster.
    pub id: Option<String>,
    pub email: Option<String>,
    pub platform: Option<Platform>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Platform {
    Canvas,
    Moodle,
    GitHubClassroom,
    Gradescope,
}

/// The file in which Gradescope says who made each `submission_N/`.
pub(crate) const GRADESCOPE_METADATA: &str = "submission_metadata.yml";

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Student {
    pub(crate) fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            id: None,
            email: None,
            platform: None,
        }
    }

    /// The names under which a roster may know the student.
    pub fn identity(&self) -> Identity {
        let mut identity = Identity::named(&self.name);
        let kind_of_id = match self.platform {
            Some(Platform::Canvas) => Kind::CanvasId,
            Some(Platform::Moodle) => Kind::Participant,
            _ => Kind::Number,
        };
        identity.add(kind_of_id, self.id.as_deref().unwrap_or_default());
        identity.add(Kind::Email, self.email.as_deref().unwrap_or_default());
        identity
    }

    fn on(platform: Platform, name: &str, id: Option<&str>) -> Self {
        Self {
            id: id.map(str::to_owned),
            platform: Some(platform),
            ..Self::named(name)
        }
    }

    /// The student whom Moodle or Canvas has written into the name of a file, or of its folder.
    pub(crate) fn of_download(folder: &str, file_name: &str) -> Option<Self> {
        Self::of_moodle(folder).or_else(|| Self::of_file(file_name))
    }

    /// The student in the name of a file from Moodle or Canvas.
    pub(crate) fn of_file(file_name: &str) -> Option<Self> {
        Self::of_moodle(file_name).or_else(|| Self::of_canvas(file_name))
    }

    /// Reads `Ada Lovelace_17_assignsubmission_file`, whatever follows it.
    pub(crate) fn of_moodle(file_name: &str) -> Option<Self> {
        let (owner, _) = file_name.split_once("_assignsubmission_")?;
        let (name, id) = owner.rsplit_once('_')?;
        if !is_number(id) {
            return None;
        }
        Some(Self::on(Platform::Moodle, name, Some(id)))
    }

    /// Reads `lovelaceada_LATE_17_2044_sol.py`, where `LATE` is optional, 17 is the user and 2044
    /// the file; `lovelaceada_17_text.html`; and `anon_Xy3Zq_2044_sol.py`.
    fn of_canvas(file_name: &str) -> Option<Self> {
        let parts: Vec<_> = file_name
            .split('_')
            .filter(|part| !part.eq_ignore_ascii_case("late"))
            .collect();
        let is_upload = |rest: &[&str]| match rest {
            [entry] => matches!(*entry, "text.html" | "link.html"),
            [file_id, ..] => is_number(file_id),
            [] => false,
        };
        if let ["anon", id, rest @ ..] = &parts[..]
            && is_upload(rest)
        {
            return Some(Self::on(Platform::Canvas, &format!("anon_{id}"), None));
        }
        let at =
            (1..parts.len()).find(|&at| is_number(parts[at]) && is_upload(&parts[at + 1..]))?;
        let name = parts[..at].join("_");
        Some(Self::on(Platform::Canvas, &name, Some(parts[at])))
    }

    /// Reads the repository `dungeon-ada` in the folder `dungeon-submissions`.
    pub(crate) fn of_github(class_folder: &str, repository: &str) -> Option<Self> {
        let (assignment, _) = class_folder.rsplit_once("-submissions")?;
        let login = repository.strip_prefix(assignment)?.strip_prefix('-')?;
        Some(Self::on(Platform::GitHubClassroom, login, None))
    }
}

pub(crate) fn is_gradescope_folder(name: &str) -> bool {
    name.strip_prefix("submission_").is_some_and(is_number)
}

/// The students of each folder, from Gradescope's metadata:
///
/// ```yaml
/// submission_12:
///   :submitters:
///   - :name: Ada Lovelace
///     :sid: '17'
///     :email: ada@example.org
/// ```
pub(crate) fn gradescope_submitters(metadata: &str) -> HashMap<String, Vec<Student>> {
    let mut folders = HashMap::<String, Vec<Student>>::new();
    let mut folder = "";
    let mut is_in_submitters = false;
    for line in metadata.lines() {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        if indent == 0 {
            folder = unquoted(line.trim_end().trim_end_matches(':'));
            is_in_submitters = false;
            continue;
        }
        let item = code.strip_prefix("- ");
        // The `:history:` of a submission has submitters too, further in.
        if indent <= 2 && item.is_none() {
            is_in_submitters = code.starts_with(":submitters:");
            continue;
        }
        if !is_in_submitters {
            continue;
        }
        let students = folders.entry(folder.to_owned()).or_default();
        if item.is_some() {
            students.push(Student::on(Platform::Gradescope, folder, None));
        }
        if let Some(student) = students.last_mut() {
            set_field(student, item.unwrap_or(code));
        }
    }
    folders
}

fn set_field(student: &mut Student, line: &str) {
    let Some((key, value)) = line.split_once(": ") else {
        return;
    };
    let value = unquoted(value.trim()).replace("''", "'");
    match key {
        _ if value.is_empty() => {}
        ":name" => student.name = value,
        ":sid" => student.id = Some(value),
        ":email" => student.email = Some(value),
        _ => {}
    }
}

fn unquoted(text: &str) -> &str {
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('\'').or(inside('"')).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(student: Option<Student>) -> String {
        match student {
            Some(student) => format!("{}/{}", student.name, student.id.unwrap_or_default()),
            None => "nobody".to_owned(),
        }
    }

    #[test]
    fn canvas_names_are_read() {
        for (file, student) in [
            ("lovelaceada_17_2044_sol-1.py", "lovelaceada/17"),
            ("s1_LATE_17_2044_hw_3_4_x.py", "s1/17"),
            ("de_morgan_17_text.html", "de_morgan/17"),
            ("anon_Xy3Zq_2044_sol.py", "anon_Xy3Zq/"),
            ("174_dungeon_game.py", "nobody"),
            ("ada_17_sol.py", "nobody"),
        ] {
            assert_eq!(shown(Student::of_canvas(file)), student);
        }
    }

    #[test]
    fn moodle_names_are_read() {
        for (file, student) in [
            ("Ada Lovelace_17_assignsubmission_file_", "Ada Lovelace/17"),
            ("a_b_17_assignsubmission_file_sol_1.py", "a_b/17"),
            ("ada_assignsubmission_file", "nobody"),
        ] {
            assert_eq!(shown(Student::of_moodle(file)), student);
        }
    }

    #[test]
    fn gradescope_submitters_are_read_without_their_history() {
        let metadata = "---
submission_12:
  :submitters:
  - :name: 'Ada O''Neil'
    :sid: '17'
    :email: ada@example.org
  - :name: Bob
    :sid:
  :history:
  - :id: 11
    :submitters:
    - :name: Eve
";
        let students = gradescope_submitters(metadata).remove("submission_12");
        let students: Vec<_> = students.unwrap().into_iter().map(Some).map(shown).collect();
        assert_eq!(students, ["Ada O'Neil/17", "Bob/"]);
    }
}
