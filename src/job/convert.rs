//! `convert`: the same dungeons in another format.

use crate::error::Result;
use crate::job::{Task, Worker};
use crate::read::record::RecordView;
use crate::runtime::large::Use;
use crate::write::Schema;

pub(crate) struct Convert;

impl Task for Convert {
    type Tally = ();

    fn schema(&self) -> Schema {
        Schema::of_records()
    }

    fn large_use(&self) -> Use {
        Use::Once
    }

    fn run(&self, record: &RecordView<'_>, worker: &mut Worker<'_>, (): &mut ()) -> Result<()> {
        let solver = &mut worker.solver;
        worker.outputs[0].record(record, |dungeon| solver.min_health(dungeon.source()))
    }
}
