//! A query that runs on either database. Its text is made of literals, so values can only be bound.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::str::FromStr;

use domain::access::{Grant, KeyPrefix, Reach};
use domain::{Digest, PromptKey, Scope, ShortHash, Timestamp, UserName, Version};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, FromRow};

use super::database::{OpenTransaction, Tx};
use crate::platform::{ENCRYPTED, Error, Result, page_size, paged};

pub(crate) struct Statement {
    text: String,
    arguments: Vec<Argument>,
}

/// Postgres needs the type of a NULL too.
#[derive(derive_more::From)]
pub(crate) enum Argument {
    Text(Option<String>, TextForm),
    Integer(Option<i64>),
    #[from]
    Real(f64),
    #[from]
    Boolean(bool),
    #[from]
    Bytes(Vec<u8>),
}

/// How a text is stored. It is encrypted as its statement runs.
#[derive(Clone, Copy)]
pub(crate) enum TextForm {
    Plain,
    Private,
    Indexed,
}

/// Encrypted. Read it with [`Tx::plain`], or as a body.
pub(super) fn private(text: impl Into<Argument>) -> Argument {
    text.into().stored(TextForm::Private)
}

/// Encrypted so that it can be compared with `=`, and grouped by.
pub(super) fn indexed(text: impl Into<Argument>) -> Argument {
    text.into().stored(TextForm::Indexed)
}

impl Argument {
    fn stored(self, form: TextForm) -> Self {
        match self {
            Self::Text(text, _) => Self::Text(text, form),
            other => other,
        }
    }
}

impl Tx {
    /// A column's text, which is decrypted if it was stored so.
    pub(super) fn plain<'a>(&self, stored: &'a str) -> Result<Cow<'a, str>> {
        if !stored.starts_with(ENCRYPTED) {
            return Ok(stored.into());
        }
        let altered = || Error::internal(anyhow::anyhow!("a stored value does not decrypt"));
        self.keys()?.decrypt_text(stored).map(Cow::Owned).ok_or_else(altered)
    }

    pub(super) fn plain_or_null(&self, stored: Option<&String>) -> Result<Option<String>> {
        stored.map(|stored| self.plain(stored).map(Cow::into_owned)).transpose()
    }

    pub(super) fn body<T: DeserializeOwned>(&self, stored: &str) -> Result<T> {
        from_body(&self.plain(stored)?)
    }
}

pub(crate) trait AnyRow:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> AnyRow for T {}

/// Declares a struct that is read from the columns with its fields' names.
macro_rules! row {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($public:vis $field:ident: $type:ty,)+ }) => {
        $(#[$meta])* $vis struct $name { $($public $field: $type,)+ }

        impl<'r, R: sqlx::Row> sqlx::FromRow<'r, R> for $name
        where
            &'r str: sqlx::ColumnIndex<R>,
            $($type: sqlx::Decode<'r, R::Database> + sqlx::Type<R::Database>,)+
        {
            fn from_row(row: &'r R) -> sqlx::Result<Self> {
                Ok(Self { $($field: row.try_get(stringify!($field))?,)+ })
            }
        }
    };
}
pub(super) use row;

pub(crate) fn sql(text: &'static str) -> Statement {
    Statement { text: text.to_owned(), arguments: Vec::new() }
}

/// Expands the same expression for both drivers, whose types differ.
macro_rules! run {
    ($self:ident, $tx:ident, $make:path, $method:ident $(, $then:expr)?) => {
        {
            let query = $self.encrypted($tx)?;
            match &mut $tx.connection {
                OpenTransaction::Sqlite(tx) => run!(@bind query, $make).$method(&mut **tx).await$(.map($then))?,
                OpenTransaction::Postgres(tx) => run!(@bind query, $make).$method(&mut **tx).await$(.map($then))?,
            }
        }
    };
    (@bind $self:ident, $make:path) => {
        $self.arguments.into_iter().fold($make(AssertSqlSafe($self.text)), |query, argument| match argument {
            Argument::Text(text, _) => query.bind(text),
            Argument::Integer(number) => query.bind(number),
            Argument::Real(number) => query.bind(number),
            Argument::Boolean(flag) => query.bind(flag),
            Argument::Bytes(bytes) => query.bind(bytes),
        })
    };
}

impl Statement {
    pub fn bind(mut self, value: impl Into<Argument>) -> Self {
        self.arguments.push(value.into());
        self
    }

    /// Binds a tuple's values, in order.
    pub fn with(mut self, values: impl Arguments) -> Self {
        values.add_to(&mut self.arguments);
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
        let add: fn(Self, &'static str, Argument) -> Self = match tx.is_postgres() {
            // SQLite takes quadratic time over numbered placeholders.
            false => |query, text, value| query.then(text).then("?").bind(value),
            true => Self::push,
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

    /// Adds a list in brackets, for `IN`. It may be empty.
    pub fn list<T: Into<Argument>>(self, values: impl IntoIterator<Item = T>) -> Self {
        values.into_iter().fold(self.then(" (NULL"), |list, it| list.push(",", it)).then(")")
    }

    /// Keeps the rows whose `prompt_key` and, where a grant names any, `scope` a caller has.
    pub fn within(self, reach: &Reach) -> Self {
        let Reach::Granted(grants) = reach else { return self };
        let starts = |query: Self, prefix: &KeyPrefix| {
            let length = query.push(" OR SUBSTR(prompt_key, 1, LENGTH(", prefix.as_str());
            length.push(")) =", prefix.as_str())
        };
        let grant = |query: Self, grant: &Grant| {
            let any_key = query.push(" OR (", grant.key_prefixes.is_empty());
            let any_scope = grant
                .key_prefixes
                .iter()
                .fold(any_key, starts)
                .push(") AND (", grant.scopes.is_empty());
            grant.scopes.iter().fold(any_scope, |query, it| query.push(" OR scope =", it)).then(")")
        };
        grants.iter().fold(self.then(" AND (FALSE"), grant).then(")")
    }

    /// The global scope takes in all the others, but those that are left out.
    pub fn in_scope(self, scope: &Scope, left_out: &[Scope]) -> Self {
        match scope.is_global() {
            true => left_out.iter().fold(self, |query, it| query.push(" AND scope <>", it)),
            false => self.push(" AND scope =", scope),
        }
    }

    fn encrypted(mut self, tx: &Tx) -> Result<Self> {
        for argument in &mut self.arguments {
            match argument {
                Argument::Text(Some(text), TextForm::Private) => {
                    *text = tx.keys()?.encrypt_text(text)?
                }
                Argument::Text(Some(text), TextForm::Indexed) => {
                    *text = tx.keys()?.index_text(text)?
                }
                _ => {}
            }
        }
        Ok(self)
    }

    /// Returns how many rows were changed.
    pub async fn execute(self, tx: &mut Tx) -> Result<u64> {
        Ok(run!(self, tx, sqlx::query, execute, |done| done.rows_affected())?)
    }

    pub async fn run(self, tx: &mut Tx) -> Result<()> {
        self.execute(tx).await.map(drop)
    }

    pub async fn all<T: AnyRow>(self, tx: &mut Tx) -> Result<Vec<T>> {
        // Postgres refuses a NUL where SQLite would find nothing. An id from a URL may hold one.
        if self
            .arguments
            .iter()
            .any(|value| matches!(value, Argument::Text(Some(text), _) if text.contains('\0')))
        {
            return Err(Error::invalid("an id cannot hold a NUL character"));
        }
        Ok(run!(self, tx, sqlx::query_as, fetch_all)?)
    }

    pub async fn optional<T: AnyRow>(self, tx: &mut Tx) -> Result<Option<T>> {
        Ok(self.all(tx).await?.pop())
    }

    pub async fn one<T: AnyRow>(self, tx: &mut Tx) -> Result<T> {
        Ok(self.optional(tx).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// For a query of one column.
    pub async fn column<T>(self, tx: &mut Tx) -> Result<Vec<T>>
    where
        (T,): AnyRow,
    {
        Ok(self.all(tx).await?.into_iter().map(|(value,)| value).collect())
    }

    pub async fn scalar<T>(self, tx: &mut Tx) -> Result<T>
    where
        (T,): AnyRow,
    {
        self.one(tx).await.map(|(value,)| value)
    }

    /// For a query of one JSON column.
    pub async fn bodies<T: DeserializeOwned>(self, tx: &mut Tx) -> Result<Vec<T>> {
        self.all::<(String,)>(tx).await?.iter().map(|(body,)| tx.body(body)).collect()
    }

    /// One page, newest first, and the next one's cursor. The query selects `id, body` and has a WHERE.
    pub async fn page<T: DeserializeOwned>(
        self,
        tx: &mut Tx,
        before: Option<i64>,
        size: Option<usize>,
    ) -> Result<(Vec<T>, Option<i64>)> {
        let size = page_size(size);
        let query = self.and("id <", before).push(" ORDER BY id DESC LIMIT", size + 1);
        let (rows, next) = paged(query.all::<(i64, String)>(tx).await?, size, |(id, _)| *id);
        Ok((rows.iter().map(|(_, body)| tx.body(body)).collect::<Result<_>>()?, next))
    }

    pub async fn body<T: DeserializeOwned>(self, tx: &mut Tx) -> Result<Option<T>> {
        Ok(self.bodies(tx).await?.pop())
    }
}

/// Free text is only ever stored inside JSON, which escapes the NUL that Postgres refuses.
pub(crate) fn to_body(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// For all JSON that may hold a prompt, or a text or an id of a team's users.
pub(super) fn to_private_body(value: &impl Serialize) -> Result<Argument> {
    to_body(value).map(private)
}

pub(crate) fn from_body<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(Error::internal)
}

/// Reads a column that only this program writes, so a failure is ours and not the caller's.
pub(crate) fn parsed<T: FromStr<Err: Into<anyhow::Error>>>(column: &str) -> Result<T> {
    column.parse().map_err(Error::internal)
}

macro_rules! arguments {
    ($variant:expr, $convert:expr, $($type:ty),+) => {$(
        impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Argument {
            fn from(value: Option<$type>) -> Self {
                $variant(value.map($convert))
            }
        }
    )+};
}

fn text(value: Option<String>) -> Argument {
    Argument::Text(value, TextForm::Plain)
}

arguments!(
    text,
    |value| value.to_string(),
    &str,
    &PromptKey,
    &Version,
    &Scope,
    &UserName,
    Digest,
    ShortHash
);
arguments!(text, std::convert::identity, String);
arguments!(Self::Integer, std::convert::identity, i64);
arguments!(Self::Integer, |count| count.try_into().unwrap_or(i64::MAX), usize);
arguments!(Self::Integer, Timestamp::micros, Timestamp);

pub(crate) trait Arguments {
    fn add_to(self, arguments: &mut Vec<Argument>);
}

/// Implements it for a tuple of these, and for each shorter one.
macro_rules! tuples {
    ($last:ident) => {};
    ($first:ident, $($rest:ident),+) => {
        impl<$first: Into<Argument>, $($rest: Into<Argument>),+> Arguments for ($first, $($rest),+) {
            #[allow(non_snake_case, reason = "each value has the name of its type")]
            fn add_to(self, arguments: &mut Vec<Argument>) {
                let ($first, $($rest),+) = self;
                arguments.extend([$first.into(), $($rest.into()),+]);
            }
        }
        tuples!($($rest),+);
    };
}
tuples!(A, B, C, D, E, F);
