//! The students of a class, as far as they are apart from grading and judging.
//!
//! | Module | Job |
//! |---|---|
//! | `identity`, `directory` | The names that a student goes by, and who is who among them |
//! | `platform`, `file_names` | The student in the name of a file |
//! | `table`, `columns` | A small table in memory, and which of its columns name the student |
//! | `roster`, `import` | The list of a class, and that list with the points added |
//! | `assignment` | Personal puzzles |
//! | `pages` | A folder with a page for each student |

pub(crate) mod assignment;
pub(crate) mod columns;
pub(crate) mod directory;
pub(crate) mod file_names;
pub(crate) mod identity;
pub(crate) mod import;
pub(crate) mod pages;
pub(crate) mod platform;
pub(crate) mod roster;
pub(crate) mod table;

use crate::error::{Printable, excerpt};
use crate::text::units::grouped;

/// Names for a message. A teacher has to look after each, so only a very long list is cut.
pub(crate) fn list_names<T: AsRef<str>>(names: &[T]) -> String {
    const MOST_NAMES: usize = 500;
    const MOST_LETTERS: usize = 200;
    let mut shown = Vec::new();
    for name in names.iter().take(MOST_NAMES) {
        let name = name.as_ref();
        if name.len() <= MOST_LETTERS {
            shown.push(format!("`{}`", Printable(name)));
        } else {
            shown.push(excerpt(name));
        }
    }
    if names.len() > MOST_NAMES {
        let more = names.len() - MOST_NAMES;
        shown.push(format!("and {} more", grouped(more as u64)));
    }
    shown.join(", ")
}
