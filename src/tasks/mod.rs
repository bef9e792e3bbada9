//! What each command does with a record.

pub(crate) mod answers;
mod card;
pub(crate) mod claims;
pub(crate) mod convert;
pub(crate) mod dataset;
pub(crate) mod gather;
pub(crate) mod generate;
pub(crate) mod grade;
pub(crate) mod judge;
pub(crate) mod solve;
pub(crate) mod stress;
