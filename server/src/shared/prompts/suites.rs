//! Changing what a key is measured by. Whoever is being measured may add to it, never soften it.

use std::collections::HashSet;

use domain::access::Principal;
use domain::evaluation::{Case, EditedParts, Policy, Suite, SuiteUpload};
use domain::push::{PushOutcome, PushedSuite};
use domain::release::{Act, Action, Entry};
use domain::{InputError, PromptKey};

use super::Prompts;
use crate::platform::{Error, Result};
use crate::store::{self, Tx};

/// Who changes suites, and the history entries that they must then append.
pub(crate) struct SuiteAuthor<'a> {
    pub act: &'a Act,
    pub is_admin: bool,
    pub entries: Vec<Entry>,
}

impl Prompts {
    pub async fn suite(&self, by: &Principal, key: &PromptKey) -> Result<SuiteUpload> {
        by.require_sight(key)?;
        let mut tx = self.database.read().await?;
        store::releases::require(&mut tx, key).await?;
        let (cases, policy) =
            (store::suites::cases(&mut tx, key).await?, store::suites::policy(&mut tx, key).await?);
        Ok(SuiteUpload { cases: Some(cases), policy: Some(policy), ..SuiteUpload::of(key) })
    }

    /// The caller holds the key's lock.
    pub(crate) async fn store_suite(
        &self,
        tx: &mut Tx,
        mut upload: SuiteUpload,
        by: &mut SuiteAuthor<'_>,
    ) -> Result<PushedSuite> {
        let key = &upload.prompt_key;
        let earlier = store::suites::cases(tx, key).await?;
        protect(tx, &upload, &earlier).await?;
        upload.cases.iter_mut().for_each(|cases| Case::inherit(cases, &earlier));
        // A workspace may still have what an erasure removed.
        let erased: HashSet<String> =
            store::copies::erased_packages(tx).await?.into_iter().collect();
        let is_erased = |case: &Case| case.package.as_ref().is_some_and(|id| erased.contains(id));
        let suite = upload
            .cases
            .map(|cases| cases.into_iter().filter(|case| !is_erased(case)).collect())
            .map(|cases| Suite::new(cases, &self.settings.limits))
            .transpose()
            .map_err(|error| error.in_file(format!("the suite of {key}")))?;

        let mut pushed = PushedSuite {
            prompt_key: key.clone(),
            case_count: suite.as_ref().map_or(earlier.len(), |suite| suite.cases().len()),
            removed_cases: suite.as_ref().map_or(0, |suite| suite.lost_from(&earlier)),
            cases: PushOutcome::Unchanged,
            policy: PushOutcome::Unchanged,
        };
        if let Some(suite) = &suite {
            pushed.cases = replace_cases(tx, key, suite, &earlier, by).await?;
        }
        if let Some(policy) = &upload.policy {
            pushed.policy = self.replace_policy(tx, key, policy, by).await?;
        }
        Ok(pushed)
    }

    async fn replace_policy(
        &self,
        tx: &mut Tx,
        key: &PromptKey,
        policy: &Policy,
        by: &mut SuiteAuthor<'_>,
    ) -> Result<PushOutcome> {
        policy
            .validate()
            .map_err(|error: InputError| error.in_file(format!("the policy of {key}")))?;
        let present = store::suites::policy(tx, key).await?;
        let changes = policy.changes_from(&present).join(", ");
        if changes.is_empty() {
            if by.is_admin {
                self.withdraw_policy(tx, key, by.act).await?;
            }
            if policy.columns == present.columns {
                return Ok(PushOutcome::Unchanged);
            }
            // Column names are not a rule, so changing them needs no admin.
            let renamed = Policy { columns: policy.columns.clone(), ..present };
            store::suites::put_policy(tx, key, &renamed).await?;
            by.entries.push(Entry::new(key, Action::ChangePolicy, by.act, "the names of columns"));
            return Ok(PushOutcome::Updated);
        }
        if !by.is_admin {
            return Err(needs_admin(format!(
                "this push would change the policy of {key} ({changes})"
            )));
        }
        if self.hold_policy(tx, key, policy, by.act, &mut by.entries).await? {
            return Ok(PushOutcome::Pending);
        }
        store::suites::put_policy(tx, key, policy).await?;
        by.entries.push(Entry::new(key, Action::ChangePolicy, by.act, &changes));
        Ok(PushOutcome::Updated)
    }
}

async fn replace_cases(
    tx: &mut Tx,
    key: &PromptKey,
    suite: &Suite,
    earlier: &[Case],
    by: &mut SuiteAuthor<'_>,
) -> Result<PushOutcome> {
    if store::suites::suite_hash(tx, key).await? == Some(suite.hash()) {
        // The hash leaves out whether the variables are cells, and a run must know.
        let cells = |cases: &[Case]| cases.iter().filter(|case| case.cells).count();
        if cells(suite.cases()) != cells(earlier) {
            store::suites::put_suite(tx, key, suite).await?;
        }
        return Ok(PushOutcome::Unchanged);
    }
    let lost = suite.lost_from(earlier);
    if lost > 0 && !by.is_admin {
        return Err(needs_admin(format!(
            "this push would alter or remove {lost} case(s) of {key}"
        )));
    }
    let added = suite.cases().len() + lost - earlier.len();
    let change =
        format!("{added} added, {lost} removed; the suite is now {}", suite.hash().short());
    store::suites::put_suite(tx, key, suite).await?;
    by.entries.push(Entry::new(key, Action::ChangeSuite, by.act, &change));
    Ok(if earlier.is_empty() { PushOutcome::Created } else { PushOutcome::Updated })
}

fn needs_admin(what: String) -> Error {
    Error::forbidden("ADMIN_REQUIRED", format!("{what}, which takes an admin"))
}

/// Refuses a push that would undo an edit which its workspace has not pulled.
pub(super) async fn protect(tx: &mut Tx, upload: &SuiteUpload, present: &[Case]) -> Result<()> {
    let key = &upload.prompt_key;
    let (unseen, _) = store::suites::edits_after(tx, key, upload.pulled.as_deref()).await?;
    if upload.overwrite || unseen.is_empty() {
        return Ok(());
    }
    let clash =
        unseen.clash(&EditedParts::by(upload, present, &store::suites::policy(tx, key).await?));
    clash.map_or(Ok(()), |what| {
        let message = format!(
            "this push would undo what the console changed in the suite of {key}: {what}. \
             Run `promptgate pull` first, or `promptgate push --overwrite`"
        );
        Err(Error::conflict("SUITE_CHANGED_ON_SERVER", message))
    })
}
