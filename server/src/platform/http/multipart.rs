//! A form that carries a file.

use std::collections::HashMap;
use std::convert::Infallible;

use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use bytes::Bytes;

use super::body::{Allowance, read_body};
use crate::platform::error::{Error, Result};

/// Each field's file name, if it has one, and its bytes.
pub struct Multipart(HashMap<String, (String, Bytes)>);

impl Multipart {
    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    /// The file's name and its bytes.
    pub fn file(&self, field: &str) -> Result<(&str, &[u8])> {
        let chosen = self.0.get(field).filter(|(name, _)| !name.is_empty());
        let (name, bytes) = chosen.ok_or_else(|| Error::invalid("choose a file"))?;
        Ok((name, bytes))
    }
}

impl<S: Sync> FromRequest<S> for Multipart {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let boundary = multer::parse_boundary(kind.unwrap_or_default()).map_err(Error::invalid)?;
        let mut allowance = Allowance::of(&request)?;
        let body = read_body(request).await?;
        let length = body.len();
        let body = futures::stream::iter([Ok::<_, Infallible>(body)]);
        let (mut form, mut fields) = (multer::Multipart::new(body, boundary), HashMap::new());
        while let Some(field) = form.next_field().await.map_err(Error::invalid)? {
            let [name, file] =
                [field.name(), field.file_name()].map(|it| it.unwrap_or_default().to_owned());
            let bytes = field.bytes().await.map_err(Error::invalid)?;
            allowance.spend(1 + engine::input::count_values(&bytes))?;
            fields.insert(name, (file, bytes));
        }
        allowance.reserve(length).await.map(|_| Self(fields))
    }
}
