//! The elements that make a prompt a checked one: B2, B5, B6 and B9.

use std::collections::BTreeSet;

use super::content::{ChecksPart, VerifierPart};
use super::{Bundle, Content, Draft, ElementId, Library, Manifest};
use crate::prompt::{Dictionary, Facts, Floor, InlineOrFile, MinimumActions, ReasonCodes, Schema};
use crate::text::quoted_list;
use crate::{InputError, Object};

#[derive(Debug)]
pub(crate) struct Checked {
    pub dictionary: Option<Dictionary>,
    pub minimum_actions: Option<MinimumActions>,
    reason_codes: Option<ReasonCodes>,
    verifier: Option<String>,
    /// The variables that the dictionary or a rule may read.
    pub variables: BTreeSet<String>,
}

impl Checked {
    /// Checks each part again, since a pushed bundle need not come from `freeze`.
    pub(super) fn compile(
        manifest: &Manifest,
        content: &Content,
        schema: Option<&Schema>,
    ) -> Result<Self, InputError> {
        let dictionary = content.part(manifest, ElementId::B2)?.map(Dictionary::completed);
        let dictionary = dictionary.transpose()?;
        let minimum_actions: Option<MinimumActions> = content.part(manifest, ElementId::B5)?;
        let checks: Option<ChecksPart> = content.part(manifest, ElementId::B6)?;
        let verifier: Option<VerifierPart> = content.part(manifest, ElementId::B9)?;

        minimum_actions.iter().try_for_each(|rules| rules.check(schema))?;
        match (&dictionary, &checks) {
            (Some(dictionary), Some(checks)) => checks.reason_codes.check(dictionary, schema)?,
            (None, _) if checks.is_some() || verifier.is_some() => {
                return Err(InputError::new("`reason-codes` and `verifier` need a `dictionary`"));
            }
            _ => {}
        }
        let mut variables = dictionary.as_ref().map(Dictionary::variables).unwrap_or_default();
        variables.extend(minimum_actions.iter().flat_map(MinimumActions::variables).cloned());
        variables.retain(|name| !dictionary.iter().any(|it| it.facts.contains_key(name)));
        Ok(Self {
            dictionary,
            minimum_actions,
            reason_codes: checks.map(|checks| checks.reason_codes),
            verifier: verifier.map(|verifier| verifier.name),
            variables,
        })
    }
}

impl Bundle {
    pub fn dictionary(&self) -> Option<&Dictionary> {
        self.checked.dictionary.as_ref()
    }

    /// The weakest action that these variables allow, if a rule sets one.
    pub fn floor(&self, variables: &Object) -> Option<Floor> {
        let rules = self.checked.minimum_actions.as_ref()?;
        let derived = self.dictionary().map(|dictionary| dictionary.facts_of(variables));
        rules.floor(&mut derived.unwrap_or_else(|| Facts::new(variables, &Default::default())))
    }

    pub fn reason_codes(&self) -> Option<&ReasonCodes> {
        self.checked.reason_codes.as_ref()
    }

    /// The name in the settings of the verifier that SOURCE_TRUTH asks.
    pub fn verifier(&self) -> Option<&str> {
        self.checked.verifier.as_deref()
    }
}

impl Draft {
    /// Returns whether the dictionary has a second pass.
    pub(super) fn put_checked(
        &self,
        library: &Library,
        schema: Option<&Schema>,
        content: &mut Content,
    ) -> Result<bool, InputError> {
        let front = &self.file.front_matter;
        let dictionary = self.resolve(front.dictionary.as_ref())?.map(Dictionary::completed);
        let dictionary = dictionary.transpose().map_err(self.blame(&front.dictionary))?;
        dictionary.iter().try_for_each(|dictionary| content.put(ElementId::B2, dictionary))?;

        if let Some(rules) = self.resolve(front.minimum_actions.as_ref())? {
            let rules = rules.with_defaults(&library.minimum_action);
            let rules = rules.and_then(|rules| rules.check(schema).map(|()| rules));
            content.put(ElementId::B5, &rules.map_err(self.blame(&front.minimum_actions))?)?;
        }
        if let Some(reason_codes) = self.resolve(front.reason_codes.as_ref())? {
            let cited =
                dictionary.iter().try_for_each(|dictionary| reason_codes.check(dictionary, schema));
            cited.map_err(self.blame(&front.reason_codes))?;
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
