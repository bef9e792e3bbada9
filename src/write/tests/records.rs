//! Records that are written and read again.

use proptest::prelude::*;

use super::text;
use crate::job::Job;
use crate::job::convert::Convert;
use crate::testing::{Dice, seeded};
use crate::write::{Captured, Format, Writer};
use crate::{Engine, Grid, Reader, Record};

const TABLES: &[Format] = &[
    Format::Csv,
    Format::Tsv,
    #[cfg(feature = "parquet")]
    Format::Parquet,
];

fn record(id: &str, grid: &str) -> Record {
    Record::new(id, grid.parse().unwrap())
}

fn written(records: &[Record], format: Format, engine: &Engine) -> Vec<u8> {
    let output = Captured::default();
    let mut writer = Writer::new(output.clone(), format)
        .unwrap()
        .with_engine(engine);
    for record in records {
        writer.write(record).unwrap();
    }
    writer.finish().unwrap();
    output.take()
}

/// What the command's `convert` writes.
fn converted(input: &[u8], format: Format, engine: &Engine) -> Vec<u8> {
    let output = Captured::default();
    let mut writers = [Writer::new(output.clone(), format).unwrap()];
    let reader = Reader::new(input).unwrap();
    Job::new(engine, &mut writers)
        .read(reader, &Convert, Ok)
        .unwrap();
    output.take()
}

fn read(bytes: &[u8]) -> Vec<Record> {
    Reader::new(bytes).unwrap().map(Result::unwrap).collect()
}

fn in_chunks(bytes: usize) -> Engine {
    let mut engine = Engine::new();
    engine.sizes.chunk = bytes;
    engine
}

#[test]
fn one_by_one_gives_the_bytes_of_convert_however_it_is_chunked() {
    let input = br#"{"id":"a","grid":[[1,-2]],"level":3,"tags":["x"]}
        {"id":"b","grid":[[70000,4]],"late":{"a":1}}
        {"grid":[[5,6]],"level":"high","error":1}"#;
    let streams = Format::all().filter(|&format| !format.is_folder() && format != Format::Table);
    // A batch of requests holds questions for a model, not records.
    let streams =
        streams.filter(|format| !matches!(format, Format::OpenAiBatch | Format::AnthropicBatch));
    for format in streams.filter(|&format| format != Format::Parquet || cfg!(feature = "parquet")) {
        let wanted = converted(input, format, &Engine::new());
        for engine in [Engine::new(), in_chunks(1)] {
            assert_eq!(written(&read(input), format, &engine), wanted, "{format}");
            assert_eq!(converted(input, format, &engine), wanted, "{format}");
        }
    }
}

#[test]
fn records_of_different_inputs_stay_apart_in_a_matrix() {
    let records = [record("a", "[[1]]"), record("b", "[[2]]")];
    for engine in [Engine::new(), in_chunks(1)] {
        assert_eq!(text(written(&records, Format::Matrix, &engine)), "1\n\n2\n");
    }
}

#[test]
fn cases_are_written_with_their_answers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cases");
    let mut writer = Writer::create_as(&path, Format::Cases).unwrap();
    writer.write(&record("a", "[[-1,-2]]")).unwrap();
    writer.finish().unwrap();
    let content = |name| std::fs::read_to_string(path.join(name)).unwrap();
    assert_eq!(content("001.in"), "1 2\n-1 -2\n");
    assert_eq!(content("001.ans"), "4\n");
}

#[test]
fn a_writer_that_has_lost_rows_does_not_finish() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let mut writer = Writer::create(&path).unwrap();
    writer.write(&record("a", "[[1]]")).unwrap();
    writer.write(&record("b", "[[1,2]]")).unwrap();
    let error = writer.flush().unwrap_err();
    assert_eq!(writer.finish(), Err(error));
    assert!(!path.exists());
}

#[test]
fn a_large_grid_is_carried_in_its_column_and_in_extra() {
    let table = Dice(1).grid(40, 50, 1, 999);
    let mut engine = in_chunks(256);
    engine.sizes.large_record = 1024;
    let with_table = format!("{{\"grid\":[[1]],\"note\":\"a\\\"b\",\"table\":{table}}}\n");
    for first in ["", "{\"grid\":[[2]]}\n"] {
        let input = [first, &with_table].concat();
        for &format in TABLES {
            let bytes = converted(input.as_bytes(), format, &engine);
            assert!(bytes == converted(input.as_bytes(), format, &Engine::new()));
            let last = read(&bytes).pop().unwrap();
            assert_eq!(last.field::<Grid>("table").unwrap().unwrap(), table);
            assert_eq!(last.field::<String>("note").unwrap().unwrap(), "a\"b");
        }
    }
}

#[test]
#[cfg(feature = "parquet")]
fn parquet_has_the_same_bytes_at_any_chunk_size_and_thread_count() {
    let mut dice = Dice(2);
    let line = |id| format!("{{\"id\":{id},\"grid\":{}}}\n", dice.grid(50, 49, -99, 99));
    let input = String::from_iter((0..250).map(line));
    let wanted = converted(input.as_bytes(), Format::Parquet, &Engine::new());
    let other = in_chunks(70_000).with_threads(1).with_memory(1 << 20);
    assert!(converted(input.as_bytes(), Format::Parquet, &other) == wanted);
    assert!(converted(&wanted, Format::Jsonl, &Engine::new()) == input.as_bytes());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn text_in_a_table_reads_back_the_same(
        cells in prop::collection::vec("[-=+@'\",;|\t\r\n\\\\ \\[\\]{}#a1.é]{1,6}", 4),
    ) {
        let rows = cells.chunks(2);
        let with_note = |row: &[String]| record(&row[0], "[[1,2]]").with_field("note", &row[1]);
        let records = Vec::from_iter(rows.map(|row| with_note(row).unwrap()));
        for &format in TABLES {
            let mut found = Vec::new();
            for record in read(&written(&records, format, &Engine::new())) {
                found.push(record.id().into_owned());
                found.extend(record.field::<String>("note").unwrap());
            }
            prop_assert_eq!(&found, &cells, "{}", format);
        }
    }
}
