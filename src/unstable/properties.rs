//! What must hold for any bytes at all. The fuzz targets and the property tests both call these; each panics if
//! its property is broken.

use std::io::Write;
use std::sync::{LazyLock, Mutex};

use crate::analysis::labels::{Labels, Solve};
use crate::error::Result;
use crate::grade::claim::Claim;
use crate::job::{Job, Notice, Summary, Task};
use crate::read::{Input, ReadOptions, parse_grid};
use crate::runtime::engine::{Engine, TileSizes};
use crate::sys::lock;
use crate::sys::simd::Kernel;
use crate::text::number::{self, Decimal};
use crate::write::{Captured, Format, Writer};

/// Everything that a user would see of a run.
#[derive(Debug, PartialEq)]
pub(crate) struct Transcript {
    pub results: String,
    pub warnings: Vec<String>,
    pub ending: Result<Summary>,
}

/// One way to read the same bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Way {
    pub kernel: Kernel,
    pub chunk: usize,
    pub large_record: usize,
    pub is_piped: bool,
}

impl Way {
    pub fn usual() -> Self {
        let TileSizes {
            chunk,
            large_record,
            ..
        } = TileSizes::default();
        Self {
            kernel: Kernel::default(),
            chunk,
            large_record,
            is_piped: false,
        }
    }

    pub fn engine(self) -> Engine {
        static POOL: LazyLock<Engine> =
            LazyLock::new(|| Engine::new().with_threads(2).with_memory(64 << 20));
        let mut engine = POOL.unwatched().with_kernel(self.kernel);
        engine.sizes = TileSizes {
            chunk: self.chunk,
            large_record: self.large_record,
            ..engine.sizes
        };
        engine
    }

    /// Solves the bytes, and keeps their fields so that every cell shows.
    pub fn solve(self, bytes: &[u8], options: &ReadOptions) -> Transcript {
        let input = if self.is_piped {
            Input::text("in", bytes)
        } else {
            in_file(bytes)
        };
        let options = ReadOptions {
            wants_fields: true,
            ..options.clone()
        };
        transcript(
            &self.engine(),
            input,
            options,
            &Solve {
                labels: Labels::default(),
                keep: true,
            },
        )
    }
}

fn in_file(bytes: &[u8]) -> Input {
    let mut file = tempfile::tempfile().expect("a temporary file can be made");
    file.write_all(bytes)
        .and_then(|()| std::io::Seek::rewind(&mut file))
        .expect("a temporary file can be written");
    Input::File("in".to_owned(), file)
}

pub(crate) fn transcript(
    engine: &Engine,
    input: Input,
    options: ReadOptions,
    task: &impl Task,
) -> Transcript {
    let (output, warnings) = (Captured::default(), Mutex::new(Vec::new()));
    let notify = &|notice: Notice<'_>| {
        lock(&warnings).extend(if let Notice::Warning(text) = notice {
            Some(text.to_owned())
        } else {
            None
        })
    };
    let sinks = &mut [Writer::new(output.clone(), Format::Jsonl).expect("JSON Lines is a stream")];
    let ending = Job {
        notify,
        ..Job::new(engine, sinks)
    }
    .read(vec![input], options, task, |_| Ok(()));
    let results = String::from_utf8(output.take()).expect("the results are UTF-8");
    Transcript {
        results,
        warnings: std::mem::take(&mut lock(&warnings)),
        ending,
    }
}

/// The fast and the general decoders say the same, from a file or a pipe, wherever the chunks end. Every record is
/// accounted for, and the reader of large grids does not panic. `format` is a name that `--from` takes, or empty.
pub fn readers_agree(bytes: &[u8], format: &str) {
    let options = ReadOptions {
        format: clap::ValueEnum::from_str(format, false).ok(),
        ..ReadOptions::default()
    };
    let (usual, variety) = (
        Way::usual(),
        bytes.iter().fold(0usize, |sum, &byte| {
            sum.wrapping_mul(31).wrapping_add(byte.into())
        }),
    );
    let fast = usual.solve(bytes, &options);
    let small = Way {
        kernel: Kernel::SCALAR,
        chunk: 1 + variety % 64 + bytes.len() / 64,
        is_piped: variety % 128 < 64,
        ..usual
    };
    let general = small.solve(bytes, &options);
    match fast.ending {
        Ok(summary) => {
            assert_eq!(
                fast,
                general,
                "{small:?} on {:?}",
                String::from_utf8_lossy(bytes)
            );
            assert_eq!(
                (summary.read, summary.read),
                (
                    summary.done + summary.rejected,
                    fast.results.split_terminator('\n').count() as u64
                )
            );
        }
        Err(_) => assert!(general.ending.is_err(), "{fast:?}, but {general:?}"),
    }
    Way {
        kernel: usual.kernel,
        large_record: 48,
        ..small
    }
    .solve(bytes, &options);
}

/// Every kernel reads the same grid or fault, and what it reads survives being written.
pub fn grids_agree(bytes: &[u8]) {
    let general = parse_grid(bytes, Kernel::SCALAR);
    for kernel in Kernel::available() {
        assert_eq!(
            parse_grid(bytes, kernel),
            general,
            "{kernel} on {:?}",
            String::from_utf8_lossy(bytes)
        );
    }
    if let Some(grid) = general.ok().filter(|grid| !grid.shape.is_empty()) {
        assert_eq!(grid.to_string().parse(), Ok(grid));
    }
}

/// Numbers equal those of the standard library where it reads them too, and no reply, route or option panics.
pub fn words_agree(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let [point, _, _] = [Decimal::Point, Decimal::Comma, Decimal::Unknown]
        .map(|decimal| number::parse(bytes, decimal));
    if let (Ok(value), ..=number::MAX_LEN) = (text.parse::<i64>(), bytes.len()) {
        assert_eq!(
            (point, Claim::from_text(&text)),
            (Ok(value), Claim::from_number(value))
        );
        assert_eq!(
            number::ending_at(
                format!("{:>20}", text.trim_start_matches('+')).as_bytes(),
                text.trim_start_matches('+').len().max(20)
            ),
            Ok(value)
        );
    }
    if let (Ok(value), Ok(float)) = (point, text.parse::<f64>()) {
        assert_eq!(value as f64, float);
    }
    let _ = (
        Claim::from_text(&text),
        crate::generate::recipe::parse_size(&text),
        crate::text::units::parse_size(&text),
    );
    if let Ok(route) = text.parse::<crate::Route>() {
        assert_eq!(route.as_str().parse(), Ok(route));
    }
}
