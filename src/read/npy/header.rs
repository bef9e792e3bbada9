//! The header of a `.npy` array: a Python dictionary with its type, order and shape.

use super::MAGIC;
use crate::error::{Error, Result, excerpt};
use crate::grid::Dtype;
use crate::read::input::stream::Stream;
use crate::runtime::pipeline::Stop;
use crate::text::number::{self, Decimal};

const MOST_HEADER_BYTES: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub dtype: Dtype,
    pub is_fortran: bool,
    pub sizes: Vec<u64>,
}

impl Header {
    pub fn read(stream: &mut Stream<'_>, stop: &Stop<'_>) -> Result<Self> {
        let cut_short = || Error::io("the .npy file is cut short inside its header");
        stream.fill_to(12, stop)?;
        let Some(version_and_length) = stream.buffered().strip_prefix(MAGIC) else {
            return Err(Error::io("this is not a .npy file"));
        };
        let (start, len) = match *version_and_length {
            [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
            [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            [0 | 4..=255, ..] => {
                return Err(Error::io("this version of the .npy format is unknown"));
            }
            _ => return Err(cut_short()),
        };
        if len > MOST_HEADER_BYTES {
            return Err(Error::io(format_args!(
                "the .npy header passes the limit of {MOST_HEADER_BYTES} bytes"
            )));
        }
        stream.fill_to(start + len, stop)?;
        let text = stream
            .buffered()
            .get(start..start + len)
            .ok_or_else(cut_short)?;
        let header = Self::parse(&String::from_utf8_lossy(text).replace('"', "'"))?;
        stream.discard(start + len);
        Ok(header)
    }

    /// Reads `{'descr': '<i2', 'fortran_order': False, 'shape': (3, 4), }`.
    fn parse(text: &str) -> Result<Self> {
        let damaged = || {
            Error::io(format_args!(
                "the .npy header is damaged: {}",
                excerpt(text.trim())
            ))
        };
        let from_value_of = |key: &str| {
            let (_, rest) = text.split_once(key).ok_or_else(damaged)?;
            let value = rest.trim_start().strip_prefix(':').ok_or_else(damaged)?;
            Ok::<_, Error>(value.trim_start())
        };

        let descr = from_value_of("'descr'")?;
        let quoted = descr
            .strip_prefix('\'')
            .and_then(|rest| rest.split('\'').next());
        let dtype = Dtype::parse(quoted.unwrap_or(descr))?;
        let is_fortran = match from_value_of("'fortran_order'")? {
            order if order.starts_with("True") => true,
            order if order.starts_with("False") => false,
            _ => return Err(damaged()),
        };
        let tuple = from_value_of("'shape'")?.strip_prefix('(');
        let (items, _) = tuple
            .and_then(|rest| rest.split_once(')'))
            .ok_or_else(damaged)?;
        let items = items
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty());
        let sizes = items.map(size).collect::<Option<_>>().ok_or_else(damaged)?;
        Ok(Self {
            dtype,
            is_fortran,
            sizes,
        })
    }
}

/// Python 2 wrote `3L`.
fn size(item: &str) -> Option<u64> {
    let size = number::parse(item.trim_end_matches('L').as_bytes(), Decimal::Point);
    size.ok()?.try_into().ok()
}
