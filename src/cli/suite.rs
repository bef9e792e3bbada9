//! `dungeondp generate --suite`.

use super::Context;
use crate::api::generator::Labels;
use crate::error::Result;
use crate::generate::suite::{as_reader, suite};
use crate::write::Writer;

pub(super) fn write(labels: Labels, writer: Writer, context: &Context) -> Result<()> {
    let Context { engine, console } = context;
    let task = labels.task_for(writer.format())?;
    let reader = as_reader(&suite(&engine.unwatched())?)?;
    let mut summary = engine.run(reader).task(&task, Some(writer), Ok)?;
    // The user gave no file, and need not hear how it was read.
    summary.formats.clear();
    console.summarise("Generated", &summary, []);
    Ok(())
}
