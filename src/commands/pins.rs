//! `pin` and `check`.

use clap::Args;
use domain::InputError;
use engine::prompt::{Drift, DriftKind};
use serde::Serialize;
use serde_json::json;
use server::Clock;

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::report::point_at;
use crate::workspace::{PINS_FILE, Workspace};

#[derive(Args)]
pub struct PinArgs;

impl PinArgs {
    pub fn run(self, options: &Options) -> Result {
        let workspace = options.workspace_as_committed()?;
        let scan = workspace.scan(Clock::system().now());
        scan.warnings.iter().for_each(output::warning);
        if scan.is_incomplete {
            scan.faults.iter().for_each(|fault| point_at(fault, options));
        } else {
            // A pin is only a hash of the text. `check` and `freeze` refuse what does not compile.
            scan.faults.iter().for_each(output::warning);
            if scan.prompts == 0 && !workspace.has(PINS_FILE) {
                return Err(no_workspace(&workspace));
            }
        }
        // Pinning again is the way out of a merge conflict in this file.
        let before = workspace.pinned().unwrap_or_else(|fault| {
            output::warning(format_args!("{fault}; the file is written anew"));
            None
        });
        let before = before.unwrap_or_default();
        let (mut drift, mut pinned) = (scan.pins.drift_from(&before), scan.pins.to_pinned());
        // A file that could not be read has not vanished.
        if scan.is_incomplete {
            drift.retain(|entry| entry.kind != DriftKind::Vanished);
            pinned.0 = before.0.into_iter().chain(pinned.0).collect();
        }
        workspace.write_pins(&pinned)?;

        if options.json {
            output::json(&json!({ "file": PINS_FILE, "pins": pinned, "drift": drift }));
        } else {
            drift.iter().for_each(describe);
            say!("{PINS_FILE} has {}", count(pinned.0.len(), "pin"));
        }
        Ok(if scan.is_incomplete { Exit::BadInput } else { Exit::Done })
    }
}

#[derive(Args)]
pub struct CheckArgs;

#[derive(Serialize)]
struct CheckReport {
    ok: bool,
    prompts: usize,
    pins: usize,
    bundles: usize,
    drift: Vec<Drift>,
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl CheckArgs {
    pub fn run(self, options: &Options) -> Result {
        let workspace = options.workspace_as_committed()?;
        let mut scan = workspace.scan(Clock::system().now());
        let mut drift = match workspace.pinned() {
            Ok(pinned) => scan.pins.drift_from(&pinned.unwrap_or_default()),
            Err(fault) => {
                let message = format!("{}; `promptgate pin` writes the file anew", fault.message);
                scan.faults.push(InputError { message, ..fault });
                Vec::new()
            }
        };
        let unreadable = !scan.faults.is_empty();
        // A file that could not be read has not vanished.
        drift.retain(|entry| !scan.is_incomplete || entry.kind != DriftKind::Vanished);
        let (bundles, mismatches) = verify_bundles(&workspace);

        let faults: Vec<&InputError> = scan.faults.iter().chain(&mismatches).collect();
        let errors: Vec<_> = faults.iter().map(ToString::to_string).collect();
        let report = CheckReport {
            ok: drift.is_empty() && errors.is_empty(),
            prompts: scan.prompts,
            pins: scan.pins.iter().count(),
            bundles,
            drift,
            errors,
            warnings: scan.warnings.iter().map(ToString::to_string).collect(),
        };
        // A CI job in the wrong folder must not pass for ever.
        if report.ok && report.prompts + report.bundles == 0 && !workspace.has(PINS_FILE) {
            return Err(no_workspace(&workspace));
        }
        if options.json {
            output::json(&report);
        } else {
            report.warnings.iter().for_each(output::warning);
            faults.iter().for_each(|fault| point_at(fault, options));
            report.describe();
        }
        Ok(if unreadable { Exit::BadInput } else { Exit::done_if(report.ok) })
    }
}

impl CheckReport {
    fn describe(&self) {
        self.drift.iter().for_each(describe);
        if !self.drift.is_empty() {
            say!(
                "If this is intended, run `promptgate pin` and commit {PINS_FILE} with the change."
            );
        } else if self.ok {
            let (prompts, pins) = (count(self.prompts, "prompt"), count(self.pins, "pin"));
            say!("No drift: {prompts}, {pins}, {}", count(self.bundles, "frozen bundle"));
        }
    }
}

/// How many bundles there are, and how they differ from their hashes or their golden renders.
fn verify_bundles(workspace: &Workspace) -> (usize, Vec<InputError>) {
    match workspace.frozen() {
        Ok(frozen) => {
            let limits = &workspace.settings.limits;
            let runnable = frozen.0.iter().filter_map(|registered| registered.bundle());
            (frozen.0.len(), runnable.filter_map(|it| it.check_golden(limits).err()).collect())
        }
        Err(fault) => (0, vec![fault]),
    }
}

fn describe(entry: &Drift) {
    let details = [
        entry.pinned.map(|hash| format!(" pin={hash}")),
        entry.now.map(|hash| format!(" now={hash}")),
        entry.file.as_ref().map(|file| format!(" ({file})")),
    ];
    let details: String = details.into_iter().flatten().collect();
    say!("{:8} {}{details}", entry.kind, entry.name);
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn no_workspace(workspace: &Workspace) -> Failure {
    Failure::bad_input(format!(
        "there are no prompts in {}; run `promptgate init`, or name the workspace with --config",
        workspace.root().join("prompts").display()
    ))
}
