//! Grid literals: JSON, braces, tuples and NumPy's print-outs.

use super::flaw::{Flaw, add_rows};
use crate::error::{Error, excerpt};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::text::lines::{self, byte, skip, skip_blanks, skip_space};
use crate::text::number::{self, Decimal, Unfit};
use crate::text::scan::{Scanner, Spelling};

/// Parses one literal into the open grid of `cells`.
pub(crate) struct Literal<'a> {
    text: &'a [u8],
    scanner: &'a mut Scanner,
    cells: &'a mut Cells,
    /// Whether `//` and `#` start comments, as in pasted code.
    pub comments: bool,
    /// Whether commas part the items, once that is known. It must not change, or `1 200` could be two cells.
    pub commas: Option<bool>,
    /// The rows so far.
    pub shape: Shape,
}

impl<'a> Literal<'a> {
    #[inline]
    pub fn new(text: &'a [u8], scanner: &'a mut Scanner, cells: &'a mut Cells) -> Self {
        Self {
            text,
            scanner,
            cells,
            comments: false,
            commas: None,
            shape: Shape::default(),
        }
    }

    /// Reads the grid whose outer bracket is at `at`, and returns where it ends.
    #[inline(always)]
    pub fn grid(&mut self, at: usize) -> Result<usize, Flaw> {
        let closer = closer_of(self.text[at]).unwrap_or(b']');
        self.rows(at + 1, closer)?.ok_or_else(|| self.cut_short())
    }

    /// The shape and end of the grid at `at`, if the scanner takes all of it. If not, some cells may be left open.
    #[inline(always)]
    pub fn clean_grid(&mut self, at: usize) -> Option<(Shape, usize)> {
        let taken = self
            .scanner
            .rows(Spelling::Nested(b'['), self.text, at + 1, 0, self.cells);
        (taken.rows > 0 && byte(self.text, taken.last_end + 1) == b']')
            .then_some((Shape::new(taken.rows, taken.cols), taken.last_end + 2))
    }

    /// Reads rows up to `closer` and returns the offset after it, or `None` if the text ends between rows.
    #[inline(always)]
    pub fn rows(&mut self, at: usize, closer: u8) -> Result<Option<usize>, Flaw> {
        if !matches!(byte(self.text, at), b'[' | b'{') || self.commas == Some(false) {
            return self.any_rows(at, closer);
        }
        let taken = self.scanner.rows(
            Spelling::Nested(self.text[at]),
            self.text,
            at,
            0,
            self.cells,
        );
        if taken.rows == 0 {
            return self.any_rows(at, closer);
        }
        self.shape = Shape::new(taken.rows, taken.cols);
        if byte(self.text, taken.last_end + 1) == closer {
            return Ok(Some(taken.last_end + 2));
        }
        self.commas = self.commas.or((self.shape.cells() > 1).then_some(true));
        let next = self
            .separator(taken.last_end + 1, closer)
            .map_err(|flaw| flaw.in_row(taken.rows - 1))?;
        self.any_rows(next, closer)
    }

    #[inline(never)]
    fn any_rows(&mut self, at: usize, closer: u8) -> Result<Option<usize>, Flaw> {
        let mut at = self.skip_filler(at);
        while at < self.text.len() {
            if self.text[at] == closer {
                return Ok(Some(at + 1));
            }
            let row = self.shape.rows;
            let (cols, end) = self.row(at).map_err(|flaw| flaw.in_row(row))?;
            add_rows(&mut self.shape, 1, cols, at)?;
            at = self
                .separator(end, closer)
                .map_err(|flaw| flaw.in_row(row))?;
        }
        Ok(None)
    }

    /// Reads `[1, 2]`, `array([1, 2], dtype=int8)` or `new int[] {1, 2}`. Returns its length and where it ends.
    pub fn row(&mut self, start: usize) -> Result<(usize, usize), Flaw> {
        let text = self.text;
        let mut at = start;
        let mut in_call = false;
        if byte(text, at).is_ascii_alphabetic() {
            at = skip(text, at, |byte| {
                is_name(byte) || byte == b' ' || byte == b'!'
            });
            in_call = byte(text, at) == b'(';
            let is_type =
                text[at..].starts_with(b"[]") && byte(text, skip_blanks(text, at + 2)) == b'{';
            at = skip_blanks(text, at + usize::from(in_call) + 2 * usize::from(is_type));
        }
        let Some(closer) = closer_of(byte(text, at)).filter(|_| !starts_anew(text, at)) else {
            let token = self.token(start);
            return Err(match token {
                [b'.', b'.', ..] => Flaw::new(start, Unfit::NotANumber.explain(token)),
                _ if starts_anew(text, at) => self.cut_short().moved_to(start),
                _ => Flaw::invalid(
                    start,
                    format_args!("expected a row in brackets, found {}", excerpt(token)),
                ),
            });
        };
        let mut count = 0;
        at = self.skip_filler(at + 1);
        while byte(text, at) != closer {
            let end = self.cell(at).map_err(|flaw| flaw.in_col(count))?;
            at = match (byte(text, end), self.commas) {
                (b',', Some(true)) => self.skip_filler(end + 1),
                (b' ', Some(false))
                    if matches!(
                        byte(text, lines::skip_few_spaces(text, end)),
                        b'-' | b'0'..=b'9'
                    ) =>
                {
                    lines::skip_few_spaces(text, end)
                }
                _ => self
                    .separator(end, closer)
                    .map_err(|flaw| flaw.in_col(count))?,
            };
            count += 1;
        }
        at += 1;
        if in_call {
            at = skip(text, at, |byte| {
                is_name(byte) || b", ='\n\r".contains(&byte)
            });
            if byte(text, at) != b')' {
                return Err(Flaw::invalid(start, "a `(` is never closed"));
            }
            at += 1;
        }
        Ok((count, at))
    }

    #[inline(always)]
    fn cell(&mut self, start: usize) -> Result<usize, Flaw> {
        let text = self.text;
        let (first, closer) = match byte(text, start) {
            quote @ (b'"' | b'\'') => (start + 1, Some(quote)),
            b'n' => match skip(text, start, is_name) {
                end if byte(text, end) == b'(' && is_numpy_scalar(&text[start..end]) => {
                    (end + 1, Some(b')'))
                }
                _ => (start, None),
            },
            _ => (start, None),
        };
        if let (Ok(value), end) = number::scan(text, first)
            && closer.map_or_else(
                || ends_token(byte(text, end)),
                |closer| byte(text, end) == closer,
            )
            && (closer.is_some() || !has_leading_zero(&text[first..end]))
        {
            self.cells.push(value);
            return Ok(end + usize::from(closer.is_some()));
        }
        self.odd_cell(start)
    }

    #[cold]
    fn odd_cell(&mut self, start: usize) -> Result<usize, Flaw> {
        let token = self.token(start);
        let cause = match token {
            [] => return Err(self.cut_short()),
            [b',', ..] => Unfit::NotANumber.explain(b""),
            [b'[' | b'{', ..] if starts_anew(self.text, start) => {
                return Err(self.cut_short().moved_to(start));
            }
            [b'[', ..] => Error::invalid("expected a number, found a list: a grid has two levels"),
            _ => match number::parse(token, Decimal::Point) {
                Ok(_) if has_leading_zero(token) => Error::invalid(format_args!(
                    "{} has a leading zero; if it is part of a number such as 1,000, drop the comma",
                    excerpt(token)
                )),
                Ok(value) => {
                    self.cells.push(value);
                    return Ok(start + token.len());
                }
                Err(unfit) => unfit.explain(token),
            },
        };
        Err(Flaw::new(start, cause))
    }

    /// Skips what parts two items, and returns where the next item or the closer starts.
    #[inline]
    fn separator(&mut self, end: usize, closer: u8) -> Result<usize, Flaw> {
        let at = self.skip_filler(end);
        let comma = byte(self.text, at) == b',';
        if byte(self.text, at) == closer || at == self.text.len() {
            return Ok(at);
        }
        if (comma || at > end) && *self.commas.get_or_insert(comma) == comma {
            return Ok(if comma { self.skip_filler(at + 1) } else { at });
        }
        let expected = if comma {
            "a space, as between the cells before,"
        } else {
            "`,`"
        };
        let (closer, found) = (char::from(closer), excerpt(self.token(at)));
        Err(Flaw::invalid(
            at,
            format_args!("expected {expected} or `{closer}` next, found {found}"),
        ))
    }

    #[inline(always)]
    fn skip_filler(&self, at: usize) -> usize {
        let mut at = skip_space(self.text, at);
        while self.comments && is_comment(&self.text[at..]) {
            at = skip_space(self.text, lines::end(self.text, at));
        }
        at
    }

    /// What stands at `at`, up to the next separator.
    fn token(&self, at: usize) -> &'a [u8] {
        let end = match byte(self.text, at) {
            quote @ (b'"' | b'\'') => {
                skip(self.text, at + 1, |byte| {
                    byte != quote && !lines::is_end(byte)
                }) + 1
            }
            _ => skip(self.text, at + 1, |byte| {
                !ends_token(byte) || byte == b')' && self.text[at].is_ascii_alphabetic()
            }),
        };
        &self.text[at.min(self.text.len())..end.min(self.text.len())]
    }

    #[cold]
    fn cut_short(&self) -> Flaw {
        Flaw::invalid(self.text.trim_ascii_end().len(), CUT_SHORT)
    }
}

pub(crate) const CUT_SHORT: &str = "the grid ends before its closing bracket";

#[inline(always)]
pub(crate) fn closer_of(opener: u8) -> Option<u8> {
    match opener {
        b'[' => Some(b']'),
        b'{' => Some(b'}'),
        b'(' => Some(b')'),
        _ => None,
    }
}

pub(crate) fn is_comment(text: &[u8]) -> bool {
    text.starts_with(b"//") || text.starts_with(b"#")
}

/// Whether the bracket at `at` starts a line in a way that only a new record can, right after a line that
/// closed one. Neither JSON nor a literal has such a seam inside it, so a reader may cut there unseen.
#[inline]
pub(crate) fn starts_anew(text: &[u8], at: usize) -> bool {
    at > 0
        && lines::is_end(text[at - 1])
        && opens_record(text, at)
        && matches!(text[..at].trim_ascii_end().last(), Some(b'}' | b']'))
}

#[inline]
pub(crate) fn opens_record(text: &[u8], at: usize) -> bool {
    matches!(
        text[at..],
        [b'{', b'"' | b'{' | b'}' | b'\n' | b'\r', ..]
            | [b'{', b' ', b'"', ..]
            | [b'[', b'[' | b']' | b'{' | b'\n' | b'\r', ..]
    )
}

#[inline(always)]
pub(crate) fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.'
}

#[inline(always)]
fn ends_token(byte: u8) -> bool {
    matches!(
        byte,
        b',' | b']' | b'}' | b')' | b' ' | b'\t' | b'\n' | b'\r'
    )
}

#[inline(always)]
fn has_leading_zero(token: &[u8]) -> bool {
    let digits = &token[usize::from(byte(token, 0) == b'-')..];
    (byte(digits, 0) == b'0') & byte(digits, 1).is_ascii_digit()
}

#[inline]
fn is_numpy_scalar(name: &[u8]) -> bool {
    let kind = name
        .strip_prefix(b"np.")
        .or_else(|| name.strip_prefix(b"numpy."));
    kind.is_some_and(|kind| {
        kind.starts_with(b"int") || kind.starts_with(b"uint") || kind.starts_with(b"float")
    })
}
