//! Reads a curriculum from TOML. Every fault is named with its line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use unicode_normalization::UnicodeNormalization;

use super::{Part, Plan};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::generate::document::Document;
use crate::generate::edition::Edition;
use crate::generate::recipe::{Recipe, parse_size};
use crate::generate::template::Template;

const KEYS: &str = "name, count, size, seed, family, min, max, distinct, tier, defeats, \
    unique_route, no_shortcuts, exclude, route, table, rate, prompt, messages, template and edition";
const MAX_NAME_LETTERS: usize = 64;
const MAX_COUNT: u64 = i64::MAX as u64;

pub(super) fn plan(document: Document) -> Result<Plan> {
    let parser = Parser {
        document: &document,
    };
    let mut top = parser.top_table()?;
    let tables = top.remove("part");

    let mut recipe = Recipe::new(0);
    recipe.edition = Edition::Two;
    let mut defaults = parser.overlay(Part::new(recipe, 0), &top)?;
    if let Some(name) = top.get("name") {
        return Err(parser.fault("a `name` belongs under a [[part]]", name));
    }
    let seed = defaults.has_own_seed.then_some(defaults.recipe.seed);
    defaults.has_own_seed = false;

    let Some(tables) = tables else {
        return Err(document.locate(Error::usage("the plan has no [[part]]"), 1));
    };
    let parts = parser.parts(&tables, &defaults, top.contains_key("count"))?;
    Ok(Plan {
        parts,
        document: Some(document.clone()),
        seed,
        added_options: String::new(),
    })
}

/// Gives an error the place and the name of a part.
pub(super) fn in_part(error: Error, part: &Part, document: &Document) -> Error {
    if error.kind() == ErrorKind::Cancelled {
        return error;
    }
    let name = excerpt(part.name.as_deref().unwrap_or_default());
    document.locate(error.at(format_args!("the part {name}")), part.line)
}

struct Parser<'a> {
    document: &'a Document,
}

impl Parser<'_> {
    fn top_table(&self) -> Result<DeTable<'_>> {
        let table = DeTable::parse(&self.document.text).map_err(|error| {
            let line = self.document.line_at(error.span().unwrap_or(0..0).start);
            let text = self.document.text.lines().nth(line as usize - 1);
            let text = excerpt(text.unwrap_or_default().trim());
            let cause = format_args!("{text} is not valid TOML: {}", error.message());
            self.document.locate(Error::usage(cause), line)
        })?;
        Ok(table.into_inner())
    }

    fn parts(
        &self,
        tables: &Spanned<DeValue<'_>>,
        defaults: &Part,
        has_default_count: bool,
    ) -> Result<Vec<Part>> {
        const NO_TABLES: &str = "each part starts with [[part]], in double brackets";
        let list = tables.get_ref().as_array().filter(|list| !list.is_empty());
        let mut parts = Vec::new();
        let mut names = HashSet::new();
        let mut total: u64 = 0;
        for item in list.ok_or_else(|| self.fault(NO_TABLES, tables))? {
            let table = item.get_ref().as_table();
            let table = table.ok_or_else(|| self.fault(NO_TABLES, item))?;
            let mut part = self.overlay(defaults.clone(), table)?;
            part.line = self.document.line_at(item.span().start);

            let Some(name) = table.get("name") else {
                return Err(self.fault("this part has no `name`", item));
            };
            if !names.insert(part.name.clone()) {
                let shown = excerpt(part.name.unwrap_or_default());
                return Err(self.fault(&format!("another part is called {shown} too"), name));
            }
            if !has_default_count && !table.contains_key("count") {
                return Err(self.fault("this part has no `count`", item));
            }
            total = total.saturating_add(part.count);
            if total > MAX_COUNT {
                return Err(self.fault("the counts add up to more than 2^63 - 1", item));
            }
            let checked = part.recipe.check();
            checked.map_err(|error| in_part(error, &part, self.document))?;
            parts.push(part);
        }
        Ok(parts)
    }

    /// The part with the table's options in place of its own.
    fn overlay(&self, mut part: Part, table: &DeTable<'_>) -> Result<Part> {
        let mut entries = Vec::from_iter(table);
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut given = HashSet::new();
        for (key, value) in entries {
            // As on the command line, `no-shortcuts` is a spelling too.
            let option = key.get_ref().replace('-', "_");
            let outcome = self.set(&mut part, &option, value.get_ref());
            let shown = excerpt(&**key.get_ref());
            outcome.map_err(|error| self.fault(&format!("{shown}: {error}"), key))?;
            if !given.insert(option) {
                return Err(self.fault(&format!("{shown} is given twice"), key));
            }
        }
        Ok(part)
    }

    fn set(&self, part: &mut Part, option: &str, value: &DeValue<'_>) -> Result<()> {
        let recipe = &mut part.recipe;
        match option {
            "name" => part.name = Some(name(value)?),
            "count" => part.count = integer(value, "a whole number from 0")?,
            "size" => [recipe.rows, recipe.cols] = parse_size(&text_or_digits(value)?)?,
            "seed" => {
                recipe.seed = seed(value)?;
                part.has_own_seed = true;
            }
            "family" => recipe.family = text(value)?.parse()?,
            "min" => recipe.min = integer(value, "a whole number of 64 bits")?,
            "max" => recipe.max = integer(value, "a whole number of 64 bits")?,
            "distinct" => recipe.distinct = flag(value)?,
            "tier" if text(value)? == "any" => recipe.tier = None,
            "tier" => recipe.tier = Some(text(value)?.parse()?),
            "defeats" => {
                let names = texts(value)?.into_iter().flat_map(|list| list.split(','));
                let mistakes = names.map(|name| name.trim().parse());
                recipe.defeats = mistakes.collect::<Result<_>>()?;
            }
            "unique_route" => recipe.unique_route = flag(value)?,
            "no_shortcuts" => recipe.no_shortcuts = flag(value)?,
            "exclude" => {
                let paths = texts(value)?.into_iter().map(|name| self.existing(name));
                part.exclude = paths.collect::<Result<_>>()?;
            }
            "route" => part.labels.route = flag(value)?,
            "table" => part.labels.table = flag(value)?,
            "rate" => part.labels.rate = flag(value)?,
            "prompt" => part.labels.prompt = flag(value)?,
            "messages" => part.labels.messages = flag(value)?,
            "template" => part.template = Some(Template::open(self.existing(text(value)?)?)?),
            "edition" if text_or_digits(value)? == "2" => {}
            "edition" => return Err(Error::usage("a plan is always in edition 2")),
            "parts" => return Err(Error::usage("no such key; did you mean [[part]]?")),
            "splits" | "shard" | "to" | "output" => {
                return Err(Error::usage("this option goes on the command line"));
            }
            _ => {
                let cause = format_args!("no such key; under [[part]] there are {KEYS}");
                return Err(Error::usage(cause));
            }
        }
        Ok(())
    }

    /// The path of a file that the plan names.
    fn existing(&self, name: &str) -> Result<PathBuf> {
        let folder = self.document.path.parent().unwrap_or(Path::new(""));
        let path = folder.join(name);
        match path.metadata() {
            Ok(_) => Ok(path),
            Err(error) => Err(Error::from(error).in_file(&path.to_string_lossy())),
        }
    }

    fn fault<T>(&self, cause: &str, at: &Spanned<T>) -> Error {
        let line = self.document.line_at(at.span().start);
        self.document.locate(Error::usage(cause), line)
    }
}

fn expected(what: &str) -> Error {
    Error::usage(format_args!("this must be {what}"))
}

fn flag(value: &DeValue<'_>) -> Result<bool> {
    let flag = value.as_bool();
    flag.ok_or_else(|| expected("true or false, without quotes"))
}

fn text<'a>(value: &'a DeValue<'_>) -> Result<&'a str> {
    value.as_str().ok_or_else(|| expected("text in quotes"))
}

/// One text, or a list of them.
fn texts<'a>(value: &'a DeValue<'_>) -> Result<Vec<&'a str>> {
    match value.as_array() {
        Some(list) => list.iter().map(|item| text(item.get_ref())).collect(),
        None => Ok(vec![text(value)?]),
    }
}

fn integer<T: TryFrom<i128>>(value: &DeValue<'_>, what: &str) -> Result<T> {
    let digits = value.as_integer().ok_or_else(|| expected(what))?;
    let number = i128::from_str_radix(digits.as_str(), digits.radix()).ok();
    let number = number.and_then(|number| T::try_from(number).ok());
    number.ok_or_else(|| expected(what))
}

/// `"8"` or `8`.
fn text_or_digits(value: &DeValue<'_>) -> Result<String> {
    match integer::<i128>(value, "") {
        Ok(number) => Ok(number.to_string()),
        Err(_) => text(value).map(str::to_owned),
    }
}

/// It may be text, since other readers of TOML stop at 2^63.
fn seed(value: &DeValue<'_>) -> Result<u64> {
    let seed = text_or_digits(value).ok().and_then(|t| t.parse().ok());
    seed.ok_or_else(|| expected("a whole number from 0 to 2^64 - 1"))
}

fn name(value: &DeValue<'_>) -> Result<String> {
    let name = text(value)?;
    let is_one_line = !name.contains(char::is_control);
    let is_trimmed = !name.is_empty() && name == name.trim();
    if !is_one_line || !is_trimmed || name.chars().count() > MAX_NAME_LETTERS {
        return Err(expected(&format!(
            "one line of 1 to {MAX_NAME_LETTERS} characters, with no space at either end"
        )));
    }
    // It goes into the seed, so an accent must count the same however an editor has saved it.
    Ok(name.nfc().collect())
}
