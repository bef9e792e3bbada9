//! Files as other writers make them, and what becomes of them when they are carried on.

use std::sync::Arc;

use arrow_array::builder::{FixedSizeListBuilder, Int64Builder, LargeListBuilder, ListBuilder};
use arrow_array::types::Int8Type;
use arrow_array::{
    Array, ArrayRef, BinaryArray, Decimal128Array, DictionaryArray, Float64Array, Int8Array,
    Int64Array, ListArray, RecordBatch, StringArray, StructArray, TimestampMicrosecondArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::data_type::FixedLenByteArrayType;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::file::ParquetFile;
use super::plan::GroupPlan;
use super::table::Table;
use crate::job::Job;
use crate::job::convert::Convert;
use crate::sys::disk::Stored;
use crate::testing::Dice;
use crate::write::Captured;
use crate::{Engine, ErrorKind, Format, ReadOptions, Reader, Record, Result, Writer};

type Columns<'a> = Vec<(&'a str, ArrayRef)>;

fn file_with(columns: Columns<'_>, properties: WriterProperties) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn file(columns: Columns<'_>) -> Vec<u8> {
    file_with(columns, WriterProperties::new())
}

/// Nested lists from JSON, which may have a null at any level.
fn grids(json: &str) -> ArrayRef {
    type Grid = Option<Vec<Option<Vec<Option<i64>>>>>;
    let mut builder = ListBuilder::new(ListBuilder::new(Int64Builder::new()));
    builder.extend(serde_json::from_str::<Vec<Grid>>(json).unwrap());
    Arc::new(builder.finish())
}

fn lists(items: ArrayRef, lengths: &[usize]) -> ArrayRef {
    let field = Field::new("element", items.data_type().clone(), true);
    let offsets = OffsetBuffer::from_lengths(lengths.iter().copied());
    Arc::new(ListArray::new(field.into(), offsets, items, None))
}

fn structs(members: Columns<'_>) -> ArrayRef {
    Arc::new(StructArray::try_from(members).unwrap())
}

fn ints(values: &[i64]) -> ArrayRef {
    Arc::new(Int64Array::from(values.to_vec()))
}

fn strings(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

fn read(bytes: &[u8]) -> Vec<Result<Record>> {
    Reader::new(bytes).unwrap().collect()
}

/// Each record as its id and grid, or its error.
fn outcomes(bytes: &[u8]) -> Vec<String> {
    let outcome = |record: Result<Record>| match record {
        Ok(record) => format!("{} {}", record.id(), record.grid()),
        Err(error) => error.to_string(),
    };
    read(bytes).into_iter().map(outcome).collect()
}

fn rewritten(inputs: &[&[u8]], format: Format) -> Vec<u8> {
    let output = Captured::default();
    let mut writer = Writer::new(output.clone(), format).unwrap();
    for record in inputs.iter().flat_map(|input| read(input)) {
        writer.write(&record.unwrap()).unwrap();
    }
    writer.finish().unwrap();
    output.take()
}

fn json_lines(bytes: &[u8]) -> String {
    String::from_utf8(rewritten(&[bytes], Format::Jsonl)).unwrap()
}

fn table(bytes: Vec<u8>, options: &ReadOptions) -> Table {
    let range = 0..bytes.len() as u64;
    let file = ParquetFile::new(Arc::new(Stored::Memory(bytes)), range);
    Table::open(file, options).unwrap()
}

#[test]
fn a_null_at_any_level_is_a_bad_record() {
    let column = grids("[[[1,2]], null, [[1],null], [[1,2],[3,null]], [[1,2],[3]], [], [[-5]]]");
    let found = outcomes(&file(vec![("grid", column)]));
    let wanted = [
        "1 [[1,2]]",
        "expected a grid, found `null`",
        "row 2: expected a row in brackets, found `null`",
        "row 2, column 2: `null` is not a number",
        "row 2: 1 cell, but the first row has 2",
        "6 []",
        "7 [[-5]]",
    ];
    assert_eq!(found.len(), wanted.len());
    for (found, wanted) in found.iter().zip(wanted) {
        assert!(found.ends_with(wanted), "{found}");
    }
}

#[test]
fn cells_keep_their_values_at_the_edge_of_each_width() {
    for bits in [16, 32, 64] {
        let low = i64::MIN >> (64 - bits);
        for cell in [low, low.wrapping_sub(1), !low, (!low).wrapping_add(1)] {
            let grid = format!("[[0,{cell}]]");
            let bytes = file(vec![("grid", grids(&format!("[{grid}]")))]);
            assert_eq!(outcomes(&bytes), [format!("1 {grid}")]);
        }
    }
}

#[test]
fn every_form_of_a_grid_is_read() {
    let mut large = LargeListBuilder::new(FixedSizeListBuilder::new(Int64Builder::new(), 2));
    large.values().values().append_slice(&[-1, 2]);
    large.values().append(true);
    large.append(true);
    let nested = |cells: ArrayRef| vec![("grid", lists(lists(cells, &[2]), &[1]))];
    let case = structs(vec![("input", strings(&["[[-1, 2]]"]))]);
    let forms: [Columns<'_>; 7] = [
        vec![("grid", Arc::new(large.finish()))],
        nested(Arc::new(Int8Array::from(vec![-1, 2]))),
        nested(Arc::new(Float64Array::from(vec![-1.0, 2.0]))),
        vec![("Dungeon", strings(&["dungeon = [[-1,2]]"]))],
        vec![("grid", Arc::new(BinaryArray::from_vec(vec![b"[[-1,2]]"])))],
        vec![("tests", lists(case, &[1]))],
        vec![
            ("rows", ints(&[1])),
            ("cols", ints(&[2])),
            ("cells", lists(ints(&[-1, 2]), &[2])),
        ],
    ];
    for columns in forms {
        assert_eq!(outcomes(&file(columns)), ["1 [[-1,2]]"]);
    }
    let fraction = file(nested(Arc::new(Float64Array::from(vec![1.0, 2.5]))));
    assert!(outcomes(&fraction)[0].ends_with("row 1, column 2: `2.5` is not a whole number"));
}

#[test]
fn the_index_of_a_data_frame_gives_the_ids() {
    let ids = |index: &str, mut columns: Columns<'_>| {
        columns.push(("grid", grids("[[[1]], [[2]], [[3]]]")));
        let frame = KeyValue::new("pandas".into(), format!("{{\"index_columns\":[{index}]}}"));
        let properties = WriterProperties::builder()
            .set_key_value_metadata(Some(vec![frame]))
            .set_max_row_group_row_count(Some(2));
        let records = read(&file_with(columns, properties.build()));
        let ids = records.iter().flatten().map(|record| record.id());
        Vec::from_iter(ids).join(" ")
    };
    let range = |start: i64, stop: i64, step: i64| {
        format!(r#"{{"kind":"range","name":null,"start":{start},"stop":{stop},"step":{step}}}"#)
    };
    let words = |name| vec![(name, strings(&["a", "b", "c"]))];
    assert_eq!(ids(&range(10, 5, -2), vec![]), "10 8 6");
    assert_eq!(ids(&range(0, 3, 1), vec![]), "1 2 3");
    assert_eq!(ids(&range(10, 20, 1), vec![]), "1 2 3");
    assert_eq!(ids(&range(10, 13, 1), words("id")), "a b c");
    assert_eq!(ids("\"name\"", words("name")), "a b c");
    assert_eq!(
        ids("\"__index_level_0__\"", words("__index_level_0__")),
        "a b c"
    );
}

#[test]
fn a_uuid_is_an_id_and_stays_a_uuid() {
    let schema = "message m {
        required fixed_len_byte_array(16) id (UUID);
        required fixed_len_byte_array(5) grid;
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for value in [Vec::from_iter(0..16_u8), b"[[4]]".to_vec()] {
        let mut column = group.next_column().unwrap().unwrap();
        let typed = column.typed::<FixedLenByteArrayType>();
        typed.write_batch(&[value.into()], None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let bytes = writer.into_inner().unwrap();

    let wanted = ["00010203-0405-0607-0809-0a0b0c0d0e0f [[4]]"];
    assert_eq!(outcomes(&bytes), wanted);
    assert_eq!(outcomes(&rewritten(&[&bytes], Format::Parquet)), wanted);
}

fn typed_columns() -> Columns<'static> {
    let ids = Decimal128Array::from(vec![7, 8]).with_precision_and_scale(20, 0);
    let times = TimestampMicrosecondArray::from(vec![None, Some(1)]).with_timezone("+02:00");
    let levels = DictionaryArray::<Int8Type>::from_iter([None, Some("hard")]);
    let scores = Float64Array::from(vec![None, Some(f64::INFINITY)]);
    let tags = lists(strings(&["a"]), &[0, 1]);
    vec![
        ("id", Arc::new(ids.unwrap())),
        ("grid", grids("[[[1]], [[2]]]")),
        ("score", Arc::new(scores)),
        ("at", Arc::new(times)),
        ("level", Arc::new(levels)),
        (
            "blob",
            Arc::new(BinaryArray::from_vec(vec![b"\xff", b"ok"])),
        ),
        ("meta", structs(vec![("tags", tags)])),
    ]
}

#[test]
fn carried_columns_keep_their_types_and_values() {
    let carried = rewritten(&[&file(typed_columns())], Format::Parquet);
    let builder = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(carried)).unwrap();
    let batch = builder.build().unwrap().next().unwrap().unwrap();
    for (name, column) in typed_columns() {
        if name != "grid" {
            assert_eq!(&batch[name], &column, "{name}");
        }
    }
}

#[test]
fn ids_keep_their_type_when_the_first_is_null() {
    let ids = StringArray::from(vec![None, Some("b")]);
    let input = file(vec![
        ("id", Arc::new(ids)),
        ("grid", grids("[[[1]], [[2]]]")),
    ]);
    let output = Captured::default();
    let mut writers = [Writer::new(output.clone(), Format::Parquet).unwrap()];
    let reader = Reader::new(&*input).unwrap();
    Job::new(&Engine::new(), &mut writers)
        .read(reader, &Convert, Ok)
        .unwrap();
    for bytes in [output.take(), rewritten(&[&input], Format::Parquet)] {
        let builder = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(bytes)).unwrap();
        let batch = builder.build().unwrap().next().unwrap().unwrap();
        assert_eq!(&batch["id"], &strings(&["1", "b"]));
    }
}

#[test]
fn typed_values_are_written_as_json() {
    let wanted = concat!(
        r#"{"id":7,"grid":[[1]],"score":null,"at":null,"level":null,"blob":"/w==","#,
        r#""meta":{"tags":[]}}"#,
        "\n",
        r#"{"id":8,"grid":[[2]],"score":"Infinity","at":"1970-01-01 00:00:00.000001 +00:00","#,
        r#""level":"hard","blob":"ok","meta":{"tags":["a"]}}"#,
        "\n",
    );
    assert_eq!(json_lines(&file(typed_columns())), wanted);
}

#[test]
fn a_value_of_another_type_goes_to_extra_and_comes_back() {
    let first = file(vec![
        ("id", ints(&[5])),
        ("grid", grids("[[[1]]]")),
        ("level", ints(&[3])),
    ]);
    let others = br#"{"id":6,"grid":[[2]],"level":4}
        {"id":"b","grid":[[3]],"level":"high"}"#;
    let joined = rewritten(&[&first, others], Format::Parquet);
    let wanted = concat!(
        "{\"id\":5,\"grid\":[[1]],\"level\":3}\n",
        "{\"id\":6,\"grid\":[[2]],\"level\":4}\n",
        "{\"id\":\"b\",\"grid\":[[3]],\"level\":\"high\"}\n",
    );
    assert_eq!(json_lines(&joined), wanted);
}

#[test]
fn large_and_small_row_groups_give_the_same_records() {
    let mut dice = Dice(3);
    let all = Vec::from_iter((0..300).map(|_| dice.any_grid(6, -40_000, 99).to_string()));
    let column = grids(&format!("[{}]", all.join(",")));
    for (rows_per_group, chunk) in [(300, 1 << 20), (7, 1 << 20), (300, 500), (90, 1)] {
        let properties = WriterProperties::builder()
            .set_max_row_group_row_count(Some(rows_per_group))
            .build();
        let bytes = file_with(vec![("grid", Arc::clone(&column))], properties);
        let mut engine = Engine::new();
        engine.sizes.chunk = chunk;
        let reader = Reader::new(&*bytes).unwrap().with_engine(&engine);
        let found = reader.map(|record| record.unwrap().grid().to_string());
        assert_eq!(Vec::from_iter(found), all);
    }
}

#[test]
fn rows_that_share_a_long_string_are_decoded_one_at_a_time() {
    let long = format!("[[1]]{}", " ".repeat(200_000));
    for statistics in [EnabledStatistics::None, EnabledStatistics::Chunk] {
        let properties = WriterProperties::builder().set_statistics_enabled(statistics);
        let bytes = file_with(vec![("grid", strings(&[&*long; 50]))], properties.build());
        let table = table(bytes, &ReadOptions::default());

        let plan = GroupPlan::new(&table, 0, 0, &Engine::new()).unwrap();
        assert_eq!(plan.rows_per_batch, 1);
        assert!(!plan.is_one_chunk);
        let error = GroupPlan::new(&table, 0, 0, &Engine::new().with_memory(300_000)).unwrap_err();
        assert!(error.to_string().contains("--memory"), "{error}");
    }
}

#[test]
fn only_the_needed_columns_are_read() {
    let mut options = ReadOptions {
        keep_fields: false,
        ..ReadOptions::default()
    };
    options.filters.push("level=hard".parse().unwrap());
    let table = table(file(typed_columns()), &options);
    let is_read = |&leaf: &usize| table.projection.leaf_included(leaf);
    assert_eq!(Vec::from_iter((0..7).filter(is_read)), [0, 1, 4]);
}

#[test]
fn a_file_with_no_grids_is_refused_once() {
    let records = read(&file(vec![("name", strings(&["a", "b"]))]));
    assert_eq!(records.len(), 1);
    let error = records[0].as_ref().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage);
    assert!(error.to_string().contains("`name`; name it with --field"));
}

#[test]
fn damage_gives_errors_and_never_drops_a_row() {
    let bytes = rewritten(&[&file(typed_columns())], Format::Parquet);
    for end in (4..bytes.len()).step_by(41) {
        let kinds = read(&bytes[..end]).into_iter();
        let kinds = Vec::from_iter(kinds.map(|record| record.unwrap_err().kind()));
        assert_eq!(kinds, [ErrorKind::Io]);
    }
    for at in (4..bytes.len()).step_by(3) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        let records = read(&damaged);
        assert!(
            records.len() == 2 || records.iter().any(Result::is_err),
            "byte {at}"
        );
    }
}
