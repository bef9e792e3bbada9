//! The readers, through the whole pipeline.

mod containers;
mod damage;
mod faults;
mod forms;
mod properties;

use serde_json::Value;

use super::ReadOptions;
use crate::Kernel;
use crate::unstable::properties::{Transcript, Way};

/// Every kind of way to read: with each kernel, and in chunks down to one byte.
fn ways() -> Vec<Way> {
    let usual = Way::usual();
    let mut ways = Vec::new();
    for kernel in Kernel::available() {
        ways.push(Way { kernel, ..usual });
    }
    for (chunk, is_piped) in [
        (1, false),
        (1, true),
        (7, true),
        (23, false),
        (1 << 20, true),
    ] {
        ways.push(Way {
            chunk,
            is_piped,
            ..usual
        });
    }
    ways
}

impl Transcript {
    fn records(&self) -> Vec<Value> {
        // Deep nesting is past serde_json's own limit.
        let shallow = |line: &str| line.replace("[[[[", "[").replace("]]]]", "]");
        self.results
            .lines()
            .map(|line| serde_json::from_str(&shallow(line)).unwrap())
            .collect()
    }

    fn column(&self, name: &str) -> Vec<Value> {
        self.records()
            .iter()
            .map(|record| record[name].clone())
            .collect()
    }

    /// The answer of each record; -1 for a bad one.
    fn answers(&self) -> Vec<i64> {
        let answers = self.column("min_health");
        answers
            .iter()
            .map(|answer| answer.as_i64().unwrap_or(-1))
            .collect()
    }

    /// The errors and warnings, one a line.
    fn messages(&self) -> String {
        let errors = self.column("error");
        let mut messages: Vec<_> = errors
            .iter()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect();
        match &self.ending {
            Ok(summary) => messages.extend(summary.warnings.clone()),
            Err(error) => messages.push(error.to_string()),
        }
        messages.join("\n")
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
    let header = format!("{header:117}\n");
    [
        super::npy::MAGIC,
        b"\x01\x00\x76\x00",
        header.as_bytes(),
        data,
    ]
    .concat()
}
