//! `generate`: labels each dungeon, and sends it to its split.

use crate::analysis::labels::Labels;
use crate::error::{Error, Result};
use crate::generate::prompt;
use crate::grid::cells::Cells;
use crate::grid::fingerprint::fingerprint;
use crate::grid::source::Source;
use crate::job::{Task, Worker};
use crate::read::record::RecordView;
use crate::solve::Solver;
use crate::write::{Column, Encoder, GRID, Item, Schema, column, question};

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
    /// A column for the name of each dungeon's origin, such as the student whom it is for.
    pub origin_column: Option<Column>,
}

impl Generate {
    /// The labels as options, each after a space.
    pub fn options(&self) -> String {
        let mut options = String::new();
        if self.labels.route {
            options += " --route";
        }
        if self.labels.table {
            options += " --table";
        }
        if self.labels.rate {
            options += " --rate";
        }
        if self.prompt {
            options += " --prompt";
        }
        options
    }

    /// The index of the output that the dungeon goes to.
    #[inline]
    fn split_of(&self, source: &dyn Source) -> Result<usize> {
        if self.split_bounds.is_empty() {
            return Ok(0);
        }
        let hash = fingerprint(source)? as u64;
        Ok(self.split_bounds.partition_point(|&bound| bound <= hash))
    }

    fn write(&self, record: &RecordView<'_>, worker: &mut Worker<'_>) -> Result<()> {
        let Worker { solver, outputs } = worker;
        let dungeon = record.dungeon()?;
        let source = dungeon.source();
        let out = &mut outputs[self.split_of(source)?];
        if out.format().holds_only_grids() {
            return out.dungeon(record, dungeon, || solver.min_health(source));
        }

        let mut needed = self.labels;
        if self.prompt {
            let shape = dungeon.shape();
            solver.engine.afford(
                u128::from(shape.cells()) * PROMPT_BYTES_PER_ROOM,
                format_args!("a prompt of {shape} rooms"),
            )?;
            // The worked solution goes through both.
            needed.route = true;
            needed.table = true;
        }
        let labelled = needed.work_out(&dungeon, solver)?;

        out.begin(record);
        if let Some(column) = &self.origin_column {
            out.put(column, Item::text(&record.origin.name));
        }
        out.put(&GRID, Item::Grid(dungeon));
        self.labels.put(&dungeon, &labelled, solver, out);
        if self.prompt {
            put_prompt(source, labelled.min_health, solver, out)?;
        }
        out.end();
        Ok(())
    }
}

/// The solver must hold the dungeon's table and route.
fn put_prompt(
    source: &dyn Source,
    min_health: i64,
    solver: &Solver<'_>,
    out: &mut Encoder,
) -> Result<()> {
    let mut buffer = Cells::default();
    let grid = source.fetch(&source.shape().whole(), &mut buffer)?;
    let route = &solver.last_trail().route;
    let solution = prompt::solution(&grid, solver.last_table(), route, min_health);
    out.put(&QUESTION, Item::text(&question(&grid)));
    out.put(&ANSWER, Item::text(&min_health.to_string()));
    out.put(&SOLUTION, Item::text(&solution));
    Ok(())
}

impl Task for Generate {
    type Tally = ();

    fn schema(&self) -> Schema {
        let mut columns = Vec::from_iter(self.origin_column);
        columns.push(GRID);
        columns.extend(self.labels.columns());
        if self.prompt {
            columns.extend([QUESTION, ANSWER, SOLUTION]);
        }
        Schema {
            columns,
            never_fails: true,
            ..Schema::default()
        }
    }

    fn wants_answers(&self, outputs: &[Encoder]) -> bool {
        let is_labelled = outputs.iter().any(|out| !out.format().holds_only_grids());
        is_labelled && !self.prompt && !self.labels.needs_route()
    }

    /// A set with holes is no use, so a dungeon past a limit ends the run.
    fn run(&self, record: &RecordView<'_>, worker: &mut Worker<'_>, (): &mut ()) -> Result<()> {
        match self.write(record, worker) {
            Err(error) if error.costs_one_record() => Err(Error::usage(error)),
            result => result,
        }
    }
}
