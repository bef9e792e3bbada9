//! `--where`: a test of one field.

use std::cmp::Ordering;
use std::str::FromStr;

use crate::error::Error;
use crate::text::number::{self, Decimal};

/// A test that picks records. It parses from `KEY=VALUE`, or the same with `!=`, `<`, `<=`, `>` or
/// `>=`.
///
/// The key is a field or a path such as `doc.level`; `rows` and `cols` are always the grid's.
/// Numbers are compared as numbers, and anything else as text. A record that lacks the field passes
/// only `!=`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    field: String,
    comparison: Comparison,
    value: String,
    ignores_case: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// The longer signs come first, so that `<=` is not taken for `<`.
const SIGNS: [(&str, Comparison); 6] = [
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        for (at, _) in text.char_indices() {
            for (sign, comparison) in SIGNS {
                if let Some(value) = text[at..].strip_prefix(sign) {
                    // `level >= 3` is spaced on both sides; in `note= x` the space is data.
                    let field = text[..at].trim_end();
                    let is_spaced = field.len() < at;
                    let value = if is_spaced { value.trim() } else { value };
                    return Ok(Self {
                        field: field.to_owned(),
                        comparison,
                        value: value.to_owned(),
                        ignores_case: false,
                    });
                }
            }
        }
        Err(Error::usage(
            "a filter is KEY=VALUE, or the same with !=, <, <=, > or >=",
        ))
    }
}

impl Filter {
    pub(crate) fn field(&self) -> &str {
        &self.field
    }

    /// Lets `=` and `!=` take the value in any letter case.
    pub(crate) fn ignore_case(&mut self) {
        self.ignores_case = true;
    }

    fn is_value(&self, found: &str) -> bool {
        if self.ignores_case {
            return are_equal(&found.to_lowercase(), &self.value.to_lowercase());
        }
        are_equal(found, &self.value)
    }

    /// Whether a record passes whose field has this text, or that has no such field.
    pub(crate) fn accepts(&self, found: Option<&str>) -> bool {
        let Some(found) = found else {
            return self.comparison == Comparison::NotEqual;
        };
        let order = || order(found, &self.value);
        match self.comparison {
            Comparison::Equal => self.is_value(found),
            Comparison::NotEqual => !self.is_value(found),
            Comparison::Less => order().is_some_and(Ordering::is_lt),
            Comparison::AtMost => order().is_some_and(Ordering::is_le),
            Comparison::Greater => order().is_some_and(Ordering::is_gt),
            Comparison::AtLeast => order().is_some_and(Ordering::is_ge),
        }
    }
}

fn whole(text: &str) -> Option<i64> {
    number::parse(text.as_bytes(), Decimal::Point).ok()
}

/// `3.0` equals `3`, but the code `007` is not `7`, nor the version `1.10` `1.1`.
fn are_equal(found: &str, wanted: &str) -> bool {
    fn without_zero_decimals(text: &str) -> &str {
        match text.split_once('.') {
            Some((digits, _)) if whole(text).is_some() && whole(text) == whole(digits) => digits,
            _ => text,
        }
    }
    without_zero_decimals(found) == without_zero_decimals(wanted)
}

fn order(found: &str, wanted: &str) -> Option<Ordering> {
    if let (Some(found), Some(wanted)) = (whole(found), whole(wanted)) {
        return Some(found.cmp(&wanted));
    }
    match wanted.parse::<f64>() {
        Ok(wanted) => found.parse::<f64>().ok()?.partial_cmp(&wanted),
        Err(_) => Some(found.cmp(wanted)),
    }
}

#[cfg(test)]
mod tests {
    use super::Filter;

    #[test]
    fn numbers_compare_as_numbers_and_text_as_text() {
        let cases = [
            ("level>=9", Some("12"), true),
            ("level < 9", Some("12"), false),
            ("level<0.5", Some("0.25"), true),
            ("level>1", Some("high"), false),
            ("level=3", Some("3.0"), true),
            ("level!=3", Some("3"), false),
            ("level!=3", None, true),
            ("level<3", None, false),
            ("code=7", Some("007"), false),
            ("version=1.1", Some("1.10"), false),
            ("day>=2024-03-01", Some("2024-11-05"), true),
            ("sum=a<b", Some("a<b"), true),
            ("n>9007199254740992", Some("9007199254740993"), true),
        ];
        for (filter, found, passes) in cases {
            let accepts = filter.parse::<Filter>().unwrap().accepts(found);
            assert_eq!(accepts, passes, "{filter} on {found:?}");
        }
        assert!("level".parse::<Filter>().is_err());
    }
}
