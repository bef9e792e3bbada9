//! Bare grids with commas, parted by blank lines.

use super::{Case, Encoding, Spec};
use crate::error::{Error, Result};
use crate::write::GridStyle;
use crate::write::parts::Parts;

pub(super) const SPEC: Spec = Spec {
    names: &["matrix"],
    own_extension: "csv",
    encoding: Encoding::Dungeons(encode),
    ..Spec::PLAIN
};

fn encode(case: Case<'_>, out: &mut Parts) -> Result<()> {
    if case.dungeon.shape().is_empty() {
        let error = Error::usage("a matrix cannot hold a dungeon with no rooms");
        return Err(error.at(case.record.place()));
    }
    if !case.is_first {
        out.bytes.push(b'\n');
    }
    out.grid(case.dungeon, GridStyle::Lines(b','));
    Ok(())
}
