//! `convert`: the same dungeons in another format.

use crate::error::Result;
use crate::job::{Task, Worker};
use crate::read::record::RecordView;
use crate::runtime::large::Use;
use crate::write::{GRID, Item, Schema};

pub(crate) struct Convert;

impl Task for Convert {
    type Tally = ();

    fn schema(&self) -> Schema {
        Schema {
            columns: vec![GRID],
            keeps: true,
            writes_grid: true,
            ..Schema::default()
        }
    }

    fn large_use(&self) -> Use {
        Use::Once
    }

    fn run(&self, record: &RecordView<'_>, worker: &mut Worker<'_>, (): &mut ()) -> Result<()> {
        let (dungeon, out) = (record.dungeon()?, &mut worker.outputs[0]);
        if out.format().holds_only_grids() {
            return out.dungeon(record, dungeon, || {
                worker.solver.min_health(dungeon.source())
            });
        }
        out.begin(record);
        out.put(&GRID, Item::Grid(dungeon));
        out.carry(record);
        out.end();
        Ok(())
    }
}
