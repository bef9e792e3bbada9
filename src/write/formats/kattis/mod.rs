//! A problem package in the legacy format of Kattis, which DOMjudge and problemtools read too.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::cases::{NumberedPairs, Pair, cases_among, is_numbered_case};
use super::{Case, Encoding, FormatWriter, Open, Spec};
use crate::error::{Error, Printable, Result, shown};
use crate::grid::cells::Cells;
use crate::grid::fingerprint::fingerprint;
use crate::grid::source::{STRETCH, Source, stretches};
use crate::grid::{Grid, Shape};
use crate::write::folder::{StagedFolder, file_names};
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};

pub(super) const SPEC: Spec = Spec {
    names: &["kattis"],
    may_be_compressed: false,
    encoding: Encoding::Dungeons(encode),
    open: Open::Folder(open),
    ..Spec::PLAIN
};

const SECRET: &str = "data/secret/";
const SAMPLE: &str = "[[-2,-3,3],[-5,-10,1],[10,30,-5]]";
/// The files besides the secret cases. Words such as `@ROWS@` are filled in.
const FILES: [(&str, &str); 6] = [
    ("problem.yaml", include_str!("problem.yaml")),
    (
        "problem_statement/problem.en.tex",
        include_str!("problem.en.tex"),
    ),
    ("input_validators/dungeon.ctd", include_str!("dungeon.ctd")),
    (
        "submissions/accepted/backward.cpp",
        include_str!("backward.cpp"),
    ),
    ("data/sample/1.in", "3 3\n-2 -3 3\n-5 -10 1\n10 30 -5\n"),
    ("data/sample/1.ans", "7\n"),
];

/// What the statement promises: LeetCode's limits, widened as far as the dungeons need.
#[derive(Clone, Copy)]
struct Bounds {
    shape: Shape,
    min: i64,
    max: i64,
}

impl Bounds {
    const USUAL: Self = Self {
        shape: Shape::new(200, 200),
        min: -1000,
        max: 1000,
    };

    fn of(source: &dyn Source) -> Result<Self> {
        let mut bounds = Self {
            shape: source.shape(),
            ..Self::USUAL
        };
        let mut buffer = Cells::default();
        for part in stretches(source.shape(), STRETCH) {
            for run in source.fetch(&part, &mut buffer)?.runs() {
                for cell in (0..run.len()).map(|room| run.get(room)) {
                    bounds.min = bounds.min.min(cell);
                    bounds.max = bounds.max.max(cell);
                }
            }
        }
        Ok(bounds)
    }

    fn widen(&mut self, other: Self) {
        self.shape.rows = self.shape.rows.max(other.shape.rows);
        self.shape.cols = self.shape.cols.max(other.shape.cols);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }
}

struct TestCase {
    pair: Pair,
    bounds: Bounds,
    fingerprint: u128,
}

fn encode(case: Case<'_>, out: &mut Parts) -> Result<()> {
    let source = case.dungeon.source();
    if source.shape().is_empty() {
        return Err(Error::invalid(
            "a problem package cannot hold a dungeon with no rooms",
        ));
    }
    out.push_custom(TestCase {
        bounds: Bounds::of(source)?,
        fingerprint: fingerprint(source)?,
        pair: Pair::of(case)?,
    });
    Ok(())
}

struct Package {
    folder: StagedFolder,
    secret: NumberedPairs,
    bounds: Bounds,
    sample_fingerprint: u128,
    /// Of all the dungeons. It becomes the UUID, so one set always makes the same package.
    hash: Sha256,
    /// How many cases the folder had, in words.
    old_cases: Option<String>,
}

/// The whole folder will be replaced, so it must hold nothing that we did not write.
fn open(path: &Path) -> Result<Box<dyn FormatWriter>> {
    let is_ours = |name: &str| {
        let is_secret_case = name.strip_prefix(SECRET).is_some_and(is_numbered_case);
        is_secret_case || FILES.iter().any(|(ours, _)| *ours == name)
    };
    let old_files = file_names(path, 2)?;
    if let Some(other) = old_files.iter().find(|name| !is_ours(name)) {
        let cause = format!(
            "the folder holds files that would be lost, such as {}; name a new one",
            Printable(other)
        );
        return Err(Error::usage(cause).at(shown(path)));
    }
    Ok(Box::new(Package {
        folder: StagedFolder::create(path)?,
        secret: NumberedPairs::new(SECRET),
        bounds: Bounds::USUAL,
        sample_fingerprint: fingerprint(&SAMPLE.parse::<Grid>()?.view())?,
        hash: Sha256::new(),
        old_cases: cases_among(&old_files),
    }))
}

impl Package {
    /// Version 8 is for UUIDs that are made in a way of one's own.
    fn uuid(&self) -> String {
        let digits = format!("{:x}", self.hash.clone().finalize());
        format!(
            "{}-{}-8{}-a{}-{}",
            &digits[..8],
            &digits[8..12],
            &digits[12..15],
            &digits[15..18],
            &digits[18..30]
        )
    }

    fn fill_in(&self, template: &str) -> String {
        template
            .replace("@UUID@", &self.uuid())
            .replace("@ROWS@", &self.bounds.shape.rows.to_string())
            .replace("@COLS@", &self.bounds.shape.cols.to_string())
            .replace("@MIN@", &self.bounds.min.to_string())
            .replace("@MAX@", &self.bounds.max.to_string())
    }
}

impl FormatWriter for Package {
    fn warnings(&self) -> Vec<String> {
        let folder = shown(&self.folder.path);
        let mut warnings = Vec::new();
        if let Some(cases) = &self.old_cases {
            warnings.push(format!(
                "replacing the package in {folder}, with its statement and {cases}"
            ));
        }
        let name = self.folder.path.file_name().unwrap_or_default();
        let is_allowed = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
        if !name.as_encoded_bytes().iter().all(is_allowed) {
            warnings.push(format!(
                "{folder}: Kattis takes only the letters a to z and digits in a package's name"
            ));
        }
        warnings
    }

    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        for case in parts.into_iter().flat_map(Part::into_custom::<TestCase>) {
            // It is in the package anyway, and `verifyproblem` objects to a case that is there twice.
            if case.fingerprint == self.sample_fingerprint {
                continue;
            }
            self.hash.update(case.fingerprint.to_le_bytes());
            self.bounds.widen(case.bounds);
            self.secret.write(case.pair, &self.folder, out)?;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        if self.secret.count == 0 {
            return Err(Error::usage(
                "a problem package needs a dungeon besides its sample",
            ));
        }
        self.secret.pad_names(&self.folder)?;
        for (name, template) in FILES {
            let text = self.fill_in(template);
            self.folder.create_file(name)?.put(text.as_bytes())?;
        }
        self.folder.replace()
    }
}
