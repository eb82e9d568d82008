//! The `contexa:` block, which sets our values under Contexa's names.

use domain::InputError;
use serde_json::Value;

use super::effective::leaves;

/// Contexa's prefix, our prefix, and the keys below them that are spelt alike.
const SAME_KEYS: [(&str, &str, &[&str]); 7] = [
    (
        "security.tiered.prompt-bundle.",
        "",
        &["active", "selector", "shadow.sample-percent", "shadow.daily-call-cap"],
    ),
    ("security.tiered.prompt-runtime.", "", &["budget-enforcement"]),
    ("security.zerotrust.minimum-action.", "minimum-action.", &["mode"]),
    (
        "security.zerotrust.minimum-action.",
        "minimum-action.rules.",
        &[
            "identity.enabled",
            "identity.min-deviations",
            "identity.min-resource-class",
            "new-device-export.enabled",
            "policy-satisfaction.enabled",
            "policy-satisfaction.action",
        ],
    ),
    (
        "prompt-inspection.",
        "inspection.",
        &["enabled", "interval", "initial-delay", "batch-size", "sample-percent"],
    ),
    (
        "pqa.oss.sealed-evidence.",
        "evidence.",
        &["capture-enabled", "sample-percent", "full-capture-after-change"],
    ),
    (
        "pqa.oss.sealed-evidence.retention.",
        "evidence.retention.",
        &["enabled", "period", "clean-period", "cleanup-cron"],
    ),
];

/// Our dotted keys, each with the value that the block gives it.
pub(super) fn translate(block: &Value) -> Result<Vec<(String, Value)>, InputError> {
    let (mut ours, mut last_word) = (Vec::new(), Vec::new());
    // Flattening first also reads Spring's dotted spelling of the same keys.
    let is_set = |value: &Value| !value.is_null() && !value.is_object();
    for (key, value) in leaves("", block.clone()).into_iter().filter(|(_, value)| is_set(value)) {
        match (key.as_str(), value.to_string().trim_matches('"')) {
            (_, "") | ("prompt.governance.enabled", "true") | ("enterprise.enabled", "false") => {}
            ("prompt.governance.enabled", _) => {
                return Err(InputError::new(
                    "contexa.prompt.governance.enabled: the gate cannot be switched off",
                ));
            }
            ("enterprise.enabled", "true") => {
                last_word = ["evidence.capture-enabled", "inspection.enabled"]
                    .map(|key| (key.into(), false.into()))
                    .into();
            }
            _ => {
                let renamed = SAME_KEYS.iter().find_map(|(theirs, our_prefix, keys)| {
                    key.strip_prefix(theirs)
                        .filter(|rest| keys.contains(rest))
                        .map(|rest| format!("{our_prefix}{rest}"))
                });
                let unknown = || InputError::new(format!("unknown key `contexa.{key}`"));
                ours.push((renamed.ok_or_else(unknown)?, value));
            }
        }
    }
    ours.extend(last_word);
    Ok(ours)
}
