//! The public face of the layers below.

pub(crate) mod audit;
mod batch;
mod claim;
mod engine;
mod files;
pub(crate) mod generator;
mod many;
pub(crate) mod run;
mod serde;
pub(crate) mod solver;
pub(crate) mod unstored;
