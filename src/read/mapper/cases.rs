//! Records that hold lists of cases, as the files of programming data sets do.

use super::{Mapper, Scope};
use crate::error::{Error, Result, excerpt};
use crate::read::node::{Field, Node};
use crate::read::text::brackets::{MAX_DEPTH, too_deep};
use crate::read::typed::Kind;

/// What a case takes in memory beside its text, roughly.
const BYTES_PER_CASE: usize = 256;

/// Whether a field's name says that it lists cases. If not, its content must show that.
#[derive(Clone, Copy, PartialEq)]
enum Named {
    Cases,
    Otherwise,
}

impl Mapper<'_> {
    /// Adds the cases of every list among the fields, at any depth. Returns whether there is one.
    pub(super) fn add_cases(&mut self, scope: &Scope, fields: &[Field<'_>]) -> bool {
        self.search_fields(scope, fields, Named::Otherwise)
    }

    fn search_fields(&mut self, outer: &Scope, fields: &[Field<'_>], within: Named) -> bool {
        let scope = Scope {
            raw: outer.raw.clone(),
            selection: self.select_by_fields(&outer.selection, fields),
            depth: outer.depth + 1,
        };
        let mut has_cases = false;
        for field in fields {
            let is_named = (self.options.vocabulary.lists_cases)(&field.name);
            let is_container = matches!(field.node.kind(), Kind::List | Kind::Object);
            let found = if is_named {
                self.search_named(&scope, field)
            } else if is_container && self.options.vocabulary.needs_grid() {
                self.search(&scope, &field.node, within)
            } else {
                Ok(false)
            };
            has_cases |= found.unwrap_or_else(|error| {
                self.add_failure(&scope, error);
                true
            });
        }
        has_cases
    }

    /// The list may be JSON in a string. One that cannot be read must not pass unseen.
    fn search_named(&mut self, scope: &Scope, field: &Field<'_>) -> Result<bool> {
        if field.node.kind() != Kind::Text {
            return self.search(scope, &field.node, Named::Cases);
        }
        if let Some(list) = field.node.parsed_string() {
            return self.search(scope, &list, Named::Cases);
        }
        match field.node.value().bytes().trim_ascii_start() {
            [b'[' | b'{', ..] => Err(Error::invalid(format_args!(
                "the field {} holds no list of cases that is valid JSON",
                excerpt(&field.name)
            ))),
            _ => Ok(false),
        }
    }

    fn search(&mut self, scope: &Scope, node: &Node<'_>, named: Named) -> Result<bool> {
        if scope.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if node.kind() == Kind::List {
            return self.search_list(scope, node, named);
        }
        let members = node.members()?;
        if named == Named::Cases {
            if let Some(inputs) = self.parallel_inputs(&members) {
                return self.add_parallel(scope, inputs, &members).map(|()| true);
            }
            if self.has_grid(&members) {
                self.add_case(scope, node);
                return Ok(true);
            }
        }
        Ok(self.search_fields(scope, &members, named))
    }

    fn search_list(&mut self, scope: &Scope, list: &Node<'_>, named: Named) -> Result<bool> {
        let first = list.items(1).pop();
        let starts_with_object = first
            .as_ref()
            .is_some_and(|item| item.kind() == Kind::Object);
        if first.is_none() || named == Named::Otherwise && !starts_with_object {
            return Ok(false);
        }
        let items = self.all_items(list)?;
        let has_grid =
            |item: &Node<'_>| item.members().is_ok_and(|members| self.has_grid(&members));
        if named == Named::Cases || items.iter().any(has_grid) {
            items.iter().for_each(|item| self.add_case(scope, item));
            return Ok(true);
        }
        let mut has_cases = false;
        for item in &items {
            has_cases |= self.search_fields(scope, &item.members()?, Named::Otherwise);
        }
        Ok(has_cases)
    }

    /// Adds each item of a list as a record.
    pub(super) fn add_list(&mut self, outer: &Scope, list: &Node<'_>) {
        let scope = Scope {
            depth: outer.depth + 1,
            ..outer.clone()
        };
        match self.all_items(list) {
            Ok(items) => items.iter().for_each(|item| self.add_case(&scope, item)),
            Err(error) => self.add_failure(&scope, error),
        }
    }

    /// The list of inputs in `{"inputs": [...], "outputs": [...]}`, also spelled in the singular.
    fn parallel_inputs<'f>(&self, members: &'f [Field<'f>]) -> Option<&'f Node<'f>> {
        let is_inputs = |field: &&Field<'_>| {
            let lists_text = || {
                let first = field.node.items(1).pop();
                first.is_none_or(|item| item.kind() == Kind::Text)
            };
            field.node.kind() == Kind::List
                && (field.is("inputs") || field.is("input") && lists_text())
        };
        members.iter().find(is_inputs).map(|field| &field.node)
    }

    fn add_parallel(
        &mut self,
        scope: &Scope,
        inputs: &Node<'_>,
        members: &[Field<'_>],
    ) -> Result<()> {
        if scope.selection.has_failed() {
            return Ok(());
        }
        let outputs = match members
            .iter()
            .find(|field| field.is("outputs") || field.is("output"))
        {
            Some(outputs) => self.all_items(&outputs.node)?,
            None => Vec::new(),
        };
        let mut outputs = outputs.into_iter();
        let name = self.options.field.as_deref().unwrap_or("input");
        for input in self.all_items(inputs)? {
            let mut case = vec![Field::new(name, input)];
            case.extend(outputs.next().map(|output| Field::new("output", output)));
            self.map(scope, &case);
        }
        Ok(())
    }

    /// The cases of a record that a filter leaves out take no positions.
    fn add_case(&mut self, scope: &Scope, case: &Node<'_>) {
        if scope.selection.has_failed() {
            return;
        }
        match case.members() {
            _ if case.kind() != Kind::Object => self.map_unnamed(scope, case.clone()),
            Ok(members) => self.map(scope, &members),
            Err(error) => self.add_failure(scope, error),
        }
    }

    fn add_failure(&mut self, scope: &Scope, error: Error) {
        if !scope.selection.has_failed() {
            let body = self.fail(scope, error);
            self.add_fields(scope, body, &[], None);
        }
    }

    fn has_grid(&self, fields: &[Field<'_>]) -> bool {
        self.grid_field(fields)
            .is_some_and(|grid| grid.may_hold_grid(fields))
    }

    fn all_items<'n>(&self, list: &'n Node<'n>) -> Result<Vec<Node<'n>>> {
        let most = (self.context.engine.memory / BYTES_PER_CASE).max(1 << 16);
        let items = list.items(most + 1);
        if items.len() > most {
            return Err(Error::limit(format_args!(
                "a list passes the limit of {most} cases; raise --memory, or write one case a line"
            )));
        }
        Ok(items)
    }
}
