//! The splits of a data set, as `--splits` gives them: `train=0.9,test=0.1`.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, excerpt};

#[derive(Clone, Debug)]
pub(crate) struct Splits(Vec<Split>);

#[derive(Clone, Debug)]
struct Split {
    name: String,
    share: f64,
}

impl Splits {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|split| split.name.as_str())
    }

    /// Cuts the range of 64-bit hashes in proportion to the shares. The last split takes what is
    /// left.
    pub(super) fn bounds(&self) -> Vec<u64> {
        let total = self.total_share();
        let mut so_far = 0.0;
        let mut bounds = Vec::new();
        for split in &self.0 {
            so_far += split.share;
            bounds.push((so_far / total * u64::MAX as f64) as u64);
        }
        bounds.pop();
        bounds
    }

    fn total_share(&self) -> f64 {
        self.0.iter().map(|split| split.share).sum()
    }

    fn has(&self, name: &str) -> bool {
        self.names().any(|known| known.eq_ignore_ascii_case(name))
    }
}

impl Default for Splits {
    fn default() -> Self {
        Self(vec![Split {
            name: "train".to_owned(),
            share: 1.0,
        }])
    }
}

impl fmt::Display for Splits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |split: &Split| format!("{}={}", split.name, split.share);
        let splits: Vec<_> = self.0.iter().map(text).collect();
        f.write_str(&splits.join(","))
    }
}

impl FromStr for Splits {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut splits = Self(Vec::new());
        for item in text.split(',') {
            let split: Split = item.parse()?;
            if splits.has(&split.name) {
                return Err(Error::usage(format_args!(
                    "the split {} is named twice",
                    excerpt(&split.name)
                )));
            }
            splits.0.push(split);
        }
        // The margins allow for rounded shares, such as three of 0.33.
        let total = splits.total_share();
        let are_fractions = (total - 1.0).abs() <= 0.011;
        let are_percentages = (total - 100.0).abs() <= 1.1;
        if !are_fractions && !are_percentages {
            return Err(Error::usage(format_args!(
                "the shares add up to {total}, not to 1 or 100"
            )));
        }
        Ok(splits)
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || {
            Error::usage(format_args!(
                "{} is not NAME=SHARE with a share above 0",
                excerpt(text)
            ))
        };
        let (name, share) = text.split_once('=').ok_or_else(malformed)?;
        let share: f64 = share.trim().parse().map_err(|_| malformed())?;
        if !share.is_finite() || share <= 0.0 {
            return Err(malformed());
        }
        let name = name.trim().to_owned();
        if !is_valid_name(&name) {
            return Err(Error::usage(format_args!(
                "{} cannot name a split: use letters, digits and `_`, and not `all`",
                excerpt(name)
            )));
        }
        Ok(Self { name, share })
    }
}

/// Hugging Face `datasets` takes only these, and keeps `all` for the union of the splits.
fn is_valid_name(name: &str) -> bool {
    let is_word_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_word = !name.is_empty() && name.chars().all(is_word_letter);
    is_word && !name.eq_ignore_ascii_case("all")
}
