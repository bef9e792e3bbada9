//! A grid as a sequence of rows, for serde.

use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Grid;
use super::cells::CellSlice;

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let view = self.view();
        serializer.collect_seq((0..self.rows()).map(|row| Row(view.row(row))))
    }
}

/// Always 64-bit integers, since a binary format would show how the cells happen to be stored.
struct Row<'a>(CellSlice<'a>);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.0.len()).map(|col| self.0.get(col)))
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(GridVisitor)
    }
}

struct GridVisitor;

impl<'de> Visitor<'de> for GridVisitor {
    type Value = Grid;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence of rows of integers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Grid, A::Error> {
        let mut grid = Grid::default();
        while let Some(row) = rows.next_element::<Vec<i64>>()? {
            grid.push_row(&row).map_err(de::Error::custom)?;
        }
        Ok(grid)
    }
}
