//! Changing a suite on the server, as the console does. Each edit is kept, for `pull`.

use domain::PromptKey;
use domain::access::{Permission, Principal};
use domain::evaluation::{Case, EditedParts, Expectation, Policy, SuiteChanges, SuiteUpload};
use domain::push::PushedSuite;
use domain::release::Precondition;
use engine::input::{blank_as_none, null_as_default};
use engine::prompt::Family;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Evaluations;
use crate::platform::{Error, Result};
use crate::shared::{Seen, SuiteAuthor};
use crate::store;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SuiteEdit {
    pub prompt_key: PromptKey,
    /// Added. What they expect of an input replaces what the suite expected of it.
    pub cases: Option<Vec<Case>>,
    /// The cases take the place of the present ones.
    #[serde(default, deserialize_with = "null_as_default")]
    pub replace: bool,
    pub policy: Option<Policy>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CaseFromPackage {
    /// The right decision, where the package's own was wrong.
    #[serde(deserialize_with = "blank_as_none")]
    pub expected: Option<String>,
    /// Any checks, in place of the decision.
    pub expect: Option<Expectation>,
    pub family: Option<Family>,
    /// Whether a candidate must pass this case once the live version does. Unset means true.
    #[serde(rename = "mustHold", skip_serializing_if = "Option::is_none")]
    pub must_hold: Option<bool>,
    /// If the decision is free text and the policy has a judge, it need only be met in substance.
    #[serde(rename = "inSubstance", skip_serializing_if = "std::ops::Not::not")]
    pub in_substance: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangesQuery {
    pub prompt_key: PromptKey,
    /// The last edit that the workspace has.
    pub pulled: Option<String>,
}

impl SuiteEdit {
    pub fn of(key: &PromptKey) -> Self {
        Self { prompt_key: key.clone(), cases: None, replace: false, policy: None }
    }
}

impl Evaluations {
    pub async fn edit_suite(
        &self,
        by: &Principal,
        edit: SuiteEdit,
        seen: Seen,
    ) -> Result<PushedSuite> {
        let SuiteEdit { prompt_key: key, cases, replace, policy } = edit;
        by.authorize(Permission::Edit, Some(&key), None)?;
        let mut tx = self.database.write_key(&key).await?;
        let unsaved = || {
            let message = format!("save a first version of {key} before its cases");
            Error::not_found("UNKNOWN_PROMPT_KEY", message)
        };
        store::releases::registry(&mut tx, &key).await?.ok_or_else(unsaved)?;
        let preconditions =
            [(cases.is_some(), Precondition::Cases), (policy.is_some(), Precondition::Policy)];
        for (_, precondition) in preconditions.into_iter().filter(|(applies, _)| *applies) {
            seen.require(&mut tx, &key, precondition).await?;
        }
        let present = store::suites::cases(&mut tx, &key).await?;
        let cases = cases.map(|new| if replace { new } else { Case::joined(present.clone(), new) });
        let upload = SuiteUpload { cases, policy, overwrite: true, ..SuiteUpload::of(&key) };
        let touched =
            EditedParts::by(&upload, &present, &store::suites::policy(&mut tx, &key).await?);

        let (act, is_admin) = (self.clock.act(&by.user), by.may(Permission::Administer));
        let mut author = SuiteAuthor { act: &act, is_admin, entries: Vec::new() };
        let pushed = self.prompts.store_suite(&mut tx, upload, &mut author).await?;
        store::suites::record_edit(&mut tx, &key, &act, &touched).await?;
        store::history::append(&mut tx, &author.entries).await?;
        self.snapshots.commit_and_publish(tx).await.map(|()| pushed)
    }

    pub async fn add_cases(
        &self,
        by: &Principal,
        key: &PromptKey,
        new: Vec<Case>,
    ) -> Result<PushedSuite> {
        self.edit_suite(by, SuiteEdit { cases: Some(new), ..SuiteEdit::of(key) }, Seen::default())
            .await
    }

    pub async fn add_package_to_suite(
        &self,
        by: &Principal,
        id: &str,
        asked: CaseFromPackage,
    ) -> Result<PushedSuite> {
        if asked.expect.is_some() && asked.expected.is_some() {
            return Err(Error::invalid("give `expected` or `expect`, not both"));
        }
        let view = self.log.package_to_copy(by, id).await?;
        if !view.proof.verified {
            let message = "this package is not the one that was sealed";
            return Err(Error::unprocessable("PACKAGE_DAMAGED", message));
        }
        let (key, version) = {
            let descriptor = &view.package.descriptor;
            (&descriptor.prompt_key, &descriptor.prompt_version)
        };
        let registered = self.prompts.bundle(key, version).await?;
        let field = registered.bundle().and_then(|bundle| bundle.decision_field());
        // With checks of its own, a case needs no decision.
        let expected = asked.expected.as_deref().or(asked.expect.as_ref().map(|_| ""));
        let mut case = Case::from_package(&view.package, field, expected)
            .map_err(|why| Error::unprocessable("PACKAGE_UNUSABLE", why))?;
        let is_free_text =
            |text: &&String| asked.in_substance && text.contains(char::is_whitespace);
        if let Some(text) = case.expect.equals.as_ref().filter(is_free_text)
            && store::suites::policy(&mut self.database.read().await?, key).await?.judge.is_some()
        {
            case.expect = Expectation::like(text);
        }
        case.expect = asked.expect.unwrap_or(case.expect);
        case.expect.validate()?;
        case.must_hold = asked.must_hold;
        case.family = asked.family.map_or(case.family, |family| family.as_str().to_owned());
        self.add_cases(by, key, vec![case]).await
    }

    pub async fn suite_changes(
        &self,
        by: &Principal,
        asked: &ChangesQuery,
    ) -> Result<SuiteChanges> {
        by.require_sight(&asked.prompt_key)?;
        let (mut tx, key) = (self.database.read().await?, &asked.prompt_key);
        store::releases::require(&mut tx, key).await?;
        let (touched, last) =
            store::suites::edits_after(&mut tx, key, asked.pulled.as_deref()).await?;
        Ok(SuiteChanges {
            cases: store::suites::cases(&mut tx, key).await?,
            policy: store::suites::policy(&mut tx, key).await?,
            touched,
            last_edit: last.or_else(|| asked.pulled.clone()),
        })
    }
}
