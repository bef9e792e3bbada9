//! Skips JSON that nobody needs to read, and checks it as `serde_json` checks a value that it
//! ignores. Like that crate, it leaves UTF-8 and the pairing of surrogates to whoever decodes a
//! string.

mod string;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use string::string_end;
pub(crate) use value::value_end;
