//! Grading a class: response sheets, and puzzles that each student has for their own.
//!
//! | Step | Modules |
//! |---|---|
//! | Find each student's claims | `sheet`, `headings`, `long`, `times` |
//! | Join them to the puzzles | `students` and `handout` for whose puzzles, `questions` for which column |

pub(crate) mod handout;
mod headings;
mod long;
mod questions;
pub(super) mod sheet;
pub(crate) mod students;
mod times;
