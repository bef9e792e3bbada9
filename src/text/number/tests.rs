use proptest::prelude::*;

use super::NumberError::*;
use super::*;

#[test]
fn spellings_are_read_exactly() {
    let cases = [
        ("3.0", Ok(3)),
        ("3e+00", Ok(3)),
        ("+3", Ok(3)),
        ("−3", Ok(-3)),
        ("-2.", Ok(-2)),
        ("-0", Ok(0)),
        ("-0.9e1", Ok(-9)),
        ("1200e-2", Ok(12)),
        ("0e-5", Ok(0)),
        ("0e999999999999", Ok(0)),
        ("\"-1,200\"", Ok(-1200)),
        ("1\u{a0}200", Ok(1200)),
        ("9007199254740993.0", Ok(9_007_199_254_740_993)),
        ("-9223372036854775808", Ok(i64::MIN)),
        ("-9223372036854775809", Err(OutOfRange)),
        ("9223372036854775807", Ok(i64::MAX)),
        ("9223372036854775808", Err(OutOfRange)),
        ("1e999999999", Err(OutOfRange)),
        ("2.5", Err(Fraction)),
        ("1.0000000000000000000001", Err(Fraction)),
        ("1,20", Err(NotANumber)),
        ("0,200", Err(NotANumber)),
        ("1-2", Err(NotANumber)),
        ("--1", Err(NotANumber)),
        ("1e", Err(NotANumber)),
        (".", Err(NotANumber)),
        ("", Err(NotANumber)),
        ("NaN", Err(NotANumber)),
    ];
    for (text, expected) in cases {
        assert_eq!(parse(text.as_bytes(), Decimal::Point), expected, "{text}");
    }
}

#[test]
fn beside_semicolons_only_one_reading_may_fit() {
    let read = |text: &str| {
        [Decimal::Unknown, Decimal::Point, Decimal::Comma].map(|mark| parse(text.as_bytes(), mark))
    };
    assert_eq!(read("-1.000"), [Err(Ambiguous), Ok(-1), Ok(-1000)]);
    assert_eq!(read("1,200"), [Err(Ambiguous), Ok(1200), Err(Fraction)]);
    assert_eq!(read("3,0"), [Ok(3), Err(NotANumber), Ok(3)]);
    assert_eq!(
        read("1.000.000,00"),
        [Ok(1_000_000), Err(NotANumber), Ok(1_000_000)]
    );
}

#[test]
fn the_length_limit_is_exact() {
    let padded = |length| format!("{:0>length$}", 7);
    assert_eq!(parse(padded(MAX_LEN).as_bytes(), Decimal::Point), Ok(7));
    assert_eq!(
        parse(padded(MAX_LEN + 1).as_bytes(), Decimal::Point),
        Err(TooLong)
    );
}

proptest! {
    #![proptest_config(crate::testing::seeded(3000))]

    #[test]
    fn the_quick_path_equals_the_general_one(text in "[-+]?[0-9]{0,18}(\\.0?[05]?)?([eE]-?[0-9]?)?[, x.]") {
        let padded = format!("{text:24}");
        prop_assert_eq!(scan(padded.as_bytes(), 0), scan_any(padded.as_bytes(), 0));
    }

    #[test]
    fn a_number_is_read_from_its_end(before in "([-0-9 ]{0,20},)?", value: i64, shift in 0u32..64) {
        let value = value >> shift;
        let text = format!("{before}{value}");
        prop_assert_eq!(ending_at(text.as_bytes(), text.len()), Ok(value));
    }

    #[test]
    fn every_integer_survives_scientific_notation(value: i64, shift in 0u32..63) {
        let value = value >> shift;
        prop_assert_eq!(parse(format!("{value:e}").as_bytes(), Decimal::Point), Ok(value));
    }
}
