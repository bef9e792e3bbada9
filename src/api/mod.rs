//! The public face of the layers below.

mod batch;
mod engine;
mod files;
pub(crate) mod solver;
