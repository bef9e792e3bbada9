//! `--prompt`: a dungeon as a question for a language model, with its answer and worked solution.

use minijinja::Value;
use minijinja::value::Serde;
use serde_json::json;

use super::edition::Edition;
use super::solution::solution;
use super::template::Template;
use crate::analysis::labels::SolveLabels;
use crate::analysis::rate::Rating;
use crate::error::{Error, Result};
use crate::grid::View;
use crate::grid::cells::Cells;
use crate::job::{Task, Worker};
use crate::read::record::RecordView;
use crate::solve::Solver;
use crate::write::{Column, Encoder, GRID, Item, Schema, column, question};

const QUESTION: Column = column!("question", Text);
const ANSWER: Column = column!("answer", Text);
const SOLUTION: Column = column!("solution", Text);
const MESSAGES: Column = column!("messages", Chat);

#[derive(Clone, Debug)]
pub(crate) struct Prompt {
    /// It decides the form of the worked solution.
    pub edition: Edition,
    pub messages: bool,
    pub template: Option<Template>,
}

/// What `generate` knows of a dungeon that its record does not.
#[derive(Clone, Copy, Default)]
pub(super) struct Generated<'a> {
    pub part: Option<&'a str>,
    pub rating: Option<&'a Rating>,
}

/// The texts of one dungeon.
pub(super) struct Worded {
    pub question: String,
    answer: String,
    solution: String,
}

impl Prompt {
    pub(super) fn columns(&self) -> Vec<Column> {
        let mut columns = vec![QUESTION, ANSWER, SOLUTION];
        if self.messages {
            columns.push(MESSAGES);
        }
        columns
    }

    /// The memory that its texts take for each room, roughly.
    pub(super) fn bytes_per_room(&self) -> u64 {
        let once = match self.edition {
            Edition::One => 96,
            Edition::Two => 192,
        };
        if self.messages { 2 * once } else { once }
    }

    /// What must be worked out for [`Self::word`], besides `labels`, if the memory allows it.
    pub(super) fn needs(
        &self,
        labels: SolveLabels,
        record: &RecordView<'_>,
        solver: &Solver<'_>,
    ) -> Result<SolveLabels> {
        let shape = record.dungeon()?.shape();
        solver.engine.afford(
            u128::from(shape.cells()) * u128::from(self.bytes_per_room()),
            format_args!("a prompt of {shape} rooms"),
        )?;
        Ok(SolveLabels {
            route: true,
            table: true,
            ..labels
        })
    }

    /// The solver must hold the dungeon's table and route.
    pub(super) fn word(
        &self,
        record: &RecordView<'_>,
        generated: Generated<'_>,
        solver: &Solver<'_>,
    ) -> Result<Worded> {
        let dungeon = record.dungeon()?;
        let mut buffer = Cells::default();
        let whole = dungeon.shape().whole();
        let grid = dungeon.source().fetch(&whole, &mut buffer)?;
        let facts = Facts {
            record,
            grid: &grid,
            generated,
            solver,
        };
        let question = match &self.template {
            Some(template) => template.render(|name| facts.get(name))?,
            None => question(&grid),
        };
        let trail = solver.last_trail();
        let table = solver.last_table();
        Ok(Worded {
            question,
            answer: trail.min_health.to_string(),
            solution: solution(self.edition, &grid, table, &trail.route, trail.min_health),
        })
    }

    pub(super) fn put(&self, worded: &Worded, out: &mut Encoder) {
        out.put(&QUESTION, Item::text(&worded.question));
        out.put(&ANSWER, Item::text(&worded.answer));
        out.put(&SOLUTION, Item::text(&worded.solution));
        if self.messages {
            let chat = json!([
                {"role": "user", "content": worded.question},
                {"role": "assistant", "content": worded.solution},
            ]);
            out.put(&MESSAGES, Item::Json(chat.to_string().as_bytes()));
        }
    }
}

/// The values that a template can name.
struct Facts<'a> {
    record: &'a RecordView<'a>,
    grid: &'a View<'a>,
    generated: Generated<'a>,
    solver: &'a Solver<'a>,
}

impl Facts<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        let shape = self.grid.shape;
        match name {
            "id" if self.record.own_id().is_none() => Some(self.record.position().into()),
            "id" => self.record.own_id().map(|id| self.of_field(id)),
            "grid" => Some(self.cells()),
            "rows" => Some(shape.rows.into()),
            "cols" => Some(shape.cols.into()),
            _ => match self.record.value(name) {
                Some(field) => Some(self.of_field(field)),
                None => self.worked_out(name),
            },
        }
    }

    fn worked_out(&self, name: &str) -> Option<Value> {
        let trail = self.solver.last_trail();
        match name {
            "min_health" => Some(trail.min_health.into()),
            "answer" => Some(trail.min_health.to_string().into()),
            "route" => Some(trail.route.as_str().into()),
            "table" => Some(self.solver.last_table().to_rows().into()),
            "question" => Some(question(self.grid).into()),
            "part" => self.generated.part.map(Value::from),
            _ => {
                let rating = Value::from(Serde(self.generated.rating?));
                let value = rating.get_attr(name).ok();
                value.filter(|value| !value.is_undefined())
            }
        }
    }

    fn cells(&self) -> Value {
        let shape = self.grid.shape;
        let row = |row| Value::from_iter((0..shape.cols).map(|col| self.grid.get(row, col)));
        (0..shape.rows).map(row).collect()
    }

    fn of_field(&self, field: crate::read::value::Value<'_>) -> Value {
        if field.is_grid() {
            return self.cells();
        }
        let parsed = field.json().map(|json| serde_json::from_slice(&json));
        match parsed {
            Some(Ok(value)) => value,
            _ => field.text().into(),
        }
    }
}

/// `convert --prompt`: the records themselves, each with its texts.
impl Task for Prompt {
    type Tally = ();

    fn schema(&self) -> Schema {
        let mut schema = Schema::of_records();
        schema.columns.extend(self.columns());
        schema
    }

    fn run(&self, record: &RecordView<'_>, worker: &mut Worker<'_>, (): &mut ()) -> Result<()> {
        let Worker { solver, outputs } = worker;
        let dungeon = record.dungeon()?;
        let needed = self.needs(SolveLabels::default(), record, solver)?;
        needed.work_out(&dungeon, solver)?;
        // A fault of the template ends the run, and has two places.
        let with_place = |error: Error| match error.file() {
            Some(_) => Error::usage(format_args!("{error}, for {}", record.place())),
            None => error,
        };
        let worded = self.word(record, Generated::default(), solver);
        let worded = worded.map_err(with_place)?;

        let out = &mut outputs[0];
        if out.format().is_batch() {
            out.request(record, worded.question);
            return Ok(());
        }
        out.begin(record);
        out.put(&GRID, Item::Grid(dungeon));
        self.put(&worded, out);
        out.carry(record);
        out.end();
        Ok(())
    }
}
