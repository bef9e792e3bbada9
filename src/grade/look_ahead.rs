//! What is looked for in the puzzles' files before any result is written. A pipe cannot be read
//! twice, so there the same faults show only during the run or at its end.

use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::field;
use super::names::Name;
use super::own_claims::OwnClaims;
use crate::error::{Error, Result};
use crate::job::{Job, Task, Worker};
use crate::read::record::{Batch, Origin, RecordView};
use crate::read::{Input, Listing, ReadOptions, Reader};
use crate::runtime::engine::Engine;
use crate::sys::{disk, lock};

/// A file of this size is one chunk, so its first batch shows all its fields.
const ONE_CHUNK: u64 = 16 << 10;
/// How much of a file one thread searches for names at a time.
const BLOCK: u64 = 256 << 10;
const MAX_NAME: usize = 64;

/// A reader of these inputs, for a look at their fields.
pub(super) fn reader_of(inputs: &[Input], options: &ReadOptions) -> Reader<'static> {
    let listing = Listing {
        inputs: inputs.to_vec(),
        ..Listing::default()
    };
    Reader::of(listing).with_options(options.clone())
}

/// A second reader of the same puzzles, which keeps all their fields.
pub(super) fn again_with_fields(reader: &Reader<'_>) -> Reader<'static> {
    let mut again = reader_of(&reader.listing.inputs, &reader.options);
    again.options.keep_fields = true;
    again
}

/// Shows `see` one batch after another, until it has seen enough. Returns whether the end came first.
fn look(
    engine: &Engine,
    reader: Reader<'_>,
    see: &(dyn Fn(&[RecordView<'_>]) -> bool + Sync),
) -> bool {
    struct Look<'a>(&'a (dyn Fn(&[RecordView<'_>]) -> bool + Sync));

    impl Task for Look<'_> {
        type Tally = ();

        fn survey(&self, batch: &Batch, origin: &Origin) -> Result<()> {
            let records = field::whole_records(batch, origin);
            if !records.is_empty() && self.0(&records) {
                return Err(Error::usage("enough has been seen"));
            }
            Ok(())
        }

        fn run(&self, _: &RecordView<'_>, _: &mut Worker<'_>, (): &mut ()) -> Result<()> {
            Ok(())
        }
    }

    // Whatever else goes wrong will go wrong again in the run, and be told of there.
    Job::new(engine, &mut [])
        .read(reader, &Look(see), Ok)
        .is_ok()
}

/// Whether any of the first records has this field.
pub(super) fn starts_with_field(engine: &Engine, reader: &Reader<'_>, field: &str) -> bool {
    let found = OnceLock::new();
    look(engine, again_with_fields(reader), &|records| {
        found.get_or_init(|| records.iter().any(|record| record.value(field).is_some()));
        true
    });
    found.get() == Some(&true)
}

/// Fails if no record has one of these paths, each of which comes after the flag that names it.
pub(crate) fn check_paths(
    engine: &Engine,
    reader: &Reader<'_>,
    paths: &[(&str, &str)],
) -> Result<()> {
    let inputs = &reader.listing.inputs;
    if paths.is_empty() || !inputs.iter().all(Input::is_rereadable) {
        return Ok(());
    }
    let unseen = Mutex::new(paths.to_vec());
    let listed = OnceLock::new();
    let saw_all_records = look(engine, reader_of(inputs, &reader.options), &|records| {
        listed.get_or_init(|| field::list_fields(records));
        let mut unseen = lock(&unseen);
        unseen.retain(|(_, path)| !records.iter().any(|record| field::has_path(record, path)));
        unseen.is_empty()
    });
    match (lock(&unseen).first(), listed.get()) {
        (Some((flag, path)), Some(listed)) if saw_all_records => {
            Err(field::no_such_field(&inputs[0].name(), flag, path, listed))
        }
        _ => Ok(()),
    }
}

/// Chooses the field of each file whose first reply may come after its first batch.
pub(crate) fn find_late_replies(
    engine: &Engine,
    reader: &Reader<'_>,
    claims: &OwnClaims,
) -> Result<()> {
    if claims.is_named() {
        return Ok(());
    }
    for (index, input) in reader.listing.inputs.iter().enumerate() {
        if !may_hide_reply(engine, input)? {
            continue;
        }
        let reader = reader_of(std::slice::from_ref(input), &reader.options);
        look(engine, reader, &|records| {
            let origin = records[0].origin;
            let has_fixed_fields =
                !origin.rejects_header.is_empty() || origin.skipped_lines.is_none();
            claims.choose_reply(index, records) || has_fixed_fields
        });
    }
    Ok(())
}

/// Rules out most files of labels at a small part of the cost of reading them.
fn may_hide_reply(engine: &Engine, input: &Input) -> Result<bool> {
    let name = input.name();
    if name.ends_with(".in") || !input.is_rereadable() {
        return Ok(false);
    }
    let size = input.size().unwrap_or(0);
    let is_packed = name.ends_with(".gz") || name.ends_with(".zst");
    // A member of an archive is no file.
    let Ok(file) = File::open(Path::new(&name)) else {
        return Ok(size > ONE_CHUNK && !name.contains(".eval/"));
    };
    if size <= ONE_CHUNK {
        return Ok(is_packed);
    }
    let mut head = [0; 6];
    disk::read_at(&file, 0, &mut head)?;
    let is_number = head[0].is_ascii_digit() || head[0] == b'-';
    if is_number || head.starts_with(b"\x93NUMPY") {
        return Ok(false);
    }
    // Compressed text and UTF-16 show no names.
    if !matches!(head, [b'{' | b'[', 1..=255, ..]) {
        return Ok(true);
    }
    let has_reply = |bytes: &mut Vec<u8>, block: u64| {
        let start = (block * BLOCK).saturating_sub(MAX_NAME as u64);
        let end = size.min((block + 1) * BLOCK);
        bytes.resize((end - start) as usize, 0);
        disk::read_at(&file, start, bytes).is_err() || names_reply(bytes)
    };
    let blocks = (0..size.div_ceil(BLOCK)).into_par_iter();
    Ok(engine
        .pool()?
        .install(|| blocks.map_init(Vec::new, has_reply).any(|found| found)))
}

/// Whether the name of a reply stands before any colon.
fn names_reply(json: &[u8]) -> bool {
    let mut cleared: Vec<&[u8]> = Vec::new();
    let mut next = 0;
    memchr::memchr_iter(b':', json).any(|colon| {
        let before = json[colon.saturating_sub(MAX_NAME)..colon].trim_ascii_end();
        // Names come round in the same order.
        next = if next + 1 < cleared.len() {
            next + 1
        } else {
            0
        };
        // Names are so short that a call of `memcmp` would cost more than the loop.
        let ends_with = |name: &&[u8]| before.iter().rev().take(name.len()).eq(name.iter().rev());
        if cleared.get(next).is_some_and(ends_with) {
            return false;
        }
        let Some(open) = before
            .strip_suffix(b"\"")
            .and_then(|inner| memchr::memrchr(b'"', inner))
        else {
            return false;
        };
        let name = &before[open..];
        if let Some(known) = cleared.iter().position(|known| *known == name) {
            next = known;
            return false;
        }
        if cleared.len() < MAX_NAME {
            next = cleared.len();
            cleared.push(name);
        }
        Name::new(name).role().is_reply()
    })
}
