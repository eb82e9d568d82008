//! Reports a failure, with the line that a fault is on, as a compiler does.

use std::path::Path;

use console::measure_text_width;
use domain::InputError;
use engine::text::{as_authored, excerpt};

use crate::failure::{Exit, Failure};
use crate::options::Options;
use crate::output;

/// How much of a long line is shown on either side of the fault.
const REACH: usize = 60;

impl Failure {
    pub fn report(self, options: &Options) -> Exit {
        match &self.fault {
            Some(fault) => point_at(fault, options),
            None => output::error(&self.message),
        }
        self.exit
    }
}

pub fn point_at(fault: &InputError, options: &Options) {
    output::error(fault);
    if let Some(lines) = lines_of(fault, options) {
        output::note(lines);
    }
}

fn lines_of(fault: &InputError, options: &Options) -> Option<String> {
    let (file, number) = (fault.file.as_deref()?, fault.line?);
    // Other files, such as the settings, may hold secrets, and errors end up in logs.
    if !["prompts/", "skills/"].iter().any(|folder| file.starts_with(folder)) {
        return None;
    }
    let settings = options.settings_file();
    let root = settings.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let text = std::fs::read_to_string(root.join(file)).ok()?;
    let line = as_authored(&text).lines().nth(number.checked_sub(1)?)?.replace('\t', " ");

    let column = fault.column.map_or(0, |column| column.saturating_sub(1));
    let skipped = column.saturating_sub(REACH);
    let ellipsis = if skipped > 0 { "…" } else { "" };
    let before: String = line.chars().take(column).skip(skipped).collect();
    let after = excerpt(&line.chars().skip(column).collect::<String>(), REACH);
    let mut lines = format!("{number:>5} | {ellipsis}{before}{after}");
    if fault.column.is_some() {
        let indent = measure_text_width(ellipsis) + measure_text_width(&before);
        lines += &format!("\n{:>5} | {:indent$}^", "", "");
    }
    Some(lines)
}
