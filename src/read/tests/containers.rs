//! Folders, zip archives and workbooks.

#![cfg(feature = "xlsx")]

use std::io::{Cursor, Write};
use std::path::Path;

use serde_json::json;

use super::*;
use crate::unstable::properties::transcript;
use crate::{Engine, Reader};

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A workbook whose one sheet has these cells, each as its place and its text or number.
fn workbook(cells: &[(&str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut rows = String::new();
    for (place, value) in cells {
        let row = place.trim_start_matches(char::is_alphabetic);
        let cell = match value.parse::<f64>() {
            Ok(_) => format!(r#"<c r="{place}"><v>{value}</v></c>"#),
            Err(_) if value.starts_with('=') => format!(r#"<c r="{place}"><f>1</f><v></v></c>"#),
            Err(_) => format!(r#"<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>"#),
        };
        rows += &format!(r#"<row r="{row}">{cell}</row>"#);
    }
    let relation = |kind, target| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="{RELATIONS}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let book = format!(
        r#"<workbook xmlns:r="{RELATIONS}"><sheets><sheet name="Week 3" sheetId="1" r:id="r1"/></sheets></workbook>"#
    );
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    zip(&[
        (
            "_rels/.rels",
            relation("officeDocument", "xl/workbook.xml").as_bytes(),
        ),
        ("xl/workbook.xml", book.as_bytes()),
        (
            "xl/_rels/workbook.xml.rels",
            relation("worksheet", "worksheets/sheet1.xml").as_bytes(),
        ),
        ("xl/worksheets/sheet1.xml", sheet.as_bytes()),
    ])
}

fn solve_path(path: &Path, engine: &Engine) -> Transcript {
    transcript(engine, Reader::open(path).unwrap())
}

#[test]
fn an_archive_is_read_like_the_folder_that_it_was_made_of() {
    let packed = gzip(b"[[-3]]\n");
    let members: &[(&str, &[u8])] = &[
        (
            "split=train/level=a%2Fb/part-0.json",
            b"{\"grid\":[[-2]]}\n",
        ),
        ("split=test/part-0.jsonl.gz", &packed),
        ("1.in", b"1 1\n-1\n"),
        ("1.ans", b"2\n"),
        ("notes.md", b"[[-9]]"),
        ("_temporary/0/part-0.json", b"[[-9]]"),
        ("__MACOSX/1.in", b"\0"),
        (".hidden.json", b"[[-9]]"),
        ("_SUCCESS", b""),
    ];
    let scratch = tempfile::tempdir().unwrap();
    for (name, content) in members {
        let path = scratch.path().join("set").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    std::fs::write(scratch.path().join("set.zip"), zip(members)).unwrap();

    let mut reads = vec![solve(zip(members))];
    reads.extend(
        ["set", "set.zip"].map(|name| solve_path(&scratch.path().join(name), &Engine::new())),
    );
    for read in reads {
        assert_eq!(read.answers(), [2, 4, 3]);
        assert_eq!(
            read.column("expected"),
            [json!("2"), json!(null), json!(null)]
        );
        assert_eq!(
            read.column("split"),
            [json!(null), json!("test"), json!("train")]
        );
        assert_eq!(read.column("level")[2], "a/b");
        let messages = read.messages();
        assert!(
            messages.starts_with("passed over") && messages.ends_with("/notes.md"),
            "{messages}"
        );
        assert!(!messages.contains(','), "{messages}");
    }
}

#[test]
fn a_folder_that_starts_with_an_archive_names_what_both_pass_over() {
    let scratch = tempfile::tempdir().unwrap();
    let log = zip(&[("a.json", b"[[-1]]\n"), ("inner.md", b"")]);
    std::fs::write(scratch.path().join("log.eval"), log).unwrap();
    std::fs::write(scratch.path().join("outer.md"), "").unwrap();

    let read = solve_path(scratch.path(), &Engine::new());
    assert_eq!(read.answers(), [2]);
    let messages = read.messages();
    assert!(
        messages.contains("outer.md") && messages.contains("inner.md"),
        "{messages}"
    );
}

#[test]
fn an_archive_that_is_damaged_or_unpacks_past_the_limit_is_refused() {
    let whole = zip(&[("a.jsonl", "[[-1]]\n".repeat(200_000).as_bytes())]);
    let small = Engine::new().with_memory(1 << 20);
    let read = transcript(&small, Way::usual().reader(&whole));
    assert!(
        read.messages().contains("100 times its size or --memory"),
        "{read:?}"
    );

    assert!(
        solve(&whole[..whole.len() / 2])
            .messages()
            .contains("cut short")
    );
    let mut flipped = zip(&[("a.jsonl", b"[[-1]]\n")]);
    flipped[38] ^= 4;
    assert!(solve(flipped).messages().contains("damaged"));
    assert!(
        solve(zip(&[("word/document.xml", b"")]))
            .messages()
            .contains("Word document")
    );
    assert!(
        solve(zip(&[("a.json", &whole)]))
            .messages()
            .contains("inside an archive")
    );
}

#[test]
fn a_sheet_is_a_table_or_a_matrix() {
    let table = [
        ("A1", "Homework"),
        ("B3", "ID"),
        ("C3", "Grid"),
        ("B4", "7"),
        ("C4", "[[-1,-2]]"),
        ("B5", "b"),
        ("C5", "[[x]]"),
    ];
    let read = solve(workbook(&table));
    assert_eq!(read.answers(), [4, -1]);
    assert_eq!(read.column("id"), ["7", "b"]);
    assert!(
        read.messages().starts_with("in:5: row 1, column 1"),
        "{read:?}"
    );
    assert_eq!(
        read.ending.unwrap().formats,
        ["a table in the sheet `Week 3`, its header on line 3"]
    );

    let matrix = [
        ("B2", "-1"),
        ("C2", "-2"),
        ("B3", "-3"),
        ("C3", "-4.0"),
        ("B5", "-9"),
    ];
    assert_eq!(solve(workbook(&matrix)).answers(), [8, 10]);
    assert_eq!(
        solve(workbook(&[("A1", "-1"), ("B1", "=1")])).answers(),
        [-1]
    );
    assert!(
        solve(workbook(&[("A1", "-1"), ("B1", "-9007199254740993")]))
            .answers()
            .iter()
            .all(|&answer| answer < 0)
    );
    assert_eq!(
        solve(workbook(&[("A1", "-1"), ("XFD1048576", "-1")])).answers(),
        [2, -1]
    );
}
