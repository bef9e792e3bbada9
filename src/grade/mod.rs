//! Grading: what was claimed, which puzzle it is for, and whether it is right.

pub(crate) mod answers;
pub(crate) mod claim;
pub(crate) mod claims;
mod harness;
pub(crate) mod labels;
mod reply;
pub(crate) mod task;
pub(crate) mod verdict;
