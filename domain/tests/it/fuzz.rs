//! Our own parsers, on damaged copies of sound input. `FUZZ_SEED` and `PROPTEST_CASES` search further.

use std::sync::LazyLock;

use domain::inspection::Verdict;
use domain::{Limits, Object};
use engine::bundle::Bundle;
use engine::import::{Models, from_prompty, from_text};
use engine::prompt::{PromptFile, Syntax, Template};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::inspection::sealed::{Sealed, security, security_contexts};
use crate::support::*;

const SPLINTERS: [&str; 34] = [
    "",
    "{",
    "}",
    "{{",
    "}}",
    "{%",
    "%}",
    "[",
    "]",
    ":",
    "!",
    ".",
    ",",
    "\"",
    "\\",
    "%",
    "#",
    "=",
    "===",
    "---",
    "\n",
    "\r",
    "\t",
    " ",
    "\0",
    "\u{feff}",
    "\u{2028}",
    "İ",
    "한",
    "😀",
    "0",
    "-1",
    "99999999999999999999",
    "null",
];

#[derive(Debug, Clone)]
pub struct Damage(Vec<(Index, usize, &'static str)>);

pub fn damage() -> impl Strategy<Value = Damage> {
    let one = (any::<Index>(), 0..4_usize, prop::sample::select(&SPLINTERS[..]));
    prop::collection::vec(one, 1..5).prop_map(Damage)
}

impl Damage {
    pub fn to(&self, sound: &str) -> String {
        let mut text: Vec<char> = sound.chars().collect();
        for (place, length, splinter) in &self.0 {
            let start = place.index(text.len() + 1);
            text.splice(start..text.len().min(start + length), splinter.chars());
        }
        text.into_iter().collect()
    }
}

pub fn config(cases: u32) -> ProptestConfig {
    let number = |name| std::env::var(name).ok().and_then(|it| it.parse::<u32>().ok());
    ProptestConfig {
        cases: number("PROPTEST_CASES").unwrap_or(cases),
        rng_seed: RngSeed::Fixed(number("FUZZ_SEED").unwrap_or(9).into()),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

const FILE: &str = "---\nmodel: a/b\nsyntax: jinja\n---\n=== SYSTEM ===\n안녕 {{ a }}\n=== USER 1 ===\n{% if a %}b{% endif %}\n\
    === HISTORY ===\n=== USER ===\n{{ a | upper }}";
const PROMPTY: &str = "---\nmodel: { id: m }\n---\nsystem:\n안녕 {{ a }}\n\
    {% for m in past %}\n{{m.role}}:\n{{m.content}}\n{% endfor %}\nuser[a=b]:\n{a}";

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn a_damaged_prompt_file_freezes_or_names_one_of_its_lines(damage in damage()) {
        let text = damage.to(FILE);
        match PromptFile::parse(&text, &Limits::default()).and_then(|_| try_freeze(&text)) {
            Ok(bundle) => prop_assert_eq!(bundle.check_golden(&Limits::default()), Ok(())),
            Err(error) => prop_assert!(error.line <= Some(text.split(['\n', '\r']).count()), "{error}"),
        }
    }

    #[test]
    fn a_damaged_format_string_reads_only_the_variables_that_it_declares(damage in damage()) {
        let text = damage.to("{{한}} {a} {a:.1f} {a:.0%} {b}");
        let Ok(template) = Template::compile(Syntax::Format, &text, &Object::new()) else { return Ok(()) };
        let variables = template.variables().iter().map(|name| (name.clone(), json!(1.5))).collect();
        let rendered = template.render(&variables, &Limits::default());
        prop_assert_ne!(rendered, Err(engine::prompt::TemplateError::MissingVariable));
    }

    #[test]
    fn an_import_of_a_damaged_file_ends_in_a_newline_or_a_message(damage in damage()) {
        let models = Models { provider: "p".into(), fallback: None };
        let (file, prompty) = (damage.to(FILE), damage.to(PROMPTY));
        let syntaxes = [None, Some(Syntax::Format), Some(Syntax::Jinja)];
        let texts = syntaxes.into_iter().map(|syntax| from_text(&file, syntax, &models));
        for converted in texts.chain([from_prompty(&prompty, &models)]) {
            prop_assert!(converted.map_or_else(|error| !error.message.is_empty(), |it| it.text.ends_with('\n')));
        }
    }
}

static SECURITY: LazyLock<Bundle> = LazyLock::new(|| security("v20"));
static SOUND: LazyLock<Sealed<'static>> = LazyLock::new(|| {
    Sealed::of(&SECURITY, json!({ "variables": security_contexts()[0] }), "{}").unwrap()
});

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn damaged_dictionary_lines_are_found_on_lines_that_exist(damage in damage()) {
        let text = damage.to(SOUND.user_text());
        prop_assume!(text != SOUND.user_text());
        let inspection = SOUND.sending(&text).inspect();
        prop_assert_eq!(inspection.verdict, Verdict::Fail);
        prop_assert!(inspection.mismatch_count > SOUND.inspect().mismatch_count);
        for finding in inspection.findings.iter().filter(|it| it.message_index == Some(1)) {
            // A missing line may belong after the last.
            let last = text.split('\n').count() + usize::from(finding.actual.is_none());
            prop_assert!(finding.line_number <= Some(last), "{finding:?}");
        }
    }
}

#[test]
fn a_line_that_is_missing_at_the_end_is_placed_after_the_last() {
    let (kept, _) = SOUND.user_text().trim_end().rsplit_once('\n').unwrap();
    let findings = SOUND.sending(kept).inspect().findings;
    let furthest = findings.iter().max_by_key(|it| it.line_number).unwrap();
    assert_eq!(furthest.line_number, Some(kept.lines().count() + 1));
    assert_eq!(furthest.actual, None);
}
