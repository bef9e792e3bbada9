//! Runs work without the GIL, so that Ctrl-C still ends it and `fork()` does not hang it.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use dungeondp::unstable::embed;
use dungeondp::{Engine, Error, ErrorKind};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

const SIGNAL_POLL: Duration = Duration::from_millis(20);

struct Shared {
    threads: usize,
    memory: Option<usize>,
    /// With the process that its threads live in.
    engine: Option<(u32, Engine)>,
}

/// It is locked only under the GIL, and so never at a fork.
static SHARED: Mutex<Shared> = Mutex::new(Shared {
    threads: 0,
    memory: None,
    engine: None,
});

fn with_shared<T>(_: Python<'_>, work: impl FnOnce(&mut Shared) -> T) -> T {
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    // A parent's threads do not exist here, and even dropping their pool could wait for them.
    std::mem::forget(
        shared
            .engine
            .take_if(|(process, _)| *process != std::process::id()),
    );
    work(&mut shared)
}

#[pyfunction]
pub fn configure(py: Python<'_>, threads: Option<usize>, memory: Option<usize>) {
    with_shared(py, |shared| {
        if let Some(threads) = threads.filter(|&threads| threads != shared.threads) {
            (shared.threads, shared.engine) = (threads, None);
        }
        shared.memory = memory.or(shared.memory);
    });
}

pub fn raised(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// Work that `is_brief` is not worth the thread that lets this one watch for signals.
pub fn run<T: Send>(
    py: Python<'_>,
    is_brief: bool,
    work: impl FnOnce(&Engine) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (engine, cancel) = with_shared(py, |shared| {
        let (_, engine) = shared.engine.get_or_insert_with(|| {
            (
                std::process::id(),
                Engine::new().with_threads(shared.threads),
            )
        });
        embed::cancellable(&shared.memory.map_or_else(
            || engine.clone(),
            |memory| engine.clone().with_memory(memory),
        ))
    });
    py.detach(move || {
        if is_brief {
            return work(&engine).map_err(raised);
        }
        std::thread::scope(|threads| {
            let (sender, receiver) = channel();
            std::thread::Builder::new()
                .spawn_scoped(threads, move || sender.send(work(&engine)).is_ok())?;
            loop {
                match receiver.recv_timeout(SIGNAL_POLL) {
                    Ok(result) => return result.map_err(raised),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| cancel())?
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyOSError::new_err("the work ended with no result"));
                    }
                }
            }
        })
    })
}
