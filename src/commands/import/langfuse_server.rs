//! Reads prompts from a Langfuse server.

use std::collections::BTreeSet;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable as _};
use engine::input::from_json;
use reqwest::header::RETRY_AFTER;
use reqwest::{StatusCode, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::importer::{ImportOutcome, Importer};
use crate::failure::{Exit, Failure, Result};
use crate::output;

const RETRIES: usize = 3;
const LONGEST_WAIT: Duration = Duration::from_mins(1);

#[derive(Deserialize)]
struct PromptPage {
    data: Vec<ListedPrompt>,
    meta: Paging,
}

#[derive(Deserialize)]
pub struct ListedPrompt {
    pub name: String,
    versions: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paging {
    total_pages: usize,
}

pub enum Halt {
    ThisPrompt(String),
    /// The next request would fail in the same way.
    Everything(Failure),
}

pub struct Server {
    http: reqwest::Client,
    prompts: Url,
    keys: [String; 2],
    answer_bytes: usize,
}

impl Server {
    pub fn new(mut prompts: Url, answer_bytes: usize) -> Result<Self> {
        if !matches!(prompts.scheme(), "http" | "https") {
            return Err(Failure::bad_input("the address must start with http:// or https://"));
        }
        let base = prompts.path().trim_end_matches('/').to_owned();
        prompts.set_path(&format!("{base}/api/public/v2/prompts"));
        let [public, secret] = ["LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY"]
            .map(|name| std::env::var(name).map_err(|_| Failure::bad_input(format!("set {name}"))));
        let http = reqwest::Client::builder().timeout(Duration::from_secs(30)).build();
        let keys = [public?, secret?].map(|key| key.trim().to_owned());
        Ok(Self { http: http.map_err(Failure::bad_input)?, prompts, keys, answer_bytes })
    }

    pub async fn list(&self, importer: &mut Importer) -> Result<Vec<ListedPrompt>> {
        let mut listed: Vec<ListedPrompt> = Vec::new();
        for number in 1_usize.. {
            let name = format!("page {number} of the list");
            let asked =
                self.get::<PromptPage>(self.prompts.clone(), [("page", number), ("limit", 100)]);
            let mut page = asked.await.map_err(|halt| match halt {
                Halt::ThisPrompt(why) => Failure::new(Exit::Unreachable, format!("{name}: {why}")),
                Halt::Everything(it) => Failure::new(it.exit, format!("{name}: {}", it.message)),
            })?;
            let pages = page.meta.total_pages;
            page.data.retain(|new| !listed.iter().any(|known| known.name == new.name));
            if page.data.is_empty() {
                let (outcome, why) = match pages {
                    0 => (ImportOutcome::Skipped, "the project has no prompts".to_owned()),
                    _ => (
                        ImportOutcome::Failed,
                        format!("it is empty or a repeat, though the server counts {pages} pages"),
                    ),
                };
                importer.pass_over(&name, outcome, why);
                break;
            }
            listed.append(&mut page.data);
            if number >= pages {
                break;
            }
        }
        Ok(listed)
    }

    /// All of them, oldest first, or none.
    pub async fn versions(&self, listed: &ListedPrompt) -> Result<Vec<(usize, Value)>, Halt> {
        let mut url = self.prompts.clone();
        url.path_segments_mut().into_iter().for_each(|mut path| _ = path.push(&listed.name));
        let mut versions = Vec::new();
        for number in listed.versions.iter().collect::<BTreeSet<_>>() {
            let fields =
                self.get(url.clone(), [("version", *number)]).await.map_err(|halt| match halt {
                    Halt::ThisPrompt(why) => Halt::ThisPrompt(format!("version {number}: {why}")),
                    everything => everything,
                });
            versions.push((*number, fields?));
        }
        Ok(versions)
    }

    async fn get<T: DeserializeOwned>(
        &self,
        url: Url,
        query: impl AsRef<[(&'static str, usize)]>,
    ) -> Result<T, Halt> {
        let stop = |exit: Exit, why: String| Halt::Everything(Failure::new(exit, why));
        let lost = |error: reqwest::Error| {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            stop(Exit::Unreachable, format!("cannot reach Langfuse: {cause}"))
        };
        let [public, secret] = &self.keys;
        // Only a 429 is an error here, and so only that is tried again.
        let send = || async {
            let request = self.http.get(url.clone()).query(query.as_ref());
            match request.basic_auth(public, Some(secret)).send().await {
                Ok(busy) if busy.status() == StatusCode::TOO_MANY_REQUESTS => Err(busy),
                other => Ok(other),
            }
        };
        let wait = |busy: &reqwest::Response, usual: Option<Duration>| {
            let asked = busy.headers().get(RETRY_AFTER);
            let asked = asked.and_then(|seconds| seconds.to_str().ok()?.parse().ok());
            Some(asked.map_or(usual?, Duration::from_secs)).filter(|wait| *wait <= LONGEST_WAIT)
        };
        let waits = ExponentialBuilder::new().with_min_delay(Duration::from_secs(2));
        let tries = send.retry(waits.with_max_times(RETRIES)).adjust(wait).notify(|_, wait| {
            output::note(format_args!("Langfuse answered 429; waiting {} s", wait.as_secs()));
        });
        let mut response = tries.await.unwrap_or_else(Ok).map_err(lost)?;
        match response.status() {
            status @ StatusCode::TOO_MANY_REQUESTS => {
                return Err(stop(Exit::No, format!("Langfuse keeps answering {status}")));
            }
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                return Err(stop(Exit::No, format!("Langfuse refuses the keys: {status}")));
            }
            status if status.is_success() => {}
            status => return Err(Halt::ThisPrompt(format!("the server answered {status}"))),
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            body.extend_from_slice(&chunk);
            if body.len() > self.answer_bytes {
                return Err(Halt::ThisPrompt("the answer is over limits.answer-bytes".to_owned()));
            }
        }
        from_json(&String::from_utf8_lossy(&body)).map_err(|error| {
            Halt::ThisPrompt(format!("the answer is not in Langfuse's form: {}", error.message))
        })
    }
}
