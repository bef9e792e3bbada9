//! The README.md of a data set folder. Its front matter tells Hugging Face `datasets` which files
//! are which split.

use super::dataset::{Dataset, SplitSize};
use super::manifest::Manifest;
use crate::job::Task;
use crate::text::units::{counted, grouped};
use crate::write::{Column, Format};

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
];

pub(super) fn text(dataset: &Dataset<'_>, manifest: &Manifest, splits: &[SplitSize]) -> String {
    let total_rows = splits.iter().map(|split| split.rows).sum();
    format!(
        include_str!("card.md"),
        data_files = data_files(splits, dataset.format),
        dungeons = counted(total_rows, "dungeon"),
        size = dataset.recipe.size(),
        sizes = size_table(splits),
        fields = field_table(&dataset.task.schema().columns),
        version = env!("CARGO_PKG_VERSION"),
        options = manifest.options,
        checksums = checksums(manifest),
    )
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
