//! A dungeon that programs are tried on, and what can come of that.

use std::sync::{Arc, OnceLock};

use super::group::Group;
use crate::error::{Result, excerpt};
use crate::generate::suite::{NamedGrid, suite};
use crate::grid::{Grid, Shape};
use crate::runtime::engine::Engine;
use crate::solve::Solver;
use crate::text::decode::utf8;
use crate::text::number;
use crate::write::GridStyle;

/// The bytes of a malformed answer that are kept.
const MAX_MALFORMED: usize = 200;

#[derive(Clone)]
pub(crate) struct Case {
    pub name: String,
    pub grid: Grid,
    pub min_health: i64,
    pub group: Group,
    /// What programs are sent, each made when it is first needed.
    text: OnceLock<Arc<[u8]>>,
    binary: OnceLock<Arc<[u8]>>,
    /// How far from zero the cells reach.
    pub(super) largest_cell: u64,
}

impl Case {
    pub fn new(name: String, grid: Grid, engine: &Engine) -> Result<Self> {
        let view = grid.view();
        let largest_cell = (0..view.cells.len())
            .map(|room| view.cells.get(room).unsigned_abs())
            .max()
            .unwrap_or(0);
        let mut solver = Solver::new(engine);
        Ok(Self {
            name,
            min_health: solver.min_health(&view)?,
            group: Group::of(&grid, &mut solver)?,
            grid,
            text: OnceLock::new(),
            binary: OnceLock::new(),
            largest_cell,
        })
    }

    /// The dungeon as judge text, for a program that reads standard input.
    pub(super) fn as_text(&self) -> Arc<[u8]> {
        let spell = || {
            let view = self.grid.view();
            let mut text = format!("{} {}\n", view.shape.rows, view.shape.cols).into_bytes();
            GridStyle::Lines(b' ').part(&view, &view.shape.whole(), view.shape, &mut text);
            text.into()
        };
        Arc::clone(self.text.get_or_init(spell))
    }

    /// The dungeon as a harness reads it. Parsing text would take Python about as long as solving.
    pub(super) fn as_binary(&self) -> Arc<[u8]> {
        let encode = || {
            let view = self.grid.view();
            let mut bytes = Vec::with_capacity(8 * (2 + view.cells.len()));
            bytes.extend_from_slice(&(view.shape.rows as u64).to_le_bytes());
            bytes.extend_from_slice(&(view.shape.cols as u64).to_le_bytes());
            for room in 0..view.cells.len() {
                bytes.extend_from_slice(&view.cells.get(room).to_le_bytes());
            }
            bytes.into()
        };
        Arc::clone(self.binary.get_or_init(encode))
    }

    pub fn built_in(engine: &Engine) -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        for NamedGrid { name, grid } in suite(engine)? {
            cases.push(Self::new(name, grid, engine)?);
        }
        Ok(cases)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Accepted,
    Wrong,
    Timeout,
    Crashed,
    Malformed,
    CompileError,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Wrong => "wrong",
            Self::Timeout => "timeout",
            Self::Crashed => "crashed",
            Self::Malformed => "malformed",
            Self::CompileError => "compile-error",
        }
    }
}

/// What a program made of one dungeon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Answered(i64),
    /// With the start of what it gave.
    Malformed(String),
    Crashed {
        /// How it ended, such as `exit status 1`.
        ending: String,
        stderr: String,
    },
    Timeout,
    /// With the compiler's messages.
    NotCompiled(String),
}

impl Outcome {
    /// A whole float counts as an answer, since Python's `inf` easily makes one.
    pub(super) fn of_text(text: &[u8]) -> Self {
        let text = text.trim_ascii();
        match number::scan(text, 0) {
            (Ok(answer), end) if end == text.len() => Self::Answered(answer),
            _ => Self::malformed(text),
        }
    }

    pub(super) fn malformed(output: &[u8]) -> Self {
        let text = utf8(output.trim_ascii());
        let end = text.floor_char_boundary(MAX_MALFORMED);
        Self::Malformed(text[..end].to_owned())
    }

    pub fn verdict(&self, case: &Case) -> Verdict {
        self.verdict_on(case.min_health)
    }

    pub fn verdict_on(&self, min_health: i64) -> Verdict {
        match self {
            Self::Answered(answer) if *answer == min_health => Verdict::Accepted,
            Self::Answered(_) => Verdict::Wrong,
            Self::Malformed(_) => Verdict::Malformed,
            Self::Crashed { .. } => Verdict::Crashed,
            Self::Timeout => Verdict::Timeout,
            Self::NotCompiled(_) => Verdict::CompileError,
        }
    }

    pub fn message(&self, case: &Case) -> String {
        self.message_on(case.grid.shape, case.min_health)
    }

    pub fn message_on(&self, shape: Shape, min_health: i64) -> String {
        match self {
            Self::Answered(answer) => {
                format!("gave {answer}, but the least health is {min_health}")
            }
            Self::Malformed(text) if text.is_empty() => "gave no answer".to_owned(),
            Self::Malformed(text) => {
                format!("gave {}, which is not one whole number", excerpt(text))
            }
            Self::Crashed { ending, .. } => format!("ended with {ending}"),
            Self::Timeout => format!("passed the time limit on {shape} rooms"),
            Self::NotCompiled(_) => "could not be compiled".to_owned(),
        }
    }

    /// What the program or its compiler had to say.
    pub fn output(&self) -> &str {
        match self {
            Self::Crashed { stderr, .. } => stderr,
            Self::NotCompiled(messages) => messages,
            _ => "",
        }
    }
}

/// A dungeon on which a program is not accepted.
pub(crate) struct Failure {
    pub case: Case,
    pub outcome: Outcome,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The program never came as far as a dungeon.
    Start,
    /// The dungeon fails by itself.
    Dungeon,
    /// The dungeon fails only after others in the same process.
    History,
}

impl Failure {
    pub fn message(&self) -> String {
        match (self.cause, &self.outcome) {
            (Cause::Start, Outcome::Timeout) => {
                "passed the time limit before the first dungeon".to_owned()
            }
            (Cause::History, outcome) => format!(
                "{}; alone it does not, so it may keep state from one dungeon to the next",
                outcome.message(&self.case)
            ),
            (_, outcome) => outcome.message(&self.case),
        }
    }
}
