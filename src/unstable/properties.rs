//! What must hold for any bytes at all. The fuzz targets and the property tests both call these;
//! each panics if its property is broken.

use std::io::Cursor;
use std::sync::LazyLock;

use crate::grade::claim::Claim;
use crate::read::{Input, Listing, parse_grid};
use crate::runtime::engine::TileSizes;
use crate::text::number::{self, Decimal};
use crate::write::Captured;
use crate::{Engine, Format, Kernel, ReadOptions, Reader, Result, SolveOptions, Summary, Writer};

/// Everything that a user would see of a run.
#[derive(Debug, PartialEq)]
pub(crate) struct Transcript {
    pub results: String,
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
        let sizes = TileSizes::default();
        Self {
            kernel: Kernel::default(),
            chunk: sizes.chunk,
            large_record: sizes.large_record,
            is_piped: false,
        }
    }

    pub fn engine(self) -> Engine {
        static POOL: LazyLock<Engine> =
            LazyLock::new(|| Engine::new().with_threads(2).with_memory(64 << 20));
        let mut engine = POOL.unwatched().with_kernel(self.kernel);
        engine.sizes.chunk = self.chunk;
        engine.sizes.large_record = self.large_record;
        engine
    }

    pub fn reader(self, bytes: &[u8]) -> Reader<'static> {
        if self.is_piped {
            Reader::named("in", Cursor::new(bytes.to_vec()))
        } else {
            Reader::of(Listing::of(Input::text("in", bytes)))
        }
    }

    /// Solves the bytes, and keeps their fields so that every cell shows.
    pub fn solve(self, bytes: &[u8], options: &ReadOptions) -> Transcript {
        transcript(
            &self.engine(),
            self.reader(bytes).with_options(options.clone()),
        )
    }
}

pub(crate) fn transcript(engine: &Engine, reader: Reader<'_>) -> Transcript {
    let output = Captured::default();
    let options = SolveOptions {
        keep: true,
        ..SolveOptions::default()
    };
    let writer = Writer::new(output.clone(), Format::Jsonl);
    let ending = writer.and_then(|writer| engine.run(reader).solve(options, writer));
    let results = String::from_utf8(output.take()).expect("the results are UTF-8");
    Transcript { results, ending }
}

/// The fast paths and the general reader say the same, from a file or a pipe, wherever the chunks
/// end and whichever grids count as large. Every record is accounted for.
///
/// `format` is a name that `--from` takes, or empty.
pub fn readers_agree(bytes: &[u8], format: &str) {
    let options = ReadOptions {
        format: format.parse().ok(),
        ..ReadOptions::default()
    };
    let mut usual = Way::usual().solve(bytes, &options);
    if let Ok(summary) = &usual.ending {
        assert_eq!(summary.read, summary.done + summary.rejected);
        assert_eq!(
            summary.read,
            usual.results.split_terminator('\n').count() as u64
        );
    }

    let variety = bytes.iter().fold(0usize, |sum, &byte| {
        sum.wrapping_mul(31).wrapping_add(byte.into())
    });
    let general = Way {
        kernel: Kernel::SCALAR,
        chunk: 1 + variety % 64 + bytes.len() / 64,
        is_piped: variety % 128 < 64,
        ..Way::usual()
    };
    let large = Way {
        kernel: Kernel::default(),
        large_record: 16,
        ..general
    };
    let text = String::from_utf8_lossy(bytes);
    let [mut by_general, by_large] = [general, large].map(|way| way.solve(bytes, &options));
    if usual.ending.is_err() {
        // How many results come before a fatal error depends on the chunks.
        assert!(
            by_general.ending.is_err() && by_large.ending.is_err(),
            "{general:?} on {text:?}"
        );
        return;
    }
    if general.is_piped {
        // A pipe's format is decided before its second block can show that it has a title.
        for summary in [&mut usual.ending, &mut by_general.ending]
            .into_iter()
            .flatten()
        {
            summary
                .warnings
                .retain(|warning| !warning.contains("--one-grid"));
        }
    }
    assert_eq!(usual, by_general, "{general:?} on {text:?}");
    // Between a large grid's cells a tab or line end is space, even in a string, where JSON bars it.
    let has_raw_space = usual.results.contains("control character");
    // Its commas part no cells of a table either, so it survives the loss of its opening quote.
    let is_broken_table = usual.ending.as_ref().is_ok_and(|summary| {
        summary.rejected > 0
            && summary
                .formats
                .iter()
                .any(|format| format.contains("table"))
    });
    if is_broken_table {
        let (large_results, _) = dungeons(&by_large);
        let is_kept = |result: &String| large_results.contains(result);
        assert!(
            dungeons(&usual).0.iter().all(is_kept),
            "{large:?} on {text:?}"
        );
    } else if !has_raw_space {
        assert_eq!(
            dungeons(&usual),
            dungeons(&by_large),
            "{large:?} on {text:?}"
        );
    }
}

/// The results without their ids, and whether any record was bad. The lines of a large grid in
/// broken text are one bad record, where those of a small one are several.
fn dungeons(transcript: &Transcript) -> (Vec<String>, Option<bool>) {
    let lines = transcript.results.lines();
    let results = lines.filter_map(|line| line.split_once(r#","rows":"#));
    // A large grid that is carried is spelled anew, with no spaces.
    let unspaced = results.map(|(_, result)| result.replace([' ', '\t'], ""));
    let summary = transcript.ending.as_ref().ok();
    (
        unspaced.collect(),
        summary.map(|summary| summary.rejected > 0),
    )
}

/// Every kernel reads the same grid or fault, and what it reads survives being written.
pub fn grids_agree(bytes: &[u8]) {
    let general = parse_grid(bytes, Kernel::SCALAR);
    for kernel in Kernel::available() {
        let text = String::from_utf8_lossy(bytes);
        assert_eq!(parse_grid(bytes, kernel), general, "{kernel} on {text:?}");
    }
    if let Ok(grid) = general
        && !grid.shape.is_empty()
    {
        assert_eq!(grid.to_string().parse(), Ok(grid));
    }
}

/// Numbers equal those of the standard library where it reads them too, and no reply, route or option panics.
pub fn words_agree(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let [point, _, _] = [Decimal::Point, Decimal::Comma, Decimal::Unknown]
        .map(|decimal| number::parse(bytes, decimal));
    if bytes.len() <= number::MAX_LEN
        && let Ok(value) = text.parse::<i64>()
    {
        assert_eq!(point, Ok(value));
        assert_eq!(Claim::from_text(&text), Claim::from_number(value));
        let padded = format!("{:>20}", text.trim_start_matches('+'));
        assert_eq!(
            number::ending_at(padded.as_bytes(), padded.len()),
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
