//! The guard's error rates, as the Markdown tables of docs/guard.md. It fails if a promise is
//! broken. A number on the command line replaces the 1,000 runs of each case.

#![expect(clippy::unwrap_used, reason = "the simulator is test code")]

#[path = "../tests/it/rollout/simulator.rs"]
mod simulator;

use std::process::ExitCode;

use domain::evaluation::Promote;
use simulator::{Case, Live, Results};

type Promise = fn(&Results) -> bool;

const RARELY_STOPPED: Promise = |results| results.part(&results.stopped) <= 0.05;
const RARELY_PROMOTED: Promise = |results| results.part(&results.promoted) <= 0.05;
const SOON_STOPPED: Promise = |results| {
    results.part(&results.stopped) >= 0.95
        && results.median(&results.stopped).is_some_and(|requests| requests <= 120)
};
const STOPPED_BY_PAIRS: Promise = |results| within(results, 200);
const SOON_OUT: Promise = |results| within(results, 25);
const NONE: Promise = |_| true;

fn within(results: &Results, most: u64) -> bool {
    results.part(&results.stopped) >= 0.99
        && results.median(&results.stopped).is_some_and(|it| it <= most)
}

fn with_a_monitor() -> Vec<(Case, &'static str, Promise)> {
    let (equal, worse) = (Case::wrong(0.02, 0.02), Case::wrong(0.02, 0.1));
    let auto = |case| Case { promote: Promote::Auto, ..case };
    vec![
        (equal.among(5), "", RARELY_STOPPED),
        (equal.among(5000), "", RARELY_STOPPED),
        (Case::wrong(0.2, 0.2).among(50), "", RARELY_STOPPED),
        (equal.among(50).judged(0.1, None), "The judge errs in 10%", RARELY_STOPPED),
        (Case::wrong(0.1, 0.1).among(50).judged(0.0, Some(2000)), "Inputs repeat", RARELY_STOPPED),
        (Case::wrong(0.1, 0.1).among(50).judged(0.1, Some(2000)), "Both of those", RARELY_STOPPED),
        (worse.among(5), "", STOPPED_BY_PAIRS),
        (worse.among(50), "", STOPPED_BY_PAIRS),
        (worse.among(5000), "", STOPPED_BY_PAIRS),
        (worse.among(50).judged(0.1, None), "The judge errs in 10%", NONE),
        (Case::wrong(0.02, 0.04).among(50), "", NONE),
        (auto(equal), "Automatic promotion", NONE),
        (auto(Case::wrong(0.02, 0.05)), "Automatic promotion", RARELY_PROMOTED),
    ]
}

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
        (Case::new(0.0, 1.0).among(50), "", SOON_OUT),
        (
            Case { holds: true, steps: &[5], ..Case::new(0.02, 1.0).among(50) },
            "Held at 5%",
            SOON_OUT,
        ),
        (Case { holds: true, steps: &[10], ..equal(0.2).among(5) }, "Held at 10%", RARELY_STOPPED),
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

/// Returns whether every promise is kept.
fn canaries(heading: &str, cases: Vec<(Case, &'static str, Promise)>, runs: u64) -> bool {
    println!(
        "\n| {heading} | Drawn | Also | Stopped or paused | Promoted |\n|---|---|---|---|---|"
    );
    let mut kept = true;
    for (case, note, promise) in cases {
        let results = case.simulate(runs);
        let [stopped, promoted] = [&results.stopped, &results.promoted].map(|ended| {
            let median = results.median(ended).map(|requests| format!(" ({requests})"));
            format!("{:.1}%{}", results.part(ended) * 100.0, median.unwrap_or_default())
        });
        let promoted = if case.promote == Promote::Auto { promoted.as_str() } else { "" };
        let drawn = case.requesters.map_or("Requests".to_owned(), |n| format!("{n} requesters"));
        let (live, canary) =
            case.monitor.map_or((case.live, case.canary), |it| (it.live, it.canary));
        println!(
            "| {}% → {}% | {drawn} | {note} | {stopped} | {promoted} |",
            live * 100.0,
            canary * 100.0
        );
        kept &= keeps(promise(&results));
    }
    kept
}

fn live_versions(runs: u64) -> bool {
    println!("\n| The live version | Requests a day | Alarms |\n|---|---|---|");
    let steady =
        |rate, requests_a_round| Live { rate, falls_to: None, days: 100, requests_a_round };
    let falling = |rate, to| Live { falls_to: Some(to), days: 3, ..steady(rate, 1) };
    let mut kept = true;
    for live in [
        steady(0.002, 1),
        steady(0.02, 1),
        steady(0.2, 1),
        steady(0.02, 10),
        falling(0.02, 0.1),
        falling(0.2, 0.5),
        falling(0.02, 1.0),
    ] {
        let mut ends = live.simulate(runs);
        ends.sort_unstable();
        let (rate, a_day) = (live.rate * 100.0, live.requests_a_round * 2000);
        match live.falls_to {
            None => {
                let (mean, most) =
                    (ends.iter().sum::<u64>() as f64 / runs as f64, ends[ends.len() - 1]);
                println!("| Steady at {rate}% | {a_day} | {mean:.3} in 100 days; at most {most} |");
                kept &= keeps(mean <= 1.0);
            }
            Some(to) => {
                let (part, median) =
                    (ends.len() as f64 / runs as f64 * 100.0, ends.get(runs as usize / 2));
                let median = median.map(|requests| format!(" ({requests})")).unwrap_or_default();
                println!("| {rate}% → {}% | {a_day} | {part:.1}%{median} |", to * 100.0);
            }
        }
    }
    kept
}

fn keeps(promise: bool) -> bool {
    if !promise {
        eprintln!("That row breaks a promise.");
    }
    promise
}

fn main() -> ExitCode {
    let runs = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1000);
    let kept = [
        canaries("Wrong answers, live → canary", with_a_monitor(), runs),
        canaries("Failures, live → canary", cases(), runs),
        live_versions(runs),
    ];
    if kept.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
