//! What this project's own benchmarks and fuzz targets need beyond the public API.
//! None of it is promised to anyone else.

#![allow(missing_docs)]

pub mod bench;
pub mod documents;
pub mod properties;
