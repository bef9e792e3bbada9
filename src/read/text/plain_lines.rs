//! Plain lines, each of which is a record with one value, as in a file of answers.

use std::ops::Range;

use crate::read::detect::{Detector, Layout, Verdict};
use crate::read::mapper::Mapper;
use crate::read::node::Node;
use crate::read::options::InputFormat;
use crate::read::syntax::{Frame, Syntax, Window};
use crate::text::lines;

/// Any text is lines, so this comes last.
pub(crate) const LINES: Detector = Detector {
    formats: &[InputFormat::Text],
    detect: |_| Verdict::Mine(Layout::new(PlainLines, "one value a line", 0)),
};

#[derive(Clone, Debug)]
struct PlainLines;

impl Syntax for PlainLines {
    /// A blank line is a record too, so that the later ones keep their positions.
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        let end = window.line_end(at)?;
        Some(Frame::Record(at..lines::skip_end(window.text, end)))
    }

    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>) {
        let line = mapper.text[record.clone()].trim_ascii();
        mapper.unnamed(record, Node::text(line));
    }

    fn duplicate(&self) -> Box<dyn Syntax> {
        Box::new(Self)
    }
}
