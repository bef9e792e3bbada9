//! The names that one student goes by.

use unicode_normalization::UnicodeNormalization;

/// What an alias is. The earlier kinds are the harder to mistake, or to borrow from someone else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    /// From the column that `--student` names.
    Chosen,
    Email,
    Login,
    /// The school's own number for the student.
    Number,
    /// Canvas's user id.
    CanvasId,
    /// The number that Moodle gives a student in one assignment. It is not the user id.
    Participant,
    Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Alias {
    pub kind: Kind,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    /// What results and pages call them.
    pub name: String,
    /// The most trusted first.
    pub aliases: Vec<Alias>,
}

impl Identity {
    /// A student of whom only this name is known.
    pub fn named(name: &str) -> Self {
        let mut student = Self::default();
        student.add(Kind::Name, name);
        student
    }

    /// Adds an alias, unless it is blank. The first is also the name.
    pub fn add(&mut self, kind: Kind, text: &str) {
        let text = text.trim();
        if text.is_empty() {
            return;
        }
        if self.name.is_empty() {
            text.clone_into(&mut self.name);
        }
        let place = self.aliases.partition_point(|alias| alias.kind <= kind);
        let text = text.to_owned();
        self.aliases.insert(place, Alias { kind, text });
    }

    /// The number that Canvas or Moodle has for the student.
    pub fn platform_number(&self) -> Option<&str> {
        let mut aliases = self.aliases.iter();
        let alias =
            aliases.find(|alias| matches!(alias.kind, Kind::CanvasId | Kind::Participant))?;
        Some(&alias.text)
    }

    /// Whether more is known of the student than the name of a file or folder could say.
    pub fn has_more_than_a_name(&self) -> bool {
        self.aliases.iter().any(|alias| alias.kind != Kind::Name)
    }

    /// What tells the student from a namesake: an address, a login or a number.
    pub fn other_name(&self) -> Option<&str> {
        let mut aliases = self.aliases.iter();
        let alias = aliases.find(|alias| alias.kind != Kind::Name && alias.text != self.name)?;
        Some(&alias.text)
    }

    /// The name that a person would say, if it is known beside an address or a number.
    pub fn full_name(&self) -> Option<&str> {
        let alias = self.aliases.iter().find(|alias| alias.kind == Kind::Name)?;
        Some(&alias.text)
    }
}

/// One spelling for the names that differ only in case, in spacing, or in how an accent is
/// encoded: macOS writes `é` as two characters.
///
/// It decides which puzzles a student is assigned, so it must never change.
pub(crate) fn folded(name: &str) -> String {
    let words: Vec<_> = name.split_whitespace().collect();
    // By way of upper case, `ß` meets `SS`.
    let lower = words.join(" ").to_uppercase().to_lowercase();
    lower.nfc().collect()
}
