//! The list of inspected packages, and one of them line by line.

use std::collections::HashMap;

use domain::access::{Permission, Principal};
use domain::evidence::AccessKind;
use domain::inspection::{Finding, Inspection, Passage, passages};
use schemars::JsonSchema;
use serde::Serialize;

use super::Inspector;
use crate::platform::Result;
use crate::store::{self, InspectedPage, InspectionQuery, Overview, Period, SavedInspection};

/// Past this many, only lines with findings are shown.
const LINES_SHOWN: usize = 3000;

/// A fresh inspection, which is not saved, beside the stored ones.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectionView {
    pub package_id: String,
    pub prompt_key: String,
    pub prompt_version: String,
    #[serde(flatten)]
    pub fresh: Inspection,
    /// Why the bundle's verifier gave no answer just now.
    pub verifier_error: Option<String>,
    pub lines: Vec<Line>,
    pub lines_left_out: usize,
    pub unplaced_findings: Vec<Finding>,
    pub stored: Option<SavedInspection>,
    /// Since the stored result.
    pub changes: Option<InspectionChanges>,
    pub history: Vec<SavedInspection>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub message_index: usize,
    pub role: String,
    pub line_number: usize,
    pub text: String,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectionChanges {
    pub verdict_changed: bool,
    pub appeared: Vec<Finding>,
    pub resolved: Vec<Finding>,
}

impl Inspector {
    pub async fn inspection_overview(&self, by: &Principal, period: &Period) -> Result<Overview> {
        // A resource's name is an application's, and may be a user's.
        let (period, text) = (period.seen_by(by)?, by.reach(Permission::ReadText).in_every_scope());
        let (mut tx, enabled) = (self.database.read().await?, self.settings.inspection.enabled);
        store::overview::overview(&mut tx, &period, self.clock.now(), &text, enabled).await
    }

    /// The rows hold nothing of a request, so this is no read of evidence.
    pub async fn inspected_packages(
        &self,
        by: &Principal,
        asked: &InspectionQuery,
    ) -> Result<InspectedPage> {
        let mut reach = asked.period().seen_by(by)?.reach;
        if asked.resource.is_some() {
            reach = by.reach(Permission::ReadText).in_every_scope();
        }
        let asked = InspectionQuery { reach, ..asked.clone() };
        store::inspected::inspected(&mut self.database.read().await?, &asked, self.clock.now())
            .await
    }

    pub async fn inspection(&self, by: &Principal, package_id: &str) -> Result<InspectionView> {
        let subject = self.gather_one(package_id).await?;
        let (key, scope) =
            (store::parsed(&subject.due.prompt_key)?, store::parsed(&subject.due.scope)?);
        by.authorize(Permission::ReadText, Some(&key), Some(&scope))?;
        self.log.log_access(by, AccessKind::Read, package_id.to_owned()).await?;
        let source = self.source_records(&subject).await;
        let verifier_error = source.as_ref().err().map(|error| error.message.clone());
        let fresh = self.examine(&subject, source.ok().flatten()).await?;
        let index = subject.due.leaf_index;
        let history = store::inspections::history(&mut self.database.read().await?, index).await?;

        let content = subject.package.as_ref().and_then(|package| package.content.as_ref());
        let sent = content.map(|content| passages(&content.request)).unwrap_or_default();
        let (lines, lines_left_out, unplaced_findings) = place(&sent, &fresh.findings);
        Ok(InspectionView {
            package_id: subject.due.package_id,
            prompt_key: subject.due.prompt_key,
            prompt_version: subject.due.version,
            changes: history.first().map(|stored| changes(&stored.inspection, &fresh)),
            stored: history.first().cloned(),
            fresh,
            verifier_error,
            lines,
            lines_left_out,
            unplaced_findings,
            history,
        })
    }
}

/// The lines to show, how many more there are, and the findings that belong to none.
fn place(sent: &[Passage], findings: &[Finding]) -> (Vec<Line>, usize, Vec<Finding>) {
    let spot = |finding: &Finding| finding.message_index.zip(finding.line_number);
    let mut waiting: HashMap<Option<(usize, usize)>, Vec<Finding>> = HashMap::new();
    findings.iter().for_each(|it| waiting.entry(spot(it)).or_default().push(it.clone()));

    let (mut lines, mut left_out) = (Vec::new(), 0);
    for (message_index, Passage { role, text }) in sent.iter().enumerate() {
        let mut numbered = (1..).zip(text.split('\n')).peekable();
        while let Some((line_number, text)) = numbered.next() {
            let findings = waiting.remove(&Some((message_index, line_number))).unwrap_or_default();
            let after_last = text.is_empty() && numbered.peek().is_none();
            if findings.is_empty() && (after_last || lines.len() >= LINES_SHOWN) {
                left_out += usize::from(!after_last);
                continue;
            }
            let (role, text) = (role.clone(), text.to_owned());
            lines.push(Line { message_index, role, line_number, text, findings });
        }
    }
    let unplaced = findings.iter().filter(|finding| waiting.contains_key(&spot(finding)));
    (lines, left_out, unplaced.cloned().collect())
}

fn changes(stored: &Inspection, fresh: &Inspection) -> InspectionChanges {
    let fresh = fresh.clone().without_quotes();
    let only_in = |one: &Inspection, other: &Inspection| {
        one.findings.iter().filter(|finding| !other.findings.contains(finding)).cloned().collect()
    };
    InspectionChanges {
        verdict_changed: stored.verdict != fresh.verdict,
        appeared: only_in(&fresh, stored),
        resolved: only_in(stored, &fresh),
    }
}
