//! The elements that make a prompt a checked one: B2, B5, B6 and B9.

use std::collections::BTreeSet;

use super::{Bundle, BundleFiles, ChecksPart, ElementId, Manifest, VerifierPart};
use crate::prompt::{Dictionary, Facts, Floor, MinimumActions, ReasonCodes, Schema};
use crate::{InputError, Object};

#[derive(Debug)]
pub(crate) struct CompiledChecks {
    pub dictionary: Option<Dictionary>,
    pub minimum_actions: Option<MinimumActions>,
    reason_codes: Option<ReasonCodes>,
    verifier: Option<String>,
    /// The variables that the dictionary or a rule may read.
    pub variables: BTreeSet<String>,
}

impl CompiledChecks {
    /// Checks each part again, since a pushed bundle need not come from `freeze`.
    pub(super) fn compile(
        manifest: &Manifest,
        content: &BundleFiles,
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
