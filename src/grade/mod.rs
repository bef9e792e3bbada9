//! Grading: what was claimed, which puzzle it is for, and whether it is right.

pub(crate) mod answers;
pub(crate) mod claim;
pub(crate) mod claims;
pub(crate) mod task;
pub(crate) mod verdict;
