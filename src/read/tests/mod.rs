//! The readers, through the whole pipeline.

mod faults;
mod forms;
mod properties;
mod wrecks;

use serde_json::Value;

use super::ReadOptions;
use crate::unstable::properties::{Transcript, Way};

/// Every kind of way to read: by the usual path, and in chunks down to one byte.
fn ways() -> Vec<Way> {
    let usual = Way::usual();
    let cut = |(chunk, is_piped)| Way {
        chunk,
        is_piped,
        ..usual
    };
    let kernels = crate::Kernel::available()
        .into_iter()
        .map(|kernel| Way { kernel, ..usual });
    kernels
        .chain(
            [
                (1, false),
                (1, true),
                (7, true),
                (23, false),
                (1 << 20, true),
            ]
            .map(cut),
        )
        .collect()
}

impl Transcript {
    fn records(&self) -> Vec<Value> {
        // Deep nesting is past the limit of this reader.
        self.results
            .lines()
            .map(|line| {
                serde_json::from_str(&line.replace("[[[[", "[").replace("]]]]", "]")).unwrap()
            })
            .collect()
    }

    /// The answer of each record; -1 for a bad one.
    fn answers(&self) -> Vec<i64> {
        self.records()
            .iter()
            .map(|record| record["min_health"].as_i64().unwrap_or(-1))
            .collect()
    }

    fn messages(&self) -> String {
        let errors = self
            .records()
            .into_iter()
            .filter_map(|record| record["error"].as_str().map(str::to_owned));
        errors
            .chain(self.warnings.clone())
            .chain(self.ending.clone().err().map(|error| error.to_string()))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn solve(bytes: impl AsRef<[u8]>) -> Transcript {
    Way::usual().solve(bytes.as_ref(), &ReadOptions::default())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, bytes).unwrap();
    packer.finish().unwrap()
}

fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [
        super::npy::MAGIC,
        b"\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        data,
    ]
    .concat()
}
