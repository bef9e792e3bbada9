//! A folder of `.in` and `.ans` pairs, which takes the old folder's place only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::{Case, Encoding, FormatWriter, Open, Spec, judge};
use crate::error::{At, Error, Result, shown};
use crate::sys::cleanup::{self, Guard};
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};
use crate::write::target::{TEMPORARY_PREFIX, Target, folder_of, follow_links, sync_folder};

pub(super) const SPEC: Spec = Spec {
    names: &["cases"],
    may_be_compressed: false,
    encoding: Encoding::Dungeons(encode),
    open: Open::Folder(|path| Ok(Box::new(CaseFolder::create(path)?))),
    ..Spec::PLAIN
};

/// Names have at least this many digits, and more if the count needs them.
const LEAST_DIGITS: usize = 3;
const EXTENSIONS: [&str; 2] = ["in", "ans"];

/// The text and answer of one dungeon.
struct Pair {
    input: Vec<Part>,
    answer: i64,
}

fn encode(case: Case<'_>, out: &mut Parts) -> Result<()> {
    let answer = (case.answer)()?;
    let mut text = Parts::default();
    judge::encode(case, &mut text)?;
    out.push_custom(Pair {
        input: text.take(),
        answer,
    });
    Ok(())
}

struct CaseFolder {
    path: PathBuf,
    /// Holds the new folder, and for a moment the old one.
    staging: PathBuf,
    count: u64,
    _guard: Guard,
}

impl FormatWriter for CaseFolder {
    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        for pair in parts.into_iter().flat_map(Part::into_custom::<Pair>) {
            self.count += 1;
            out.target = self.create_file("in")?;
            pair.input
                .into_iter()
                .try_for_each(|part| out.put_part(&part))?;
            out.target = self.create_file("ans")?;
            out.put(format!("{}\n", pair.answer))?;
        }
        // Some systems cannot rename a folder while a file in it is open.
        out.target = Target::stream(&shown(&self.path), io::sink());
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.pad_names()
            .and_then(|()| cleanup::uninterrupted(|| self.replace_folder()))
            .at(shown(&self.path))?;
        sync_folder(folder_of(&self.path));
        Ok(())
    }
}

impl CaseFolder {
    fn create(path: &Path) -> Result<Self> {
        let without_end_slash: PathBuf = path.components().collect();
        let path = follow_links(&without_end_slash)?.path;
        if path.exists() {
            check_holds_only_cases(&path).at(shown(&path))?;
        }
        let (staging, guard) = cleanup::guarded(|| {
            let staging = tempfile::Builder::new()
                .prefix(TEMPORARY_PREFIX)
                .tempdir_in(folder_of(&path))?
                .keep();
            io::Result::Ok((staging.clone(), cleanup::removal(staging)))
        })
        .at(shown(&path))?;
        fs::create_dir(staging.join("new")).at(shown(&path))?;
        Ok(Self {
            path,
            staging,
            count: 0,
            _guard: guard,
        })
    }

    fn staged_file(&self, number: u64, digits: usize, extension: &str) -> PathBuf {
        let name = format!("{number:0digits$}.{extension}");
        self.staging.join("new").join(name)
    }

    fn create_file(&self, extension: &str) -> Result<Target> {
        let name = shown(&self.path);
        let file = File::create(self.staged_file(self.count, LEAST_DIGITS, extension)).at(&name)?;
        Ok(Target::stream(&name, file))
    }

    /// Gives every name as many digits as the last, so that they sort, and syncs the files.
    fn pad_names(&self) -> io::Result<()> {
        let digits = self.count.to_string().len().max(LEAST_DIGITS);
        for number in 1..=self.count {
            for extension in EXTENSIONS {
                let padded = self.staged_file(number, digits, extension);
                fs::rename(self.staged_file(number, LEAST_DIGITS, extension), &padded)?;
                File::options().append(true).open(padded)?.sync_data()?;
            }
        }
        Ok(())
    }

    fn replace_folder(&self) -> io::Result<()> {
        let new = self.staging.join("new");
        let old = self.staging.join("old");
        if let Ok(metadata) = fs::metadata(&self.path) {
            fs::set_permissions(&new, metadata.permissions())?;
            fs::rename(&self.path, &old)?;
        }
        fs::rename(&new, &self.path).inspect_err(|_| _ = fs::rename(&old, &self.path))
    }
}

/// The whole folder will be replaced, so it must hold nothing that we did not write.
fn check_holds_only_cases(folder: &Path) -> Result<()> {
    let is_case = |name: &str| {
        name.rsplit_once('.').is_some_and(|(stem, extension)| {
            stem.parse::<u64>().is_ok() && EXTENSIONS.contains(&extension)
        })
    };
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if !is_case(&name.to_string_lossy()) {
            return Err(Error::usage(format_args!(
                "the folder holds other files than numbered cases, such as {}; name a new one",
                shown(name.as_ref())
            )));
        }
    }
    Ok(())
}
