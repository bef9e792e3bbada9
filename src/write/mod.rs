//! From results to bytes.
//!
//! ```text
//! on the workers, a chunk each                on the calling thread, in order
//! task -> Encoder -> Encoded parts     ->     Writer -> the format's writer -> Output -> Target
//! ```
//!
//! A task describes its columns in a [`Schema`], and fills rows through an [`Encoder`]. Neither it
//! nor the pipeline knows the format. Each format is one file in `formats/`.

mod columns;
mod compression;
mod encoder;
mod folder;
mod formats;
mod item;
mod layout;
mod output;
mod parts;
mod question;
mod report;
mod spell;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use columns::{
    COLS, Column, GRID, ID, Kind, MIN_HEALTH, ROUTE, ROWS, Schema, TABLE, VERIFIED, column,
};
pub(crate) use compression::Compression;
pub(crate) use encoder::{Encoded, Encoder, Encoders, json_line};
pub use formats::Format;
pub(crate) use formats::batch::request_id;
pub(crate) use formats::csv::guarded;
pub(crate) use item::Item;
pub(crate) use layout::Layout;
pub(crate) use question::{list, question};
pub(crate) use report::Report;
pub(crate) use spell::GridStyle;
pub(crate) use target::{Captured, Target, same_place};
pub use writer::Writer;
