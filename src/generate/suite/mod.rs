//! The test set that `judge` has built in, within 200x200 and cells within 1000 of 0.
//!
//! `benches/mutants` measures how strong it is.

mod patterns;

use std::io::Cursor;

use patterns::Pattern;

use super::Sampler;
use super::family::Family;
use super::recipe::Recipe;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::error::Result;
use crate::grid::{Grid, Shape};
use crate::read::Reader;
use crate::runtime::engine::Engine;

/// The problem's number on LeetCode.
const SEED: u64 = 174;

/// The edge cases and well-known examples.
const EXAMPLES: [(&str, &str); 12] = [
    ("zero", "[[0]]"),
    ("one-gain", "[[5]]"),
    ("one-loss", "[[-5]]"),
    ("least-loss", "[[-1]]"),
    ("most-gain", "[[1000]]"),
    ("most-loss", "[[-1000]]"),
    ("loss-at-the-end", "[[0,-3]]"),
    ("gain-too-late", "[[-3],[5]]"),
    ("gain-just-enough", "[[4,-4]]"),
    ("four-zeros", "[[0,0],[0,0]]"),
    ("two-roads", "[[1,-3,3],[0,-2,0],[-3,-3,-3]]"),
    ("classic", "[[-2,-3,3],[-5,-10,1],[10,30,-5]]"),
];

pub(crate) struct NamedGrid {
    pub name: String,
    pub grid: Grid,
}

/// Makes records of them, so that `generate`'s task can label them and any format can hold them.
pub(crate) fn as_reader(dungeons: &[NamedGrid]) -> Result<Reader<'static>> {
    let mut records = String::new();
    for NamedGrid { name, grid } in dungeons {
        records += &format!(r#"{{"id":"{name}","grid":{grid}}}"#);
        records.push('\n');
    }
    Reader::new(Cursor::new(records))
}

/// The small dungeons by size, and then the large ones. A third are large, so that a solution that
/// tries every route loses a third of the score.
pub(crate) fn suite(engine: &Engine) -> Result<Vec<NamedGrid>> {
    let mut suite = Suite {
        engine,
        dungeons: Vec::new(),
    };
    for (name, text) in EXAMPLES {
        suite.add(name, text.parse()?);
    }
    suite.add_mistakes()?;
    suite.add_tiers()?;
    suite.add_thin_shapes()?;
    suite.add_patterns(patterns::SMALL)?;
    suite
        .dungeons
        .sort_by_key(|dungeon| dungeon.grid.shape.cells());
    suite.add_large_random()?;
    suite.add_patterns(patterns::LARGE)?;
    Ok(suite.dungeons)
}

struct Suite<'a> {
    engine: &'a Engine,
    dungeons: Vec<NamedGrid>,
}

impl Suite<'_> {
    fn add(&mut self, name: &str, grid: Grid) {
        let name = name.to_owned();
        self.dungeons.push(NamedGrid { name, grid });
    }

    /// Several dungeons of one name are numbered.
    fn generate(&mut self, name: &str, count: u64, recipe: &Recipe) -> Result<()> {
        let sampler = Sampler::new(self.engine, recipe, count)?;
        if count == 1 {
            self.add(name, sampler.grid(0)?);
            return Ok(());
        }
        for index in 0..count {
            self.add(&format!("{name}-{}", index + 1), sampler.grid(index)?);
        }
        Ok(())
    }

    fn add_mistakes(&mut self) -> Result<()> {
        for mistake in Mistake::all() {
            let seed = mistake.index() as u64;
            // The answer of a small dungeon never reaches the cap.
            let mut recipe = if mistake == Mistake::named("capped-search") {
                medium(seed)
            } else {
                small(seed)
            };
            recipe.defeats = vec![mistake];
            self.generate(&format!("defeats-{mistake}"), 3, &recipe)?;
        }
        Ok(())
    }

    fn add_tiers(&mut self) -> Result<()> {
        for tier in Tier::ALL {
            let mut recipe = medium(tier as u64);
            recipe.tier = Some(tier);
            self.generate(&tier.to_string(), 4, &recipe)?;
        }
        Ok(())
    }

    fn add_thin_shapes(&mut self) -> Result<()> {
        for (rows, cols) in [(1, 9), (9, 1), (2, 30), (30, 2), (1, 200), (200, 1)] {
            let recipe = sized(rows, cols, Family::Balanced);
            self.generate(&format!("thin-{rows}x{cols}"), 2, &recipe)?;
        }
        Ok(())
    }

    /// The first three leave no route that a search could cut short, so `judge` soon gives up on an
    /// exponential solution.
    fn add_large_random(&mut self) -> Result<()> {
        for (rows, cols, family) in [
            (30, 40, Family::Harsh),
            (45, 35, Family::Harsh),
            (131, 199, Family::Harsh),
            (200, 37, Family::Planted),
            (41, 200, Family::Uniform),
            (200, 200, Family::Harsh),
        ] {
            let recipe = sized(rows, cols, family);
            self.generate(&format!("{family}-{rows}x{cols}"), 1, &recipe)?;
        }
        let expert = Recipe {
            tier: Some(Tier::Expert),
            ..sized(200, 200, Family::Balanced)
        };
        self.generate("expert-200x200", 1, &expert)
    }

    fn add_patterns(&mut self, patterns: &[Pattern]) -> Result<()> {
        for pattern in patterns {
            self.add(pattern.name, pattern.grid()?);
        }
        Ok(())
    }
}

fn small(seed: u64) -> Recipe {
    Recipe {
        rows: 2..=5,
        cols: 2..=5,
        min: -20,
        max: 20,
        ..Recipe::new(seed)
    }
}

fn medium(seed: u64) -> Recipe {
    Recipe {
        rows: 4..=9,
        cols: 4..=9,
        ..Recipe::new(seed)
    }
}

fn sized(rows: usize, cols: usize, family: Family) -> Recipe {
    Recipe {
        family,
        ..Recipe::new(SEED).sized(Shape::new(rows, cols))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::analysis::audit::Limits;

    #[test]
    fn the_suite_passes_its_audit_and_is_not_weak() {
        let engine = Engine::new();
        let dungeons = suite(&engine).unwrap();
        let names: HashSet<_> = dungeons.iter().map(|dungeon| &dungeon.name).collect();
        assert_eq!(names.len(), dungeons.len());

        let unlabelled = dungeons.into_iter().map(|dungeon| (dungeon.grid, None));
        let audit = engine.audit(unlabelled, Limits::default()).unwrap();
        assert!(audit.passes());
        assert!(audit.weaknesses().is_empty());
        assert!(audit.missing_shapes().is_empty());
        assert_eq!(audit.duplicates, 0);
        assert_eq!(audit.outside_size, 0);
        assert_eq!(audit.outside_cells, 0);
    }
}
