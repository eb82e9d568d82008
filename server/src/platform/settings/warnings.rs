//! Settings that name something which does not exist.
//! They are no errors, since a prompt may be pushed later.

use domain::PromptKey;
use engine::text::quoted_list;

use super::Settings;
use super::hashes_only::may_mean;
use super::sections::ActiveVersions;

impl Settings {
    pub fn warnings(&self, prompts: &[PromptKey]) -> Vec<String> {
        let providers: Vec<&str> = self.providers.keys().map(String::as_str).collect();
        let is_known = |name: &&str| providers.iter().any(|it| it.eq_ignore_ascii_case(name));
        let priced = self.prices.providers().map(String::as_str).filter(|name| !is_known(name));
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
        let warning = |entry: &PromptKey| {
            let meant = prompts.iter().filter(|key| may_mean(entry, key));
            let meant = quoted_list(meant.take(20).map(PromptKey::as_str));
            let effect = match meant.as_str() {
                "" => "so it keeps no text from being stored".to_owned(),
                meant => format!("so it is taken to mean {meant}"),
            };
            format!("evidence.hashes-only: there is no prompt `{entry}`, {effect}")
        };
        let listed = self.evidence.hashes_only.iter();
        listed.filter(|entry| !prompts.contains(entry)).map(warning).collect()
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
