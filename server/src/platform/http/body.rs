//! How much a request may hold, and reading its body within that.

use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use bytes::Bytes;
use domain::Limits;
use domain::access::Permission;
use http_body_util::BodyExt as _;
use hyper::body::Body as _;
use tokio::time::{Instant, timeout, timeout_at};

use super::caller::Caller;
use crate::platform::error::{Error, Result};
use crate::platform::memory::Reservation;

/// Enough for a login, and too little for strangers to fill the memory with.
const ANONYMOUS_BYTES: usize = 64 << 10;
/// Past this, a body's room doubles as it arrives, or one that stalls could hold all there is.
const TRUSTED_BYTES: usize = 8 << 20;

/// Marks a route on which a caller with this permission may send more than one prompt's input.
#[derive(Clone, Copy)]
pub(crate) struct Bulk(pub Permission);

/// The server puts the settings' limits on each request.
pub(super) fn limits_of(request: &Request) -> Limits {
    request.extensions().get().copied().unwrap_or_default()
}

fn is_bulk(request: &Request) -> bool {
    let marks = request.extensions();
    marks.get().zip(marks.get()).is_some_and(|(Caller(by), Bulk(needed))| by.may(*needed))
}

/// How many values a caller may send. Forms have one too, since their fields and files hold JSON.
pub(super) struct Allowance {
    most: usize,
    used: usize,
    setting: &'static str,
    memory: Reservation,
}

impl Allowance {
    pub fn of(request: &Request) -> Result<Self> {
        let limits = limits_of(request);
        let (most, setting) = match is_bulk(request) {
            true => (limits.bulk_json_values(), Limits::BULK_SETTING),
            false => (limits.json_values, "limits.json-values"),
        };
        Ok(Self { most, used: 0, setting, memory: Reservation::of(request.extensions())? })
    }

    pub fn spend(&mut self, values: usize) -> Result<()> {
        self.used += values;
        let Self { most, used, setting, .. } = *self;
        if used <= most {
            return Ok(());
        }
        let message = format!("the request's JSON holds over {most} values ({setting})");
        Err(Error::new(StatusCode::PAYLOAD_TOO_LARGE, "LIMIT_EXCEEDED", message))
    }

    /// Waits for the memory that a body of so many bytes, and the values spent, will take.
    pub async fn reserve(self, bytes: usize) -> Result<Reservation> {
        self.memory.for_work(bytes, self.used).await.map(|()| self.memory)
    }
}

pub(crate) async fn read_body(request: Request) -> Result<Bytes> {
    let (limits, memory) = (limits_of(&request), Reservation::of(request.extensions())?);
    let (limit, name) = match request.extensions().get::<Caller>() {
        None => (ANONYMOUS_BYTES, "before signing in"),
        _ if is_bulk(&request) => (limits.bulk_request_bytes(), "five times limits.request-bytes"),
        _ => (limits.request_bytes, "limits.request-bytes"),
    };
    let too_slow = |_| {
        let time = limits.request_seconds;
        let message = format!("the request took over {time} s to arrive (limits.request-seconds)");
        Error::new(StatusCode::REQUEST_TIMEOUT, "LIMIT_EXCEEDED", message)
    };
    let (time, started) = (seconds(limits.request_seconds), Instant::now());
    let (mut body, mut read) = (request.into_body(), Vec::new());
    let declared =
        body.size_hint().exact().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
    let (mut expected, mut piece) = (declared.unwrap_or(0).min(TRUSTED_BYTES), Bytes::new());
    let refusal = loop {
        if expected.max(declared.unwrap_or(0)) > limit {
            let message = format!("the request is over the limit of {limit} bytes ({name})");
            break Error::new(StatusCode::PAYLOAD_TOO_LARGE, "LIMIT_EXCEEDED", message);
        }
        if expected > read.capacity() {
            let room = expected.next_power_of_two().min(declared.unwrap_or(limit)).max(expected);
            if let Err(overloaded) = memory.for_body(room).await {
                break overloaded;
            }
            read.reserve_exact(room - read.len());
        }
        read.extend_from_slice(&std::mem::take(&mut piece));
        let next = timeout_at(started + time + Limits::time_to_send(read.len()), body.frame());
        let Some(frame) = next.await.map_err(too_slow)? else { return Ok(read.into()) };
        let frame = frame.map_err(|_| Error::invalid("the request's body broke off"))?;
        piece = frame.into_data().unwrap_or_default();
        expected = read.len() + piece.len();
    };
    discard(body, &limits);
    Err(refusal)
}

/// A refusal goes out at once, but many clients read nothing until they have sent everything.
pub(crate) fn discard(mut body: Body, limits: &Limits) {
    let drain = async move { while let Some(Ok(_)) = body.frame().await {} };
    tokio::spawn(timeout(seconds(limits.request_seconds), drain));
}

pub(super) fn seconds(count: impl Into<u16>) -> Duration {
    Duration::from_secs(count.into().into())
}
