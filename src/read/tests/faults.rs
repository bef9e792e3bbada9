//! Reads and writes that fail, and archives that end early.

use std::io::{self, Read, Write};

use super::*;
use crate::unstable::properties::transcript;
use crate::write::{Compression, Target};
use crate::{Engine, ErrorKind, Format, Reader, Writer};

/// Passes a few bytes a call, and fails once `calls_left` are used up.
struct Failing<T> {
    inner: T,
    calls_left: usize,
}

impl<T> Failing<T> {
    fn call(&mut self) -> io::Result<&mut T> {
        self.calls_left = self
            .calls_left
            .checked_sub(1)
            .ok_or_else(|| io::Error::other("the disk is on fire"))?;
        Ok(&mut self.inner)
    }
}

impl<T: Read> Read for Failing<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.call()?.take(9).read(buffer)
    }
}

impl<T: Write> Write for Failing<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.call()?.write(&bytes[..bytes.len().min(40)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn samples() -> Vec<Vec<u8>> {
    let (lines, row) = ("[[-12,3],[4,-56]]\n".repeat(4), "-12,34,-56,7,-89\n");
    let array = npy("<i2", false, "4, 5, 4", &[0xfe; 160]);
    vec![
        gzip(lines.as_bytes()),
        lines.into(),
        format!("id,grid\n{}", "a,\"[[-12,3]]\"\n".repeat(4)).into(),
        row.repeat(12).into(),
        array,
    ]
}

#[test]
fn a_read_that_fails_is_never_the_end_of_the_input() {
    let engine = Way {
        chunk: 16,
        large_record: 32,
        ..Way::usual()
    }
    .engine();
    for bytes in samples() {
        let run = |calls_left| {
            let reader = Failing {
                inner: io::Cursor::new(bytes.clone()),
                calls_left,
            };
            transcript(&engine, Reader::new(reader).unwrap())
        };
        let whole = run(usize::MAX);
        let failures: Vec<_> = (0..).map(run).take_while(|read| *read != whole).collect();
        assert!(whole.ending.is_ok() && failures.len() > bytes.len() / 9);
        for failure in failures {
            assert!(
                failure
                    .ending
                    .as_ref()
                    .is_err_and(|error| error.to_string().contains("on fire")),
                "{failure:?}"
            );
            assert!(whole.results.starts_with(&failure.results), "{failure:?}");
        }
    }
}

#[test]
fn a_write_that_fails_ends_the_run() {
    let engine = Way {
        chunk: 16,
        large_record: 32,
        ..Way::usual()
    }
    .engine();
    for format in [
        Format::Jsonl,
        Format::Json,
        Format::Csv,
        Format::Table,
        Format::Parquet,
        Format::Matrix,
        Format::Npy,
    ] {
        for (bytes, compression) in samples().into_iter().zip(
            [Compression::None, Compression::Gzip, Compression::Zstd]
                .into_iter()
                .cycle(),
        ) {
            let compression = if matches!(format, Format::Parquet | Format::Table) {
                Compression::None
            } else {
                compression
            };
            let run = |calls_left| {
                let target = Target::stream(
                    "out",
                    Failing {
                        inner: io::sink(),
                        calls_left,
                    },
                );
                let writer = Writer::to_target(target, format, compression).unwrap();
                engine.run(Reader::new(&bytes[..]).unwrap()).convert(writer)
            };
            let errors: Vec<_> = (0..).map_while(|calls| run(calls).err()).collect();
            assert!(
                !errors.is_empty()
                    && errors
                        .iter()
                        .all(|error| error.to_string().contains("on fire")),
                "{format:?}: {errors:?}"
            );
        }
    }
}

#[test]
fn an_archive_that_is_cut_anywhere_is_fatal() {
    let text = "[[-12,3],[4,-56]]\n[[-7]]\n".repeat(3);
    for packed in [
        gzip(text.as_bytes()),
        zstd::encode_all(text.as_bytes(), 1).unwrap(),
    ] {
        assert_eq!(solve(packed.repeat(2)).answers().len(), 12);
        for (length, is_piped) in
            (1..packed.len()).flat_map(|length| [(length, false), (length, true)])
        {
            let read = Way {
                is_piped,
                ..Way::usual()
            }
            .solve(&packed[..length], &ReadOptions::default());
            assert_eq!(
                read.ending.clone().map_err(|error| error.kind()),
                Err(ErrorKind::Io),
                "{length} bytes: {read:?}"
            );
        }
    }
}

#[test]
fn a_wavefront_inside_a_batch_runs_on_a_pool_of_one() {
    let mut dice = crate::testing::Dice(16);
    let grids: Vec<_> = (0..12)
        .map(|index| dice.grid(3 + 9 * index, 70, -1000, 300))
        .collect();
    let mut engine = crate::testing::tiled(&Engine::new().with_threads(1), 8, 32);
    engine.sizes.chunk = 2000;
    engine.sizes.large_record = 12_000;
    let text: String = grids.iter().map(|grid| format!("{grid}\n")).collect();
    let expected: Vec<_> = grids
        .iter()
        .map(|grid| crate::reference::min_health(grid) as i64)
        .collect();
    assert_eq!(
        transcript(&engine, Reader::new(text.as_bytes()).unwrap()).answers(),
        expected
    );
}
