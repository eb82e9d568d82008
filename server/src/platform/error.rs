//! The error of services and routes. A refusal by the gate is no error: it is an answer.

use std::fmt;
use std::time::Duration;

use axum::http::StatusCode;
use domain::InputError;
use domain::access::Denied;
use domain::release::{TransitionError, UnknownVersion};
use engine::prepare::PrepareError;
use engine::select::RuntimeError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, derive_more::Display)]
#[display("{message}")]
pub struct Error {
    pub status: StatusCode,
    /// Stable, for programs to match on.
    pub code: &'static str,
    /// Safe to show to the caller.
    pub message: String,
    /// In seconds, for a refusal that will pass.
    pub retry_after: Option<u32>,
    /// For the log alone.
    cause: Option<anyhow::Error>,
}

impl Error {
    pub fn new(status: StatusCode, code: &'static str, message: impl fmt::Display) -> Self {
        Self { status, code, message: message.to_string(), retry_after: None, cause: None }
    }

    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "INVALID_INPUT", message)
    }

    pub fn not_found(code: &'static str, message: impl fmt::Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, code, message)
    }

    pub fn forbidden(code: &'static str, message: impl fmt::Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, code, message)
    }

    pub fn conflict(code: &'static str, message: impl fmt::Display) -> Self {
        Self::new(StatusCode::CONFLICT, code, message)
    }

    pub fn unprocessable(code: &'static str, message: impl fmt::Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, message)
    }

    /// What the caller decided on is no longer so.
    pub fn changed(message: impl fmt::Display) -> Self {
        Self::conflict("STATE_CHANGED", message)
    }

    pub fn unknown_key(key: &domain::PromptKey) -> Self {
        Self::not_found("UNKNOWN_PROMPT_KEY", format!("no prompt has the key {key}"))
    }

    pub fn internal(cause: impl Into<anyhow::Error>) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL", "an internal error occurred")
            .because(cause)
    }

    pub(crate) fn try_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait.as_secs_f64().ceil().max(1.0) as u32), ..self }
    }

    pub fn because(self, cause: impl Into<anyhow::Error>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    /// Called once, by whoever stops the error from travelling further.
    pub fn log(&self) {
        if let Some(cause) = &self.cause {
            tracing::error!(code = self.code, "{}: {cause:#}", self.message);
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_ref().map(AsRef::as_ref)
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        if may_pass(&error) { Self::database_unavailable(error) } else { Self::internal(error) }
    }
}

fn may_pass(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls};
    match error {
        Io(_) | Tls(_) | PoolTimedOut | PoolClosed => true,
        // Postgres: connection, idle too long, resources, lock, shutdown.
        // SQLite: busy, I/O, full, cannot open.
        Database(cause) => cause.code().is_some_and(|code| match code.parse::<u32>() {
            Ok(sqlite) if code.len() < 5 => matches!(sqlite & 0xff, 5 | 10 | 13 | 14),
            _ => ["08", "25P03", "53", "55P03", "57"].iter().any(|class| code.starts_with(class)),
        }),
        _ => false,
    }
}

impl Error {
    /// As against a wrong password, or a migration that fails, which no waiting mends.
    pub(crate) fn is_database_outage(&self) -> bool {
        self.cause.as_ref().and_then(anyhow::Error::downcast_ref).is_some_and(may_pass)
    }

    pub(crate) fn database_unavailable(cause: impl Into<anyhow::Error>) -> Self {
        let message = "the database is unavailable";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "DATABASE_UNAVAILABLE", message).because(cause)
    }
}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Self::invalid(error)
    }
}

impl From<Denied> for Error {
    fn from(denied: Denied) -> Self {
        Self::forbidden("FORBIDDEN", denied)
    }
}

impl From<UnknownVersion> for Error {
    fn from(error: UnknownVersion) -> Self {
        Self::not_found("UNKNOWN_VERSION", error)
    }
}

impl From<TransitionError> for Error {
    fn from(error: TransitionError) -> Self {
        match error {
            TransitionError::UnknownVersion(unknown) => unknown.into(),
            TransitionError::NoReason
            | TransitionError::NotACanary(_)
            | TransitionError::Guard(_) => Self::invalid(error),
        }
    }
}

impl From<PrepareError> for Error {
    fn from(error: PrepareError) -> Self {
        Self::unprocessable(error.code(), error)
    }
}

impl From<RuntimeError> for Error {
    fn from(error: RuntimeError) -> Self {
        match error {
            RuntimeError::Archived(_) => Self::not_found("KEY_ARCHIVED", error),
            RuntimeError::NothingActive(..) => Self::not_found("NO_ACTIVE_RELEASE", error),
            RuntimeError::CannotRun(..) => Self::unprocessable("BUNDLE_NOT_RUNNABLE", error),
            RuntimeError::ForeignPin => Self::unprocessable("INVALID_PIN", error),
            RuntimeError::Prepare(cause) => cause.into(),
        }
    }
}
