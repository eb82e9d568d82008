//! The list of inspected packages, and one of them line by line.

use std::collections::HashMap;

use domain::access::Principal;
use domain::evidence::{Access, Stage};
use domain::input::blank_as_none;
use domain::inspection::{Check, Finding, Inspection, Outcome, Passage, Verdict, passages};
use domain::prompt::RulingResult;
use domain::{PromptKey, Timestamp, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::period::{Detail, Period, TOTAL};
use super::store::{self, Stored};
use crate::store::{Query, parsed, sql};
use crate::{Result, Services};

/// Past this many, only lines with findings are shown.
const LINES_SHOWN: usize = 3000;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct InspectionQuery {
    #[serde(deserialize_with = "blank_as_none")]
    pub from: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub to: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_version: Option<Version>,
    #[serde(deserialize_with = "blank_as_none")]
    pub verdict: Option<Verdict>,
    #[serde(deserialize_with = "blank_as_none")]
    pub check_code: Option<Check>,
    /// Of the check, or of the finding. Without it, both kinds of finding count.
    #[serde(deserialize_with = "blank_as_none")]
    pub outcome: Option<Outcome>,
    #[serde(deserialize_with = "blank_as_none")]
    pub block: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub entry: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub resource: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub minimum_action: Option<RulingResult>,
    /// From 0.
    pub page: Option<usize>,
    pub size: Option<usize>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct InspectedPage {
    pub total: i64,
    pub page: usize,
    pub size: usize,
    pub rows: Vec<InspectedRow>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectedRow {
    pub package_id: String,
    pub captured_at: Timestamp,
    pub prompt_key: String,
    pub prompt_version: String,
    pub stage: Stage,
    pub verdict: Verdict,
    pub mismatched_checks: Vec<Check>,
    pub unverifiable_checks: Vec<Check>,
}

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
    pub stored: Option<Stored>,
    /// Since the stored result.
    pub changes: Option<Changes>,
    pub history: Vec<Stored>,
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
pub struct Changes {
    pub verdict_changed: bool,
    pub appeared: Vec<Finding>,
    pub resolved: Vec<Finding>,
}

impl InspectionQuery {
    pub fn period(&self) -> Period {
        Period { from: self.from, to: self.to, prompt_key: self.prompt_key.clone() }
    }

    fn needs_findings(&self) -> bool {
        [&self.block, &self.entry, &self.resource].into_iter().any(Option::is_some)
            || (self.outcome.is_some() && self.check_code.is_none())
    }

    fn total(&self, ends: (Timestamp, Timestamp)) -> Query {
        if self.needs_findings() {
            return self.select("SELECT COUNT(*)", ends);
        }
        let detail = if self.prompt_version.is_some() { Detail::Versions } else { Detail::None };
        self.filter(self.period().counts(sql(TOTAL), ends, detail))
    }

    fn select(&self, columns: &'static str, ends: (Timestamp, Timestamp)) -> Query {
        self.filter(self.period().narrow(sql(columns).then(" FROM packages"), ends))
    }

    fn filter(&self, query: Query) -> Query {
        let mut query = query
            .and("version =", self.prompt_version.as_ref())
            .and("ruling =", self.minimum_action.map(|ruling| ruling.to_string()))
            .and("verdict =", self.verdict.map(|verdict| verdict.to_string()));
        if let Some(check) = self.check_code {
            let either =
                self.outcome.map_or([Outcome::Mismatch, Outcome::Unverifiable], |o| [o; 2]);
            let [one, other] = either.map(|outcome| store::pattern(check, outcome));
            query =
                query.push(" AND (outcomes LIKE", one).push(" OR outcomes LIKE", other).then(")");
        }
        if self.needs_findings() {
            query = (query.then(" AND leaf_index IN (SELECT leaf_index FROM findings WHERE TRUE"))
                .and("check_code =", self.check_code.map(|check| check.to_string()))
                .and("outcome =", self.outcome.map(|outcome| outcome.to_string()))
                .and("block =", self.block.clone())
                .and("entry =", self.entry.clone())
                .and("resource =", self.resource.clone())
                .then(")");
        }
        query
    }
}

impl Services {
    /// Newest first. The rows hold nothing of a request, so this is no read of evidence.
    pub async fn inspected_packages(&self, asked: &InspectionQuery) -> Result<InspectedPage> {
        let ends = asked.period().ends(self.now())?;
        let (page, size) = (asked.page.unwrap_or(0), asked.size.unwrap_or(20).clamp(1, 200));
        let mut tx = self.database.read().await?;
        let (total,) = asked.total(ends).one(&mut tx).await?;
        let columns =
            "SELECT package_id, captured_at, prompt_key, version, stage, verdict, outcomes";
        // Each is the order of the index that serves. They differ only while calls overlap.
        let query = asked.select(columns, ends).then(match (&asked.prompt_key, asked.verdict) {
            (Some(_), None) => " ORDER BY leaf_index DESC",
            _ => " ORDER BY captured_at DESC, leaf_index DESC",
        });
        // Without this, a search for what is rare would go on through all that is not.
        let skipped = page.saturating_mul(size);
        let left = usize::try_from(total).unwrap_or(0).saturating_sub(skipped);
        let query = query.push(" LIMIT", size.min(left)).push(" OFFSET", skipped);

        let mut rows = Vec::new();
        let found: Vec<(String, i64, String, String, String, String, String)> =
            query.all(&mut tx).await?;
        for (package_id, at, prompt_key, prompt_version, stage, verdict, outcomes) in found {
            let with = |wanted: Outcome| {
                let all = store::outcomes(&outcomes).filter(|(_, outcome)| *outcome == wanted);
                all.map(|(check, _)| check).collect()
            };
            rows.push(InspectedRow {
                package_id,
                captured_at: Timestamp::from_micros(at),
                prompt_key,
                prompt_version,
                stage: parsed(&stage)?,
                verdict: parsed(&verdict)?,
                mismatched_checks: with(Outcome::Mismatch),
                unverifiable_checks: with(Outcome::Unverifiable),
            });
        }
        Ok(InspectedPage { total, page, size, rows })
    }

    pub async fn inspection(&self, by: &Principal, package_id: &str) -> Result<InspectionView> {
        let subject = self.gather_one(package_id).await?;
        self.log_access(by, Access::Read, package_id.to_owned()).await?;
        let source = self.source_records(&subject).await;
        let verifier_error = source.as_ref().err().map(|error| error.message.clone());
        let fresh = self.examine(&subject, source.ok().flatten()).await;
        let index = subject.due.leaf_index;
        let history = store::history(&mut self.database.read().await?, index).await?;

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

fn changes(stored: &Inspection, fresh: &Inspection) -> Changes {
    let fresh = fresh.clone().without_quotes();
    let only_in = |one: &Inspection, other: &Inspection| {
        one.findings.iter().filter(|finding| !other.findings.contains(finding)).cloned().collect()
    };
    Changes {
        verdict_changed: stored.verdict != fresh.verdict,
        appeared: only_in(&fresh, stored),
        resolved: only_in(stored, &fresh),
    }
}
