//! Tells webhooks of failed inspections: once for each version in a batch.

use std::collections::{BTreeMap, BTreeSet};

use domain::inspection::{Inspection, Verdict};
use domain::webhook::{Notification, WebhookEvent};

use crate::store::DuePackage;

const IDS_NAMED: usize = 5;

pub(super) fn of(saved: &[(&DuePackage, &Inspection)]) -> Vec<Notification> {
    let mut versions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (due, found) in saved {
        versions.entry((&due.prompt_key, &due.version)).or_default().push((due, found));
    }
    let mut notices = Vec::new();
    for ((key, version), all) in versions {
        let failed: Vec<_> =
            all.iter().filter(|(_, found)| found.verdict == Verdict::Fail).collect();
        let (Ok(key), Ok(version), false) = (key.parse(), version.parse(), failed.is_empty())
        else {
            continue;
        };
        let tallies = failed.iter().flat_map(|(_, found)| &found.checks);
        let checks: BTreeSet<_> =
            tallies.filter(|it| it.mismatched > 0).map(|it| it.check_code).collect();
        let event = WebhookEvent::InspectionFailed {
            inspected: all.len(),
            failed: failed.len(),
            check_codes: checks.iter().map(ToString::to_string).collect(),
            package_ids: failed
                .iter()
                .take(IDS_NAMED)
                .map(|(due, _)| due.package_id.clone())
                .collect(),
        };
        notices.push(Notification::new(&key, None, &version, event));
    }
    notices
}
