//! `generate`: labels each dungeon, and sends it to its split.

use crate::analysis::labels::Labels;
use crate::error::{Error, Result};
use crate::generate::prompt;
use crate::grid::cells::Cells;
use crate::grid::fingerprint::fingerprint;
use crate::job::{Task, Worker};
use crate::read::record::RecordView;
use crate::write::{Column, GRID, Item, Schema, column};

const QUESTION: Column = column!("question", Text);
const ANSWER: Column = column!("answer", Text);
const SOLUTION: Column = column!("solution", Text);

/// The text of a prompt and its solution, for each room.
const PROMPT_BYTES_PER_ROOM: u128 = 96;

#[derive(Clone, Debug, Default)]
pub(crate) struct Generate {
    pub labels: Labels,
    pub prompt: bool,
    /// A dungeon goes to the first output whose bound its hash is under, else to the last.
    pub split_bounds: Vec<u64>,
}

impl Generate {
    /// The labels as options, each after a space.
    pub fn options(&self) -> String {
        let flags = [
            (self.labels.route, " --route"),
            (self.labels.table, " --table"),
            (self.labels.rate, " --rate"),
            (self.prompt, " --prompt"),
        ];
        flags
            .iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, flag)| *flag)
            .collect()
    }

    fn write(
        &self,
        record: &RecordView<'_>,
        Worker { solver, outputs }: &mut Worker<'_>,
    ) -> Result<()> {
        let dungeon = record.dungeon()?;
        let (source, shape) = (dungeon.source(), dungeon.shape());
        let hash = if self.split_bounds.is_empty() {
            0
        } else {
            fingerprint(source)? as u64
        };
        let out = &mut outputs[self.split_bounds.partition_point(|&bound| bound <= hash)];
        if out.format().holds_only_grids() {
            return out.dungeon(record, dungeon, || solver.min_health(source));
        }
        if self.prompt {
            solver.engine.afford(
                u128::from(shape.cells()) * PROMPT_BYTES_PER_ROOM,
                format_args!("a prompt of {shape} rooms"),
            )?;
        }
        let needed = Labels {
            route: self.labels.route || self.prompt,
            table: self.labels.table || self.prompt,
            ..self.labels
        };
        let labelled = needed.work_out(&dungeon, solver)?;
        out.begin(record);
        out.put(&GRID, Item::Grid(dungeon));
        self.labels.put(&dungeon, &labelled, solver, out);
        if self.prompt {
            let mut buffer = Cells::default();
            let grid = source.fetch(&shape.whole(), &mut buffer)?;
            out.put(&QUESTION, Item::text(&prompt::question(&grid)));
            out.put(&ANSWER, Item::text(&labelled.min_health.to_string()));
            out.put(
                &SOLUTION,
                Item::text(&prompt::solution(
                    &grid,
                    solver.last_table(),
                    &solver.last_trail().route,
                    labelled.min_health,
                )),
            );
        }
        out.end();
        Ok(())
    }
}

impl Task for Generate {
    type Tally = ();

    fn schema(&self) -> Schema {
        let prompt = [QUESTION, ANSWER, SOLUTION]
            .into_iter()
            .filter(|_| self.prompt);
        let columns = [GRID]
            .into_iter()
            .chain(self.labels.columns())
            .chain(prompt)
            .collect();
        Schema {
            columns,
            never_fails: true,
            ..Schema::default()
        }
    }

    /// A set with holes is no use, so a dungeon past a limit ends the run.
    fn run(&self, record: &RecordView<'_>, worker: &mut Worker<'_>, (): &mut ()) -> Result<()> {
        self.write(record, worker).map_err(|error| {
            if error.costs_one_record() {
                Error::usage(error)
            } else {
                error
            }
        })
    }
}
