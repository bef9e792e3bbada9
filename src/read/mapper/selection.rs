//! Which records the filters of `--where` pick.
//!
//! A filter is decided by the outermost value that has its field: the record, then a case within
//! it, then the folder that it came from. `rows` and `cols` are decided last, by the grid.

use super::{Mapper, Role};
use crate::read::filter::Filter;
use crate::read::names;
use crate::read::node::{self, Field};
use crate::read::options::ReadOptions;
use crate::read::record::Body;

/// For each filter, whether it has passed, if that is decided.
#[derive(Clone)]
pub(super) struct Selection(Vec<Option<bool>>);

impl Selection {
    pub fn new(options: &ReadOptions) -> Self {
        Self(vec![None; options.filters.len()])
    }

    pub fn has_failed(&self) -> bool {
        self.0.contains(&Some(false))
    }
}

impl Mapper<'_> {
    /// Decides the filters whose field is among these.
    pub(super) fn select_by_fields(
        &mut self,
        outer: &Selection,
        fields: &[Field<'_>],
    ) -> Selection {
        let mut selection = outer.clone();
        for (filter, passed) in self.options.filters.iter().zip(&mut selection.0) {
            if passed.is_none()
                && !self.tests_shape(filter)
                && let Some(node) = node::at_path(fields, filter.field())
            {
                self.note_found(filter.field());
                *passed = Some(filter.accepts(Some(&node.value().text())));
            }
        }
        selection
    }

    /// Whether a dungeon passes all filters but those of its shape.
    pub(super) fn may_be_selected(&mut self, selection: &Selection) -> bool {
        let mut passes = !selection.has_failed();
        for (filter, passed) in self.options.filters.iter().zip(&selection.0) {
            if self.tests_shape(filter) {
                self.note_found(filter.field());
            } else if passed.is_none() {
                let mut partitions = self.context.origin.partitions.iter();
                let found = partitions.find(|(name, _)| names::is(name.as_bytes(), filter.field()));
                if found.is_some() {
                    self.note_found(filter.field());
                }
                passes &= filter.accepts(found.map(|(_, value)| value.as_str()));
            }
        }
        passes
    }

    /// A bad grid has no shape to test, and is kept so that its error is seen.
    pub(super) fn is_shape_selected(&self, body: Body) -> bool {
        let Some(dungeon) = self.batch.dungeon(body) else {
            return true;
        };
        self.options.filters.iter().all(|filter| {
            let side = match self.role_beside_grid(filter.field().as_bytes()) {
                Role::Rows => dungeon.shape().rows,
                Role::Cols => dungeon.shape().cols,
                _ => return true,
            };
            filter.accepts(Some(&side.to_string()))
        })
    }

    fn tests_shape(&self, filter: &Filter) -> bool {
        let role = self.role_beside_grid(filter.field().as_bytes());
        matches!(role, Role::Rows | Role::Cols)
    }

    /// Notes that a record has a field that the options name, so that a typo can be told.
    pub(super) fn note_found(&mut self, path: &str) {
        if self.batch.paths_found.iter().all(|known| known != path) {
            self.batch.paths_found.push(path.to_owned());
        }
    }
}
