//! Hidden files and folders in which output is made, and which outlive no run for long.
//!
//! Nothing can be removed after SIGKILL. So the name follows from that of the output, and its owner
//! holds a lock on it: the next run finds it, sees by the free lock that its owner is dead, and
//! removes it. Runs that write one output at the same time take the next free number.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;
use sha2::{Digest, Sha256};

use super::cleanup::{self, Guard};

/// How the names start. The dot hides them from whoever reads the folder.
pub(crate) const TEMPORARY_PREFIX: &str = ".dungeondp-tmp-";

/// A free number does not end the search before this one: its run may have ended well.
const NUMBERS_SEARCHED: usize = 16;

/// It is removed when it is dropped or a signal comes, unless it has been renamed.
pub(crate) struct Staging {
    pub path: PathBuf,
    _guard: Guard,
}

impl Staging {
    /// A new file in `folder`, for the output that is called `name`.
    pub fn file(folder: &Path, name: &OsStr) -> io::Result<(Self, File)> {
        Self::claim(folder, name, |path| {
            let file = File::create_new(path)?;
            Ok((Handle::from_file(file.try_clone()?)?, file))
        })
    }

    /// The same for a folder.
    pub fn folder(folder: &Path, name: &OsStr) -> io::Result<Self> {
        let (staging, ()) = Self::claim(folder, name, |path| {
            fs::create_dir(path)?;
            match Handle::from_path(path) {
                // Another run has taken it for abandoned, so this number is lost.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    Err(io::ErrorKind::AlreadyExists.into())
                }
                handle => Ok((handle?, ())),
            }
        })?;
        Ok(staging)
    }

    fn claim<T>(
        folder: &Path,
        name: &OsStr,
        create: impl Fn(&Path) -> io::Result<(Handle, T)>,
    ) -> io::Result<(Self, T)> {
        // A hash, since the output's own name may already be as long as a name can be.
        let hash = Sha256::digest(name.as_encoded_bytes());
        let numbered = |number: u32| folder.join(format!("{TEMPORARY_PREFIX}{hash:.16x}-{number}"));
        for (number, path) in (0..).map(numbered).enumerate() {
            if path.exists() {
                remove_if_abandoned(&path);
            } else if number >= NUMBERS_SEARCHED {
                break;
            }
        }

        let ((path, made), _guard) = cleanup::guarded(|| {
            let mut number = 0;
            loop {
                let path = numbered(number);
                match create(&path) {
                    // Before it was locked, another run may have taken it for abandoned.
                    Ok((handle, made)) if take_lock(&handle, &path) != Lock::Lost => {
                        let own = path.clone();
                        return Ok(((path, made), move || remove(&handle, &own)));
                    }
                    Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                        return Err(error);
                    }
                    _ => number += 1,
                }
            }
        })?;
        Ok((Self { path, _guard }, made))
    }
}

#[derive(PartialEq)]
enum Lock {
    Held,
    /// Another run holds it, or the path is no longer this file's.
    Lost,
    /// There is then no telling whether an owner lives.
    Unsupported,
}

fn take_lock(handle: &Handle, path: &Path) -> Lock {
    // On Windows a lock would also keep this run's other handles out.
    if cfg!(not(unix)) {
        return Lock::Unsupported;
    }
    match handle.as_file().try_lock() {
        Ok(()) if is_at(handle, path) => Lock::Held,
        Ok(()) | Err(TryLockError::WouldBlock) => Lock::Lost,
        Err(TryLockError::Error(_)) => Lock::Unsupported,
    }
}

fn remove_if_abandoned(path: &Path) {
    if let Some(handle) = open(path)
        && take_lock(&handle, path) == Lock::Held
    {
        remove(&handle, path);
    }
}

/// Once a file has been renamed, its old path may be another run's.
fn remove(handle: &Handle, path: &Path) {
    if is_at(handle, path) {
        cleanup::remove(path);
    }
}

fn is_at(handle: &Handle, path: &Path) -> bool {
    open(path).is_some_and(|found| found == *handle)
}

/// `None` for a link or a pipe, which no run has made.
fn open(path: &Path) -> Option<Handle> {
    let kind = fs::symlink_metadata(path).ok()?.file_type();
    if !kind.is_file() && !kind.is_dir() {
        return None;
    }
    Handle::from_path(path).ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn what_a_dead_run_has_left_goes_and_what_a_live_one_holds_stays() {
        let folder = tempfile::tempdir().unwrap();
        let stage = || Staging::file(folder.path(), "out".as_ref()).unwrap().0;
        let count = || fs::read_dir(folder.path()).unwrap().count();
        let first = stage();
        let second = stage();
        assert_eq!(count(), 2);

        let paths = [first.path.clone(), second.path.clone()];
        drop((first, second));
        assert_eq!(count(), 0);

        fs::write(&paths[0], "half a result").unwrap();
        fs::create_dir_all(paths[1].join("new")).unwrap();
        let third = stage();
        assert_eq!(count(), 1);
        assert_eq!(fs::read(&third.path).unwrap(), b"");

        drop(third);
        fs::write(&paths[1], "after a free number").unwrap();
        drop(stage());
        assert_eq!(count(), 0);
    }

    #[test]
    fn runs_that_start_at_once_each_get_a_folder() {
        let folder = tempfile::tempdir().unwrap();
        let stage_often = || {
            for _ in 0..500 {
                let staging = Staging::folder(folder.path(), "out".as_ref()).unwrap();
                assert!(staging.path.is_dir());
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(stage_often);
            }
        });
    }

    #[test]
    fn a_renamed_file_leaves_its_old_path_to_the_next_run() {
        let folder = tempfile::tempdir().unwrap();
        let stage = || Staging::file(folder.path(), "out".as_ref()).unwrap().0;
        let first = stage();
        fs::rename(&first.path, folder.path().join("out")).unwrap();
        let second = stage();
        assert_eq!(first.path, second.path);
        drop(first);
        assert!(second.path.exists());
    }
}
