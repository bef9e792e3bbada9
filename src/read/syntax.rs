//! What every format of text does: find where its records are, and split one into named values.

use std::ops::Range;

use super::large::LargeStart;
use super::mapper::Mapper;
use super::record::Failure;
use crate::error::Error;
use crate::text::lines;

/// The text that has been read so far.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub text: &'a [u8],
    /// Whether nothing follows it.
    pub is_last: bool,
}

impl<'a> Window<'a> {
    pub fn whole(text: &'a [u8]) -> Self {
        Self {
            text,
            is_last: true,
        }
    }

    /// Where the line that holds `at` ends, if that is known yet.
    pub fn line_end(&self, at: usize) -> Option<usize> {
        let end = lines::end(self.text, at);
        (end < self.text.len() || self.is_last).then_some(end)
    }
}

/// What stands at some place in the text.
#[derive(Debug)]
pub(crate) enum Frame {
    /// A record, well formed or not.
    Record(Range<usize>),
    /// Text whose fault shows already in how it is framed.
    Bad(Range<usize>, Failure),
    /// Text that is no record, such as a comment. It ends at this offset.
    Skip(usize),
    /// A remark on the input as a whole.
    Warning(String),
}

impl Frame {
    pub fn bad(record: Range<usize>, error: Error) -> Self {
        let failure = Failure::new(record.start, error);
        Self::Bad(record, failure)
    }

    pub fn offsets(&mut self) -> Vec<&mut usize> {
        match self {
            Self::Record(range) => vec![&mut range.start, &mut range.end],
            Self::Bad(range, failure) => {
                vec![&mut range.start, &mut range.end, &mut failure.offset]
            }
            Self::Skip(end) => vec![end],
            Self::Warning(_) => Vec::new(),
        }
    }

    pub fn end(&self) -> usize {
        match self {
            Self::Record(range) | Self::Bad(range, _) => range.end,
            Self::Skip(end) => *end,
            Self::Warning(_) => 0,
        }
    }
}

/// A format of text, with what it must remember from one record to the next.
pub(crate) trait Syntax: Send {
    /// Frames what starts at `at`, which is before the end. `None` if that takes more text.
    ///
    /// The answer must not depend on how much text there is: that is why no result depends on where
    /// a chunk ends. Nor on whether it has been decoded yet, so decode a line before reading its words.
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame>;

    /// What is to be said when the text ends at `end`.
    fn finish(&mut self, _end: usize) -> Option<Frame> {
        None
    }

    /// Hands a framed record to the mapper.
    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>);

    /// The first place in any stretch of the text where a record starts whatever came before, and
    /// where the text may therefore be cut unseen.
    fn seam(&self, _stretch: &[u8]) -> Option<usize> {
        None
    }

    /// Where the cells of a large grid start, if `text` is a record that ends inside one.
    fn large_grid(&self, _text: &[u8]) -> Option<LargeStart> {
        None
    }

    /// Frames a record whose rows are all a gap at its end, so that they cannot be seen.
    fn frame_large(&mut self, record: Range<usize>) -> Frame {
        Frame::Record(record)
    }

    /// Where the first record starts in a stretch of a large grid that has a fault.
    fn next_record(&self, stretch: &[u8]) -> Option<usize> {
        self.seam(stretch)
    }

    /// Hears that a record was too long, and has been passed over.
    fn abandon_record(&mut self) {}

    /// The fast path, if the format has one.
    fn shortcut<'a>(&self) -> Option<Box<dyn Shortcut<'a> + 'a>> {
        None
    }

    /// Whether the text from here on is framed as if it were the start of the records.
    fn is_at_top(&self) -> bool {
        true
    }

    fn duplicate(&self) -> Box<dyn Syntax>;
}

/// A fast path. It takes a clean record whole, or declines it and leaves no trace.
pub(crate) trait Shortcut<'a> {
    /// Takes the clean lines from `at` on, and returns where the first other one starts.
    fn take_lines(&mut self, mapper: &mut Mapper<'a>, at: usize) -> usize;

    /// Takes a record that has been framed, if it is clean.
    fn take(&mut self, mapper: &mut Mapper<'a>, record: Range<usize>) -> bool;
}
