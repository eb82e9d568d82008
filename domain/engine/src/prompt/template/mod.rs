//! Templates in three syntaxes. Rendering is one pass: a value is never read as a template.

pub(crate) mod calls;
mod format;
mod format_field;
mod format_spec;
mod jinja;
pub(crate) mod names;
mod uses;

use std::collections::BTreeSet;
use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{InputError, Limits, Object};

pub use uses::Use;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    Jinja,
    /// Python's `str.format`.
    Format,
    /// No variables; braces are text.
    Plain,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TemplateError {
    #[error("a variable is missing")]
    MissingVariable,
    #[error("the rendered prompt is over the limit of {0} bytes (limits.rendered-bytes)")]
    TooLarge(usize),
    #[error("the template took more than {0} steps (limits.template-steps)")]
    TooCostly(u64),
    #[error(transparent)]
    Failed(InputError),
}

#[derive(Debug)]
pub struct Template {
    engine: CompiledTemplate,
    variables: BTreeSet<String>,
    /// Variables that the template tests for or gives a default.
    optional: BTreeSet<String>,
    fixed_start: String,
    only_substitutes: bool,
}

#[derive(Debug)]
enum CompiledTemplate {
    Jinja(Box<jinja::Jinja>),
    Format(Vec<format::FormatPiece>),
}

impl Template {
    /// Compiles `source`. `constants` are values of the bundle, which no request can replace.
    pub fn compile(syntax: Syntax, source: &str, constants: &Object) -> Result<Self, InputError> {
        match syntax {
            Syntax::Jinja => jinja::compile(source, constants),
            Syntax::Format => format::compile(source, constants),
            Syntax::Plain => Ok(format::literal(source)),
        }
    }

    /// Every variable that the template may read from a request.
    pub fn variables(&self) -> &BTreeSet<String> {
        &self.variables
    }

    pub fn required_variables(&self) -> impl Iterator<Item = &String> {
        self.variables.difference(&self.optional)
    }

    pub(crate) fn uses_of(&self, variable: &str) -> BTreeSet<Use> {
        match &self.engine {
            CompiledTemplate::Jinja(template) => template.uses_of(variable),
            CompiledTemplate::Format(pieces) => format::uses_of(pieces, variable),
        }
    }

    /// Refuses a call that would fail every request that reaches it. This is no part of compiling,
    /// because a stored bundle with such a call must still open.
    pub fn check_calls(&self) -> Result<(), InputError> {
        match &self.engine {
            CompiledTemplate::Jinja(template) => template.check_calls(),
            CompiledTemplate::Format(_) => Ok(()),
        }
    }

    /// The text that every render starts with.
    pub fn fixed_start(&self) -> &str {
        &self.fixed_start
    }

    /// Whether it prints each variable as it is, with no condition, loop, filter or number format.
    pub fn only_substitutes(&self) -> bool {
        self.only_substitutes
    }

    pub fn render(&self, variables: &Object, limits: &Limits) -> Result<String, TemplateError> {
        let mut output = BoundedWriter {
            bytes: Vec::with_capacity(self.fixed_start.len() + 256),
            limit: limits.rendered_bytes,
        };
        match &self.engine {
            CompiledTemplate::Jinja(template) => {
                template.render(self, variables, limits, &mut output)?
            }
            CompiledTemplate::Format(pieces) => format::render(pieces, variables, &mut output)?,
        }
        String::from_utf8(output.bytes)
            .map_err(|error| TemplateError::Failed(InputError::new(error)))
    }
}

/// Stops a render as soon as it passes the size limit, before the memory is spent.
struct BoundedWriter {
    bytes: Vec<u8>,
    limit: usize,
}

impl BoundedWriter {
    fn push(&mut self, bytes: &[u8]) -> Result<(), TemplateError> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(TemplateError::TooLarge(self.limit));
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }
}

impl io::Write for BoundedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
