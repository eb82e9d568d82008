//! Scores as Langfuse's clients send them: a list, or events in a batch.

use axum::http::StatusCode;
use axum::middleware::map_request;
use axum::response::{IntoResponse as _, Response};
use domain::Object;
use domain::access::Permission::Serve;
use domain::access::Principal;
use serde_json::{Value, json};

use super::langfuse::{LangfuseError, password_as_token, refusal};
use super::openapi::Operation;
use super::routes::Api;
use crate::features::quality::{Quality, ScoreReport};
use crate::platform::http::{Caller, Json, Service};
use crate::platform::{Error, Result};

/// Ten times what the clients send.
const MOST_AT_ONCE: usize = 1000;

pub fn add(routes: Api<Quality>) -> Api<Quality> {
    routes
        .refusing(|error, _| refusal(&error))
        .about("Langfuse's clients")
        .command("/api/public/scores", Serve, "Score answers", scores)
        .detail(describe)
        .detail(|it| it.json::<Object>("200", "One score that came by itself is stored"))
        .detail(|it| it.json::<Object>("202", "All of a list are stored"))
        .command("/api/public/ingestion", Serve, "Score answers, as `score-create` events", ingest)
        .detail(describe)
        .map(|router| router.route_layer(map_request(password_as_token)))
}

fn describe(operation: &mut Operation<'_>) {
    operation.takes_basic_auth();
    operation.json::<Object>("207", "What became of each");
    operation.json::<LangfuseError<'_>>("default", "An error");
}

async fn take(quality: &Quality, by: &Principal, score: &Value) -> Result<()> {
    let named = score["metadata"]["requestId"].as_str().or(score["traceId"].as_str());
    let unnamed =
        "give the answer's `x-promptgate-request-id` as `traceId`, or as `requestId` in `metadata`";
    let report = ScoreReport {
        request_id: named
            .ok_or_else(|| Error::unprocessable("INVALID_REQUEST_ID", unnamed))?
            .to_owned(),
        name: score["name"].as_str().unwrap_or_default().to_owned(),
        value: score["value"].clone(),
        comment: score["comment"].as_str().map(str::to_owned),
    };
    quality.report_score(by, &report).await.map(drop)
}

/// Why each was refused, if it was. A fault of ours fails the whole request, because the clients
/// send that again and never a 207. A score that comes twice is stored once.
async fn take_each(
    quality: &Quality,
    by: &Principal,
    scores: Vec<Result<&Value>>,
) -> Result<Vec<Option<Error>>> {
    if scores.len() > MOST_AT_ONCE {
        return Err(Error::invalid(format!("send at most {MOST_AT_ONCE} at once")));
    }
    let mut refusals = Vec::new();
    for score in scores {
        match async { take(quality, by, score?).await }.await {
            Err(error) if error.status.is_server_error() => return Err(error),
            outcome => refusals.push(outcome.err()),
        }
    }
    Ok(refusals)
}

async fn scores(
    quality: Service<Quality>,
    Caller(by): Caller,
    body: Result<Json<Value>>,
) -> Response {
    let answer = async {
        let Json(body) = body?;
        let Some(all) = body.as_array() else {
            take(&quality, &by, &body).await?;
            return Ok((StatusCode::OK, json!({ "id": body["id"].as_str().unwrap_or("score") })));
        };
        let refusals = take_each(&quality, &by, all.iter().map(Ok).collect()).await?;
        let errors: Vec<Value> =
            refusals.iter().flatten().map(|it| json!({ "message": it.message })).collect();
        let (accepted, rejected) = (all.len() - errors.len(), errors.len());
        Ok(match rejected {
            0 => (StatusCode::ACCEPTED, json!({ "message": "Accepted" })),
            _ => (
                StatusCode::MULTI_STATUS,
                json!({ "accepted": accepted, "rejected": rejected, "errors": errors }),
            ),
        })
    };
    respond(answer.await)
}

async fn ingest(
    quality: Service<Quality>,
    Caller(by): Caller,
    body: Result<Json<Value>>,
) -> Response {
    let answer = async {
        let Json(body) = body?;
        let batch = body["batch"]
            .as_array()
            .ok_or_else(|| Error::invalid("batch: expected a list of events"))?;
        let scores = batch.iter().map(|event| match event["type"] == "score-create" {
            true => Ok(&event["body"]),
            false => Err(Error::invalid("promptgate takes only `score-create` events")),
        });
        let (mut successes, mut errors) = (Vec::new(), Vec::new());
        for (event, refused) in batch.iter().zip(take_each(&quality, &by, scores.collect()).await?)
        {
            match refused {
                None => successes.push(json!({ "id": event["id"], "status": 201 })),
                Some(it) => errors.push(json!({ "id": event["id"], "status": it.status.as_u16(), "message": it.message })),
            }
        }
        Ok((StatusCode::MULTI_STATUS, json!({ "successes": successes, "errors": errors })))
    };
    respond(answer.await)
}

fn respond(answer: Result<(StatusCode, Value)>) -> Response {
    answer
        .map_or_else(|error| refusal(&error), |(status, body)| (status, Json(body)).into_response())
}
