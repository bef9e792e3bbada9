//! The README.md of a data set folder. Its front matter tells Hugging Face `datasets` which files are which split.

use super::task::Generate;
use crate::generate::recipe::Recipe;
use crate::job::Task;
use crate::text::units::{counted, grouped};
use crate::write::Format;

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

/// `files` are names with their checksums, and `splits` names with their sizes.
pub(super) fn text(
    options: &str,
    files: &[(&str, &str)],
    splits: &[(String, u64)],
    recipe: &Recipe,
    task: &Generate,
    format: Format,
) -> String {
    let filled = splits.iter().filter(|(_, rows)| *rows > 0);
    let data_files: String = filled
        .map(|(split, _)| {
            format!(
                "  - split: \"{split}\"\n    path: \"data/{split}-*.{}\"\n",
                format.extension()
            )
        })
        .collect();
    let columns = task.schema().columns;
    let meanings = MEANINGS
        .iter()
        .filter(|(name, _)| columns.iter().any(|column| column.name == *name));
    format!(
        include_str!("card.md"),
        data_files = data_files,
        dungeons = counted(splits.iter().map(|(_, rows)| rows).sum(), "dungeon"),
        size = recipe.size(),
        sizes = String::from_iter(
            splits
                .iter()
                .map(|(split, rows)| format!("| {split} | {} |\n", grouped(*rows)))
        ),
        fields = String::from_iter(
            meanings.map(|(name, meaning)| format!("| `{name}` | {meaning} |\n"))
        ),
        version = env!("CARGO_PKG_VERSION"),
        options = options,
        checksums = String::from_iter(
            files
                .iter()
                .map(|(name, checksum)| format!("{checksum}  {name}\n"))
        ),
    )
}
