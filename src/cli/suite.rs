//! `dungeondp generate --suite`.

use super::Context;
use crate::error::Result;
use crate::generate::suite::{as_reader, suite};
use crate::generate::task::Generate;
use crate::write::Writer;

pub(super) fn write(task: &Generate, writer: Writer, context: &Context) -> Result<()> {
    let Context { engine, console } = context;
    task.check_fit(writer.format())?;
    let reader = as_reader(&suite(&engine.unwatched())?)?;
    let mut summary = engine.run(reader).task(task, Some(writer), Ok)?;
    // The user gave no file, and need not hear how it was read.
    summary.formats.clear();
    console.summarise("Generated", &summary, []);
    Ok(())
}
