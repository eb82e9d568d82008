use std::path::Path;

use engine::protocol::Usage;
use server::Settings;
use server::platform::settings::Sources;

use crate::support::assert_mentions;

fn load(yaml: &str) -> Result<Settings, String> {
    let file = Some(("promptgate.yaml".to_owned(), yaml.to_owned()));
    let settings = Settings::load(&Sources { file, ..Sources::default() }, Path::new("/srv/team"));
    settings.map_err(|error| error.to_string())
}

#[test]
fn the_logs_are_on_beside_the_settings_and_spans_are_off() {
    let Settings { logs, otlp, .. } = load("prices:\nlogs:\notlp:").unwrap();
    assert!(logs.enabled && !otlp.enabled);
    assert_eq!(logs.folder, Path::new("/srv/team/data"));
}

#[test]
fn a_price_may_name_any_model_id_and_cached_tokens_default_to_the_input_price() {
    let settings = load("prices: { 'hub/Qwen/Qwen2.5:7B': { input: 0.3, output: 0 } }").unwrap();
    let usage = Usage {
        input_tokens: 2_000_000,
        output_tokens: 9,
        cache_read_tokens: 500_000,
        cache_write_tokens: 500_000,
        reasoning_tokens: None,
    };
    assert_eq!(settings.prices.get("hub", "Qwen/Qwen2.5:7B").unwrap().of(&usage).dollars(), 0.6);
    assert_eq!(settings.prices.get("other", "Qwen/Qwen2.5:7B"), None);
}

#[test]
fn a_wrong_value_is_named() {
    let faults = [
        ("prices: { small: { input: 1, output: 1 } }", "<provider>/<model id>"),
        ("prices: { a/b: { input: -1, output: 1 } }", "0 or more"),
        ("prices: { a/b: { input: 1 } }", "output"),
        ("prices: { a/b: { input: 1, output: 1, cached: 1 } }", "cached"),
        ("logs: { max-bytes: 100 }", "logs.max-bytes: at least"),
        ("otlp: { endpoint: 'collector:4318' }", "otlp.endpoint: must start with http"),
    ];
    for (yaml, part) in faults {
        assert_mentions(&load(yaml).unwrap_err(), &[part]);
    }
}
