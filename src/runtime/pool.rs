//! Buffers that are used again.

use std::sync::Mutex;

use crate::sys::lock;

/// Buffers that wait to be used again. Fresh memory costs a page fault every 4 KiB, which is dearer than parsing it.
pub(crate) struct BufferPool<T>(Mutex<Vec<T>>);

impl<T: Default> BufferPool<T> {
    pub fn take(&self) -> T {
        lock(&self.0).pop().unwrap_or_default()
    }

    pub fn put(&self, item: T) {
        lock(&self.0).push(item);
    }
}

impl<T> Default for BufferPool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
