//! Judge text: `ROWS COLS`, then the rows with spaces.

use std::io::Write;

use super::{Case, Encoding, Spec};
use crate::error::Result;
use crate::write::GridStyle;
use crate::write::parts::Parts;

pub(super) const SPEC: Spec = Spec {
    names: &["judge"],
    extensions: &["in"],
    encoding: Encoding::Dungeons(encode),
    ..Spec::PLAIN
};

pub(super) fn encode(case: Case<'_>, out: &mut Parts) -> Result<()> {
    let shape = case.dungeon.shape();
    writeln!(out.bytes, "{} {}", shape.rows, shape.cols)?;
    out.grid(case.dungeon, GridStyle::Lines(b' '));
    Ok(())
}
