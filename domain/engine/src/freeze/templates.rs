//! Compiling a prompt's text before it is frozen, so that a fault is named where it stands.

use super::draft::PromptSource;
use crate::prompt::{
    AXES, Conversation, Includer, SYSTEM, Snippets, Syntax, SystemTemplate, Template, snippet_file,
    without_includes,
};
use crate::{InputError, Object};

pub(super) fn expanded(
    syntax: Syntax,
    text: &str,
    includer: &mut Includer<'_>,
) -> Result<String, InputError> {
    if syntax == Syntax::Jinja { includer.expand(text) } else { Ok(text.to_owned()) }
}

impl PromptSource {
    /// Returns the snippets that it includes, and whether any text reads the axes.
    pub(super) fn check_templates(
        &self,
        syntax: Syntax,
        known: &Snippets,
    ) -> Result<(Snippets, bool), InputError> {
        let is_blank = self.file.sections.values().all(|section| section.text.is_empty());
        if is_blank && self.file.front_matter.dictionary.is_none() {
            return Err(InputError::new("the prompt has no text"));
        }
        let (mut conversation, mut used, mut uses_axes) =
            (Conversation::new(), Snippets::new(), false);
        for (name, section) in &self.file.sections {
            let here = |error: InputError| {
                if error.file.is_some() { error } else { error.within(section.start) }
            };
            let mut includer = Includer::new(known);
            let text = expanded(syntax, &section.text, &mut includer).map_err(here)?;
            let reads_axes = compile(syntax, name, &text, &mut conversation);
            uses_axes |= match reads_axes {
                Err(error) if !includer.used.is_empty() => {
                    check_alone(&section.text).map_err(here)?;
                    for (path, snippet) in &includer.used {
                        check_alone(snippet).map_err(|error| error.in_file(snippet_file(path)))?;
                    }
                    // Its line is of a text that nobody sees.
                    return Err(InputError::new(format!(
                        "section `{name}`, with its snippets: {}",
                        error.message
                    )));
                }
                result => result.map_err(here)?,
            };
            used.append(&mut includer.used);
        }
        Ok((used, uses_axes))
    }
}

fn check_alone(text: &str) -> Result<(), InputError> {
    Template::compile(Syntax::Jinja, &without_includes(text)?, &Object::new()).map(drop)
}

/// Returns whether it reads the axes.
fn compile(
    syntax: Syntax,
    section: &str,
    text: &str,
    conversation: &mut Conversation,
) -> Result<bool, InputError> {
    let reads_axes = |template: &Template| template.variables().contains(AXES);
    if section == SYSTEM {
        let system = SystemTemplate::compile(syntax, text, &Object::new())?;
        return system.check_calls().map(|()| system.templates().any(reads_axes));
    }
    let template = Template::compile_unmarked(syntax, text, &Object::new())?;
    template.check_calls()?;
    let reads = reads_axes(&template);
    conversation.take(section, text, template).map(|_| reads)
}
