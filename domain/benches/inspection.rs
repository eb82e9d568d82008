//! One v20 security package with every entry filled, from its stored JSON to its verdict.

#![allow(clippy::unwrap_used, reason = "a benchmark with a broken fixture should stop")]

use self::sealed::{Sealed, security, security_contexts};
use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use domain::Limits;
use domain::evidence::Package;
use domain::inspection::{InspectionInput, Verdict, inspect};
use serde_json::json;

#[path = "../tests/it/inspection/sealed.rs"]
mod sealed;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    divan::main();
}

#[divan::bench(sample_count = 3000)]
fn parse_and_inspect(bencher: Bencher<'_, '_>) {
    let (bundle, limits) = (security("v20"), Limits::default());
    let answer = json!({
        "action": "CHALLENGE",
        "reasonCodes": [{ "code": "UNUSUAL_DEVICE", "fact": "F1" }, { "code": "UNUSUAL_TIME", "fact": "R3" }],
        "reason": "A large export at night, from a new device.",
        "riskScore": 0.7,
        "confidence": 0.8,
        "mitre": null,
    });
    let input = json!({ "variables": security_contexts()[0] });
    let sealed = Sealed::of(&bundle, input, &answer.to_string()).unwrap();
    assert_eq!(sealed.inspect().verdict, Verdict::Pass);

    let stored = serde_json::to_string(&sealed.package).unwrap();
    bencher.counter(ItemsCount::new(1_usize)).bench_local(|| {
        let package: Package = serde_json::from_str(black_box(&stored)).unwrap();
        inspect(&InspectionInput { package: Some(&package), ..sealed.case(&limits) })
    });
}
