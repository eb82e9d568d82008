use sqlx::{AssertSqlSafe, Connection as _, PgConnection, SqliteConnection};
use tempfile::TempDir;
use url::Url;

use crate::platform::Keyring;

/// An empty database that is removed when this is dropped.
pub struct TestDatabase {
    pub url: String,
    /// Also a place for the key file.
    pub folder: TempDir,
    /// The server's URL and the database's name.
    postgres: Option<(String, String)>,
}

impl TestDatabase {
    pub async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let Ok(server) = std::env::var("PROMPTGATE_TEST_POSTGRES") else {
            return Self {
                url: format!("sqlite://{}/test.db", folder.path().display()),
                folder,
                postgres: None,
            };
        };
        let name = format!("promptgate_test_{}", uuid::Uuid::new_v4().simple());
        execute(&server, &format!("CREATE DATABASE {name}")).await;
        let mut url = Url::parse(&server).unwrap();
        url.set_path(&name);
        Self { url: url.into(), folder, postgres: Some((server, name)) }
    }

    /// Runs SQL behind the product's back, as damage or an intruder would.
    pub async fn execute(&self, statement: &str) {
        execute(&self.url, statement).await;
    }

    fn keys(&self) -> Keyring {
        Keyring::read(&self.folder.path().join("data/signing.key")).unwrap()
    }

    /// An SQL literal of the bytes, encrypted as by an intruder who has the key file too.
    pub fn encrypted(&self, bytes: &[u8]) -> String {
        let hex = hex::encode(self.keys().encrypt(bytes).unwrap());
        if self.postgres.is_some() {
            format!("decode('{hex}', 'hex')")
        } else {
            format!("x'{hex}'")
        }
    }

    /// Replaces text in the encrypted `body` of the one row that a condition finds.
    pub async fn edit_body(&self, table: &str, condition: &str, [old, new]: [&str; 2]) {
        let body =
            self.texts(&format!("SELECT body FROM {table} WHERE {condition}")).await.concat();
        assert!(body.contains(old), "{body}");
        let body = self.keys().encrypt_text(&body.replace(old, new)).unwrap();
        self.execute(&format!("UPDATE {table} SET body = '{body}' WHERE {condition}")).await;
    }

    /// The tables in which any value holds the text, for someone who has the key file.
    pub async fn tables_with(&self, text: &str) -> Vec<String> {
        self.search(text, Some(self.keys())).await
    }

    /// The same, for someone who has only the database.
    pub async fn tables_showing(&self, text: &str) -> Vec<String> {
        self.search(text, None).await
    }
    async fn search(&self, text: &str, keys: Option<Keyring>) -> Vec<String> {
        let (hex, mut found) = (hex::encode(text), Vec::new());
        let columns = match self.postgres {
            Some(_) => {
                "SELECT table_name || ' ' || column_name FROM information_schema.columns WHERE table_schema = 'public'"
            }
            None => {
                "SELECT t.name || ' ' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
            }
        };
        for name in self.stored(columns).await {
            let (table, column) = name.split_once(' ').unwrap();
            let value = match self.postgres {
                Some(_) => format!("\"{column}\"::text"),
                None => format!("lower(hex(\"{column}\"))"),
            };
            let mut values =
                self.stored(&format!("SELECT COALESCE({value}, '') FROM {table}")).await;
            let decrypted = |value: &String| {
                let text = hex::decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
                keys.as_ref()?.decrypt_text(text.as_ref().unwrap_or(value))
            };
            values.extend(values.iter().filter_map(decrypted).collect::<Vec<_>>());
            if values.iter().any(|value| value.contains(text) || value.contains(&hex)) {
                found.push(table.to_owned());
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// The one text column of a query, decrypted.
    pub async fn texts(&self, query: &str) -> Vec<String> {
        let (keys, stored) = (self.keys(), self.stored(query).await);
        stored.into_iter().map(|text| keys.decrypt_text(&text).unwrap_or(text)).collect()
    }

    async fn stored(&self, query: &str) -> Vec<String> {
        let query = AssertSqlSafe(query);
        if self.postgres.is_some() {
            sqlx::query_scalar(query)
                .fetch_all(&mut PgConnection::connect(&self.url).await.unwrap())
                .await
                .unwrap()
        } else {
            sqlx::query_scalar(query)
                .fetch_all(&mut SqliteConnection::connect(&self.url).await.unwrap())
                .await
                .unwrap()
        }
    }
}

async fn execute(url: &str, statement: &str) {
    let statement = sqlx::raw_sql(AssertSqlSafe(statement));
    if url.starts_with("sqlite") {
        statement.execute(&mut SqliteConnection::connect(url).await.unwrap()).await.unwrap();
    } else {
        statement.execute(&mut PgConnection::connect(url).await.unwrap()).await.unwrap();
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        let Some((server, name)) = self.postgres.take() else { return };
        // The test's own runtime cannot be blocked on from inside it.
        let remove = move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(execute(&server, &format!("DROP DATABASE {name} WITH (FORCE)")));
        };
        drop(std::thread::spawn(remove).join());
    }
}
