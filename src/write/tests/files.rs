//! Formats by name, and files that are replaced whole.

use std::fs;
use std::io::{self, Read};

use crate::error::ErrorKind;
use crate::write::{Format, Writer};

#[test]
fn every_format_is_found_by_its_name() {
    for (index, format) in Format::all().enumerate() {
        assert_eq!(format as usize, index);
        assert_eq!(format.to_string().parse(), Ok(format));
    }
    assert_eq!("ndjson".parse(), Ok(Format::Jsonl));
    let error = "xml".parse::<Format>().unwrap_err();
    assert!(error.to_string().contains("jsonl, json, csv"), "{error}");
}

#[test]
fn what_cannot_be_written_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.unknown", "a", "a.parquet.gz"] {
        let error = Writer::create(folder.path().join(name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage, "{name}");
    }
    assert!(Writer::new(io::sink(), Format::Cases).is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn only_finish_replaces_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    fs::write(&path, "old").unwrap();

    drop(Writer::create(&path).unwrap());
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    Writer::create(&path).unwrap().finish().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "[\n]\n");
}

#[test]
fn an_archive_with_no_rows_is_still_an_archive() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.jsonl.gz");
    Writer::create(&path).unwrap().finish().unwrap();
    let bytes = fs::read(&path).unwrap();
    assert!(bytes.starts_with(b"\x1f\x8b"));
    let mut decoder = flate2::read::MultiGzDecoder::new(&*bytes);
    assert_eq!(decoder.read_to_end(&mut Vec::new()).unwrap(), 0);
}
