//! Text: its encoding, its lines, its numbers, and the vector scanner.

pub(crate) mod decode;
pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod number;
pub(crate) mod scan;
pub(crate) mod units;
