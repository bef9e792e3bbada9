//! Reading and writing records, as a program that depends on the library does.

use std::fs;

use dungeondp::{
    Engine, ErrorKind, Format, Grid, InputFormat, Progress, ReadOptions, Reader, Record, Result,
    SolveOptions, Writer, reference,
};

const ANSWERS: [u64; 6] = [7, 7, 6, 2, 6, 2241];
const ONE_BAD: &str = "[[-1]]\n[[1,2.5]]\n[[-4]]\n";

fn answers(reader: Reader<'_>) -> Vec<u64> {
    let answer = |record: Result<Record>| reference::min_health(record.unwrap().grid()) as u64;
    reader.map(answer).collect()
}

fn reader(text: &str) -> Reader<'_> {
    Reader::new(text.as_bytes()).unwrap()
}

#[test]
fn every_sample_holds_the_same_dungeons() {
    for name in ["puzzles.jsonl", "puzzles.csv", "judge.in", "arrays.npy"] {
        let reader = Reader::open(format!("data/{name}")).unwrap();
        assert_eq!(answers(reader), ANSWERS, "{name}");
    }
}

#[test]
fn the_reader_says_how_it_read() {
    let mut reader = reader("Dungeon 1\n-1;-2\n-3;-4\n");
    let record = reader.next().unwrap().unwrap();
    assert_eq!(record.grid().to_rows(), [[-1, -2], [-3, -4]]);
    assert_eq!(record.line(), Some(2));
    assert!(reader.formats()[0].starts_with("a matrix with semicolons"));
}

#[test]
fn a_bad_record_has_its_place_and_costs_only_itself() {
    let records: Vec<_> = reader(ONE_BAD).collect();
    let error = records[1].as_ref().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert_eq!((error.line(), error.cell()), (Some(2), Some((1, 2))));
    assert_eq!(records[2].as_ref().unwrap().id(), "3");
}

#[test]
fn options_settle_what_is_ambiguous() {
    let text = "2 2\n-1 -2\n-3 -4\n";
    assert_eq!(answers(reader(text)), [8]);
    let mut options = ReadOptions::default();
    options.format = Some(InputFormat::Matrix);
    assert_eq!(answers(reader(text).with_options(options)), [3]);
}

#[test]
fn what_is_written_is_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let grid: Grid = "[[-2,-3],[4,-1]]".parse().unwrap();
    let record = Record::new("=a, \"b\"", grid.clone());
    let record = record.with_field("level", 3).unwrap();
    let mut names = vec!["a.jsonl", "a.json", "a.csv", "a.tsv.gz", "a.csv.zst"];
    if cfg!(feature = "parquet") {
        names.push("a.parquet");
    }
    for name in names {
        let path = folder.path().join(name);
        let mut writer = Writer::create(&path).unwrap();
        writer.write(&record).unwrap();
        writer.finish().unwrap();

        let read: Vec<_> = Reader::open(&path).unwrap().map(Result::unwrap).collect();
        assert_eq!(read.len(), 1, "{name}");
        assert_eq!((read[0].id(), read[0].grid()), (record.id(), &grid));
        assert_eq!(read[0].field::<u8>("level").unwrap(), Some(3), "{name}");
    }
}

#[test]
fn a_writer_that_is_not_finished_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.csv");
    fs::write(&path, "old").unwrap();
    let engine = Engine::new();
    let run = engine.run(reader(ONE_BAD)).fail_fast(true);
    let writer = Writer::create(&path).unwrap();
    assert!(run.solve(SolveOptions::default(), writer).unwrap().stopped);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_run_converts_and_saves_its_rejects() {
    let folder = tempfile::tempdir().unwrap();
    let [output, rejects] = ["grids", "rejects"].map(|name| folder.path().join(name));
    let writer = Writer::create_as(&output, Format::Matrix).unwrap();
    let engine = Engine::new();
    let run = engine.run(reader(ONE_BAD)).save_rejects(&rejects);
    let summary = run.convert(writer).unwrap();
    assert_eq!((summary.read, summary.done, summary.rejected), (3, 2, 1));
    assert_eq!(answers(Reader::open(output).unwrap()), [2, 5]);
    assert_eq!(fs::read_to_string(rejects).unwrap(), "[[1,2.5]]\n");
}

#[test]
fn the_parallel_map_keeps_the_order_and_can_be_cancelled() {
    const COUNT: u64 = 200_000;
    let text = String::from_iter((0..COUNT).map(|loss| format!("[[0,0,0],[0,0,-{loss}]]\n")));
    let progress = Progress::new();
    let engine = Engine::new()
        .with_threads(2)
        .with_progress(progress.clone());
    let run = |cancel_at: i64| {
        let mut seen = 0;
        let check = |answer: Result<i64>| {
            seen += 1;
            assert_eq!(answer?, seen);
            if seen == cancel_at {
                progress.cancel();
            }
            Ok(())
        };
        engine.map(
            reader(&text),
            |record, solver| solver.min_health(record.grid()?),
            check,
        )
    };
    assert_eq!(run(0).unwrap().done, COUNT);
    assert_eq!(progress.dungeons().done, COUNT);
    assert_eq!(run(1).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_rejected_matrix_keeps_its_header() {
    let folder = tempfile::tempdir().unwrap();
    let rejects = folder.path().join("rejects.csv");
    let engine = Engine::new();
    let run = engine
        .run(reader(",0,1\n5,-1,x\n9,-3,-4\n"))
        .save_rejects(&rejects);
    run.map(|_, _| Ok(()), |_| Ok(())).unwrap();
    let mended = fs::read_to_string(rejects).unwrap().replace('x', "-2");
    assert_eq!(answers(reader(&mended)), [8]);
}
