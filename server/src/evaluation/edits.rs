//! Changing a suite on the server, as the console does. Each edit is kept, for `pull`.

use axum::http::StatusCode;
use domain::PromptKey;
use domain::access::{Permission, Principal};
use domain::bundle::PushedSuite;
use domain::evaluation::{Case, Expectation, Family, Policy, SuiteChanges, SuiteUpload, Touched};
use domain::input::{blank_as_none, null_as_default};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store;
use crate::store::{Tx, from_body, sql, to_body};
use crate::{Error, Result, Services, release};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SuiteEdit {
    pub prompt_key: PromptKey,
    /// Those that the suite has already are left out.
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
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangesQuery {
    pub prompt_key: PromptKey,
    /// The last edit that the workspace has.
    #[serde(default, deserialize_with = "blank_as_none")]
    pub pulled: Option<String>,
}

impl SuiteEdit {
    pub fn of(key: &PromptKey) -> Self {
        Self { prompt_key: key.clone(), cases: None, replace: false, policy: None }
    }
}

impl Services {
    pub async fn edit_suite(&self, by: &Principal, edit: SuiteEdit) -> Result<PushedSuite> {
        let SuiteEdit { prompt_key: key, cases, replace, policy } = edit;
        let mut tx = self.database.write_key(&key).await?;
        let unsaved = || {
            let message = format!("save a first version of {key} before its cases");
            Error::not_found("UNKNOWN_PROMPT_KEY", message)
        };
        release::store::registry(&mut tx, &key).await?.ok_or_else(unsaved)?;
        let present = store::cases(&mut tx, &key).await?;
        let cases = cases.map(|new| if replace { new } else { Case::joined(present.clone(), new) });
        let upload = SuiteUpload { cases, policy, overwrite: true, ..SuiteUpload::of(&key) };
        let touched = Touched::by(&upload, &present, &store::policy(&mut tx, &key).await?);

        let (act, mut entries) = (self.act(by.user.as_str()), Vec::new());
        let is_admin = by.may(Permission::Administer);
        let pushed = self.store_suite(&mut tx, upload, is_admin, &act, &mut entries).await?;
        if !touched.is_empty() {
            sql("INSERT INTO suite_edits (prompt_key, number, edit_id, body)
                 SELECT $1, COUNT(*) + 1, $2, $3 FROM suite_edits WHERE prompt_key = $1")
            .bind(&key)
            .bind(act.id.as_str())
            .bind(to_body(&touched)?)
            .execute(&mut tx)
            .await?;
        }
        release::history::append(&mut tx, &self.log_key, &entries).await?;
        self.commit_and_publish(tx).await.map(|()| pushed)
    }

    pub async fn add_cases(
        &self,
        by: &Principal,
        key: &PromptKey,
        new: Vec<Case>,
    ) -> Result<PushedSuite> {
        self.edit_suite(by, SuiteEdit { cases: Some(new), ..SuiteEdit::of(key) }).await
    }

    pub async fn replace_cases(
        &self,
        by: &Principal,
        key: &PromptKey,
        new: Vec<Case>,
    ) -> Result<PushedSuite> {
        self.edit_suite(by, SuiteEdit { cases: Some(new), replace: true, ..SuiteEdit::of(key) })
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
        let view = self.package(by, id).await?;
        if !view.proof.verified {
            let message = "this package is not the one that was sealed";
            return Err(Error::unprocessable("PACKAGE_DAMAGED", message));
        }
        let (key, version) = {
            let descriptor = &view.package.descriptor;
            (&descriptor.prompt_key, &descriptor.prompt_version)
        };
        let registered = self.bundle(key, version).await?;
        let field = registered.bundle().and_then(|bundle| bundle.decision_field());
        // With checks of its own, a case needs no decision.
        let expected = asked.expected.as_deref().or(asked.expect.as_ref().map(|_| ""));
        let mut case = Case::from_package(&view.package, field, expected)
            .map_err(|why| Error::unprocessable("PACKAGE_UNUSABLE", why))?;
        case.expect = asked.expect.unwrap_or(case.expect);
        case.expect.validate()?;
        case.family = asked.family.map_or(case.family, |family| family.as_str().to_owned());
        self.add_cases(by, key, vec![case]).await
    }

    pub async fn suite_changes(&self, asked: &ChangesQuery) -> Result<SuiteChanges> {
        let (mut tx, key) = (self.database.read().await?, &asked.prompt_key);
        release::store::registry(&mut tx, key).await?.ok_or_else(|| Error::unknown_key(key))?;
        let (touched, last) = edits_after(&mut tx, key, asked.pulled.as_deref()).await?;
        Ok(SuiteChanges {
            cases: store::cases(&mut tx, key).await?,
            policy: store::policy(&mut tx, key).await?,
            touched,
            last_edit: last.or_else(|| asked.pulled.clone()),
        })
    }
}

/// Refuses a push that would undo an edit which its workspace has not pulled.
pub(super) async fn protect(tx: &mut Tx, upload: &SuiteUpload, present: &[Case]) -> Result<()> {
    let key = &upload.prompt_key;
    let (unseen, _) = edits_after(tx, key, upload.pulled.as_deref()).await?;
    if upload.overwrite || unseen.is_empty() {
        return Ok(());
    }
    let clash = unseen.clash(&Touched::by(upload, present, &store::policy(tx, key).await?));
    clash.map_or(Ok(()), |what| {
        let message = format!(
            "this push would undo what the console changed in the suite of {key}: {what}. \
             Run `promptgate pull` first, or push with --overwrite"
        );
        Err(Error::new(StatusCode::CONFLICT, "SUITE_CHANGED_ON_SERVER", message))
    })
}

/// What the later edits touched, and the id of the last. An unknown id has seen none of them.
async fn edits_after(
    tx: &mut Tx,
    key: &PromptKey,
    seen: Option<&str>,
) -> Result<(Touched, Option<String>)> {
    let query = sql("SELECT edit_id, body FROM suite_edits WHERE prompt_key = $1 AND number >
         (SELECT COALESCE(MAX(number), 0) FROM suite_edits WHERE prompt_key = $1 AND edit_id = $2)
         ORDER BY number");
    let edits: Vec<(String, String)> = query.bind(key).bind(seen).all(tx).await?;
    edits.into_iter().try_fold((Touched::default(), None), |(all, _), (id, body)| {
        Ok((all.and(from_body(&body)?), Some(id)))
    })
}
