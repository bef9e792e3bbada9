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
    match number {
        1 => format!("1 {noun}"),
        _ => format!("{} {noun}s", grouped(number)),
    }
}

/// A size as `--memory` takes it, rounded up.
pub(crate) fn size(bytes: u128) -> String {
    const K: u128 = 1 << 10;
    const M: u128 = 1 << 20;
    const G: u128 = 1 << 30;
    if bytes < M {
        format!("{}K", bytes.div_ceil(K))
    } else if bytes < 8 * G {
        format!("{}M", bytes.div_ceil(M))
    } else {
        format!("{}G", bytes.div_ceil(G))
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
    match bytes_in(&text.trim().to_lowercase()) {
        Some(bytes) if bytes >= 1024.0 => Ok(bytes as u64),
        _ => Err(Error::usage(
            "a size is at least 1K, with a unit: 512K, 64M or 2G",
        )),
    }
}

fn bytes_in(size: &str) -> Option<f64> {
    let unit_start = size.find(char::is_alphabetic).unwrap_or(size.len());
    let (number, unit) = size.split_at(unit_start);
    let number: f64 = number.trim().parse().ok()?;
    let prefix = unit
        .strip_suffix("ib")
        .or(unit.strip_suffix('b'))
        .unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|&known| known == prefix)?;
    Some(number * 1024f64.powi(power as i32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_any_spelling_and_written_rounded_up() {
        for spelling in ["1536K", "1.5m", " 1.5 MiB", "1.5MB", "1572864"] {
            assert_eq!(parse_size(spelling).ok(), Some(3 << 19), "{spelling}");
        }
        for spelling in ["", "64", "-1G", "M", "2 litres"] {
            assert!(parse_size(spelling).is_err(), "{spelling}");
        }
        assert_eq!([1025, 3 << 19, 8 << 30].map(size), ["2K", "2M", "8G"]);
    }
}
