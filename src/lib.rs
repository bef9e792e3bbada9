//! Solves the Dungeon Game: the least starting health with which a knight, moving right or down through a grid of
//! gains and losses, reaches the last room alive.
//!
//! An [`Engine`] holds the threads and the memory budget, and works on a [`Grid`] or a file.
//!
//! ```
//! use dungeondp::{Engine, Grid};
//!
//! let grid = Grid::from_rows([[-2, -3, 3], [-5, -10, 1], [10, 30, -5]])?;
//! let engine = Engine::new();
//! assert_eq!(engine.min_health(&grid)?, 7);
//! assert_eq!(engine.route(&grid)?.as_str(), "RRDD");
//! assert_eq!(engine.table(&grid)?.to_rows(), [[7, 5, 2], [6, 11, 5], [1, 1, 6]]);
//! # Ok::<(), dungeondp::Error>(())
//! ```
//!
//! - A [`Reader`] yields the [`Record`]s of a file, and a [`Writer`] writes them.
//! - [`Engine::run`] works on a reader's records in parallel and in order.
//! - A [`GridView`] borrows cells where they lie, and a [`Solver`] works on it.
//! - [`Engine::min_healths_into`] and [`Engine::map_indices`] work on many grids in parallel.
//! - A [`Generator`] makes the dungeons of a [`Recipe`] or a [`Plan`], and labels them.
//! - A [`Progress`] watches and cancels the work.
//!
//! The features `cli`, `parquet`, `png`, `xlsx` and `zip` are on by default. Without one, what needs it
//! is an error that names it.
//!
//! The library never prints, exits, handles signals or touches rayon's global pool.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
// Much serves only the command, such as the reports. The build that has it finds what is truly unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
mod checkpoint;
mod class;
#[cfg(feature = "cli")]
pub mod cli;
mod error;
mod generate;
mod grade;
mod grid;
mod job;
mod judge;
mod read;
mod render;
mod runtime;
mod solve;
mod stress;
mod sys;
#[cfg(test)]
mod testing;
mod text;
#[doc(hidden)]
pub mod unstable;
mod write;

pub use analysis::audit::{Audit, Limits};
pub use analysis::mistakes::Mistake;
pub use analysis::rate::{Rating, Tier};
pub use api::audit::AuditOptions;
pub use api::generator::Generator;
pub use api::run::{Run, SolveOptions};
pub use api::solver::{Solution, Solver};
pub use api::unstored::UnstoredGrid;
pub use error::{Error, ErrorKind, Result};
pub use generate::edition::Edition;
pub use generate::family::Family;
pub use generate::labels::Labels;
pub use generate::plan::Plan;
pub use generate::recipe::Recipe;
pub use generate::shard::Shard;
pub use generate::template::Template;
pub use grade::claim::Claim;
pub use grade::verdict::{Grade, Verdict};
pub use grid::route::Route;
pub use grid::{Dtype, Grid, GridView, Integer};
pub use job::{Notice, Summary};
pub use read::record::{Record, RecordView};
pub use read::{DecimalMark, Filter, InputFormat, ReadOptions, Reader};
pub use render::Picture;
pub use runtime::engine::Engine;
pub use runtime::progress::{Count, Progress};
pub use solve::{Edges, Table, reference};
pub use sys::simd::Kernel;
pub use write::{Format, Writer};

/// The names under which a record's fields are looked for. Each list is in lower case and in order
/// of preference. Case never matters, and a later release may add names.
pub mod fields {
    pub use crate::read::names::{GRIDS, LABELS, REPLIES};
}

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
