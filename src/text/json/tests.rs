//! Holds the skippers of every kernel equal to `serde_json`.

use serde::de::IgnoredAny;

use super::*;
use crate::sys::simd::Kernel;
use crate::testing::Dice;

fn end_by_serde(text: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(values.byte_offset())
}

#[track_caller]
fn assert_agrees_with_serde(text: &[u8]) {
    let expected = end_by_serde(text);
    for kernel in Kernel::available() {
        let shown = text.escape_ascii();
        assert_eq!(string_end(kernel, text, 0), expected, "{kernel} on {shown}");
    }
}

#[test]
fn every_byte_is_judged_alone_and_in_an_escape_around_each_boundary() {
    for padding in (0..20).chain(56..84).chain(136..146) {
        for before in ["", r"\", r"\\", r"\\\", r"\u", r"\u12a", r"\u12aF"] {
            for byte in 0..=u8::MAX {
                let mut text = format!("\"{}{before}", "x".repeat(padding)).into_bytes();
                text.push(byte);
                text.extend(br#"000","y""#);
                assert_agrees_with_serde(&text);
            }
        }
    }
}

#[test]
fn replies_end_where_serde_says_when_whole_cut_or_damaged() {
    let pieces = [
        "word ", "a", "u", "é", "😀", r"\n", r#"\""#, r"\\", r"\/", r"\u00e9", r"\ud83d",
    ];
    let mut dice = Dice(13);
    for round in 0..20_000 {
        let favourite = dice.pick(&pieces);
        let mut text = b"\"".to_vec();
        for _ in 0..dice.size(0, 90) {
            let other = dice.pick(&pieces);
            text.extend(dice.pick(&[favourite, favourite, other]).bytes());
        }
        text.push(b'"');
        text.extend(b",\n\\x\"".repeat(dice.size(0, 15)));
        let at = dice.size(1, text.len() - 1);
        match round % 4 {
            0 => text.truncate(at),
            1 => text[at] = dice.pick(b"\\\"u0g\n\x1f\x7f\xff"),
            2 => text.insert(at, b'\\'),
            _ => assert!(end_by_serde(&text).is_some()),
        }
        assert_agrees_with_serde(&text);
    }
}

fn random_value(dice: &mut Dice, depth: usize) -> String {
    let scalars = [
        "0",
        "-7",
        "120",
        "0.5",
        "-1.25e+10",
        "3E7",
        "true",
        "false",
        "null",
        r#""é\n""#,
        r#""""#,
    ];
    let kind = if depth == 0 { 0 } else { dice.size(0, 2) };
    let mut items = |key: &str| {
        let comma = dice.pick(&[",", ", ", " ,"]);
        let count = dice.size(0, 3);
        let items = (0..count).map(|_| key.to_owned() + &random_value(dice, depth - 1));
        items.collect::<Vec<_>>().join(comma)
    };
    match kind {
        0 => dice.pick(&scalars).to_owned(),
        1 => format!("[{}]", items("")),
        _ => format!("{{{}}}", items(r#""key": "#)),
    }
}

#[test]
fn values_end_where_serde_says_when_whole_or_damaged() {
    let mut dice = Dice(14);
    for _ in 0..20_000 {
        let depth = dice.size(0, 4);
        // In a list, what follows a number is judged too.
        let mut text = format!("[{}]", random_value(&mut dice, depth)).into_bytes();
        for _ in 0..dice.size(0, 2) {
            let at = dice.size(1, text.len());
            let end = text.len().min(at + dice.size(0, 1));
            let byte = dice.pick(b"[]{},:\" -+.0e1n");
            text.splice(at..end, std::iter::repeat_n(byte, dice.size(0, 1)));
        }
        let found = value_end(Kernel::default(), &text, 0);
        assert_eq!(found, end_by_serde(&text), "{}", text.escape_ascii());
    }
}

#[test]
fn deep_values_and_those_over_several_lines_are_declined() {
    let end = |text: &str| value_end(Kernel::default(), text.as_bytes(), 0);
    let nested = |depth| "[".repeat(depth) + "1" + &"]".repeat(depth);
    assert_eq!(end(&nested(32)), Some(65));
    assert_eq!(end(&nested(33)), None);
    assert_eq!(end("[1,\n2]"), None);
}
