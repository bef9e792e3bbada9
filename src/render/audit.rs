//! An audit, for a person and for a program.

use crate::analysis::audit::{Audit, DigitHistogram};
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::error::{Error, Result};
use crate::text::units::{counted, grouped};

/// The letters of a bar that counts every dungeon.
const FULL_BAR: u64 = 30;

pub(crate) fn as_json(audit: &Audit) -> Result<String> {
    let object = serde_json::to_string(audit).map_err(Error::io)?;
    Ok(object + "\n")
}

pub(crate) fn as_text(audit: &Audit) -> String {
    let total = audit.dungeons;
    let verdict = if !audit.passes() {
        "fails"
    } else if audit.weaknesses().is_empty() {
        "passes"
    } else {
        "passes, but is weak"
    };
    let sections = [
        format!("{}: the set {verdict}\n\n", counted(total, "dungeon")),
        check_records(audit),
        check_labels(audit),
        check_leaks(audit),
        check_mistakes(audit),
        check_shapes(audit),
        check_strength(audit),
        check_duplicates(audit),
        check_limits(audit),
        histogram("Dungeons that expose each mistake", &caught(audit), total),
        histogram("Tiers", &tiers(audit), total),
        histogram("Rooms", &by_digits(&audit.by_rooms), total),
        histogram("Answers", &by_digits(&audit.by_answer), total),
    ];
    sections.concat()
}

fn ok(text: &str) -> String {
    format!("  ok    {text}\n")
}

/// A fault that makes the set fail.
fn fail(text: &str) -> String {
    format!("  FAIL  {text}\n")
}

/// A weakness that does not.
fn note(text: &str) -> String {
    format!("  note  {text}\n")
}

fn indented(examples: &[String]) -> String {
    let line = |example| format!("          {example}\n");
    examples.iter().map(line).collect()
}

fn check_records(audit: &Audit) -> String {
    match audit.bad_records {
        0 => ok("every record was read"),
        count => fail(&counted(count, "bad record")),
    }
}

fn check_labels(audit: &Audit) -> String {
    if audit.labelled == 0 {
        return ok("no labels to check");
    }
    if audit.wrong_labels == 0 {
        return ok(&format!("{}, all right", counted(audit.labelled, "label")));
    }
    let wrong = counted(audit.wrong_labels, "wrong label");
    let heading = fail(&format!("{wrong} of {}", grouped(audit.labelled)));
    heading + &indented(&audit.wrong_label_examples)
}

fn check_leaks(audit: &Audit) -> String {
    match audit.leaked {
        None => String::new(),
        Some(0) => ok("nothing has leaked from the files of --against"),
        Some(count) => {
            let dungeons = counted(count, "dungeon");
            let heading = fail(&format!("{dungeons} leaked from the files of --against"));
            heading + &indented(&audit.leak_examples)
        }
    }
}

fn check_mistakes(audit: &Audit) -> String {
    let uncaught: Vec<_> = audit.uncaught().into_iter().map(Mistake::name).collect();
    if uncaught.is_empty() {
        return ok("every known mistake is caught");
    }
    fail(&format!("not caught: {}", uncaught.join(", ")))
}

fn check_shapes(audit: &Audit) -> String {
    let missing = audit.missing_shapes();
    if missing.is_empty() {
        return ok("every shape is there");
    }
    note(&format!("missing shapes: {}", missing.join(", ")))
}

fn check_strength(audit: &Audit) -> String {
    let line = |weakness| format!("  weak  {weakness}\n");
    audit.weaknesses().into_iter().map(line).collect()
}

fn check_duplicates(audit: &Audit) -> String {
    match audit.duplicates {
        0 => ok("no duplicates"),
        count => note(&counted(count, "duplicate")),
    }
}

fn check_limits(audit: &Audit) -> String {
    let limits = audit.limits;
    let bounds = format!(
        "{}x{} with cells from {} to {}",
        limits.rows, limits.cols, limits.min, limits.max
    );
    if audit.outside_examples.is_empty() {
        return ok(&format!("all within {bounds}"));
    }
    let heading = note(&format!(
        "outside the limits of {bounds}: {} by size, {} by cells",
        grouped(audit.outside_size),
        grouped(audit.outside_cells)
    ));
    heading + &indented(&audit.outside_examples)
}

/// One line of a histogram.
struct Bar {
    name: String,
    count: u64,
}

fn tiers(audit: &Audit) -> Vec<Bar> {
    let bar = |tier: Tier| Bar {
        name: tier.to_string(),
        count: audit.in_tier(tier),
    };
    Tier::ALL.into_iter().map(bar).collect()
}

fn caught(audit: &Audit) -> Vec<Bar> {
    let bar = |mistake: Mistake| Bar {
        name: mistake.to_string(),
        count: audit.caught(mistake),
    };
    Mistake::all().map(bar).collect()
}

/// The empty bars at both ends are left out.
fn by_digits(DigitHistogram(counts): &DigitHistogram) -> Vec<Bar> {
    let Some(first) = counts.iter().position(|&count| count > 0) else {
        return Vec::new();
    };
    let last = counts.iter().rposition(|&count| count > 0).unwrap_or(first);
    let bar = |digits: usize| Bar {
        name: range_name(digits as u32),
        count: counts[digits],
    };
    (first..=last).map(bar).collect()
}

fn range_name(digits: u32) -> String {
    match digits {
        0 => "up to 1".to_owned(),
        1 => "2 to 9".to_owned(),
        2..=5 => {
            let lowest = 10u64.pow(digits - 1);
            format!("{} to {}", grouped(lowest), grouped(10 * lowest - 1))
        }
        _ => format!("{digits} digits"),
    }
}

fn histogram(title: &str, bars: &[Bar], total: u64) -> String {
    let width = grouped(total).len();
    let mut text = format!("\n{title}\n");
    for Bar { name, count } in bars {
        let length = (count * FULL_BAR).div_ceil(total.max(1));
        let blocks = "█".repeat(length as usize);
        let line = format!("  {name:16}  {:>width$}  {blocks}", grouped(*count));
        text += line.trim_end();
        text.push('\n');
    }
    text
}
