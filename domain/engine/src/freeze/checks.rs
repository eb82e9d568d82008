//! The dictionary, reason codes and minimum actions, as a freeze reads and checks them.

use super::{Library, PromptSource};
use crate::InputError;
use crate::bundle::{BundleFiles, ChecksPart, ElementId, VerifierPart};
use crate::prompt::{Dictionary, InlineOrFile, Schema};
use crate::text::quoted_list;

impl PromptSource {
    /// Returns whether the dictionary has a second pass.
    pub(super) fn put_checked(
        &self,
        library: &Library,
        schema: Option<&Schema>,
        content: &mut BundleFiles,
    ) -> Result<bool, InputError> {
        let front = &self.file.front_matter;
        let dictionary = self.resolve(front.dictionary.as_ref())?.map(Dictionary::completed);
        let dictionary = dictionary.transpose().map_err(self.blame(&front.dictionary))?;
        dictionary
            .iter()
            .try_for_each(Dictionary::check_calls)
            .map_err(self.blame(&front.dictionary))?;
        dictionary.iter().try_for_each(|dictionary| content.put(ElementId::B2, dictionary))?;

        if let Some(rules) = self.resolve(front.minimum_actions.as_ref())? {
            let rules = rules.with_defaults(&library.minimum_action);
            let rules = rules.and_then(|rules| rules.check(schema).map(|()| rules));
            content.put(ElementId::B5, &rules.map_err(self.blame(&front.minimum_actions))?)?;
        }
        if let Some(reason_codes) = self.resolve(front.reason_codes.as_ref())? {
            let cited =
                dictionary.iter().try_for_each(|dictionary| reason_codes.check(dictionary, schema));
            let mut conditions = reason_codes.codes.values().filter_map(|code| code.when.as_ref());
            cited
                .and(conditions.try_for_each(|when| when.check_calls()))
                .map_err(self.blame(&front.reason_codes))?;
            content.put(ElementId::B6, &ChecksPart { reason_codes })?;
        }
        if let Some(name) = front.verifier.clone() {
            content.put(ElementId::B9, &VerifierPart { name })?;
        }
        Ok(dictionary.is_some_and(|dictionary| dictionary.has_second_pass()))
    }

    /// A rule may read what the prompt does not show, but more often that is a slip.
    pub(super) fn rule_warning(&self) -> Option<InputError> {
        let front = &self.file.front_matter;
        let dictionary = self.resolve(front.dictionary.as_ref()).ok()??;
        let (rules, drawn) =
            (self.resolve(front.minimum_actions.as_ref()).ok()??, dictionary.variables());
        let is_strange =
            |name: &&String| !drawn.contains(*name) && !dictionary.facts.contains_key(*name);
        let names = quoted_list(rules.variables().filter(is_strange));
        let message =
            format!("a rule reads {names}, which is no variable or fact of the dictionary");
        (!names.is_empty()).then(|| self.blame(&front.minimum_actions)(InputError::new(message)))
    }

    /// Traces a fault to the file that holds the part, if it has one.
    fn blame<T>(&self, part: &Option<InlineOrFile<T>>) -> impl Fn(InputError) -> InputError {
        let file = part.as_ref().and_then(InlineOrFile::file).map(|name| self.path_of(name));
        move |error| file.iter().fold(error, InputError::in_file)
    }
}
