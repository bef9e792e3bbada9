//! The command's allocator: the system's, but for how small blocks grow.
//!
//! glibc grows a block under the lock of the thread that first made it, and hands freed blocks to
//! any thread. So workers that grow small buffers, as reading a reply does, soon all wait for one
//! lock: `grade` then took twice as long. A new small block needs no lock.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

/// glibc keeps blocks of up to about this size in a cache of each thread.
const SMALL: usize = 1024;

pub struct Allocator;

// SAFETY: every block comes from `System`, and goes back to it with its own layout.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `block` has `layout`, and that `size` suits its
        // alignment. The new block is another one, and only what both hold is copied.
        unsafe {
            if layout.size() > SMALL {
                return System.realloc(block, layout, size);
            }
            let new = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !new.is_null() {
                ptr::copy_nonoverlapping(block, new, layout.size().min(size));
                System.dealloc(block, layout);
            }
            new
        }
    }
}
