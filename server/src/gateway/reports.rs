//! An application may report on a request after its answer, by the request's signed id.

use std::time::Duration;

use domain::Timestamp;
use domain::access::Principal;
use engine::select::{RequestId, Signer};

use crate::platform::{Error, Result};

pub(crate) const REPORTING_PERIOD: Duration = Duration::from_hours(7 * 24);

/// What a request id says, if this caller may still report on it.
pub(crate) fn reportable(
    signer: &Signer,
    now: Timestamp,
    by: &Principal,
    request_id: &str,
) -> Result<RequestId> {
    let forged =
        || Error::unprocessable("INVALID_REQUEST_ID", "requestId: this server did not issue it");
    let id = signer.open_request(request_id).ok_or_else(forged)?;
    by.runtime_scope(&id.prompt_key, Some(&id.scope))?;
    if id.issued_at() + REPORTING_PERIOD < now {
        let message = "requestId: reports are taken for 7 days";
        return Err(Error::unprocessable("REQUEST_ID_EXPIRED", message));
    }
    Ok(id)
}
