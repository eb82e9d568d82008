use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_langneg::{NegotiationStrategy, accepted_languages, negotiate_languages};
use serde::Deserialize;
use unic_langid::LanguageIdentifier;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "ko")]
    Korean,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Korean];

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Korean => "ko",
        }
    }

    /// As its speakers write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Korean => "한국어",
        }
    }

    /// The first that an `Accept-Language` header names, or else English.
    pub fn negotiate(accepted: &str) -> Self {
        let (wanted, spoken) = (accepted_languages::parse(accepted), Self::ALL.map(Self::id));
        let best = negotiate_languages(&wanted, &spoken, None, NegotiationStrategy::Filtering);
        Self::ALL.into_iter().find(|it| best.first() == Some(&&it.id())).unwrap_or_default()
    }

    fn id(self) -> LanguageIdentifier {
        self.tag().parse().unwrap_or_default()
    }
}

/// The same Fluent messages in every language.
pub struct Catalog([FluentBundle<FluentResource>; 2]);

impl Catalog {
    /// The sources are in the order of [`Language::ALL`]. Tests find what is wrong with them.
    pub fn new(sources: [&str; 2]) -> Self {
        Self(Language::ALL.map(|language| {
            let resource = FluentResource::try_new(sources[language as usize].to_owned());
            let mut bundle = FluentBundle::new_concurrent(vec![language.id()]);
            // The marks would be copied with a command, and no language here runs right to left.
            bundle.set_use_isolating(false);
            bundle.add_resource_overriding(resource.unwrap_or_else(|(readable, _)| readable));
            bundle
        }))
    }

    /// A message that is missing shows as its id.
    pub fn format(&self, language: Language, id: &str, values: &[(&str, String)]) -> String {
        let bundle = &self.0[language as usize];
        let Some(pattern) = bundle.get_message(id).and_then(|message| message.value()) else {
            return id.to_owned();
        };
        // Values come spelt already. Only English's singular needs a number to be chosen by.
        let value = |text: &String| match text.as_str() {
            "1" => FluentValue::from(1),
            _ => FluentValue::from(text.clone()),
        };
        let values: FluentArgs = values.iter().map(|(name, text)| (*name, value(text))).collect();
        bundle.format_pattern(pattern, Some(&values), &mut Vec::new()).into_owned()
    }
}
