//! A question in the user's own words.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use super::document::Document;
use crate::error::{Error, Result, excerpt};

const NAME: &str = "question";

/// A Jinja template that words a dungeon's `question` from the fields of its record.
///
/// Besides those it knows `route`, `table`, `answer`, and as `question` the usual wording. A name that
/// it does not know is an error, and every error names its line.
///
/// ```
/// use dungeondp::Template;
///
/// let template: Template = "How much health does {{ grid }} take?".parse()?;
/// assert_eq!("\n{{ grid".parse::<Template>().unwrap_err().line(), Some(2));
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Template(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    document: Document,
    environment: Environment<'static>,
    /// The names that it reads, so that no other value is worked out.
    variables: Vec<String>,
}

impl Template {
    /// Reads and checks a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::compile(Document::read(path.as_ref())?)
    }

    fn compile(document: Document) -> Result<Self> {
        let located = |error| locate(&error, &document);
        if document.text.trim().is_empty() {
            return Err(document.locate(Error::usage("the template is empty"), 1));
        }
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_debug(true);
        environment
            .add_template_owned(NAME, document.text.clone())
            .map_err(located)?;
        let template = environment.get_template(NAME).map_err(located)?;
        let variables = Vec::from_iter(template.undeclared_variables(false));
        if variables.is_empty() {
            let cause = "the template names no field, so every question would be the same; \
                write one in double braces, as in {{ grid }}";
            return Err(document.locate(Error::usage(cause), 1));
        }
        Ok(Self(Arc::new(Compiled {
            document,
            environment,
            variables,
        })))
    }

    pub(crate) fn document(&self) -> &Document {
        &self.0.document
    }

    pub(super) fn render(&self, value_of: impl Fn(&str) -> Option<Value>) -> Result<String> {
        let Compiled {
            document,
            environment,
            variables,
        } = &*self.0;
        let known = variables
            .iter()
            .filter_map(|name| Some((name.as_str(), value_of(name)?)));
        environment
            .get_template(NAME)
            .and_then(|template| template.render(Value::from_pairs(known)))
            .map_err(|error| locate(&error, document))
    }
}

impl FromStr for Template {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::compile(Document::new("template", text))
    }
}

fn locate(error: &minijinja::Error, document: &Document) -> Error {
    let mut cause = error.kind().to_string();
    if let Some(detail) = error.detail() {
        cause += &format!(": {detail}");
    }
    let culprit = error.range().and_then(|range| document.text.get(range));
    if let Some(culprit) = culprit.filter(|text| !text.is_empty()) {
        cause += &format!(", at {}", excerpt(culprit));
    }
    document.locate(Error::usage(cause), error.line().unwrap_or(1) as u64)
}
