//! Merges what the console changed into a suite's files. The workspace's own changes stay.

use std::collections::{BTreeMap, HashSet};

use domain::evaluation::{Case, Policy, SuiteChanges, read_cases};
use domain::{Digest, InputError, Object, PromptKey};
use engine::input::{from_json, from_yaml, to_yaml};
use engine::text::as_authored;
use serde::{Deserialize, Serialize};

use super::Workspace;
use super::suites::{PULLED, SUITES, SuiteFiles};

/// The last edit of each suite that this workspace has. It belongs in the repository.
const RECORD: &str = "prompts/suites/pulled.json";
const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Record {
    format: u32,
    edits: BTreeMap<PromptKey, String>,
}

#[derive(Debug, Serialize)]
pub struct PulledFile {
    pub file: String,
    pub change: String,
}

/// A file's new text, and the change in words.
type Rewrite = (String, String, String);

impl Workspace {
    pub fn pulled_edits(&self) -> Result<BTreeMap<PromptKey, String>, InputError> {
        let record: Record = self.read_optional(RECORD, from_json)?.unwrap_or_default();
        if record.format > FORMAT {
            return Err(InputError::new("a newer promptgate wrote this").in_file(RECORD));
        }
        Ok(record.edits)
    }

    /// With `whole`, a suite that has no file here is written in full.
    pub fn pull_suite(
        &self,
        key: &PromptKey,
        changes: &SuiteChanges,
        whole: bool,
    ) -> Result<Vec<PulledFile>, InputError> {
        let files = self.suite_files()?.remove(key).unwrap_or_default();
        let is_new = files.cases.is_none() && files.pulled.is_none();
        // A push of a part would remove the rest, so a first file takes all the cases.
        let whole = is_new && (whole || !changes.touched.cases.is_empty());
        let mut rewrites = self.merged_cases(key, &files, changes, whole)?;
        rewrites.extend(self.merged_policy(key, &files, changes, whole)?);

        let mut pulled = Vec::new();
        for (file, text, change) in rewrites {
            self.write(&file, &text)?;
            pulled.push(PulledFile { file, change });
        }
        let mut edits = self.pulled_edits()?;
        if let Some(last) = changes.last_edit.as_ref().filter(|last| edits.get(key) != Some(last)) {
            edits.insert(key.clone(), last.clone());
            let record = serde_json::to_string_pretty(&Record { format: FORMAT, edits });
            self.write(RECORD, &(record.map_err(InputError::new)? + "\n"))?;
        }
        Ok(pulled)
    }

    fn merged_cases(
        &self,
        key: &PromptKey,
        files: &SuiteFiles,
        changes: &SuiteChanges,
        whole: bool,
    ) -> Result<Vec<Rewrite>, InputError> {
        let policy = self.read_policy(files)?.unwrap_or_default();
        let on_server: HashSet<Digest> = changes.cases.iter().map(Case::digest).collect();
        let is_gone = |it: &Digest| changes.touched.cases.contains(it) && !on_server.contains(it);
        let (mut here, mut texts) = (HashSet::new(), BTreeMap::new());
        for path in files.cases.iter().chain(&files.pulled) {
            let rows = read_cases(path, &self.read_bytes(path)?, &policy)?;
            let rows: Vec<_> = rows.iter().map(|(line, case)| (*line, case.digest())).collect();
            here.extend(rows.iter().map(|(_, digest)| *digest));
            let rows: BTreeMap<usize, bool> =
                rows.iter().map(|(line, digest)| (*line, is_gone(digest))).collect();
            let gone = rows.iter().filter(|(_, gone)| **gone).map(|(line, _)| line.to_string());
            let gone: Vec<String> = gone.collect();
            if super::stem(path, "xlsx").is_none() {
                texts.insert(path.clone(), (without_rows(self.read(path)?, &rows), 0, gone.len()));
            } else if !gone.is_empty() {
                // Writing a workbook anew would lose its formats and formulas.
                let rows = gone.join(", ");
                let message = format!(
                    "the console removed or changed row(s) {rows}; delete them, and pull again"
                );
                return Err(InputError::new(message).in_file(path));
            }
        }
        // A table cannot hold every case, and what users typed does not belong in a spreadsheet.
        let target = match (&files.pulled, &files.cases) {
            (Some(path), _) => path.clone(),
            (None, Some(path)) if super::stem(path, "jsonl").is_some() => path.clone(),
            (None, Some(_)) => format!("{SUITES}/{key}{PULLED}"),
            (None, None) => format!("{SUITES}/{key}.jsonl"),
        };
        let (text, added, _) = texts.entry(target).or_default();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        for case in &changes.cases {
            let digest = case.digest();
            if whole || (changes.touched.cases.contains(&digest) && !here.contains(&digest)) {
                let gap = if text.is_empty() || text.ends_with('\n') { "" } else { newline };
                let line = serde_json::to_string(case).map_err(InputError::new)?;
                text.extend([gap, &line, newline]);
                *added += 1;
            }
        }
        let changed = texts.into_iter().filter(|(_, (_, added, removed))| added + removed > 0);
        let rewrite = |(path, (text, added, removed))| {
            (path, text, format!("{added} case(s) added, {removed} removed"))
        };
        Ok(changed.map(rewrite).collect())
    }

    fn merged_policy(
        &self,
        key: &PromptKey,
        files: &SuiteFiles,
        changes: &SuiteChanges,
        whole: bool,
    ) -> Result<Option<Rewrite>, InputError> {
        let mut rules = changes.policy.rules_unlike(&self.read_policy(files)?.unwrap_or_default());
        let touched = &changes.touched.rules;
        // A push of a part would reset the other rules, so a first file takes them all.
        if files.policy.is_some() || (!whole && touched.is_empty()) {
            rules.retain(|rule| touched.contains(rule));
        }
        if rules.is_empty() {
            return Ok(None);
        }
        let path = files.policy.clone().unwrap_or_else(|| format!("{SUITES}/{key}.yaml"));
        let old =
            files.policy.as_ref().map(|path| self.read(path)).transpose()?.unwrap_or_default();
        let mut fields = from_yaml::<Option<Object>>(&old)?.unwrap_or_default();
        let theirs = serde_json::json!(changes.policy);
        fields.extend(rules.iter().map(|rule| (rule.clone(), theirs[rule].clone())));
        let old = as_authored(&old);
        let comments = old.lines().filter(|line| line.starts_with('#')).flat_map(|it| [it, "\n"]);
        let text = comments.collect::<String>() + &to_yaml(&fields)?;
        Policy::from_yaml(&text).map_err(|error| error.in_file(&path))?;
        Ok(Some((path, text, format!("{} set", rules.join(", ")))))
    }
}

/// `rows` says for the first line of each row whether it goes. A row ends where the next begins.
fn without_rows(text: String, rows: &BTreeMap<usize, bool>) -> String {
    let goes = |line: usize| rows.range(..=line).next_back().is_some_and(|(_, gone)| *gone);
    // Lines that end in a lone CR were numbered as lines too.
    let has_lone_cr = text.matches('\r').count() != text.matches("\r\n").count();
    let text = if has_lone_cr { engine::text::unify_newlines(&text).into_owned() } else { text };
    let lines = (1..).zip(text.split_inclusive('\n'));
    lines.filter(|(number, _)| !goes(*number)).map(|(_, line)| line).collect()
}
