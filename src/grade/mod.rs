//! Grading, in small steps that know little of each other:
//!
//! | Step | Modules |
//! |---|---|
//! | Find the reply | `names`, `field`, `unknown`, `harness`; in the puzzles `own_claims` and `look_ahead`, elsewhere `files` and `answers` |
//! | Read it | `reply`, `claim` |
//! | Join it to its puzzle | `join`; for a class, `class`. `intake` takes each file through these steps |
//! | Hold it against the dungeon | `verdict`, `task` |
//! | Count and score | `tally`, `group`, `estimate`, `evidence`, `marks`, `gradebook`, `points` |

pub(crate) mod answers;
pub(crate) mod claim;
pub(crate) mod class;
pub(crate) mod estimate;
pub(crate) mod evidence;
pub(crate) mod field;
pub(crate) mod files;
pub(crate) mod gradebook;
pub(crate) mod group;
mod harness;
pub(crate) mod intake;
pub(crate) mod join;
pub(crate) mod labels;
pub(crate) mod look_ahead;
pub(crate) mod marks;
mod names;
pub(crate) mod own_claims;
pub(crate) mod points;
mod reply;
pub(crate) mod tally;
pub(crate) mod task;
mod unknown;
pub(crate) mod verdict;
