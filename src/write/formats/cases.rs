//! A folder of `.in` and `.ans` pairs.

use std::path::Path;
use std::{fs, io};

use super::{Case, Encoding, FormatWriter, Open, Spec, judge};
use crate::error::{At, Error, Printable, Result, shown};
use crate::text::units::counted;
use crate::write::folder::{StagedFolder, file_names};
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};
use crate::write::target::Target;

pub(super) const SPEC: Spec = Spec {
    names: &["cases"],
    may_be_compressed: false,
    encoding: Encoding::Dungeons(encode),
    open: Open::Folder(replacing),
    ..Spec::PLAIN
};

/// Names have at least this many digits, and more if the count needs them.
const LEAST_DIGITS: usize = 3;
const EXTENSIONS: [&str; 2] = ["in", "ans"];

/// The text and answer of one dungeon.
pub(super) struct Pair {
    input: Vec<Part>,
    answer: i64,
}

impl Pair {
    pub fn of(case: Case<'_>) -> Result<Self> {
        let answer = (case.answer)()?;
        let mut text = Parts::default();
        judge::encode(case, &mut text)?;
        Ok(Self {
            input: text.take(),
            answer,
        })
    }
}

fn encode(case: Case<'_>, out: &mut Parts) -> Result<()> {
    out.push_custom(Pair::of(case)?);
    Ok(())
}

/// Gives pairs the names `001.in`, `001.ans`, `002.in` and so on.
pub(super) struct NumberedPairs {
    /// Empty, or a subfolder with its slash.
    prefix: &'static str,
    /// The number that the first pair comes after.
    start: u64,
    pub count: u64,
    digits: usize,
}

impl NumberedPairs {
    pub fn new(prefix: &'static str) -> Self {
        Self {
            prefix,
            start: 0,
            count: 0,
            digits: LEAST_DIGITS,
        }
    }

    /// Goes on from the highest number among the names, with as many digits.
    fn after(names: &[String]) -> Self {
        let mut pairs = Self::new("");
        if let Some((number, stem)) = names.iter().filter_map(|name| numbered(name)).max() {
            pairs.start = number.into();
            pairs.digits = stem.len();
        }
        pairs
    }

    fn name(&self, number: u64, digits: usize, extension: &str) -> String {
        format!("{}{number:0digits$}.{extension}", self.prefix)
    }

    pub fn write(&mut self, pair: Pair, folder: &StagedFolder, out: &mut Output) -> Result<()> {
        self.count += 1;
        let name = |extension| self.name(self.start + self.count, self.digits, extension);
        out.target = folder.create_file(&name("in"))?;
        for part in pair.input {
            out.put_part(&part)?;
        }
        out.target = folder.create_file(&name("ans"))?;
        out.put(format!("{}\n", pair.answer))?;
        // Some systems cannot rename a folder while a file in it is open.
        out.target = Target::stream(&shown(&folder.path), io::sink());
        Ok(())
    }

    /// Gives every name as many digits as the last, so that they sort.
    pub fn pad_names(&self, folder: &StagedFolder) -> Result<()> {
        let last = self.start + self.count;
        let digits = last.to_string().len().max(self.digits);
        for number in self.start + 1..=last {
            for extension in EXTENSIONS {
                let staged = |digits| folder.staged(&self.name(number, digits, extension));
                fs::rename(staged(self.digits), staged(digits)).at(shown(&folder.path))?;
            }
        }
        Ok(())
    }
}

/// The number and the stem of a name such as `007.in` or `7.out`.
fn numbered(name: &str) -> Option<(u32, &str)> {
    let (stem, _) = name.split_once('.')?;
    Some((stem.parse().ok()?, stem))
}

/// Whether we may have written the file.
pub(super) fn is_numbered_case(name: &str) -> bool {
    name.split_once('.').is_some_and(|(stem, extension)| {
        stem.parse::<u64>().is_ok() && EXTENSIONS.contains(&extension)
    })
}

/// Such as `12 cases`, if the files hold any.
pub(super) fn cases_among(names: &[String]) -> Option<String> {
    let count = names.iter().filter(|name| name.ends_with(".in")).count();
    (count > 0).then(|| counted(count as u64, "case"))
}

/// What becomes of the cases that a folder already has.
enum OldCases {
    /// With how many they are, in words.
    Replaced(Option<String>),
    Kept,
}

struct CaseFolder {
    folder: StagedFolder,
    pairs: NumberedPairs,
    old_cases: OldCases,
}

/// The whole folder will be replaced, so it must hold nothing that we did not write.
fn replacing(path: &Path) -> Result<Box<dyn FormatWriter>> {
    let old_files = file_names(path, 0)?;
    if let Some(other) = old_files.iter().find(|name| !is_numbered_case(name)) {
        let cause = format!(
            "the folder holds other files than numbered cases, such as {}; name a new one, or add \
             to it with --append",
            Printable(other)
        );
        return Err(Error::usage(cause).at(shown(path)));
    }
    Ok(Box::new(CaseFolder {
        folder: StagedFolder::create(path)?,
        pairs: NumberedPairs::new(""),
        old_cases: OldCases::Replaced(cases_among(&old_files)),
    }))
}

pub(in crate::write) fn appending(path: &Path) -> Result<Box<dyn FormatWriter>> {
    Ok(Box::new(CaseFolder {
        pairs: NumberedPairs::after(&file_names(path, 0)?),
        folder: StagedFolder::create(path)?,
        old_cases: OldCases::Kept,
    }))
}

impl FormatWriter for CaseFolder {
    fn warnings(&self) -> Vec<String> {
        let OldCases::Replaced(Some(cases)) = &self.old_cases else {
            return Vec::new();
        };
        let folder = shown(&self.folder.path);
        vec![format!(
            "replacing {cases} in {folder}; --append would add to them"
        )]
    }

    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        for pair in parts.into_iter().flat_map(Part::into_custom::<Pair>) {
            self.pairs.write(pair, &self.folder, out)?;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.pairs.pad_names(&self.folder)?;
        match self.old_cases {
            OldCases::Replaced(_) => self.folder.replace(),
            OldCases::Kept => self.folder.merge(),
        }
    }
}
