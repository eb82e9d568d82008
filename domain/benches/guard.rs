//! The guard's error rates, as the Markdown table of docs/guard.md. It fails if a promise is
//! broken. A number on the command line replaces the 1,000 runs of each case.

#![expect(clippy::unwrap_used, reason = "the simulator is test code")]

#[path = "../tests/it/rollout/simulator.rs"]
mod simulator;

use std::process::ExitCode;

use domain::evaluation::Promote;
use simulator::{Case, Results};

type Promise = fn(&Results) -> bool;

const RARELY_STOPPED: Promise = |results| results.part(&results.stopped) <= 0.05;
const RARELY_PROMOTED: Promise = |results| results.part(&results.promoted) <= 0.05;
const SOON_STOPPED: Promise = |results| {
    results.part(&results.stopped) >= 0.95
        && results.median(&results.stopped).is_some_and(|requests| requests <= 120)
};
const NONE: Promise = |_| true;

fn cases() -> Vec<(Case, &'static str, Promise)> {
    let equal = |rate| Case::new(rate, rate);
    let auto = |case| Case { promote: Promote::Auto, ..case };
    let (fivefold, mut cases) = (Case::new(0.02, 0.1), Vec::new());
    for requesters in [None, Some(500), Some(50)] {
        let case = |rate| (Case { requesters, ..equal(rate) }, "", RARELY_STOPPED);
        cases.extend([0.005, 0.02, 0.2].map(case));
    }
    cases.extend([
        (Case { steps: &[5, 25, 50], ..equal(0.02) }, "Steps 5, 25, 50", RARELY_STOPPED),
        (Case { steps: &[10], ..equal(0.2) }, "One step of 10%", RARELY_STOPPED),
        (Case { outage: 5.0, ..equal(0.02) }, "An outage in both arms", RARELY_STOPPED),
        (Case { unreported: 0.3, ..equal(0.02) }, "30% of live failures unreported", NONE),
        (fivefold, "", SOON_STOPPED),
        (Case { steps: &[5, 25, 50], ..fivefold }, "Steps 5, 25, 50", NONE),
        (Case::new(0.02, 0.04), "", NONE),
        (Case::new(0.02, 0.03), "", NONE),
        (Case::new(0.0, 1.0), "", NONE),
        (fivefold.among(5000), "", NONE),
        (fivefold.among(500), "", NONE),
        (fivefold.among(50), "", NONE),
        (Case::new(0.02, 0.04).among(500), "", NONE),
        (Case::new(0.0, 1.0).among(50), "", NONE),
        (auto(equal(0.0)), "Automatic promotion", NONE),
        (auto(equal(0.02)), "Automatic promotion", NONE),
        (auto(equal(0.2)), "Automatic promotion", NONE),
        (auto(Case::new(0.02, 0.04)), "Automatic promotion", RARELY_PROMOTED),
        (auto(equal(0.0).among(5000)), "Automatic promotion", NONE),
        (auto(equal(0.02).among(5000)), "Automatic promotion", NONE),
        (auto(Case::new(0.02, 0.04).among(5000)), "Automatic promotion", RARELY_PROMOTED),
    ]);
    cases
}

fn main() -> ExitCode {
    let runs = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1000);
    println!("| Live → canary | Drawn | Also | Stopped | Promoted |\n|---|---|---|---|---|");
    let mut exit = ExitCode::SUCCESS;
    for (case, note, promise) in cases() {
        let results = case.simulate(runs);
        let [stopped, promoted] = [&results.stopped, &results.promoted].map(|ended| {
            let median = results.median(ended).map(|requests| format!(" ({requests})"));
            format!("{:.1}%{}", results.part(ended) * 100.0, median.unwrap_or_default())
        });
        let promoted = if case.promote == Promote::Auto { promoted.as_str() } else { "" };
        let drawn = case.requesters.map_or("Requests".to_owned(), |n| format!("{n} requesters"));
        let (live, canary) = (case.live * 100.0, case.canary * 100.0);
        println!("| {live}% → {canary}% | {drawn} | {note} | {stopped} | {promoted} |");
        if !promise(&results) {
            eprintln!("That row breaks a promise.");
            exit = ExitCode::FAILURE;
        }
    }
    exit
}
