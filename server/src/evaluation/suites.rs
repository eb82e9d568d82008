//! Changing what a key is measured by. Whoever is being measured may add to it, never soften it.

use axum::http::StatusCode;
use domain::bundle::{PushOutcome, PushedSuite};
use domain::evaluation::{Case, Policy, Suite, SuiteUpload};
use domain::release::{Act, Action, Entry};
use domain::{InputError, PromptKey};

use super::{edits, store};
use crate::store::Tx;
use crate::{Error, Result, Services, release};

impl Services {
    pub async fn suite(&self, key: &PromptKey) -> Result<SuiteUpload> {
        let mut tx = self.database.read().await?;
        release::store::registry(&mut tx, key).await?.ok_or_else(|| Error::unknown_key(key))?;
        let (cases, policy) =
            (store::cases(&mut tx, key).await?, store::policy(&mut tx, key).await?);
        Ok(SuiteUpload { cases: Some(cases), policy: Some(policy), ..SuiteUpload::of(key) })
    }

    /// The caller holds the key's lock, and appends `entries` to the history.
    pub(crate) async fn store_suite(
        &self,
        tx: &mut Tx,
        upload: SuiteUpload,
        is_admin: bool,
        act: &Act,
        entries: &mut Vec<Entry>,
    ) -> Result<PushedSuite> {
        let key = &upload.prompt_key;
        let earlier = store::cases(tx, key).await?;
        edits::protect(tx, &upload, &earlier).await?;
        let suite = upload
            .cases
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
            pushed.cases = replace_cases(tx, key, suite, &earlier, is_admin, act, entries).await?;
        }
        if let Some(policy) = &upload.policy {
            pushed.policy = replace_policy(self, tx, key, policy, is_admin, act, entries).await?;
        }
        Ok(pushed)
    }
}

async fn replace_cases(
    tx: &mut Tx,
    key: &PromptKey,
    suite: &Suite,
    earlier: &[Case],
    is_admin: bool,
    act: &Act,
    entries: &mut Vec<Entry>,
) -> Result<PushOutcome> {
    if store::suite_hash(tx, key).await? == Some(suite.hash()) {
        return Ok(PushOutcome::Unchanged);
    }
    let lost = suite.lost_from(earlier);
    if lost > 0 && !is_admin {
        return Err(needs_admin(format!(
            "this push would alter or remove {lost} case(s) of {key}"
        )));
    }
    let added = suite.cases().len() + lost - earlier.len();
    let change =
        format!("{added} added, {lost} removed; the suite is now {}", suite.hash().short());
    store::put_suite(tx, key, suite).await?;
    entries.push(Entry::new(key, Action::ChangeSuite, act, &change));
    Ok(if earlier.is_empty() { PushOutcome::Created } else { PushOutcome::Updated })
}

async fn replace_policy(
    services: &Services,
    tx: &mut Tx,
    key: &PromptKey,
    policy: &Policy,
    is_admin: bool,
    act: &Act,
    entries: &mut Vec<Entry>,
) -> Result<PushOutcome> {
    policy.validate().map_err(|error: InputError| error.in_file(format!("the policy of {key}")))?;
    let changes = policy.changes_from(&store::policy(tx, key).await?).join(", ");
    if changes.is_empty() {
        if is_admin {
            services.withdraw_policy(tx, key, act).await?;
        }
        return Ok(PushOutcome::Unchanged);
    }
    if !is_admin {
        return Err(needs_admin(format!("this push would change the policy of {key} ({changes})")));
    }
    if services.hold_policy(tx, key, policy, act, entries).await? {
        return Ok(PushOutcome::Pending);
    }
    store::put_policy(tx, key, policy).await?;
    entries.push(Entry::new(key, Action::ChangePolicy, act, &changes));
    Ok(PushOutcome::Updated)
}

fn needs_admin(what: String) -> Error {
    Error::new(StatusCode::FORBIDDEN, "ADMIN_REQUIRED", format!("{what}, which takes an admin"))
}
