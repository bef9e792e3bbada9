//! Finding a tier, a mistake or a family by its name.

use std::fmt::Display;

use crate::error::{Error, Result, excerpt};

/// The choice that prints as `name`. The error lists them all, and calls each a `noun`.
pub(crate) fn find_by_name<T: Display>(
    noun: &str,
    choices: impl IntoIterator<Item = T>,
    name: &str,
) -> Result<T> {
    let mut known = Vec::new();
    for choice in choices {
        let its_name = choice.to_string();
        if its_name == name {
            return Ok(choice);
        }
        known.push(its_name);
    }
    Err(Error::usage(format_args!(
        "no {noun} is called {}; there are {}",
        excerpt(name),
        known.join(", ")
    )))
}
