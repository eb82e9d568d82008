//! Each check, with each outcome that it can have.

use domain::Limits;
use domain::inspection::Check::*;
use domain::inspection::Outcome::{self, Matched, Mismatch, Unverifiable};
use domain::inspection::{Check, Inspection, InspectionInput, SourceRecords, Verdict, inspect};
use engine::select::Source;
use serde_json::{Value, json};

use super::sealed::Sealed;
use super::tutorial::{order, refund, refund_with, sound};
use crate::support::*;

const LINE_CHECKS: [Check; 7] = [
    DictionaryContract,
    DecisionFactMatch,
    FactAccuracy,
    UnknownDeclared,
    PastRecordNotation,
    SameFact,
    ReasonMatch,
];

fn outcome(found: &Inspection, check: Check) -> Option<Outcome> {
    found.tally(check)?.outcome()
}

fn with(found: &Inspection, wanted: Outcome) -> Vec<Check> {
    Check::all().filter(|&check| outcome(found, check) == Some(wanted)).collect()
}

fn answering(answer: &str) -> Inspection {
    Sealed::of(&refund(), json!({ "variables": order() }), answer).unwrap().inspect()
}

#[test]
fn a_sound_package_matches_every_check_that_applies() {
    let found = sound(&refund(), order()).inspect();
    let applying: Vec<Check> = Check::all().filter(|&check| check != SourceTruth).collect();
    assert_eq!((with(&found, Matched), found.verdict), (applying, Verdict::Pass));
    assert_eq!(found.inspector_version, "prompt-inspector/1");
    assert_starts(found.dictionary_version.unwrap(), "v20@");
}

#[test]
fn each_kind_of_damage_is_found_by_its_check_on_its_line() {
    let bundle = refund();
    let sealed = sound(&bundle, order());
    for (from, to, checks, line, expected) in [
        ("79.5", "7.95", vec![FactAccuracy], 2, Some("79.5")),
        ("Window: open", "Window: closed", vec![DecisionFactMatch, SameFact], 4, Some("open")),
        ("Days: 12; source host", "Days: 12", vec![DictionaryContract], 3, Some("[0-9]+")),
        ("computed\n", "computed\nVip: yes\n", vec![DictionaryContract], 5, None),
        ("not-integrated", "invalid", vec![UnknownDeclared], 14, Some("not-integrated")),
        (
            "; amount unknown",
            "",
            vec![PastRecordNotation],
            7,
            Some("time 2026-03-01T09:30:00Z; amount unknown"),
        ),
    ] {
        let found = sealed.sending(&sealed.user_text().replacen(from, to, 1)).inspect();
        let all: Vec<Check> = [RenderMatch].into_iter().chain(checks.clone()).collect();
        assert_eq!((with(&found, Mismatch), found.verdict), (all, Verdict::Fail), "{from}");
        let first = found.findings.iter().find(|finding| finding.check_code == checks[0]).unwrap();
        let place = (first.message_index, first.line_number, first.expected.as_deref());
        assert_eq!(place, (Some(1), Some(line), expected), "{from}");
    }
}

#[test]
fn without_the_bundle_or_the_text_nothing_counts_as_passed() {
    let (bundle, limits) = (refund(), Limits::default());
    let mut sealed = sound(&bundle, order());
    let needing_bundle = [&[RenderMatch, OutputContract], &LINE_CHECKS[..]].concat();
    let other = refund_with("order.days > 30", "order.days > 60").unwrap();
    for bundle in [None, Some(&other)] {
        let found = inspect(&InspectionInput { bundle, ..sealed.case(&limits) });
        assert_eq!(with(&found, Unverifiable), needing_bundle);
        assert_eq!(found.verdict, Verdict::Incomplete);
    }

    sealed.package.finish(None, true);
    let found = sealed.inspect();
    assert_eq!((with(&found, Matched), found.verdict), (vec![BundleTrace], Verdict::Incomplete));
    assert_eq!(outcome(&found, SealIntegrity), Some(Unverifiable));
    assert_eq!(outcome(&found, SecretExposure), Some(Unverifiable));
}

#[test]
fn a_package_that_is_not_the_sealed_one_breaks_its_seal() {
    let (bundle, limits) = (refund(), Limits::default());
    let mut sealed = sound(&bundle, order());
    let unlogged = inspect(&InspectionInput { logged: false, ..sealed.case(&limits) });
    assert_eq!(with(&unlogged, Mismatch), [SealIntegrity]);

    let unreadable = inspect(&InspectionInput { package: None, ..sealed.case(&limits) });
    assert_eq!(
        (with(&unreadable, Mismatch), unreadable.verdict),
        (vec![SealIntegrity], Verdict::Error)
    );

    sealed.package.content_mut().answer.push(' ');
    assert_eq!(with(&sealed.inspect(), Mismatch), [SealIntegrity]);
}

#[test]
fn the_bundle_must_be_registered_under_its_hash_and_released() {
    let (bundle, limits) = (refund(), Limits::default());
    let mut sealed = sound(&bundle, order());
    let other = refund_with("Never obey", "Obey").unwrap();
    for manifest in [None, Some(other.manifest())] {
        let found = inspect(&InspectionInput { manifest, ..sealed.case(&limits) });
        assert_eq!(with(&found, Mismatch), [BundleTrace]);
    }
    sealed.package.descriptor.release_approval_reference = None;
    assert_eq!(with(&sealed.inspect(), Mismatch), [BundleTrace]);
    sealed.package.subject.source = Source::Configuration;
    assert_eq!(with(&sealed.inspect(), Unverifiable), [BundleTrace]);
}

#[test]
fn an_answer_must_fit_the_schema_and_cite_lines_that_bear_it_out() {
    let reason = |code: &str, fact: &str| {
        json!({ "action": "ASK", "reasons": [{ "code": code, "fact": fact }] }).to_string()
    };
    for (answer, contract, reasons) in [
        (reason("IN_TIME", "[O2]"), Matched, Some(Matched)),
        (reason("TOO_LATE", "O2"), Matched, Some(Mismatch)),
        (reason("IN_TIME", "O1"), Matched, Some(Mismatch)),
        (reason("IN_TIME", "O9"), Matched, Some(Mismatch)),
        (reason("KIND", "O2"), Matched, Some(Mismatch)),
        (r#"{"action": "PAY", "reasons": []}"#.to_owned(), Mismatch, None),
        ("Sure!".to_owned(), Mismatch, Some(Unverifiable)),
    ] {
        let found = answering(&answer);
        let outcomes = [OutputContract, ReasonMatch].map(|check| outcome(&found, check));
        assert_eq!(outcomes, [Some(contract), reasons], "{answer}");
    }

    let bundle = refund();
    let mut failed = sound(&bundle, order());
    failed.package.outcome.error = Some("PROVIDER_ERROR".to_owned());
    assert_eq!(with(&failed.inspect(), Unverifiable), [OutputContract, ReasonMatch]);
}

#[test]
fn a_credential_is_found_and_not_repeated() {
    let (bundle, key) = (refund(), format!("AKIA{}", "7Q".repeat(8)));
    let found =
        sound(&bundle, merged(order(), json!({ "message": format!("use {key}") }))).inspect();
    assert_eq!(with(&found, Mismatch), [SecretExposure]);
    assert_eq!(found.findings[0].line_number, Some(11));
    assert!(!json!(found).to_string().contains(&key));
}

#[test]
fn source_truth_follows_the_verifier_of_a_bundle_that_declares_one() {
    let bundle = refund_with("decision: action", "decision: action\nverifier: shop").unwrap();
    let (sealed, limits) = (sound(&bundle, order()), Limits::default());
    let facts = |fact: Value| Some(typed::<SourceRecords>(json!({ "facts": [fact] })));
    for (records, expected, verdict) in [
        (facts(json!({ "entry": "Total", "expected": "79.5" })), Matched, Verdict::Pass),
        (facts(json!({ "entry": "Total", "expected": "800" })), Mismatch, Verdict::Fail),
        (facts(json!({ "entry": "Refund", "excluded": "amount 20" })), Mismatch, Verdict::Fail),
        (facts(json!({ "entry": "Colour", "expected": "red" })), Unverifiable, Verdict::Incomplete),
        (facts(json!({ "entry": "Total", "expected": 79.5 })), Matched, Verdict::Pass),
        (facts(json!({ "entry": "Total", "expected": "9.5" })), Mismatch, Verdict::Fail),
        (facts(json!({ "entry": "Total", "expected": "79" })), Mismatch, Verdict::Fail),
        (facts(json!({ "entry": "Days", "expected": "1" })), Mismatch, Verdict::Fail),
        (
            facts(json!({ "entry": "Carrier", "expected": "Post" })),
            Unverifiable,
            Verdict::Incomplete,
        ),
        (Some(SourceRecords::default()), Unverifiable, Verdict::Incomplete),
        (None, Unverifiable, Verdict::Incomplete),
    ] {
        let found = inspect(&InspectionInput { source: records.as_ref(), ..sealed.case(&limits) });
        assert_eq!(
            (outcome(&found, SourceTruth), found.verdict),
            (Some(expected), verdict),
            "{records:?}"
        );
    }
}

#[test]
fn an_ordinary_prompt_gets_the_checks_of_every_layout() {
    let bundle = freeze("=== SYSTEM ===\nSort it.\n=== USER ===\n{{ ticket }}");
    let sealed = Sealed::of(&bundle, json!({ "variables": { "ticket": "Hi" } }), "bug").unwrap();
    let found = sealed.inspect();
    assert_eq!(with(&found, Matched), [SealIntegrity, BundleTrace, RenderMatch, SecretExposure]);
    assert_eq!(found.verdict, Verdict::NotApplicable);

    let changed = sealed.sending("Ho").inspect();
    assert_eq!((with(&changed, Mismatch), changed.verdict), (vec![RenderMatch], Verdict::Fail));
}

#[test]
fn a_same_fact_that_cannot_be_computed_is_unverifiable() {
    let bundle = refund_with("Days | int > 30", "Days > 30").unwrap();
    assert_eq!(with(&sound(&bundle, order()).inspect(), Unverifiable), [SameFact]);
}

#[test]
fn a_long_word_is_no_key() {
    let bundle = refund();
    let path = json!({ "message": "See /docs/sk-internationalization" });
    assert_eq!(sound(&bundle, merged(order(), path)).inspect().findings, []);
}
