//! A dungeon that programs are tried on, and what can come of that.

use std::sync::Arc;

use crate::error::{Result, excerpt};
use crate::grid::Grid;
use crate::runtime::engine::Engine;
use crate::solve::Solver;
use crate::text::number;
use crate::write::GridStyle;

#[derive(Clone)]
pub(crate) struct Case {
    pub name: String,
    pub grid: Grid,
    pub min_health: i64,
    /// The dungeon as judge text, which is all that a program sees.
    pub(super) text: Arc<[u8]>,
    pub(super) largest_cell: u64,
}

impl Case {
    pub fn new(name: String, grid: Grid, engine: &Engine) -> Result<Self> {
        let (view, mut text) = (
            grid.view(),
            format!("{} {}\n", grid.rows(), grid.cols()).into_bytes(),
        );
        GridStyle::Lines(b' ').part(&view, &view.shape.whole(), view.shape, &mut text);
        let largest_cell = (0..view.cells.len())
            .map(|room| view.cells.get(room).unsigned_abs())
            .max()
            .unwrap_or(0);
        Ok(Self {
            name,
            min_health: Solver::new(engine).min_health(&view)?,
            grid,
            text: text.into(),
            largest_cell,
        })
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
        [
            "accepted",
            "wrong",
            "timeout",
            "crashed",
            "malformed",
            "compile-error",
        ][self as usize]
    }
}

/// What a program made of one dungeon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Answered(i64),
    /// With the start of what it gave.
    Malformed(String),
    /// With how it ended, and what it wrote to standard error.
    Crashed(String, String),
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
            _ => {
                Self::Malformed(String::from_utf8_lossy(&text[..text.len().min(200)]).into_owned())
            }
        }
    }

    pub fn verdict(&self, case: &Case) -> Verdict {
        match self {
            Self::Answered(answer) if *answer == case.min_health => Verdict::Accepted,
            Self::Answered(_) => Verdict::Wrong,
            Self::Malformed(_) => Verdict::Malformed,
            Self::Crashed(..) => Verdict::Crashed,
            Self::Timeout => Verdict::Timeout,
            Self::NotCompiled(_) => Verdict::CompileError,
        }
    }

    pub fn message(&self, case: &Case) -> String {
        match self {
            Self::Answered(answer) => {
                format!("gave {answer}, but the least health is {}", case.min_health)
            }
            Self::Malformed(text) if text.is_empty() => "gave no answer".to_owned(),
            Self::Malformed(text) => {
                format!("gave {}, which is not one whole number", excerpt(text))
            }
            Self::Crashed(ending, _) => format!("ended with {ending}"),
            Self::Timeout => format!("passed the time limit on {} rooms", case.grid.shape),
            Self::NotCompiled(_) => "could not be compiled".to_owned(),
        }
    }

    /// What the program or its compiler had to say.
    pub fn output(&self) -> &str {
        if let Self::Crashed(_, output) | Self::NotCompiled(output) = self {
            output
        } else {
            ""
        }
    }
}
