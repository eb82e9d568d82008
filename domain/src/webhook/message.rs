//! A notification as a sentence, and as the body of a request.

use engine::text::excerpt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Notification, WebhookEvent};
use crate::{Timestamp, Version};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Standard,
    /// For the incoming webhook of a chat.
    Slack,
}

impl Notification {
    /// `url` is the console's page for it.
    pub fn body(&self, format: Format, at: Timestamp, url: Option<&str>) -> Value {
        let summary = self.summary();
        match format {
            Format::Standard => {
                let mut data = json!(self);
                data["summary"] = summary.into();
                data["url"] = url.into();
                json!({ "type": self.kind(), "timestamp": at, "data": data })
            }
            Format::Slack => {
                let lines = [summary.as_str()].into_iter().chain(url).map(inert);
                let text = lines.collect::<Vec<_>>().join("\n");
                json!({ "text": text, "mrkdwn": false, "unfurl_links": false })
            }
        }
    }

    /// One line, so that a reason cannot pose as a second message.
    pub fn summary(&self) -> String {
        let scope = self.registry_scope.as_ref().filter(|scope| !scope.is_global());
        let scope = scope.map(|scope| format!(" in {scope}")).unwrap_or_default();
        let line = format!("{}{scope}: {}", self.prompt_key, self.sentence());
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn sentence(&self) -> String {
        let version = self.prompt_version.as_ref().map_or("", Version::as_str);
        match &self.event {
            WebhookEvent::Transition {
                actor,
                previous_release_status: from,
                target_release_status: to,
                canary_percent,
                waived,
                reason,
                ..
            } => {
                let share = canary_percent.map(|share| format!(" {share}")).unwrap_or_default();
                let waived = if waived.is_empty() {
                    String::new()
                } else {
                    format!(", with {} waived", waived.join(", "))
                };
                let reason = quoted(reason);
                format!("{actor} moved {version} from {from} to {to}{share}{waived}.{reason}")
            }
            WebhookEvent::Rollback { actor, to_version, emergency, reason, .. } => {
                let to = to_version.as_ref().map_or("", Version::as_str);
                let how = if *emergency { " in an emergency" } else { "" };
                format!("{actor} rolled {version} back to {to}{how}.{}", quoted(reason))
            }
            WebhookEvent::ApprovalWanted { actor, subject, in_effect, reason, .. } => {
                let wanted = if *in_effect { "review" } else { "approve" };
                format!("{actor} needs a second person to {wanted} {subject}.{}", quoted(reason))
            }
            WebhookEvent::ApprovalDecided { actor, subject, approved, reason, .. } => {
                let verdict = if *approved { "approved" } else { "rejected" };
                format!("{actor} {verdict} {subject}.{}", quoted(reason))
            }
            WebhookEvent::GuardAlarm { metric, canary, live } => format!(
                "the guard stopped {version} ({metric}): {} of {} failed, against {} of {} on the \
                 live version.",
                canary.failures, canary.requests, live.failures, live.requests
            ),
            WebhookEvent::RolloutNeedsPerson { why } => {
                format!("the rollout of {version} needs a person. {why}")
            }
            WebhookEvent::QualityRegression { monitor, base_version, pairs, won, lost } => format!(
                "{version} answers worse than {base_version}: on `{monitor}` it lost {lost} and won {won} of {pairs} pairs."
            ),
            WebhookEvent::QualityFell { why, .. } => {
                format!("the live version {version} does worse than it did. {why}")
            }
            WebhookEvent::EvaluationFailed { cases, passed, shortfalls, .. } => format!(
                "the evaluation of {version} failed, with {passed} of {cases} cases passed. {}",
                shortfalls.join("; ")
            ),
            WebhookEvent::InspectionFailed { inspected, failed, check_codes, .. } => format!(
                "{failed} of {inspected} packages of {version} failed inspection: {}.",
                check_codes.join(", ")
            ),
        }
    }
}

fn quoted(reason: &str) -> String {
    if reason.is_empty() {
        String::new()
    } else {
        format!(" Reason: “{}”", excerpt(reason, 300))
    }
}

/// Slack reads `<…>` as a mention or a link. Chats that copy its format also read a bare `@all`
/// and Markdown links, which a zero-width space breaks up.
fn inert(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    escaped.replace('@', "@\u{200b}").replace("](", "]\u{200b}(")
}
