//! The README.md of a data set folder. Its front matter tells Hugging Face `datasets` which files
//! are which split.

use super::manifest::Manifest;
use super::{Dataset, Sharing, SplitSize, parts};
use crate::generate::document::{Document, argument};
use crate::generate::plan::Plan;
use crate::text::units::{counted, grouped};
use crate::write::{Column, Format, Kind};

/// What each field holds, in the order of the card's table.
const MEANINGS: &[(&str, &str)] = &[
    ("grid", "The rooms, one list a row"),
    ("rows", "The number of rows"),
    ("cols", "The number of columns"),
    ("min_health", "The least starting health"),
    (
        "route",
        "The moves, `R` or `D`: to the smaller need, right on a tie",
    ),
    ("table", "The least health on entering each room"),
    (
        "tier",
        "The first method that gets it right: `trivial`, `easy`, `medium`, `hard`, else `expert`",
    ),
    ("defeats", "The known mistakes that give another number"),
    ("forks", "The moves at which the other move would be fatal"),
    (
        "unique_route",
        "Whether only one route survives on the least health",
    ),
    ("question", "The puzzle in words"),
    ("answer", "`min_health` as text"),
    ("solution", "A worked solution"),
    ("messages", "The question and the solution as a chat"),
    ("part", "Its part of the plan"),
];

pub(super) fn text(
    dataset: &Dataset<'_>,
    sharing: Sharing,
    manifest: &Manifest,
    columns: &[Column],
) -> String {
    let Dataset { plan, format, .. } = *dataset;
    let splits = dataset.split_sizes(manifest);
    let total_rows = splits.iter().map(|split| split.rows).sum();
    let mut kind = format!("of size {}", plan.parts[0].recipe.size());
    let mut id = "The dungeon's number in the run, from 1";
    if plan.is_curriculum() {
        kind = format!("in {}", counted(plan.parts.len() as u64, "part"));
        id = "The part's name, and the dungeon's number in it from 1";
    }
    let shards = match sharing {
        Sharing::Alone => String::new(),
        Sharing::Shared => format!(" Run this for each K from 1 to {}:", dataset.shard.parts),
    };
    format!(
        include_str!("card.md"),
        data_files = data_files(&splits, format),
        features = features(dataset, columns),
        dungeons = counted(total_rows, "dungeon"),
        kind = kind,
        parts = parts::section(plan, manifest),
        sizes = size_table(&splits),
        id = id,
        fields = field_table(columns),
        version = env!("CARGO_PKG_VERSION"),
        shards = shards,
        options = manifest.options,
        documents = documents(plan),
        checksums = checksums(manifest),
    )
}

/// The columns' types, for a curriculum in a text format. `datasets` would guess them from the first
/// part, which may lack a later one's labels.
fn features(dataset: &Dataset<'_>, columns: &[Column]) -> String {
    if !dataset.plan.is_curriculum() || dataset.format == Format::Parquet {
        return String::new();
    }
    let mut yaml = String::from("dataset_info:\n  features:\n  - {name: id, dtype: string}\n");
    let holds_lists = dataset.format == Format::Jsonl;
    for Column { name, kind, .. } in columns {
        let feature = match kind {
            Kind::Int => "dtype: int64",
            Kind::Bool => "dtype: bool",
            Kind::Names if holds_lists => "sequence: string",
            Kind::Grid if holds_lists => "sequence: {sequence: int64}",
            Kind::Chat if holds_lists => {
                "list: [{name: role, dtype: string}, {name: content, dtype: string}]"
            }
            _ => "dtype: string",
        };
        yaml += &format!("  - {{name: {name}, {feature}}}\n");
    }
    yaml
}

/// The plan and its templates, without which the command would be of no use.
fn documents(plan: &Plan) -> String {
    let plans = plan.document.iter().map(|text| quoted(text, "toml"));
    let templates = plan.templates().into_iter();
    plans
        .chain(templates.map(|text| quoted(text, "jinja")))
        .collect()
}

fn quoted(document: &Document, language: &str) -> String {
    let mut fence = String::from("```");
    while document.text.contains(&fence) {
        fence.push('`');
    }
    let name = parts::as_markdown(&argument(&document.path));
    let text = document.text.strip_suffix('\n').unwrap_or(&document.text);
    format!("This is {name}:\n\n{fence}{language}\n{text}\n{fence}\n\n")
}

/// An empty split has no file, and is left out.
fn data_files(splits: &[SplitSize], format: Format) -> String {
    let extension = format.extension();
    let mut yaml = String::new();
    for SplitSize { name, rows } in splits {
        if *rows > 0 {
            yaml += &format!("  - split: \"{name}\"\n");
            yaml += &format!("    path: \"data/{name}-*.{extension}\"\n");
        }
    }
    yaml
}

fn size_table(splits: &[SplitSize]) -> String {
    let line = |split: &SplitSize| format!("| {} | {} |\n", split.name, grouped(split.rows));
    splits.iter().map(line).collect()
}

fn field_table(columns: &[Column]) -> String {
    let mut table = String::new();
    for (name, meaning) in MEANINGS {
        if columns.iter().any(|column| column.name == *name) {
            table += &format!("| `{name}` | {meaning} |\n");
        }
    }
    table
}

/// In the form that `sha256sum --check` reads.
fn checksums(manifest: &Manifest) -> String {
    manifest
        .written_files()
        .map(|(name, file)| format!("{}  {name}\n", file.sha256))
        .collect()
}
