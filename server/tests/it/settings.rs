use std::path::Path;
use std::time::Duration;

use engine::prompt::Enforcement;
use engine::registry::Share;
use serde_json::json;
use server::Settings;
use server::platform::settings::{SelectorKind, Sources, Span};

use crate::support::*;

type Pairs<'a> = &'a [(&'a str, &'a str)];

fn load(yaml: &str, environment: Pairs, flags: Pairs) -> Result<Settings, String> {
    let owned = |pairs: Pairs| pairs.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect();
    let sources = Sources {
        file: Some(("promptgate.yaml".to_owned(), yaml.to_owned())),
        environment: owned(environment),
        flags: owned(flags),
    };
    Settings::load(&sources, Path::new("/srv/team")).map_err(|error| error.to_string())
}

fn from_file(yaml: &str) -> Settings {
    load(yaml, &[], &[]).unwrap()
}

fn days(count: u64) -> Span {
    Span(Duration::from_hours(24 * count))
}

#[test]
fn everything_has_a_default_with_no_file_an_empty_one_or_empty_blocks() {
    let no_file = Settings::load(&Sources::default(), Path::new("/srv/team")).unwrap();
    let empty_blocks = from_file("providers:\n  # none yet\nshadow:\nlimits: {}\ncontexa:\n");

    for settings in [no_file, from_file("# nothing yet\n"), empty_blocks] {
        assert_eq!(settings.listen.to_string(), "127.0.0.1:8080");
        assert_eq!(settings.database, "sqlite:///srv/team/data/promptgate.db");
        assert_eq!(settings.key_file, Path::new("/srv/team/data/signing.key"));
        assert_eq!(settings.selector, SelectorKind::Registry);
        assert_eq!(settings.shadow.daily_call_cap, 100);
        assert!(settings.providers.is_empty());
    }
}

#[test]
fn the_documented_file_loads_and_states_the_defaults() {
    let settings = from_file(
        r#"
listen: 127.0.0.1:8080
database: sqlite://data/promptgate.db        # or postgres://...
providers:
  local: { kind: openai, base-url: "http://127.0.0.1:11434/v1" }
  claude: { kind: anthropic, api-key-env: ANTHROPIC_API_KEY }
key-file: data/signing.key
base-path: /
syntax: jinja
selector: registry
shadow: { sample-percent: 0, daily-call-cap: 100 }
evidence: { sample-percent: 1, full-capture-after-change: 1000, retention: { period: 90d, clean-period: 30d } }
inspection: { interval: 30s, initial-delay: 30s, batch-size: 50, sample-percent: 100 }
"#,
    );

    assert_eq!(settings.providers["local"].base_url.as_ref().unwrap().port(), Some(11434));
    assert_eq!(settings.providers["claude"].kind, engine::protocol::Protocol::Anthropic);
    let mut rest = settings;
    rest.providers.clear();
    assert_eq!(format!("{rest:#?}"), format!("{:#?}", from_file("")));
}

#[test]
fn variables_beat_the_file_and_flags_beat_both() {
    let yaml = "listen: 127.0.0.1:1\ndatabase: postgres://file\n\
                shadow: { sample-percent: 1, daily-call-cap: 7 }\n\
                providers: { local: { kind: openai, timeout: 5s } }";
    let variables = [
        ("PROMPTGATE_LISTEN", "127.0.0.1:2"),
        ("PROMPTGATE_SHADOW__SAMPLE_PERCENT", "2.5"),
        ("PROMPTGATE_PROVIDERS__LOCAL__TIMEOUT", "9s"),
        ("PROMPTGATE_TOKEN", "for the client"),
        ("HOME", "/home/kim"),
    ];

    let settings = load(yaml, &variables, &[("listen", "127.0.0.1:3")]).unwrap();

    assert_eq!(settings.listen.port(), 3);
    assert_eq!(settings.shadow.sample_percent.percent(), 2.5);
    assert_eq!(settings.providers["local"].timeout, Span::seconds::<9>());
    assert_eq!(
        (settings.database.as_str(), settings.shadow.daily_call_cap),
        ("postgres://file", 7)
    );
}

#[test]
fn a_fault_in_the_file_is_named_with_its_place() {
    for (yaml, parts) in [
        ("syntax: jinja\nlisen: x", &["promptgate.yaml:2", "lisen"][..]),
        ("shadow:\n  sample-precent: 1", &["promptgate.yaml:2", "sample-precent"]),
        ("\nshadow: { sample-percent: 101 }", &["promptgate.yaml", "101"]),
        ("providers: { a: { kind: openai, base-url: 'localhost:1' } }", &["providers.a.base-url"]),
        ("limits: { json-depth: 1000 }", &["limits.json-depth"]),
        ("contexa: { pqa: { osss: 1 } }", &["promptgate.yaml", "contexa.pqa.osss"]),
        ("contexa: { prompt-inspection: { batch-size: 0 } }", &["batch-size"]),
        ("contexa: { prompt.governance.enabled: false }", &["cannot be switched off"]),
    ] {
        assert_mentions(&load(yaml, &[], &[]).unwrap_err(), parts);
    }
}

#[test]
fn a_fault_in_a_variable_names_the_variable() {
    for variable in [
        ("PROMPTGATE_LISEN", "x"),
        ("PROMPTGATE_SHADWO__SAMPLE_PERCENT", "1"),
        ("PROMPTGATE_SHADOW__SAMPLE_PRECENT", "1"),
        ("PROMPTGATE_SHADOW__SAMPLE_PERCENT", "101"),
        ("PROMPTGATE_LISTEN", "nowhere"),
    ] {
        let error = load("", &[("PROMPTGATE_SYNTAX", "plain"), variable], &[]).unwrap_err();
        assert_mentions(&error, &[variable.0]);
        assert!(!error.contains("PROMPTGATE_SYNTAX"), "{error}");
    }
}

#[test]
fn a_contexa_block_sets_the_same_values() {
    let settings = from_file(
        r#"
contexa:
  security:
    tiered:
      prompt-bundle:
        active: 2026.01.05-v3.1
        selector: CONFIGURATION
        shadow: { sample-percent: 7, daily-call-cap: 40 }
      prompt-runtime: { budget-enforcement: ENFORCE }
    zerotrust:
      minimum-action:
        mode: ENFORCE
        identity: { enabled: false, min-deviations: 3, min-resource-class: CRITICAL }
        new-device-export: { enabled: false }
        policy-satisfaction: { enabled: true, action: CHALLENGE }
  prompt.governance.enabled: true
  prompt-inspection:
    { enabled: false, interval: PT2M, initial-delay: PT5S, batch-size: 9, sample-percent: 60 }
  pqa:
    oss:
      sealed-evidence:
        capture-enabled: false
        sample-percent: 3
        full-capture-after-change: 0
        retention: { enabled: false, period: 10d, clean-period: P2D, cleanup-cron: "0 0 1 * * *" }
  enterprise: { enabled: false }
"#,
    );
    let ours = from_file(
        r#"
active: 2026.01.05-v3.1
selector: configuration
shadow: { sample-percent: 7, daily-call-cap: 40 }
budget-enforcement: enforce
minimum-action:
  mode: enforce
  rules:
    identity: { enabled: false, min-deviations: 3, min-resource-class: CRITICAL }
    new-device-export: { enabled: false }
    policy-satisfaction: { enabled: true, action: CHALLENGE }
inspection: { enabled: false, interval: 2m, initial-delay: 5s, batch-size: 9, sample-percent: 60 }
evidence:
  capture-enabled: false
  sample-percent: 3
  full-capture-after-change: 0
  retention: { enabled: false, period: 10d, clean-period: 2d, cleanup-cron: "0 0 1 * * *" }
"#,
    );

    assert_eq!(format!("{settings:#?}"), format!("{ours:#?}"));
    let version = settings.configured_version(&"any".parse().unwrap());
    assert_eq!(version.unwrap().as_str(), "2026.01.05-v3.1");
    assert_eq!(settings.shadow.sample_percent, Share::whole_percent(7));
    assert_eq!(settings.budget_enforcement, Enforcement::Enforce);
    assert_eq!(settings.evidence.retention.clean_period, days(2));
    assert_eq!(settings.minimum_action.rules["identity"]["min-deviations"], json!(3));
}

#[test]
fn our_own_keys_beat_a_contexa_block_and_enterprise_switches_capture_off() {
    let settings = from_file(
        "shadow: { sample-percent: 2 }\n\
         contexa:\n  enterprise.enabled: true\n  prompt-inspection.enabled: true\n  \
         security.tiered.prompt-bundle.shadow: { sample-percent: 9, daily-call-cap: 9 }",
    );

    assert_eq!(settings.shadow.sample_percent, Share::whole_percent(2));
    assert_eq!(settings.shadow.daily_call_cap, 9);
    assert!(!settings.evidence.capture_enabled && !settings.inspection.enabled);
}

#[test]
fn a_version_that_looks_like_a_number_is_never_read_as_another() {
    let key = "triage".parse().unwrap();
    for yaml in [
        "active: 1.10",
        "active: { triage: 1.10 }",
        "contexa: { security.tiered.prompt-bundle.active: 1.10 }",
    ] {
        let yaml = format!("selector: configuration\n{yaml}");
        assert_mentions(&load(&yaml, &[], &[]).unwrap_err(), &["quotes"]);
        let quoted = from_file(&yaml.replace("1.10", "'1.10'"));
        assert_eq!(quoted.configured_version(&key).unwrap().as_str(), "1.10");
    }
}

#[test]
fn retention_lasts_as_long_as_it_says_and_at_least_a_day() {
    let retention = |keys: &str| {
        let loaded = load(&format!("evidence: {{ retention: {{ {keys} }} }}"), &[], &[]);
        loaded.map(|it| (it.evidence.retention.period, it.evidence.retention.clean_period))
    };
    assert_eq!(retention(""), Ok((days(90), days(30))));
    assert_eq!(retention("period: P3M"), Ok((days(92), days(92))));
    assert_eq!(retention("period: P1Y, clean-period: 24h"), Ok((days(366), days(1))));
    for key in ["period", "clean-period"] {
        for short in ["3m", "PT23H", "0s"] {
            let error = retention(&format!("{key}: {short}")).unwrap_err();
            assert_mentions(&error, &[&format!("retention.{key}: at least a day")]);
        }
    }
    let variable = [("PROMPTGATE_EVIDENCE__RETENTION__PERIOD", "P1Y")];
    assert_eq!(load("", &variable, &[]).unwrap().evidence.retention.clean_period, days(366));
}

#[test]
fn the_variables_of_kubernetes_services_are_no_settings() {
    for service in ["PROMPTGATE", "PROMPTGATE_DB", "PROMPTGATE_PORT_SERVICE", "PROMPTGATE__RO"] {
        for (ending, value) in [
            ("SERVICE_HOST", "10.0.0.11"),
            ("SERVICE_HOST", "fd00::1"),
            ("SERVICE_PORT", "8080"),
            ("SERVICE_PORT_HTTP_ADMIN", "8080"),
            ("PORT", "tcp://10.0.0.11:8080"),
            ("PORT_8080_TCP", "tcp://10.0.0.11:8080"),
            ("PORT_8080_TCP_PROTO", "tcp"),
            ("PORT_8080_TCP_PORT", "8080"),
            ("PORT_53_UDP_ADDR", "10.0.0.11"),
        ] {
            let settings = load("", &[(&format!("{service}_{ending}"), value)], &[]).unwrap();
            assert_eq!(settings.listen.to_string(), "127.0.0.1:8080");
        }
    }
    for slip in [("PROMPTGATE_PORT", "9000"), ("PROMPTGATE_SERVICE_NAME", "gate")] {
        assert_mentions(&load("", &[slip], &[]).unwrap_err(), &[slip.0]);
    }
}

#[test]
fn a_secrets_variable_may_have_our_prefix() {
    let yaml = "providers: { a: { kind: openai, api-key-env: PROMPTGATE_A_KEY } }";
    let variables = [
        ("PROMPTGATE_A_KEY", "secret"),
        ("PROMPTGATE_WEBHOOKS__CHAT__URL_ENV", "PROMPTGATE_CHAT"),
        ("PROMPTGATE_CHAT", "https://chat.example"),
    ];
    assert_eq!(load(yaml, &variables, &[]).unwrap().webhooks.len(), 1);
}

#[test]
fn a_slip_in_hashes_only_still_keeps_the_text_out() {
    let covers = |entry: &str, key: &str| {
        let evidence = from_file(&format!("evidence: {{ hashes-only: [{entry}] }}")).evidence;
        evidence.keeps_hashes_only(&key.parse().unwrap(), |key| key.as_str() == "clinic/intakes")
    };
    let slips = "clinic/intake Clinic/INTAKE clinic_intake clinic/intaek clinic intake \
                 prompt/clinic/intake prompts/clinic/intake.md";
    for entry in slips.split(' ') {
        assert!(covers(entry, "clinic/intake"), "{entry}");
    }
    assert!(!covers("billing", "clinic/intake") && !covers("clinic/intakes", "clinic/intake"));
    for entry in ["'clinic/*'", "'intake, billing'", "' intake'"] {
        let error = load(&format!("evidence: {{ hashes-only: [{entry}] }}"), &[], &[]).unwrap_err();
        assert_mentions(&error, &["not a valid prompt key"]);
    }
}

#[test]
fn a_slip_of_case_does_not_lose_a_price() {
    let prices = from_file("prices: { Hosted/Big: { input: 1, output: 5 } }").prices;
    assert!(prices.get("hosted", "big").is_some() && prices.get("hosted", "small").is_none());
}

#[test]
fn the_output_limits_name_goes_by_the_address_unless_it_is_set() {
    for (keys, field) in [
        ("", Some("max_completion_tokens")),
        ("base-url: 'https://team.openai.azure.com/openai/v1'", Some("max_completion_tokens")),
        ("base-url: 'http://127.0.0.1:11434/v1'", Some("max_tokens")),
        ("base-url: 'https://api.deepseek.com'", Some("max_tokens")),
        ("base-url: 'https://xyz.ai/v1'", None),
        ("max-tokens-field: max_tokens", Some("max_tokens")),
    ] {
        let settings = from_file(&format!("providers: {{ a: {{ kind: openai, {keys} }} }}"));
        assert_eq!(settings.providers["a"].limit_field().map(Into::into), field, "{keys}");
    }
}

#[test]
fn a_memory_budget_that_was_meant_as_mebibytes_is_refused() {
    let error = load("limits: { memory-bytes: 512 }", &[], &[]).unwrap_err();
    assert_mentions(&error, &["limits.memory-bytes: at least 16777216"]);
}
