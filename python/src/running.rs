//! Runs work without the GIL, so that Ctrl-C still ends it and `fork()` does not hang it.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, process, thread};

use dungeondp::{Engine, Error, Progress};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::fault::raised;

const SIGNAL_POLL: Duration = Duration::from_millis(20);

/// How long some work may take.
#[derive(Clone, Copy)]
pub enum Length {
    /// It ends before anyone could press Ctrl-C, so it is not worth a thread of its own.
    Brief,
    Long,
}

impl Length {
    pub fn of_cells(cells: usize) -> Self {
        if cells < 1 << 20 {
            Self::Brief
        } else {
            Self::Long
        }
    }

    /// For the answers alone, which come many times faster than routes or ratings.
    pub fn of_answers(cells: usize) -> Self {
        Self::of_cells(cells / 32)
    }
}

/// What `configure` has set, and the threads that all calls share.
struct Settings {
    threads: usize,
    memory: Option<usize>,
    pool: Option<Pool>,
}

struct Pool {
    engine: Engine,
    /// The process in which the engine's threads live.
    process: u32,
}

impl Settings {
    /// They are locked only under the GIL, and so never at a fork.
    fn lock(_: Python<'_>) -> MutexGuard<'static, Self> {
        static SETTINGS: Mutex<Settings> = Mutex::new(Settings {
            threads: 0,
            memory: None,
            pool: None,
        });
        let mut settings = SETTINGS.lock().unwrap_or_else(PoisonError::into_inner);
        // A parent's threads do not exist here, and even dropping their pool could wait for them.
        let inherited = settings.pool.take_if(|pool| pool.process != process::id());
        mem::forget(inherited);
        settings
    }

    fn engine(&mut self) -> Engine {
        let pool = self.pool.get_or_insert_with(|| Pool {
            engine: Engine::new().with_threads(self.threads),
            process: process::id(),
        });
        match self.memory {
            Some(bytes) => pool.engine.clone().with_memory(bytes),
            None => pool.engine.clone(),
        }
    }
}

#[pyfunction]
pub fn configure(py: Python<'_>, threads: Option<usize>, memory: Option<usize>) {
    let mut settings = Settings::lock(py);
    if let Some(threads) = threads
        && threads != settings.threads
    {
        settings.threads = threads;
        settings.pool = None;
    }
    if memory.is_some() {
        settings.memory = memory;
    }
}

pub fn run<T: Send>(
    py: Python<'_>,
    length: Length,
    work: impl FnOnce(&Engine) -> Result<T, Error> + Send,
) -> PyResult<T> {
    Job::new(py).run(py, length, work)
}

/// Work with a handle of its own, so that Ctrl-C cancels it alone.
pub struct Job {
    pub engine: Engine,
    progress: Progress,
}

impl Job {
    pub fn new(py: Python<'_>) -> Self {
        let progress = Progress::new();
        let engine = Settings::lock(py).engine().with_progress(progress.clone());
        Self { engine, progress }
    }

    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        length: Length,
        work: impl FnOnce(&Engine) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(move || match length {
            Length::Brief => work(&self.engine).map_err(raised),
            Length::Long => watching_signals(&self.progress, || work(&self.engine)),
        })
    }
}

/// Python handles signals only on its main thread, so the work moves to another.
fn watching_signals<T: Send>(
    progress: &Progress,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    thread::scope(|scope| {
        let (sender, receiver) = channel();
        thread::Builder::new().spawn_scoped(scope, move || sender.send(work()).is_ok())?;
        loop {
            match receiver.recv_timeout(SIGNAL_POLL) {
                Ok(result) => return result.map_err(raised),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyOSError::new_err("the work ended with no result"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                progress.cancel();
                return Err(interrupt);
            }
        }
    })
}
