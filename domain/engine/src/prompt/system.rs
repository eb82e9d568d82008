use similar::get_close_matches;

use super::{Syntax, Template, TemplateError};
use crate::text::{is_space, position};
use crate::{InputError, Limits, Object};

/// Divides the system text into what a provider may cache and what changes with each request.
pub const CACHE_BOUNDARY: &str = "__GEODE_PROMPT_CACHE_BOUNDARY__";

/// Warns of lines that were probably meant as the marker, which a Markdown editor easily spoils.
pub(super) fn near_boundaries(body: &str, first_line: usize) -> Vec<InputError> {
    let letters = |text: &str| -> String {
        text.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_uppercase()).collect()
    };
    let marker = letters(CACHE_BOUNDARY);
    let is_near = |line: &str| {
        let rest = line.replace(CACHE_BOUNDARY, "");
        let found = letters(&rest);
        found.contains(&marker)
            || rest.replace('\\', "").contains("CACHE_BOUNDARY")
            || (found.len() < 2 * marker.len()
                && !get_close_matches(found.as_str(), &[marker.as_str()], 1, 0.85).is_empty())
    };
    let message = format!("this is sent as text; the cache boundary is written `{CACHE_BOUNDARY}`");
    let near = (first_line..).zip(body.lines()).filter(|(_, line)| is_near(line));
    near.map(|(number, _)| InputError::new(&message).on_line(number)).collect()
}

/// The system section, split at the cache boundary before any value is inserted.
/// A marker inside a caller's value is therefore only text.
#[derive(Debug)]
pub struct SystemTemplate {
    first: Template,
    after_boundary: Option<Template>,
    /// Line and column at which the text after the boundary starts.
    second_start: (usize, usize),
}

impl SystemTemplate {
    pub fn compile(syntax: Syntax, source: &str, constants: &Object) -> Result<Self, InputError> {
        let Some((fixed, rest)) = source.split_once(CACHE_BOUNDARY) else {
            let first = Template::compile(syntax, source, constants)?;
            return Ok(Self { first, after_boundary: None, second_start: (1, 1) });
        };
        let changing = rest.trim_start_matches(is_space);
        let start = position(source, source.len() - changing.len());
        Ok(Self {
            first: Template::compile(syntax, fixed.trim_end_matches(is_space), constants)?,
            after_boundary: Some(
                Template::compile_unmarked(syntax, changing, constants)
                    .map_err(|e| e.within(start))?,
            ),
            second_start: start,
        })
    }

    pub fn check_calls(&self) -> Result<(), InputError> {
        self.first.check_calls()?;
        let second = self.after_boundary.as_ref().map_or(Ok(()), Template::check_calls);
        second.map_err(|error| error.within(self.second_start))
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        std::iter::once(&self.first).chain(&self.after_boundary)
    }

    /// The text ahead of the first variable or tag.
    pub fn fixed_start(&self) -> &str {
        self.first.fixed_start()
    }

    pub fn has_boundary(&self) -> bool {
        self.after_boundary.is_some()
    }

    /// Variables that would give every request a different cached block.
    pub fn variables_before_boundary(&self) -> impl Iterator<Item = &String> {
        self.first.variables().iter().filter(|_| self.has_boundary())
    }

    /// The text, and how many of its leading bytes are static.
    pub fn render(
        &self,
        variables: &Object,
        limits: &Limits,
    ) -> Result<(String, usize), TemplateError> {
        let mut text = self.first.render(variables, limits)?;
        let Some(changing) = &self.after_boundary else {
            let fixed = self.first.fixed_start();
            let static_len = if text.starts_with(fixed) { fixed.len() } else { 0 };
            return Ok((text, static_len));
        };
        let static_len = text.len();
        let changing = changing.render(variables, limits)?;
        if !text.is_empty() && !changing.is_empty() {
            text.push_str("\n\n");
        }
        text.push_str(&changing);
        Ok((text, static_len))
    }
}

impl Template {
    /// Compiles text in which a cache boundary would mean nothing, and so reach the model.
    pub fn compile_unmarked(
        syntax: Syntax,
        source: &str,
        constants: &Object,
    ) -> Result<Self, InputError> {
        match source.find(CACHE_BOUNDARY) {
            None => Self::compile(syntax, source, constants),
            Some(offset) => {
                Err(InputError::new("the cache boundary may stand once, in the SYSTEM section")
                    .at(position(source, offset)))
            }
        }
    }
}
