//! The checkpoint file, in format 1:
//!
//! ```text
//! dungeondp checkpoint 1
//! {"run":"stress --size 9x2 ...","rows":9,"rows_left":4,"seconds":0.5}
//! the need of each column in 16 bytes, lowest first; then the SHA-256 of all that came before
//! ```

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;
use crate::write::Target;

const MAGIC: &[u8] = b"dungeondp checkpoint ";
const VERSION: &[u8] = b"1";
const CHECKSUM_BYTES: usize = 32;

/// How far a run has come.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    pub(super) run: String,
    pub(super) rows: usize,
    /// The rows that are still to be solved are the first ones.
    pub(super) rows_left: usize,
    pub(super) seconds: f64,
    /// Those of the last row that was solved.
    #[serde(skip)]
    pub needs: Vec<i128>,
}

impl Saved {
    pub(super) fn start(run: &str, shape: Shape) -> Self {
        Self {
            run: run.to_owned(),
            rows: shape.rows,
            rows_left: shape.rows,
            seconds: 0.0,
            needs: Vec::new(),
        }
    }

    pub(super) fn fits(&self, shape: Shape) -> bool {
        Shape::new(self.rows, self.needs.len()) == shape
    }

    /// `None` if there is no such file yet.
    pub(super) fn load(path: &Path) -> Result<Option<Self>> {
        if !path.try_exists()? {
            return Ok(None);
        }
        if !path.is_file() {
            return Err(Error::usage("a checkpoint must be a plain file"));
        }
        let mut file = File::open(path)?;
        // The wrong file may be a huge one.
        let mut bytes = Vec::new();
        (&file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == MAGIC {
            file.read_to_end(&mut bytes)?;
        }
        Self::parse(&bytes).map(Some)
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        Target::save(path, &self.to_bytes()?)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let header = serde_json::to_vec(self).map_err(Error::io)?;
        let mut bytes = [MAGIC, VERSION, b"\n", &header, b"\n"].concat();
        bytes.reserve_exact(size_of_val(self.needs.as_slice()) + CHECKSUM_BYTES);
        for need in &self.needs {
            bytes.extend(need.to_le_bytes());
        }
        bytes.extend(Sha256::digest(&bytes));
        Ok(bytes)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let Some(after_magic) = bytes.strip_prefix(MAGIC) else {
            return Err(Error::io(
                "this file is no checkpoint, or a damaged one; name another",
            ));
        };
        let (version, rest) = first_line(after_magic)?;
        if version != VERSION {
            return Err(Error::io(format_args!(
                "this checkpoint has the format {}, so it is damaged or needs a later release",
                excerpt(version)
            )));
        }
        let split = rest.split_last_chunk::<CHECKSUM_BYTES>();
        let (body, checksum) = split.ok_or_else(damaged)?;
        if Sha256::digest(&bytes[..bytes.len() - CHECKSUM_BYTES])[..] != checksum[..] {
            return Err(damaged());
        }

        let (header, needs) = first_line(body)?;
        let mut saved: Self = serde_json::from_slice(header).map_err(|_| damaged())?;
        let (needs, surplus) = needs.as_chunks();
        saved.needs = needs.iter().copied().map(i128::from_le_bytes).collect();
        let are_needs = surplus.is_empty() && saved.needs.iter().all(|&need| need >= 1);
        if !are_needs || saved.rows_left >= saved.rows {
            return Err(damaged());
        }
        Ok(saved)
    }
}

/// It and what follows it.
fn first_line(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let end = memchr::memchr(b'\n', bytes).ok_or_else(damaged)?;
    Ok((&bytes[..end], &bytes[end + 1..]))
}

pub(super) fn damaged() -> Error {
    Error::io("this checkpoint is damaged; delete it to start again")
}
