//! A vector that is filled in place.

/// A vector that stays initialised past its length, so that it can be filled in place without zeroing.
#[derive(Clone, Default)]
pub(crate) struct Buffer<T> {
    pub(super) data: Vec<T>,
    pub(super) len: usize,
}

impl<T: bytemuck::Pod> Buffer<T> {
    /// Room for `count` more items, which `advance` then adopts.
    #[inline(always)]
    pub fn spare(&mut self, count: usize) -> &mut [T] {
        if self.data.len() < self.len + count {
            self.grow(count);
        }
        &mut self.data[self.len..][..count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let headroom = self.len.min(1024);
        self.data.resize(self.len + count + headroom, T::zeroed());
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    pub fn extend(&mut self, items: &[T]) {
        self.spare(items.len()).copy_from_slice(items);
        self.advance(items.len());
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        &self.data[..self.len]
    }

    pub fn allocated(&self) -> usize {
        size_of_val(self.data.as_slice())
    }
}
