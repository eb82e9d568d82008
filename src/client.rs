//! The admin API, as the commands call it.

use std::time::Duration;

use domain::Limits;
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output;

const DEFAULT_URL: &str = "http://127.0.0.1:8080";
const PATIENCE: Duration = Duration::from_mins(2);
pub const RELEASES: &str = "/prompt-quality/releases";

pub struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
    json: bool,
}

/// An answer of the API, which may be a refusal with the same body as a success.
pub struct ApiAnswer<T> {
    pub value: T,
    pub raw: Value,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn waiting(patience: Duration) -> Result<reqwest::Client> {
    let http = reqwest::Client::builder().connect_timeout(Duration::from_secs(10));
    http.read_timeout(patience).build().map_err(Failure::bad_input)
}

impl Options {
    pub fn client(&self) -> Result<Client> {
        let url = variable("PROMPTGATE_URL").unwrap_or_else(|| DEFAULT_URL.to_owned());
        if !Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            return Err(Failure::bad_input(format!("PROMPTGATE_URL must look like {DEFAULT_URL}")));
        }
        let token = variable("PROMPTGATE_TOKEN")
            .filter(|token| token.bytes().all(|byte| byte.is_ascii_graphic()));
        let token = token.ok_or_else(|| {
            Failure::bad_input("set PROMPTGATE_TOKEN; `promptgate token create` makes one")
        })?;
        let http = waiting(PATIENCE)?;
        Ok(Client { http, url: url.trim_end_matches('/').to_owned(), token, json: self.json })
    }
}

impl Client {
    pub fn has_token() -> bool {
        variable("PROMPTGATE_TOKEN").is_some()
    }

    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
    ) -> Result<ApiAnswer<T>> {
        self.send(self.request(Method::GET, path).query(query)).await
    }

    /// None for what the server does not have.
    pub async fn get_if_any<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
    ) -> Result<Option<T>> {
        let sent = self.request(Method::GET, path).query(query).send().await;
        match sent.map_err(|error| self.unreachable(error))? {
            response if response.status() == StatusCode::NOT_FOUND => Ok(None),
            response => Ok(Some(self.read(response).await?.value)),
        }
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<ApiAnswer<T>> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/api/v1{path}", self.url)).bearer_auth(&self.token)
    }

    /// Hands a long answer on piece by piece.
    pub async fn download(
        &self,
        path: &str,
        query: &impl Serialize,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let sent = self.request(Method::GET, path).query(query).send().await;
        let mut response = sent.map_err(|error| self.unreachable(error))?;
        if !response.status().is_success() {
            return self.read::<()>(response).await.map(drop);
        }
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(error))? {
            write(&chunk)?;
        }
        Ok(())
    }

    fn unreachable(&self, error: reqwest::Error) -> Failure {
        let cause = anyhow::Error::from(error).root_cause().to_string();
        Failure::new(
            Exit::Unreachable,
            format!("cannot reach {} (PROMPTGATE_URL): {cause}", self.url),
        )
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<ApiAnswer<T>> {
        let request = request.build().map_err(|error| self.unreachable(error))?;
        let bytes = request.body().and_then(reqwest::Body::as_bytes).map_or(0, <[u8]>::len);
        // The wait for an answer starts before the body is sent.
        let http = match Limits::time_to_send(bytes) {
            Duration::ZERO => self.http.clone(),
            sending => waiting(PATIENCE + sending)?,
        };
        self.read(http.execute(request).await.map_err(|error| self.unreachable(error))?).await
    }

    async fn read<T: DeserializeOwned>(&self, response: Response) -> Result<ApiAnswer<T>> {
        let status = response.status();
        let body = response.bytes().await.map_err(|error| self.unreachable(error))?;
        let raw: Value = serde_json::from_slice(&body).unwrap_or_default();

        if let Some(detail) = raw["detail"].as_str().filter(|_| !status.is_success()) {
            if self.json {
                output::json(&raw);
            }
            return Err(Failure::new(Exit::of_status(status), detail));
        }
        let decided = status.is_success() || status == StatusCode::UNPROCESSABLE_ENTITY;
        let value = T::deserialize(&raw).ok().filter(|_| decided);
        let message = format!("{} answered {status}, and not as promptgate does", self.url);
        let foreign = || Failure::new(Exit::Unreachable, message);
        Ok(ApiAnswer { value: value.ok_or_else(foreign)?, raw })
    }
}

impl<T> ApiAnswer<T> {
    /// Prints the API's own answer under `--json`, and otherwise what `describe` makes of it.
    pub fn print(self, options: &Options, describe: impl FnOnce(&T)) -> T {
        if options.json {
            output::json(&self.raw)
        } else {
            describe(&self.value)
        }
        self.value
    }
}
