//! How a command ends.

use std::fmt::Display;
use std::process::ExitCode;

use axum::http::StatusCode;
use domain::InputError;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    /// The answer is no: drift, blocked, refused, failed.
    No = 1,
    BadInput = 2,
    /// The server or the database.
    Unreachable = 3,
}

impl Exit {
    pub fn done_if(yes: bool) -> Self {
        if yes { Self::Done } else { Self::No }
    }

    pub fn of_status(status: StatusCode) -> Self {
        match status.as_u16() {
            401 | 403 | 409 | 422 | 429 => Self::No,
            400..=499 => Self::BadInput,
            _ => Self::Unreachable,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        (exit as u8).into()
    }
}

#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
    /// The same, if it is a fault in a file.
    pub fault: Option<Box<InputError>>,
}

pub type Result<T = Exit, E = Failure> = std::result::Result<T, E>;

impl Failure {
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, message: message.to_string(), fault: None }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::new(Exit::BadInput, message)
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self { fault: Some(Box::new(error.clone())), ..Self::bad_input(error) }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::bad_input(error)
    }
}

impl From<server::Error> for Failure {
    /// Whoever runs a command on the database may see the causes that the API hides.
    fn from(error: server::Error) -> Self {
        Self::new(Exit::of_status(error.status), format!("{:#}", anyhow::Error::from(error)))
    }
}
