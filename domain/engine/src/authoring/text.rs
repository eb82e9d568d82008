//! A prompt file, cut into the fields of a form. It freezes by the same code as a file does.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::bundle::Bundle;
use crate::freeze::{FreezeNote, Library, PromptSource};
use crate::input::from_yaml;
use crate::prompt::{FrontMatter, InlineOrFile, ModelName, PromptFile, header_name};
use crate::text::as_authored;
use crate::{InputError, PromptKey};

const NEW_SETTINGS: &str = "budget:
  max-input-tokens: 4000
  token-counting: estimate
  cache: static-prefix
  compaction: refuse
";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DraftText {
    pub system: String,
    pub user: String,
    /// Any others, each under its `=== NAME ===` header.
    pub sections: String,
    pub model: String,
    /// This and the next two are YAML, which may be JSON.
    pub parameters: String,
    pub schema: String,
    /// The rest of the front matter.
    pub settings: String,
}

/// An error names its field where it would name a file, and counts lines from the field's top.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
pub enum DraftField {
    #[strum(to_string = "System text")]
    System,
    #[strum(to_string = "User text")]
    User,
    #[strum(to_string = "Other sections")]
    Sections,
    Model,
    Parameters,
    #[strum(to_string = "Output schema")]
    Schema,
    #[strum(to_string = "Other settings")]
    Settings,
}

impl DraftText {
    /// With the budget that the gate asks for.
    pub fn blank() -> Self {
        Self { settings: NEW_SETTINGS.to_owned(), ..Self::default() }
    }

    pub fn size(&self) -> usize {
        let Self { system, user, sections, model, parameters, schema, settings } = self;
        [system, user, sections, model, parameters, schema, settings].map(String::len).iter().sum()
    }

    /// The bundle, and what is probably a mistake in it.
    pub fn freeze(
        &self,
        key: &PromptKey,
        library: &Library,
        note: &FreezeNote,
    ) -> Result<(Bundle, Vec<InputError>), InputError> {
        let (body, starts) = self.body();
        let locate = |error: InputError| {
            let line = error.line.unwrap_or_default();
            match starts.iter().rfind(|(_, first)| *first <= line) {
                Some((field, first)) => {
                    InputError { file: Some(field.to_string()), ..error }.on_line(line - first + 1)
                }
                None => InputError::new(error.message),
            }
        };
        self.refuse_headers()?;
        let front_matter = self.front_matter()?;
        // The empty front matter keeps a `---` in the text from being taken for one.
        let file =
            PromptFile::parse(&format!("---\n---\n{body}"), &library.limits).map_err(locate)?;
        let file = PromptFile { front_matter, ..file };
        let draft = PromptSource { key: key.clone(), file, attachments: Default::default() };
        let bundle = draft.freeze(library, note).map_err(locate)?;
        let warnings = draft.warnings(library).into_iter().chain(draft.file.unreached_sections());
        Ok((bundle, warnings.map(locate).collect()))
    }

    /// A header would end the field's text there, and the model would never get the rest.
    fn refuse_headers(&self) -> Result<(), InputError> {
        for (field, text) in [(DraftField::System, &self.system), (DraftField::User, &self.user)] {
            if let Some(index) = as_authored(text).lines().position(|it| header_name(it).is_some())
            {
                let message = "this line would start another section, and the model would not get \
                    the text below it; write the heading in another way, such as `## Rules`";
                return Err(InputError::new(message).in_file(field).on_line(index + 1));
            }
        }
        Ok(())
    }

    /// The sections, and the line of the whole file on which each field starts.
    pub(super) fn body(&self) -> (String, Vec<(DraftField, usize)>) {
        let parts = [
            (DraftField::System, "=== SYSTEM ===\n", &self.system),
            (DraftField::User, "=== USER ===\n", &self.user),
            (DraftField::Sections, "", &self.sections),
        ];
        let (mut body, mut starts) = (String::new(), Vec::new());
        for (field, header, text) in parts.into_iter().filter(|(.., text)| !text.trim().is_empty())
        {
            body += header;
            starts.push((field, body.matches('\n').count() + 3));
            body.extend([as_authored(text).trim_end_matches('\n'), "\n"]);
        }
        (body, starts)
    }

    fn front_matter(&self) -> Result<FrontMatter, InputError> {
        if !self.sections.trim_start().starts_with("=== ") && !self.sections.trim().is_empty() {
            let error = InputError::new("start with a header, such as `=== SECOND_PASS ===`");
            return Err(error.in_file(DraftField::Sections));
        }
        let rest: FrontMatter = read(DraftField::Settings, &self.settings)?.unwrap_or_default();
        let fault = if rest.named_files().next().is_some() {
            Some("there are no files here, so write what a file would hold in its place")
        } else if rest.model.is_some()
            || rest.output_schema.is_some()
            || !rest.parameters.is_empty()
        {
            Some("the model, the parameters and the output schema have fields of their own")
        } else {
            None
        };
        if let Some(fault) = fault {
            return Err(InputError::new(fault).in_file(DraftField::Settings));
        }
        let model = Some(self.model.trim().to_owned()).filter(|model| !model.is_empty());
        Ok(FrontMatter {
            model: model
                .map(ModelName::try_from)
                .transpose()
                .map_err(|e| e.in_file(DraftField::Model))?,
            parameters: read(DraftField::Parameters, &self.parameters)?.unwrap_or_default(),
            output_schema: read(DraftField::Schema, &self.schema)?.map(InlineOrFile::Inline),
            ..rest
        })
    }
}

fn read<T: DeserializeOwned>(field: DraftField, text: &str) -> Result<Option<T>, InputError> {
    from_yaml(text).map_err(|error| error.in_file(field))
}
