use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use domain::PromptKey;
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{
    Connection as _, Executor as _, PgConnection, PgPool, Postgres, Sqlite, SqlitePool, Transaction,
};
use tokio::sync::SetOnce;

use super::query::sql;
use super::{advisory_lock, migrations};
use crate::platform::{Error, Keyring, Result, private};

const CHANNEL: &str = "promptgate_changed";
/// A node that freezes or loses its host keeps its locks until Postgres ends its session. Behind a
/// pooler a session is shared, so nothing may outlast its transaction.
macro_rules! begin {
    ($how:literal) => {
        concat!(
            "BEGIN ",
            $how,
            "; SET LOCAL idle_in_transaction_session_timeout = '20s'; ",
            "SET LOCAL lock_timeout = '30s'"
        )
    };
}
const MIGRATION_LOCK: &str = "SELECT pg_advisory_xact_lock(hashtext('promptgate migrations'), 0)";
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Database {
    pools: Pools,
    keys: Option<Arc<Keyring>>,
    /// False until it is known to be migrated, and to belong to the keys.
    checked: Arc<SetOnce<()>>,
}

#[derive(Clone)]
enum Pools {
    /// SQLite has one writer at a time. A pool of one makes writers queue instead of retry.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
    },
    Postgres(PgPool),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Migrations {
    Run,
    Skip,
}

/// Every query runs in a transaction. Dropping one rolls it back.
pub struct Tx {
    pub(super) connection: OpenTransaction,
    keys: Option<Arc<Keyring>>,
}

pub(super) enum OpenTransaction {
    Sqlite(Transaction<'static, Sqlite>),
    Postgres(Transaction<'static, Postgres>),
}

impl Database {
    /// Connects and migrates.
    pub async fn open(url: &str) -> Result<Self> {
        Self::connect(url, Migrations::Run).await
    }

    /// For a backup, which a new release must be able to take before it changes anything.
    pub async fn open_as_it_is(url: &str) -> Result<Self> {
        Self::connect(url, Migrations::Skip).await
    }

    async fn connect(url: &str, migrate: Migrations) -> Result<Self> {
        let pools = match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("sqlite") => Self::open_sqlite(url, migrate).await,
            Some("postgres" | "postgresql") => Self::open_postgres(url, migrate).await,
            _ => Err(Error::invalid("database: expected sqlite://PATH or postgres://...")),
        };
        Ok(Self { pools: pools?, keys: None, checked: Arc::new(().into()) })
    }

    /// Which Postgres a URL names, without the user and the options, which may change while it stays.
    pub(crate) fn place(url: &str) -> String {
        let place = |it: PgConnectOptions| {
            format!("{:?}", (it.get_socket(), it.get_host(), it.get_port(), it.get_database()))
        };
        postgres_options(url).map(place).unwrap_or_default()
    }

    /// For a Postgres that is away. Every transaction fails until [`Self::mark_checked`].
    pub(crate) fn unchecked(url: &str, keys: Keyring) -> Result<Self> {
        let pools = postgres_pool(postgres_options(url)?);
        Ok(Self { pools, keys: Some(Arc::new(keys)), checked: Arc::default() })
    }

    pub(crate) fn is_checked(&self) -> bool {
        self.checked.initialized()
    }

    pub(crate) fn mark_checked(&self) {
        self.checked.set(()).ok();
    }

    pub(crate) async fn until_checked(&self) {
        self.checked.wait().await;
    }

    fn checked_pools(&self) -> Result<&Pools> {
        let away = || {
            Error::database_unavailable(anyhow::anyhow!("it has been away since this node started"))
        };
        self.is_checked().then_some(&self.pools).ok_or_else(away)
    }

    pub(super) fn with_keys(self, keys: Arc<Keyring>) -> Self {
        Self { keys: Some(keys), ..self }
    }

    pub(crate) fn keys(&self) -> Result<&Arc<Keyring>> {
        self.keys.as_ref().ok_or_else(locked)
    }

    /// The SQLite file that opening this URL would have to create.
    pub fn missing_file(url: &str) -> Option<PathBuf> {
        let options = url.starts_with("sqlite:").then(|| SqliteConnectOptions::from_str(url))?;
        Some(options.ok()?.get_filename().to_owned()).filter(|file| !file.exists())
    }

    async fn open_sqlite(url: &str, migrate: Migrations) -> Result<Pools> {
        let options = SqliteConnectOptions::from_str(url).map_err(bad_url)?;
        let options = options
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            // Or an erased package would linger in the file's free pages.
            .pragma("secure_delete", "on")
            // A statement that fires a trigger keeps a journal, which would go to a file.
            .pragma("temp_store", "memory")
            .pragma("wal_autocheckpoint", "4000")
            .busy_timeout(PATIENCE);
        let file = options.get_filename().to_owned();
        let turn = tokio::task::spawn_blocking(move || turn_to_migrate(&file)).await;
        let _turn = turn.map_err(Error::internal)?.map_err(Error::database_unavailable)?;
        let pool = |size: u32| {
            // A file cannot hang up, and each test would be a trip to the connection's thread.
            let untested = SqlitePoolOptions::new().test_before_acquire(false);
            untested.max_connections(size).acquire_timeout(3 * PATIENCE)
        };
        let writer =
            pool(1).connect_with(options.clone()).await.map_err(Error::database_unavailable)?;
        if migrate == Migrations::Run {
            migrations::sqlite()?.run(&writer).await.map_err(migration_failed)?;
        }
        Ok(Pools::Sqlite { readers: pool(4).connect_lazy_with(options.read_only(true)), writer })
    }

    async fn open_postgres(url: &str, migrate: Migrations) -> Result<Pools> {
        let options = postgres_options(url)?;
        // A pool would retry a refused connection until its time-out, and then hide the cause.
        let first = tokio::time::timeout(PATIENCE, PgConnection::connect_with(&options)).await;
        let mut first = first
            .unwrap_or_else(|_| Err(io::Error::from(io::ErrorKind::TimedOut).into()))
            .map_err(Error::database_unavailable)?;
        if migrate == Migrations::Run {
            // The migrator's own lock is the session's.
            let (mut migrator, mut tx) = (migrations::postgres()?, first.begin().await?);
            tx.execute(MIGRATION_LOCK).await?;
            migrator.set_locking(false);
            migrator.run_direct(None, &mut *tx, false).await.map_err(migration_failed)?;
            tx.commit().await?;
        }
        first.close().await?;
        Ok(postgres_pool(options))
    }

    /// A transaction in which every query sees the same instant.
    pub(crate) async fn read(&self) -> Result<Tx> {
        let connection = match self.checked_pools()? {
            Pools::Sqlite { readers, .. } => OpenTransaction::Sqlite(readers.begin().await?),
            Pools::Postgres(pool) => OpenTransaction::Postgres(
                pool.begin_with(begin!("ISOLATION LEVEL REPEATABLE READ READ ONLY")).await?,
            ),
        };
        Ok(Tx { connection, keys: self.keys.clone() })
    }

    /// A transaction that excludes every other writer with the same lock, on any node.
    pub(crate) async fn write(&self, lock: &str) -> Result<Tx> {
        let connection = match self.checked_pools()? {
            Pools::Sqlite { writer, .. } => {
                OpenTransaction::Sqlite(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Pools::Postgres(pool) => OpenTransaction::Postgres(pool.begin_with(begin!("")).await?),
        };
        let mut tx = Tx { connection, keys: self.keys.clone() };
        tx.lock(lock).await?;
        Ok(tx)
    }

    pub(crate) async fn write_key(&self, key: &PromptKey) -> Result<Tx> {
        self.write(&key_lock(key)).await
    }

    /// Hears of other nodes' changes. None on SQLite, where polling alone finds them.
    pub(crate) async fn listen(&self) -> Result<Option<PgListener>> {
        let Pools::Postgres(pool) = self.checked_pools()? else { return Ok(None) };
        let mut listener = PgListener::connect_with(pool).await?;
        listener.listen(CHANNEL).await?;
        Ok(Some(listener))
    }

    /// None on Postgres.
    pub(crate) fn sqlite_readers(&self) -> Option<&SqlitePool> {
        match &self.pools {
            Pools::Sqlite { readers, .. } => Some(readers),
            Pools::Postgres(_) => None,
        }
    }

    /// SQLite's log still holds the pages of what was just deleted. Postgres's is beyond our reach.
    pub(crate) async fn empty_write_ahead_log(&self) -> Result<()> {
        if let Pools::Sqlite { writer, .. } = &self.pools {
            writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        }
        Ok(())
    }

    /// Rewrites the files, so that nothing lingers of what has been replaced.
    pub(super) async fn compact(&self) -> Result<()> {
        match &self.pools {
            Pools::Sqlite { writer, .. } => {
                // The copy is as large as the database.
                writer
                    .execute("PRAGMA temp_store = file; VACUUM; PRAGMA temp_store = memory")
                    .await?;
            }
            // The planner's statistics hold samples of each column.
            Pools::Postgres(pool) => _ = pool.execute("VACUUM (FULL, ANALYZE)").await?,
        }
        self.empty_write_ahead_log().await
    }

    pub async fn close(&self) {
        match &self.pools {
            Pools::Sqlite { readers, writer } => {
                readers.close().await;
                writer.close().await;
            }
            Pools::Postgres(pool) => pool.close().await,
        }
    }
}

impl Tx {
    pub(crate) fn keys(&self) -> Result<&Arc<Keyring>> {
        self.keys.as_ref().ok_or_else(locked)
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.connection, OpenTransaction::Postgres(_))
    }

    /// Take several keys in sorted order, and all of them before [`Tx::announce`].
    pub async fn lock_key(&mut self, key: &PromptKey) -> Result<()> {
        self.lock(&key_lock(key)).await
    }

    pub async fn lock(&mut self, name: &str) -> Result<()> {
        match &mut self.connection {
            OpenTransaction::Postgres(tx) => advisory_lock::take(tx, name).await,
            OpenTransaction::Sqlite(_) => Ok(()),
        }
    }

    /// Tells every node, on commit, that its snapshot is old. Returns the new revision.
    ///
    /// The counter's row stays locked until then, so revisions are committed in order.
    pub async fn announce(&mut self) -> Result<i64> {
        let (number,) =
            sql("UPDATE revision SET number = number + 1 RETURNING number").one(self).await?;
        if self.is_postgres() {
            sql("SELECT pg_notify($1, '')").bind(CHANNEL).execute(self).await?;
        }
        Ok(number)
    }

    pub async fn revision(&mut self) -> Result<i64> {
        sql("SELECT number FROM revision").scalar(self).await
    }

    pub async fn database_bytes(&mut self) -> Result<i64> {
        let query = match self.is_postgres() {
            true => "SELECT pg_database_size(current_database())",
            false => "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
        };
        sql(query).scalar(self).await
    }

    pub async fn commit(self) -> Result<()> {
        match self.connection {
            OpenTransaction::Sqlite(tx) => tx.commit().await?,
            OpenTransaction::Postgres(tx) => tx.commit().await?,
        }
        Ok(())
    }
}

fn postgres_options(url: &str) -> Result<PgConnectOptions> {
    // PgBouncer refuses this parameter, and Postgres has not needed it since version 12.
    Ok(PgConnectOptions::from_str(url).map_err(bad_url)?.extra_float_digits(None))
}

fn postgres_pool(options: PgConnectOptions) -> Pools {
    let pool = PgPoolOptions::new().max_connections(10).acquire_timeout(PATIENCE);
    Pools::Postgres(pool.connect_lazy_with(options))
}

/// sqlx locks a migration on Postgres alone, and `user add` may run while `serve` is starting.
/// The lock has a file of its own: closing any handle on the database would drop SQLite's locks.
fn turn_to_migrate(database: &Path) -> io::Result<File> {
    private::file(database, &["-wal", "-shm", ".lock"])?;
    let lock = private::options().open(database.with_added_extension("lock"))?;
    lock.lock()?;
    // SQLite would make it readable by all. It gives its other files this one's mode.
    if !database.exists() {
        private::options().open(database)?;
    }
    Ok(lock)
}

fn locked() -> Error {
    Error::internal(anyhow::anyhow!("the database was opened without its key file"))
}

fn key_lock(key: &PromptKey) -> String {
    format!("prompt:{key}")
}

fn bad_url(error: sqlx::Error) -> Error {
    Error::invalid(format!("database: {error}"))
}

fn migration_failed(error: MigrateError) -> Error {
    match error {
        MigrateError::VersionMissing(_) => {
            Error::invalid("the database was written by a newer promptgate; upgrade this one")
        }
        other => Error::database_unavailable(other),
    }
}
