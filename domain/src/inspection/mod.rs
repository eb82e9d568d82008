//! The inspector: reads what a model really received, and counts what is wrong with it.
//!
//! The line checks parse the sent text and read the sealed variables with code of their own.
//! Were they to call the renderer, they would share its faults. Only `RENDER_MATCH` does that.

mod answer;
mod expected;
mod lines;
mod parse;
mod render_match;
mod result;
mod seal;
mod secrets;
mod sent;
mod source;
mod statements;

use std::cell::OnceCell;

use engine::bundle::{Bundle, ElementId, ElementState, Manifest};
use engine::prepare::PromptInput;
use engine::prompt::{Dictionary, Facts};
use serde::Deserialize as _;

use crate::Limits;
use crate::evidence::{Content, Masked, Package};
use answer::ParsedAnswer;
use result::Findings;

pub use result::{Check, CheckTally, Finding, Inspection, Outcome, Verdict};
pub use sent::{Passage, passages};
pub use source::{SourceFact, SourceRecords};

/// Raise it whenever a check changes. Every stored package is then inspected again.
pub const INSPECTOR: u32 = 1;

/// One package, with all that the server could find out about it.
pub struct InspectionInput<'a> {
    /// None if the stored bytes cannot be read.
    pub package: Option<&'a Package>,
    /// Whether the signed log commits to these very bytes.
    pub logged: bool,
    /// What the registry holds under the package's key and version.
    pub manifest: Option<&'a Manifest>,
    /// None if that is a record, or its content or renderer is not at hand.
    pub bundle: Option<&'a Bundle>,
    /// The answer of the bundle's verifier. None if the settings name no such verifier.
    pub source: Option<&'a SourceRecords>,
    pub limits: &'a Limits,
}

/// What most checks need.
struct SealedParts<'a> {
    package: &'a Package,
    content: &'a Content,
    bundle: &'a Bundle,
    input: PromptInput,
    sent: &'a [Passage],
    /// Read by the first check that needs it.
    answer: OnceCell<ParsedAnswer>,
}

pub fn inspect(case: &InspectionInput<'_>) -> Inspection {
    let mut report = Findings::default();
    let Some(package) = case.package else {
        report.mismatch(Check::SealIntegrity, "the stored package was altered, and cannot be read");
        return report.conclude(None, Some("the package cannot be read"));
    };
    seal::check_seal(package, case.logged, &mut report);
    seal::check_trace(package, case.manifest, &mut report);

    let has = |id: ElementId| {
        let element = case.manifest.and_then(|manifest| manifest.element(id));
        element.filter(|element| element.state == ElementState::Present)
    };
    let dictionary_version = has(ElementId::B2).map(|b2| format!("v20@{}", b2.hash.short()));
    let sent = package.content.as_ref().map(|content| passages(&content.request));
    let is_masked = package.masked.as_ref().is_some_and(Masked::hides_request);
    match &sent {
        Some(sent) => secrets::check(sent, is_masked, &mut report),
        None => _ = report.unverifiable(Check::SecretExposure, HASHES_ONLY),
    }

    let opened = open(package, case.bundle, sent.as_deref());
    if let Ok(sealed) = &opened {
        answer::check_contract(sealed, &mut report);
    }
    let has_contract_result = opened.is_ok();
    let error = match opened.and_then(|sealed| if is_masked { Err(MASKED) } else { Ok(sealed) }) {
        Ok(sealed) => {
            let dictionary = sealed.bundle.dictionary();
            let PromptInput { variables, pass, .. } = &sealed.input;
            let facts =
                dictionary.map(|it| it.facts_of(variables).computing(it.expressions_of(*pass)));
            render_match::check(&sealed, facts.clone(), case.limits, &mut report);
            dictionary.zip(facts).and_then(|(it, facts)| {
                check_lines(&sealed, it, &facts, case.source, &mut report).err()
            })
        }
        Err(why) => {
            let applies = |check: &Check| match check {
                Check::RenderMatch => true,
                Check::OutputContract if has_contract_result => false,
                Check::OutputContract => {
                    case.bundle.map_or(has(ElementId::B4).is_some(), |it| it.schema().is_some())
                }
                Check::SourceTruth => has(ElementId::B9).is_some(),
                check => check.needs_dictionary() && dictionary_version.is_some(),
            };
            Check::all().filter(applies).for_each(|check| _ = report.unverifiable(check, why));
            None
        }
    };
    report.conclude(dictionary_version, error)
}

const MASKED: &str = "some of the text was masked";
const HASHES_ONLY: &str = "only hashes of this request were kept";

fn open<'a>(
    package: &'a Package,
    bundle: Option<&'a Bundle>,
    sent: Option<&'a [Passage]>,
) -> Result<SealedParts<'a>, &'static str> {
    let (content, sent) = package.content.as_ref().zip(sent).ok_or(HASHES_ONLY)?;
    let own = |bundle: &&Bundle| bundle.hash() == package.descriptor.prompt_artifact_hash_sha256;
    let bundle = bundle.filter(own).ok_or("the bundle's content or its renderer is not at hand")?;
    let input =
        PromptInput::deserialize(&content.input).or(Err("the sealed input is unreadable"))?;
    Ok(SealedParts { package, content, bundle, input, sent, answer: OnceCell::new() })
}

fn check_lines(
    sealed: &SealedParts<'_>,
    dictionary: &Dictionary,
    facts: &Facts,
    source: Option<&SourceRecords>,
    report: &mut Findings,
) -> Result<(), &'static str> {
    let index = sent::user_prompt(sealed.sent, &sealed.input).ok_or("no user message was sent")?;
    report.message = index;
    let prompt = parse::parse(dictionary, &sealed.sent[index].text, report);
    lines::check(&prompt, sealed, facts, report);
    statements::check(&prompt, report);
    if sealed.bundle.verifier().is_some() {
        source::check(&prompt, source, report);
    }
    answer::check_reasons(&prompt, sealed, facts, report);
    Ok(())
}
