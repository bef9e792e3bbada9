//! Who is who: finds, among known people, the student who has handed in some work.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::identity::{Alias, Identity, Kind, folded};

/// A form of an alias under which it is looked up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Key {
    /// It tells apart people whose names differ only in case.
    Spelled(String),
    Folded(String),
    /// A platform's number means nothing in another column.
    Platform(Kind, String),
    /// What stands before the `@` of an address.
    Mailbox(String),
    /// The words in alphabetical order, so that `Last, First` meets `First Last`.
    Words(String),
    /// Only the letters and digits, as in the names of Canvas's files.
    Letters(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    One(usize),
    Several,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// The same but for case and spacing, or a login and its address.
    Same,
    Similar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Match {
    pub person: usize,
    pub likeness: Likeness,
    kind: Kind,
}

impl Match {
    /// Lower is surer.
    fn doubt(&self) -> (Likeness, Kind) {
        (self.likeness, self.kind)
    }
}

#[derive(Default)]
pub(crate) struct Directory {
    entries: HashMap<Key, Entry>,
    has_addresses: bool,
}

impl Directory {
    pub fn new(people: &[Identity]) -> Self {
        let mut directory = Self::default();
        for (person, student) in people.iter().enumerate() {
            for key in student.aliases.iter().flat_map(keys_of) {
                directory.has_addresses |= matches!(key, Key::Mailbox(_));
                let entry = directory.entries.entry(key).or_insert(Entry::One(person));
                if *entry != Entry::One(person) {
                    *entry = Entry::Several;
                }
            }
        }
        directory
    }

    /// Whether several people have this name, if case does not count.
    pub fn is_shared(&self, name: &str) -> bool {
        self.entries.get(&Key::Folded(folded(name))) == Some(&Entry::Several)
    }

    /// The one person that the student can be.
    pub fn find(&self, student: &Identity) -> Option<Match> {
        self.find_at(student, self.home_domain(&[student]).as_deref())
    }

    /// An address stands for a login only at the `home` domain.
    fn find_at(&self, student: &Identity, home: Option<&str>) -> Option<Match> {
        for likeness in [Likeness::Same, Likeness::Similar] {
            for alias in &student.aliases {
                let keys = match likeness {
                    Likeness::Same => same_keys(alias, home),
                    Likeness::Similar => similar_keys(alias),
                };
                for key in keys {
                    if let Some(&Entry::One(person)) = self.entries.get(&key) {
                        return Some(Match {
                            person,
                            likeness,
                            kind: alias.kind,
                        });
                    }
                }
            }
        }
        None
    }

    /// Finds each of them. Where two lead to one person only the surer counts, so nobody can take
    /// the place of a student who has signed in by typing that student's name.
    pub fn find_all<'a>(&self, students: impl Iterator<Item = &'a Identity>) -> Vec<Option<Match>> {
        let students: Vec<_> = students.collect();
        let home = self.home_domain(&students);
        let find = |student: &&Identity| self.find_at(student, home.as_deref());
        let mut matches: Vec<_> = students.iter().map(find).collect();
        let mut least_doubts = HashMap::new();
        for found in matches.iter().flatten() {
            let least = least_doubts.entry(found.person).or_insert(found.doubt());
            *least = found.doubt().min(*least);
        }
        for found in &mut matches {
            found.take_if(|found| found.doubt() > least_doubts[&found.person]);
        }
        matches
    }

    /// The school's domain: the one at which more of these students have a known login than at any
    /// other. Anyone can take the same mailbox elsewhere.
    fn home_domain(&self, students: &[&Identity]) -> Option<String> {
        // Where addresses are known, any other address is somebody else's.
        if self.has_addresses {
            return None;
        }
        let mut logins_at = HashMap::<String, HashSet<Key>>::new();
        for alias in students.iter().flat_map(|student| &student.aliases) {
            let text = folded(&alias.text);
            let Some((mailbox, domain)) = text.split_once('@') else {
                continue;
            };
            let login = Key::Folded(mailbox.to_owned());
            if self.entries.contains_key(&login) {
                logins_at
                    .entry(domain.to_owned())
                    .or_default()
                    .insert(login);
            }
        }
        let most = logins_at.values().map(HashSet::len).max()?;
        logins_at.retain(|_, logins| logins.len() == most);
        if logins_at.len() > 1 {
            return None;
        }
        logins_at.into_keys().next()
    }
}

fn is_platforms(alias: &Alias) -> bool {
    matches!(alias.kind, Kind::CanvasId | Kind::Participant)
}

/// The alias itself, and then an address's login or a login's address.
fn same_keys(alias: &Alias, home: Option<&str>) -> Vec<Key> {
    let mut keys = exact_keys(alias);
    let text = folded(&alias.text);
    match text.split_once('@') {
        Some((login, domain)) if Some(domain) == home => keys.push(Key::Folded(login.to_owned())),
        None if !is_platforms(alias) => keys.push(Key::Mailbox(text)),
        _ => {}
    }
    keys
}

fn similar_keys(alias: &Alias) -> Vec<Key> {
    if is_platforms(alias) || alias.text.contains('@') {
        return Vec::new();
    }
    name_keys(&folded(&alias.text))
}

fn exact_keys(alias: &Alias) -> Vec<Key> {
    if is_platforms(alias) {
        return vec![Key::Platform(alias.kind, alias.text.clone())];
    }
    vec![
        Key::Spelled(alias.text.clone()),
        Key::Folded(folded(&alias.text)),
    ]
}

/// All the keys that lead to a known person with this alias.
fn keys_of(alias: &Alias) -> Vec<Key> {
    let mut keys = exact_keys(alias);
    let text = folded(&alias.text);
    match (alias.kind, text.split_once('@')) {
        (Kind::Participant, _) => {}
        // In a roster that is not Canvas's, the column `ID` has the numbers that students know.
        (Kind::CanvasId, _) => keys.push(Key::Folded(text)),
        (_, Some((mailbox, _))) => keys.push(Key::Mailbox(mailbox.to_owned())),
        (_, None) => keys.extend(name_keys(&text)),
    }
    keys
}

fn name_keys(name: &str) -> Vec<Key> {
    // `1-23` and `12-3` are not alike.
    if !name.chars().any(char::is_alphabetic) {
        return Vec::new();
    }
    // Students leave out the accents of their names.
    let name: String = name
        .nfd()
        .filter(|&mark| !is_combining_mark(mark))
        .collect();
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let letters = words.concat();
    words.sort_unstable();
    vec![Key::Words(words.join(" ")), Key::Letters(letters)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn student(aliases: &[(Kind, &str)]) -> Identity {
        let mut student = Identity::default();
        for &(kind, text) in aliases {
            student.add(kind, text);
        }
        student
    }

    fn class() -> Directory {
        Directory::new(&[
            student(&[
                (Kind::Email, "s1@example.org"),
                (Kind::CanvasId, "11"),
                (Kind::Name, "One, Student"),
            ]),
            student(&[(Kind::Login, "twin"), (Kind::Name, "Two, Student")]),
            student(&[(Kind::Login, "TWIN"), (Kind::Name, "Two, Student")]),
        ])
    }

    fn person(kind: Kind, text: &str) -> Option<usize> {
        Some(class().find(&student(&[(kind, text)]))?.person)
    }

    #[test]
    fn a_student_is_found_under_the_usual_spellings() {
        for name in [
            " S1@Example.ORG",
            "s1",
            "student  one",
            "onestudent",
            "Óne, Student",
            "11",
        ] {
            assert_eq!(person(Kind::Name, name), Some(0), "{name}");
        }
        assert_eq!(person(Kind::CanvasId, "11"), Some(0));
        assert_eq!(person(Kind::Login, "TWIN"), Some(2));
    }

    #[test]
    fn nobody_is_guessed() {
        assert_eq!(person(Kind::Email, "s1@example.com"), None);
        assert_eq!(person(Kind::Participant, "11"), None);
        assert_eq!(person(Kind::Name, "Student Two"), None);
        assert_eq!(person(Kind::Login, "Twin"), None);
    }

    #[test]
    fn a_typed_name_does_not_displace_an_address() {
        let own = student(&[(Kind::Email, "s1@example.org")]);
        let other = student(&[(Kind::Email, "x@example.com"), (Kind::Name, "One, Student")]);
        let found = class().find_all([&own, &other].into_iter());
        assert_eq!(found[0].map(|found| found.person), Some(0));
        assert_eq!(found[1], None);
    }
}
