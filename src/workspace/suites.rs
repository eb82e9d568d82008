use std::collections::BTreeMap;

use domain::evaluation::{Case, Policy, SUITE_EXTENSIONS, Suite, SuiteUpload, read_cases};
use domain::{InputError, PromptKey};

use super::{Workspace, stem};

pub(super) const SUITES: &str = "prompts/suites";
/// Ends the name of the file that `pull` writes beside a table.
pub(super) const PULLED: &str = ".pulled.jsonl";

const UNREAD_FORMATS: [&str; 7] = ["xls", "xlsm", "xlsb", "ods", "numbers", "json", "ndjson"];

#[derive(Default)]
pub(super) struct SuiteFiles {
    pub cases: Option<String>,
    pub pulled: Option<String>,
    pub policy: Option<String>,
}

impl Workspace {
    /// Every key's cases and policy, read and checked.
    pub fn suites(&self) -> Result<Vec<SuiteUpload>, InputError> {
        let mut pulled = self.pulled_edits()?;
        let read = |(key, files): (PromptKey, SuiteFiles)| {
            Ok(SuiteUpload { pulled: pulled.remove(&key), ..self.read_suite(&key, &files)? })
        };
        self.suite_files()?.into_iter().map(read).collect()
    }

    pub fn suite(&self, key: &PromptKey) -> Result<SuiteUpload, InputError> {
        self.read_suite(key, &self.suite_files()?.remove(key).unwrap_or_default())
    }

    fn read_suite(&self, key: &PromptKey, files: &SuiteFiles) -> Result<SuiteUpload, InputError> {
        let policy = self.read_policy(files)?;
        let cases = self.read_cases(files, &policy.clone().unwrap_or_default())?;
        Ok(SuiteUpload { cases, policy, ..SuiteUpload::of(key) })
    }

    pub(super) fn suite_files(&self) -> Result<BTreeMap<PromptKey, SuiteFiles>, InputError> {
        let mut found: BTreeMap<PromptKey, SuiteFiles> = BTreeMap::new();
        let names = self.list(SUITES)?;
        for name in &names {
            let path = format!("{SUITES}/{name}");
            let with = |endings: &[&str]| endings.iter().find_map(|ending| stem(name, ending));
            let (pulled, cases) = (name.strip_suffix(PULLED), with(&SUITE_EXTENSIONS));
            let Some(key) = pulled.or(cases).or_else(|| with(&["yaml", "yml"])) else { continue };
            let key = key.parse().map_err(|error| InputError::new(error).in_file(&path))?;
            let files = found.entry(key).or_default();
            let slot = match (pulled, cases) {
                (Some(_), _) => &mut files.pulled,
                (None, Some(_)) => &mut files.cases,
                (None, None) => &mut files.policy,
            };
            if let Some(other) = slot.replace(path.clone()) {
                let message = format!("{other} is for the same key; keep one of the two");
                return Err(InputError::new(message).in_file(path));
            }
        }
        // A suite in another format must not pass for no suite.
        let lacks_cases = |key: &PromptKey| {
            self.has(&format!("prompts/{key}.md"))
                && found.get(key).is_none_or(|it| it.cases.is_none())
        };
        let is_unread = |name: &&String| {
            let key = UNREAD_FORMATS.iter().find_map(|ending| stem(name, ending));
            key.and_then(|key| key.parse().ok()).is_some_and(|key| lacks_cases(&key))
        };
        if let Some(name) = names.iter().find(|name| *name != "pulled.json" && is_unread(name)) {
            let message = "this format is not read; save the suite as .xlsx, .csv or .jsonl";
            return Err(InputError::new(message).in_file(format!("{SUITES}/{name}")));
        }
        Ok(found)
    }

    pub(super) fn read_policy(&self, files: &SuiteFiles) -> Result<Option<Policy>, InputError> {
        let read =
            |path: &String| Policy::from_yaml(&self.read(path)?).map_err(|e| e.in_file(path));
        files.policy.as_ref().map(read).transpose()
    }

    fn read_cases(
        &self,
        files: &SuiteFiles,
        policy: &Policy,
    ) -> Result<Option<Vec<Case>>, InputError> {
        let Some(first) = files.cases.as_ref().or(files.pulled.as_ref()) else { return Ok(None) };
        let check =
            |rows, path| Suite::from_rows(rows, &self.settings.limits).map_err(|e| e.in_file(path));
        let mut cases = Vec::new();
        for path in files.cases.iter().chain(&files.pulled) {
            let rows = read_cases(path, &self.read_bytes(path)?, policy)?;
            if !rows.is_empty() {
                cases.extend(check(rows, path)?.into_cases());
            }
        }
        // One of two files may have no case, but not both.
        if cases.is_empty() {
            check(Vec::new(), first)?;
        }
        Ok(Some(cases))
    }
}
