//! Counts and sizes as people read them.

use crate::error::{Error, Result};

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 dungeon`, `2,000 dungeons`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

/// A size as `--memory` takes it, rounded up.
pub(crate) fn size(bytes: u128) -> String {
    match bytes {
        ..0x10_0000 => format!("{}K", bytes.div_ceil(1 << 10)),
        0x10_0000..0x2_0000_0000 => format!("{}M", bytes.div_ceil(1 << 20)),
        _ => format!("{}G", bytes.div_ceil(1 << 30)),
    }
}

/// `6.2 G`, `310.0 k`: a rate with its prefix.
pub(crate) fn scaled(rate: f64) -> String {
    let prefixes = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")];
    match prefixes.into_iter().find(|&(scale, _)| rate >= scale) {
        Some((scale, prefix)) => format!("{:.1}{prefix}", rate / scale),
        None => format!("{rate:.0}"),
    }
}

/// Reads `64M`, `1.5G` or `512KiB`; a plain number is bytes.
pub(crate) fn parse_size(text: &str) -> Result<u64> {
    let lower = text.trim().to_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let prefix = unit
        .strip_suffix("ib")
        .or_else(|| unit.strip_suffix('b'))
        .unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|known| *known == prefix);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1024.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| Error::usage("a size is at least 1K, with a unit: 512K, 64M or 2G"))
}
