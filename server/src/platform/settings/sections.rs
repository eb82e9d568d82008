//! The parts of the settings.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use domain::evidence::Masks;
use domain::{InputError, PromptKey, Version, parse_duration};
use engine::registry::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use url::Url;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SelectorKind {
    #[default]
    #[serde(alias = "REGISTRY")]
    Registry,
    #[serde(alias = "CONFIGURATION")]
    Configuration,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a version, in quotes if it looks like a number, or one for each prompt key"
)]
pub enum ActiveVersions {
    ForEveryKey(Version),
    ByKey(BTreeMap<PromptKey, Version>),
}

impl ActiveVersions {
    pub(super) fn of(&self, key: &PromptKey) -> Option<&Version> {
        match self {
            Self::ForEveryKey(version) => Some(version),
            Self::ByKey(versions) => versions.get(key),
        }
    }
}

/// Empty, or a path that starts with a slash and does not end in one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct BasePath(String);

impl BasePath {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for BasePath {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if !text.chars().all(|c| c.is_ascii_alphanumeric() || "/-_".contains(c)) {
            return Err("a base path takes ASCII letters, digits, `-`, `_` and `/`");
        }
        Ok(Self(
            text.split('/').filter(|part| !part.is_empty()).flat_map(|part| ["/", part]).collect(),
        ))
    }
}

/// A length of time: `30s`, `90d`, or ISO 8601 as Contexa writes it (`PT30S`).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Span(pub Duration);

impl Span {
    pub const fn seconds<const N: u64>() -> Self {
        Self(Duration::from_secs(N))
    }

    pub(super) const fn days(days: u64) -> Self {
        Self(Duration::from_hours(24 * days))
    }
}

impl Serialize for Span {
    /// In the largest unit that is exact. `humantime` would write `90d` in months and seconds.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let millis = self.0.as_millis();
        let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "m"), (1000, "s")];
        let exact = units.into_iter().find(|(size, _)| millis > 0 && millis.is_multiple_of(*size));
        let (size, unit) = exact.unwrap_or((1, "ms"));
        serializer.collect_str(&format_args!("{}{unit}", millis / size))
    }
}

impl TryFrom<String> for Span {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        parse_duration(&text).map(Self)
    }
}

/// Declares a block of settings with the default beside each key.
macro_rules! section {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty = $default:expr),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub struct $name {
            $($(#[$about])* pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }
    };
}

pub(super) use section;

const fn count(number: usize) -> NonZeroUsize {
    NonZeroUsize::MIN.saturating_add(number - 1)
}

section!(EvaluationSettings {
    /// Calls in flight on one node, for each prompt's evaluations and replays.
    concurrency: NonZeroUsize = count(4),
    /// Further tries of such a call.
    retries: u32 = 3,
    /// The first wait, which doubles each time.
    retry_delay: Span = Span(Duration::from_millis(500)),
    /// The longest wait. A longer `retry-after` makes the call an error.
    max_retry_wait: Span = Span::seconds::<120>(),
});

section!(
    /// The RunLog and the usage log, which get half of `max_bytes` each.
    LogSettings {
        /// Writes the run log and the usage log.
        enabled: bool = true,
        /// They go in `runs/` and `usage/` below it.
        folder: PathBuf = "data".into(),
        /// For both together, and at least 64 KiB. The oldest files make way.
        max_bytes: u64 = 256 * 1024 * 1024,
    }
);

section!(OtlpSettings {
    /// Exports spans.
    enabled: bool = false,
    /// The collector's HTTP address. Unset, `OTEL_EXPORTER_OTLP_ENDPOINT`.
    endpoint: Option<Url> = None,
    /// The spans' `service.name`.
    service_name: String = "promptgate".to_owned(),
});

section!(SnapshotSettings {
    /// Where a node on Postgres keeps, encrypted, what it needs to start while the database is away. Unset, it is `snapshot` in `logs.folder`.
    file: Option<PathBuf> = None,
    /// The longest since it last matched the database. With `0s`, none is kept.
    max_age: Span = Span::days(1),
});

section!(ShadowSettings {
    /// The share of requests that a SHADOW version answers too.
    sample_percent: Share = Share::NONE,
    /// The most shadow calls in a UTC day.
    daily_call_cap: u32 = 100,
});

section!(EvidenceSettings {
    /// Seals requests at all.
    capture_enabled: bool = true,
    /// The share of requests that is sealed after a full-capture window.
    sample_percent: Share = Share::whole_percent(1),
    /// How many of a version's first requests are all sealed.
    full_capture_after_change: u64 = 1000,
    /// Prompt keys whose packages keep hashes, and no text.
    hashes_only: Vec<PromptKey> = Vec::new(),
    /// What is replaced before it is stored: `email`, `phone`, `card`, `kr-rrn` or `{regex: ...}`.
 mask: Masks = Masks::default(),
 /// What an answer does if its package cannot be stored.
    on_failure: OnFailure = OnFailure::Serve,
    retention: Retention = Retention::default(),
});

/// What becomes of an answer whose package cannot be stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    Serve,
    Refuse,
}

section!(Retention {
    /// Deletes old packages.
    enabled: bool = true,
    /// How long a package is kept. At least a day.
    period: Span = Span::days(90),
    /// The same for one in which the inspector found nothing. It follows a `period` that is set.
    clean_period: Span = Span::days(30),
    /// Accepted for Contexa's files, and not used: the clean-up runs every ten minutes.
    cleanup_cron: String = "0 30 3 * * *".to_owned(),
});

section!(InspectionSettings {
    /// Runs the inspector.
    enabled: bool = true,
    /// The pause once no package waits.
    interval: Span = Span::seconds::<30>(),
    /// The wait after a start.
    initial_delay: Span = Span::seconds::<30>(),
    /// The most packages in one transaction, up to 1,000.
    batch_size: NonZeroUsize = count(50),
    /// The share of packages that is inspected.
    sample_percent: Share = Share::ALL,
});

/// A service of the application that says what its own records hold.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct VerifierSettings {
    /// Where it is asked.
    pub url: Url,
    /// The variable that holds its bearer token.
    pub api_key_env: Option<String>,
    /// For its whole answer.
    #[serde(default = "Span::seconds::<5>")]
    pub timeout: Span,
}
