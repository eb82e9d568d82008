//! What a request was admitted with, which its call keeps.

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;

use crate::platform::http::NoPlace;
use crate::platform::{Error, Reservation, Result, Settings};
use crate::shared::{Payer, Route};

pub(crate) struct Admission {
    pub headers: HeaderMap,
    pub memory: Reservation,
    pub(super) payer: Option<Payer>,
    pub(super) no_place: Option<NoPlace>,
}

impl<S: Sync> FromRequestParts<S> for Admission {
    type Rejection = Error;

    /// It takes the headers, so it must be the last extractor that reads any.
    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        let marks = &mut request.extensions;
        Ok(Self {
            headers: std::mem::take(&mut request.headers),
            memory: Reservation::of(marks)?,
            payer: marks.remove(),
            no_place: marks.remove(),
        })
    }
}

impl Admission {
    /// A call with no price would pass under any limit on spend.
    pub(super) fn require_prices(&self, routes: &[Route], settings: &Settings) -> Result<()> {
        let is_unpriced = |it: &&Route| settings.prices.get(&it.provider.name, &it.model).is_none();
        match self.payer.as_ref().and_then(|_| routes.iter().find(is_unpriced)) {
            Some(route) => {
                let message = format!(
                    "this token has a limit on spend, so {route} needs an entry in `prices`"
                );
                Err(Error::unprocessable("PRICE_UNKNOWN", message))
            }
            None => Ok(()),
        }
    }
}
