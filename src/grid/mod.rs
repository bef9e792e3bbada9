//! The nouns: cells, grids, routes, and the sources that cells come from.

pub(crate) mod array;
mod borrowed;
mod buffer;
pub(crate) mod cells;
mod dtype;
pub(crate) mod fingerprint;
pub(crate) mod hashed;
mod integer;
mod owned;
pub(crate) mod route;
mod serde;
mod shape;
mod slice;
pub(crate) mod source;
mod view;
mod width;

pub use borrowed::GridView;
pub(crate) use borrowed::Storage;
pub use dtype::Dtype;
pub use integer::Integer;
pub use owned::Grid;
pub(crate) use shape::{Rect, Shape, ragged, with_cols};
pub(crate) use view::View;
