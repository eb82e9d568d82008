//! SECRET_EXPOSURE: credentials, known by the shapes that their issuers give them.

use std::sync::LazyLock;

use engine::text::{fixed_pattern, head};
use regex::Regex;

use super::result::Findings;
use super::{Check, MASKED, Passage};

static SHAPES: LazyLock<[(&str, Regex); 9]> = LazyLock::new(|| {
    [
        ("a private key", r"-----BEGIN [A-Z ]*PRIVATE KEY"),
        ("an AWS access key", r"(?-u:\b)A[KS]IA[A-Z0-9]{16}(?-u:\b)"),
        ("a GitHub token", r"(?:gh[pousr]_|github_pat_)[A-Za-z0-9_]{30,}"),
        ("a Slack token", r"xox[abprs]-[0-9]+-[A-Za-z0-9-]{10,}"),
        ("a Google API key", r"AIza[A-Za-z0-9_-]{35}"),
        // A long run with a digit or a capital, or `sk-internationalization` would be a key.
        ("an API key", r"(?-u:\b)(?:sk-|[sr]k_live_)[A-Za-z0-9_-]{0,100}[A-Z0-9][A-Za-z0-9]{15}"),
        ("a promptgate token", r"pgt_[A-Za-z0-9_-]{40,}"),
        ("a signed web token", r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,}"),
        (
            "a password or bearer token",
            r#"://[^ \n/:@"<]+:[^ \n/@"<${*]{4,}@[A-Za-z0-9]|[Bb]earer [A-Za-z0-9._~+/-]{32,}"#,
        ),
    ]
    .map(|(what, shape)| (what, fixed_pattern(shape)))
});

pub(super) fn check(sent: &[Passage], is_masked: bool, report: &mut Findings) {
    for (index, Passage { text, .. }) in sent.iter().enumerate() {
        let present: Vec<_> = SHAPES.iter().filter(|(_, shape)| shape.is_match(text)).collect();
        if present.is_empty() {
            // A mask may have taken a credential along, as with the password in a URL.
            match is_masked {
                true => _ = report.unverifiable(Check::SecretExposure, MASKED),
                false => report.matched(Check::SecretExposure),
            }
            continue;
        }
        report.message = index;
        for (number, line) in (1..).zip(text.split('\n')) {
            let first = present.iter().find_map(|(what, shape)| Some((what, shape.find(line)?)));
            let Some((what, secret)) = first else { continue };
            let masked = format!("{}…", head(secret.as_str(), 4));
            let why = format!("the line holds what looks like {what}");
            report.mismatch(Check::SecretExposure, &why).on_line(number).actual(masked.as_str());
        }
    }
}
