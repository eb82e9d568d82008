use std::collections::BTreeMap;

use domain::evaluation::{Policy, Suite, SuiteUpload};
use domain::{InputError, PromptKey};

use super::{Workspace, stem};

const SUITES: &str = "prompts/suites";

#[derive(Default)]
struct SuiteFiles {
    cases: Option<String>,
    policy: Option<String>,
}

impl Workspace {
    /// Every key's cases and policy, read and checked.
    pub fn suites(&self) -> Result<Vec<SuiteUpload>, InputError> {
        self.suite_files()?.into_iter().map(|(key, files)| self.read_suite(key, &files)).collect()
    }

    fn suite_files(&self) -> Result<BTreeMap<PromptKey, SuiteFiles>, InputError> {
        let mut found: BTreeMap<PromptKey, SuiteFiles> = BTreeMap::new();
        for name in self.list(SUITES)? {
            let path = format!("{SUITES}/{name}");
            let cases =
                ["jsonl", "csv", "tsv"].into_iter().find_map(|extension| stem(&name, extension));
            let Some(key) = cases.or_else(|| stem(&name, "yaml")).or_else(|| stem(&name, "yml"))
            else {
                continue;
            };
            let files = found
                .entry(key.parse().map_err(|error| InputError::new(error).in_file(&path))?)
                .or_default();
            let slot = if cases.is_some() { &mut files.cases } else { &mut files.policy };
            if let Some(other) = slot.replace(path.clone()) {
                return Err(InputError::new(format!(
                    "{other} is for the same key; keep one of the two"
                ))
                .in_file(path));
            }
        }
        Ok(found)
    }

    fn read_suite(
        &self,
        prompt_key: PromptKey,
        files: &SuiteFiles,
    ) -> Result<SuiteUpload, InputError> {
        let read_policy = |path: &String| {
            Policy::from_yaml(&self.read(path)?).map_err(|error| error.in_file(path))
        };
        let policy = files.policy.as_ref().map(read_policy).transpose()?;
        let read_cases = |path: &String| {
            let (text, limits) = (self.read(path)?, &self.settings.limits);
            let suite = match stem(path, "jsonl") {
                Some(_) => Suite::from_json_lines(&text, limits),
                None => Suite::from_csv(&text, &policy.clone().unwrap_or_default(), limits),
            };
            suite.map(Suite::into_cases).map_err(|error| error.in_file(path))
        };
        Ok(SuiteUpload {
            prompt_key,
            cases: files.cases.as_ref().map(read_cases).transpose()?,
            policy,
        })
    }
}
