//! Settings that name something which does not exist, and so do nothing.
//! They are no errors, since a prompt may be pushed later.

use domain::PromptKey;

use super::{ActiveVersions, Settings};

impl Settings {
    pub fn warnings(&self, prompts: &[PromptKey]) -> Vec<String> {
        let providers: Vec<&str> = self.providers.keys().map(String::as_str).collect();
        let priced = self.prices.providers().map(String::as_str);
        let active = match &self.active {
            Some(ActiveVersions::ByKey(versions)) => {
                versions.keys().map(PromptKey::as_str).collect()
            }
            _ => Vec::new(),
        };
        [
            self.evidence_warnings(prompts),
            unknown("prices", priced, ("provider", &providers), "no call gets its prices"),
            unknown("active", active, ("prompt", &names(prompts)), "its version is never served"),
        ]
        .concat()
    }

    pub fn evidence_warnings(&self, prompts: &[PromptKey]) -> Vec<String> {
        let (listed, effect) =
            (names(&self.evidence.hashes_only), "it keeps no text from being stored");
        unknown("evidence.hashes-only", listed, ("prompt", &names(prompts)), effect)
    }
}

fn names(keys: &[PromptKey]) -> Vec<&str> {
    keys.iter().map(PromptKey::as_str).collect()
}

fn unknown<'a>(
    setting: &str,
    named: impl IntoIterator<Item = &'a str>,
    (kind, known): (&str, &[&str]),
    effect: &str,
) -> Vec<String> {
    let warning = |name: &str| {
        let meant = known.iter().copied().find(|known| known.eq_ignore_ascii_case(name));
        let hint = meant.map_or_else(String::new, |meant| format!("; did you mean `{meant}`?"));
        format!("{setting}: there is no {kind} `{name}`, so {effect}{hint}")
    };
    named.into_iter().filter(|name| !known.contains(name)).map(warning).collect()
}
