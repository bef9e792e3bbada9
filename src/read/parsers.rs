//! What the parsers of grids keep from one record to the next.

use super::csv::Splitter;
use crate::sys::simd::Kernel;
use crate::text::number::Decimal;
use crate::text::scan::Scanner;

pub(crate) struct Parsers {
    pub scanner: Scanner,
    pub splitter: Splitter,
    /// The notation of numbers; `None` if their delimiter is to tell.
    pub decimal: Option<Decimal>,
}

impl Parsers {
    pub fn new(kernel: Kernel, decimal: Option<Decimal>) -> Self {
        Self {
            scanner: Scanner::new(kernel),
            splitter: Splitter::default(),
            decimal,
        }
    }
}
