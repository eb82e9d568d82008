//! A form that carries a file.

use std::collections::HashMap;
use std::convert::Infallible;

use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use bytes::Bytes;
use domain::InputError;

use super::extract::{Allowance, read_body};
use crate::{Error, Result, Services};

/// Each field's file name, if it has one, and its bytes.
pub struct Multipart(HashMap<String, (String, Bytes)>);

impl Multipart {
    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    /// The file's name and its text.
    pub fn file(&self, field: &str) -> Result<(&str, &str)> {
        let chosen = self.0.get(field).filter(|(name, _)| !name.is_empty());
        let (name, bytes) = chosen.ok_or_else(|| Error::invalid("choose a file"))?;
        let not_text = |_| InputError::new("the file is not UTF-8; save it as UTF-8").in_file(name);
        Ok((name, std::str::from_utf8(bytes).map_err(not_text)?))
    }
}

impl FromRequest<Services> for Multipart {
    type Rejection = Error;

    async fn from_request(request: Request, services: &Services) -> Result<Self> {
        let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let boundary = multer::parse_boundary(kind.unwrap_or_default()).map_err(Error::invalid)?;
        let allowance = Allowance::of(&request, &services.settings.limits);
        let body = read_body(request, services).await?;
        allowance.check(&String::from_utf8_lossy(&body))?;
        let body = futures::stream::iter([Ok::<_, Infallible>(body)]);
        let (mut form, mut fields) = (multer::Multipart::new(body, boundary), HashMap::new());
        while let Some(field) = form.next_field().await.map_err(Error::invalid)? {
            let [name, file] =
                [field.name(), field.file_name()].map(|it| it.unwrap_or_default().to_owned());
            fields.insert(name, (file, field.bytes().await.map_err(Error::invalid)?));
        }
        Ok(Self(fields))
    }
}
