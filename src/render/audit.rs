//! An audit, for a person and for a program.

use serde_json::json;

use crate::analysis::audit::Audit;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::text::units::{counted, grouped};

const BAR: u64 = 30;

pub(crate) fn as_json(audit: &Audit, bad_records: u64) -> String {
    let counts = |counts: Vec<(String, u64)>| {
        serde_json::Map::from_iter(counts.into_iter().map(|(name, count)| (name, count.into())))
    };
    let report = json!({
        "dungeons": audit.dungeons,
        "duplicates": audit.duplicates,
        "labelled": audit.labelled,
        "wrong_labels": audit.wrong_labels,
        "bad_records": bad_records,
        "tiers": counts(tiers(audit)),
        "caught": counts(caught(audit)),
        "uncaught": Vec::from_iter(audit.uncaught().into_iter().map(Mistake::name)),
        "missing_shapes": audit.missing_shapes(),
        "outside_size": audit.outside_size,
        "outside_cells": audit.outside_cells,
        "passes": audit.passes() && bad_records == 0,
    });
    format!("{report}\n")
}

pub(crate) fn as_text(audit: &Audit, bad_records: u64) -> String {
    let limits = audit.limits;
    let check = |is_fine: bool, otherwise: &str, fine: &str, fault: String, examples: &[String]| {
        let examples: String = examples
            .iter()
            .map(|example| format!("          {example}\n"))
            .collect();
        if is_fine {
            format!("  ok    {fine}\n")
        } else {
            format!("  {otherwise}  {fault}\n{examples}")
        }
    };
    let (uncaught, missing) = (
        Vec::from_iter(audit.uncaught().into_iter().map(Mistake::name)),
        audit.missing_shapes(),
    );
    let bounds = format!(
        "{}x{} with cells from {} to {}",
        limits.rows, limits.cols, limits.min, limits.max
    );
    let labels = if audit.labelled == 0 {
        "no labels to check".to_owned()
    } else {
        format!("{}, all right", counted(audit.labelled, "label"))
    };
    let outside = format!(
        "outside the limits of {bounds}: {} by size, {} by cells",
        grouped(audit.outside_size),
        grouped(audit.outside_cells)
    );
    [
        format!(
            "{}: the set {}\n\n",
            counted(audit.dungeons, "dungeon"),
            if audit.passes() && bad_records == 0 {
                "passes"
            } else {
                "fails"
            }
        ),
        check(
            bad_records == 0,
            "FAIL",
            "every record was read",
            counted(bad_records, "bad record"),
            &[],
        ),
        check(
            audit.wrong_labels == 0,
            "FAIL",
            &labels,
            format!(
                "{} of {}",
                counted(audit.wrong_labels, "wrong label"),
                grouped(audit.labelled)
            ),
            &audit.wrong_label_examples,
        ),
        check(
            uncaught.is_empty(),
            "FAIL",
            "every known mistake is caught",
            format!("not caught: {}", uncaught.join(", ")),
            &[],
        ),
        check(
            missing.is_empty(),
            "note",
            "every shape is there",
            format!("missing shapes: {}", missing.join(", ")),
            &[],
        ),
        check(
            audit.duplicates == 0,
            "note",
            "no duplicates",
            counted(audit.duplicates, "duplicate"),
            &[],
        ),
        check(
            audit.outside_examples.is_empty(),
            "note",
            &format!("all within {bounds}"),
            outside,
            &audit.outside_examples,
        ),
        histogram(
            "Dungeons that expose each mistake",
            caught(audit),
            audit.dungeons,
        ),
        histogram("Tiers", tiers(audit), audit.dungeons),
        histogram("Rooms", by_digits(&audit.by_rooms), audit.dungeons),
        histogram("Answers", by_digits(&audit.by_answer), audit.dungeons),
    ]
    .concat()
}

fn tiers(audit: &Audit) -> Vec<(String, u64)> {
    Tier::ALL
        .map(|tier| (tier.to_string(), audit.in_tier(tier)))
        .into()
}

fn caught(audit: &Audit) -> Vec<(String, u64)> {
    Mistake::all()
        .map(|mistake| (mistake.to_string(), audit.caught(mistake)))
        .collect()
}

fn by_digits(counts: &[u64]) -> Vec<(String, u64)> {
    let name = |digits: u32| match digits {
        0 => "up to 1".to_owned(),
        1..=5 => format!(
            "{} to {}",
            grouped(10u64.pow(digits - 1).max(2)),
            grouped(10u64.pow(digits) - 1)
        ),
        _ => format!("{digits} digits"),
    };
    let used = counts
        .iter()
        .rposition(|&count| count > 0)
        .map_or(0, |last| last + 1);
    (0..)
        .zip(&counts[..used])
        .skip_while(|(_, count)| **count == 0)
        .map(|(digits, &count)| (name(digits), count))
        .collect()
}

fn histogram(title: &str, counts: Vec<(String, u64)>, total: u64) -> String {
    let width = grouped(total).len();
    let line = |(name, count): &(String, u64)| {
        let bar = "█".repeat((count * BAR).div_ceil(total.max(1)) as usize);
        format!("  {name:16}  {:>width$}  {bar}", grouped(*count))
            .trim_end()
            .to_owned()
            + "\n"
    };
    format!("\n{title}\n{}", counts.iter().map(line).collect::<String>())
}
