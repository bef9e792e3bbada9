//! The types in which a caller may give cells.

use super::Dtype;

/// A primitive integer type, from `i8` to `u128`. No other type can implement it.
///
/// Whatever its type, a cell must fit an `i64`.
pub trait Integer: sealed::Sealed {}

mod sealed {
    pub trait Sealed: bytemuck::Pod {
        const DTYPE: super::Dtype;
    }
}

macro_rules! integers {
    ($dtype:ident: $($type:ty),*) => {$(
        impl sealed::Sealed for $type {
            const DTYPE: Dtype = Dtype::$dtype(size_of::<Self>());
        }

        impl Integer for $type {}
    )*};
}
integers!(signed: i8, i16, i32, i64, i128, isize);
integers!(unsigned: u8, u16, u32, u64, u128, usize);
