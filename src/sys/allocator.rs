//! The command's allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{process, ptr, thread};

use super::cleanup;

/// glibc keeps blocks of up to about this size in a cache of each thread.
const SMALL: usize = 1024;

static EXITS: AtomicBool = AtomicBool::new(false);

/// The system's allocator, as the command uses it. When memory runs out while the command runs, it
/// removes the temporary files and ends the process with a message and status 2.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Allocator;

impl Allocator {
    /// For a `#[global_allocator]`.
    pub const fn new() -> Self {
        Self
    }
}

// SAFETY: every block comes from `System`, and goes back to it with its own layout.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }

    /// glibc grows a block under the lock of the thread that first made it, and hands freed blocks
    /// to any thread. So workers that grow small buffers, as reading a reply does, soon all wait
    /// for one lock. A new small block needs no lock.
    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `block` has `layout`, and that `size` suits its
        // alignment. The new block is another one, and only what both hold is copied.
        unsafe {
            if layout.size() > SMALL {
                return or_exit(System.realloc(block, layout, size), size);
            }
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !new.is_null() {
                ptr::copy_nonoverlapping(block, new, layout.size().min(size));
                System.dealloc(block, layout);
            }
            new
        }
    }
}

/// Until this is called a failure goes to the caller, as a host such as Python must have it.
pub(crate) fn exit_when_memory_runs_out() {
    EXITS.store(true, Relaxed);
}

#[inline]
fn or_exit(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() && EXITS.load(Relaxed) {
        exit_out_of_memory(size);
    }
    block
}

#[cold]
fn exit_out_of_memory(size: usize) -> ! {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    if IS_EXITING.swap(true, Relaxed) {
        // Another thread is cleaning up, or the cleaning itself has run out of memory.
        thread::sleep(Duration::from_secs(2));
        process::exit(2);
    }
    let _ = writeln!(
        io::stderr(),
        "error: the system has no memory for {size} more bytes; \
         lower --memory or --threads, or the size of the job"
    );
    // This very thread may hold the list. What is then left goes at the next run.
    let _lock = cleanup::try_before_exit();
    process::exit(2);
}
