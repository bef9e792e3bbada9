//! What this project's own command, benchmarks, fuzz targets and Python package need beyond the public API.
//! None of it is promised to anyone else.

#![allow(missing_docs)]

pub mod bench;
pub mod embed;
pub mod properties;
