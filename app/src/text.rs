//! The console's words, in the language of the request. They are in `locales/`.

use std::sync::{LazyLock, OnceLock};

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use domain::language::{Catalog, Language, Phrase};
use server::platform::http::language::{self, LANGUAGE};

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    Catalog::new([include_str!("../locales/en.ftl"), include_str!("../locales/ko.ftl")])
});

/// A message by its id. Each value is `name = value`, or a variable of that name.
macro_rules! t {
    ($id:literal) => {{
        static TEXT: $crate::text::FixedText = std::sync::OnceLock::new();
        $crate::text::fixed(&TEXT, $id)
    }};
    ($id:literal $(, $name:ident $(= $value:expr)?)+ $(,)?) => {{
        #[allow(unused_imports, reason = "a message may have no value that needs it")]
        use domain::language::ToPhrase as _;
        $crate::text::filled($id, &[$((stringify!($name), t!(@value $name $($value)?).to_phrase())),+])
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// A message with no values, in each language.
pub type FixedText = OnceLock<[String; 2]>;

pub fn fixed(text: &'static FixedText, id: &str) -> &'static str {
    let all = text.get_or_init(|| Language::ALL.map(|it| CATALOG.format(it, id, &[])));
    &all[language::current() as usize]
}

pub fn filled(id: &str, values: &[(&str, Phrase)]) -> String {
    let values: Vec<_> = values.iter().map(|(name, value)| (*name, said(value))).collect();
    CATALOG.format(language::current(), id, &values)
}

/// What the rules have to say.
pub fn said(phrase: &Phrase) -> String {
    phrase.say(language::current())
}

/// Gives all that follows the request's language.
pub async fn speak(request: Request, next: Next) -> Response {
    LANGUAGE.scope(language::asked_for(request.headers()), next.run(request)).await
}
