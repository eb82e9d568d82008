//! Asks an application what its own records say of a request.

use std::sync::LazyLock;

use axum::http::StatusCode;
use domain::evidence::Package;
use domain::inspection::SourceRecords;
use engine::input::from_json;
use http_body_util::{BodyExt as _, Limited};
use reqwest::redirect::Policy;
use serde_json::json;

use crate::platform::Error;
use crate::platform::settings::VerifierSettings;

const ANSWER_BYTES: usize = 1024 * 1024;
/// The code of a failure that would meet every other package too.
pub(super) const DOWN: &str = "VERIFIER_UNREACHABLE";

// A redirect would carry the variables to an address that the settings never named.
static CLIENT: LazyLock<reqwest::Result<reqwest::Client>> =
    LazyLock::new(|| reqwest::Client::builder().redirect(Policy::none()).build());

pub(super) async fn ask(
    name: &str,
    settings: &VerifierSettings,
    package: &Package,
) -> Result<SourceRecords, Error> {
    let fault = |code: &'static str, what: &str| {
        Error::new(StatusCode::BAD_GATEWAY, code, format!("the verifier `{name}` {what}"))
    };
    let question = json!({
        "format": 1,
        "packageId": package.package_id,
        "promptKey": package.descriptor.prompt_key,
        "promptVersion": package.descriptor.prompt_version,
        "capturedAt": package.subject.captured_at,
        "event": package.subject.event,
        "variables": package.content.as_ref().map(|content| &content.input["variables"]),
    });
    let client = CLIENT.as_ref().map_err(|_| fault(DOWN, "has no HTTP client"))?;
    let mut request = client.post(settings.url.clone()).timeout(settings.timeout.0).json(&question);
    if let Some(variable) = &settings.api_key_env {
        let unset = |_| fault(DOWN, &format!("needs {variable}, which is not set"));
        request = request.bearer_auth(std::env::var(variable).map_err(unset)?.trim());
    }
    let sent = request.send().await;
    let response =
        sent.map_err(|cause| fault(DOWN, "did not answer").because(cause.without_url()))?;
    match response.status() {
        StatusCode::NOT_FOUND | StatusCode::GONE => Ok(SourceRecords::default()),
        status if status.is_success() => {
            let body = Limited::new(reqwest::Body::from(response), ANSWER_BYTES).collect().await;
            let records =
                body.ok().and_then(|body| from_json(str::from_utf8(&body.to_bytes()).ok()?).ok());
            records.ok_or_else(|| {
                fault("VERIFIER_ERROR", r#"did not answer {"facts": [{"entry", ...}]} in 1 MiB"#)
            })
        }
        status => Err(fault("VERIFIER_ERROR", &format!("answered {status}"))),
    }
}
