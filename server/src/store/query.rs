//! A query that runs on either database. Its text is made of literals, so values can only be bound.

use std::fmt::Write as _;
use std::str::FromStr;

use domain::{Digest, PromptKey, Scope, Timestamp, UserName, Version};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, FromRow};

use super::Tx;
use crate::{Error, Result};

pub(crate) struct Query {
    text: String,
    arguments: Vec<Argument>,
}

/// Postgres needs the type of a NULL too.
pub(crate) enum Argument {
    Text(Option<String>),
    Integer(Option<i64>),
    Boolean(bool),
    Bytes(Vec<u8>),
}

pub(crate) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

pub(crate) fn sql(text: &'static str) -> Query {
    Query { text: text.to_owned(), arguments: Vec::new() }
}

/// Expands the same expression for both drivers, whose types differ.
macro_rules! run {
    ($self:ident, $tx:ident, $make:path, $method:ident $(, $then:expr)?) => {
        match $tx {
            Tx::Sqlite(tx) => run!(@bind $self, $make).$method(&mut **tx).await$(.map($then))?,
            Tx::Postgres(tx) => run!(@bind $self, $make).$method(&mut **tx).await$(.map($then))?,
        }
    };
    (@bind $self:ident, $make:path) => {
        $self.arguments.into_iter().fold($make(AssertSqlSafe($self.text)), |query, argument| match argument {
            Argument::Text(text) => query.bind(text),
            Argument::Integer(number) => query.bind(number),
            Argument::Boolean(flag) => query.bind(flag),
            Argument::Bytes(bytes) => query.bind(bytes),
        })
    };
}

impl Query {
    pub fn bind(mut self, value: impl Into<Argument>) -> Self {
        self.arguments.push(value.into());
        self
    }

    pub fn then(mut self, text: &'static str) -> Self {
        self.text += text;
        self
    }

    /// Adds text, and after it a placeholder for the value.
    pub fn push(self, text: &'static str, value: impl Into<Argument>) -> Self {
        let mut query = self.then(text).bind(value);
        let _ = write!(query.text, " ${}", query.arguments.len());
        query
    }

    /// Adds `VALUES` for the rows, and runs it. Each statement is a round trip, and each length of
    /// one is prepared and cached, so they go a few at a time.
    pub async fn insert<const N: usize>(self, tx: &mut Tx, rows: Vec<[Argument; N]>) -> Result<()> {
        let add: fn(Self, &'static str, Argument) -> Self = match tx {
            // SQLite takes quadratic time over numbered placeholders.
            Tx::Sqlite(_) => |query, text, value| query.then(text).then("?").bind(value),
            Tx::Postgres(_) => Self::push,
        };
        let mut rows = rows.into_iter().peekable();
        while rows.peek().is_some() {
            let mut query = Self { text: self.text.clone(), arguments: Vec::new() };
            for (number, row) in rows.by_ref().take(16).enumerate() {
                let opening = if number == 0 { " VALUES (" } else { ", (" };
                let separators = std::iter::once(opening).chain(std::iter::repeat(","));
                query = separators
                    .zip(row)
                    .fold(query, |query, (text, value)| add(query, text, value))
                    .then(")");
            }
            query.execute(tx).await?;
        }
        Ok(())
    }

    /// Adds a condition such as `name =`, if there is a value. Unlike `$1 IS NULL OR`, this can use an index.
    pub fn and(self, comparison: &'static str, value: Option<impl Into<Argument>>) -> Self {
        match value {
            Some(value) => self.then(" AND ").push(comparison, value),
            None => self,
        }
    }

    /// Returns how many rows were changed.
    pub async fn execute(self, tx: &mut Tx) -> Result<u64> {
        Ok(run!(self, tx, sqlx::query, execute, |done| done.rows_affected())?)
    }

    pub async fn all<T: Row>(self, tx: &mut Tx) -> Result<Vec<T>> {
        // Postgres refuses a NUL where SQLite would find nothing. An id from a URL may hold one.
        if self
            .arguments
            .iter()
            .any(|value| matches!(value, Argument::Text(Some(text)) if text.contains('\0')))
        {
            return Err(Error::invalid("an id cannot hold a NUL character"));
        }
        Ok(run!(self, tx, sqlx::query_as, fetch_all)?)
    }

    pub async fn optional<T: Row>(self, tx: &mut Tx) -> Result<Option<T>> {
        Ok(self.all(tx).await?.pop())
    }

    pub async fn one<T: Row>(self, tx: &mut Tx) -> Result<T> {
        Ok(self.optional(tx).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// For a query of one JSON column.
    pub async fn bodies<T: DeserializeOwned>(self, tx: &mut Tx) -> Result<Vec<T>> {
        self.all::<(String,)>(tx).await?.iter().map(|(body,)| from_body(body)).collect()
    }

    pub async fn body<T: DeserializeOwned>(self, tx: &mut Tx) -> Result<Option<T>> {
        Ok(self.bodies(tx).await?.pop())
    }
}

/// Free text is only ever stored inside JSON, which escapes the NUL that Postgres refuses.
pub(crate) fn to_body(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

pub(crate) fn from_body<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(Error::internal)
}

/// Reads a column that only this program writes, so a failure is ours and not the caller's.
pub(crate) fn parsed<T: FromStr<Err: Into<anyhow::Error>>>(column: &str) -> Result<T> {
    column.parse().map_err(Error::internal)
}

macro_rules! arguments {
    ($variant:ident, $convert:expr, $($type:ty),+) => {$(
        impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Argument {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )+};
}

arguments!(Text, |value| value.to_string(), &str, &PromptKey, &Version, &Scope, &UserName, Digest);
arguments!(Text, std::convert::identity, String);
arguments!(Integer, std::convert::identity, i64);
arguments!(Integer, |count| count.try_into().unwrap_or(i64::MAX), usize);
arguments!(Integer, Timestamp::micros, Timestamp);

impl From<bool> for Argument {
    fn from(flag: bool) -> Self {
        Self::Boolean(flag)
    }
}

impl From<Vec<u8>> for Argument {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}
