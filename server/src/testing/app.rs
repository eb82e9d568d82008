use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use domain::access::{AccountEdit, NewToken, NewUser, Role, TokenScope};
use domain::{Limits, Timestamp};
use engine::bundle::{Registered, Upload};
use engine::freeze::{FreezeNote, Library, PromptSource};
use engine::prompt::PromptFile;
use tokio::net::TcpListener;

use super::client::Client;
use super::database::TestDatabase;
use super::provider::MockProvider;
use crate::api::{RouteSpec, Routes};
use crate::node::Node;
use crate::platform::settings::Sources;
use crate::platform::{Clock, Settings};

/// Every test user's password.
pub const PASSWORD: &str = "correct horse battery staple";

/// What the variable `WEBHOOK_SECRET` holds on a test node.
pub const WEBHOOK_SECRET: &str = "whsec_cHJvbXB0Z2F0ZSB0ZXN0cyBzaWduIHdpdGggdGhpcw==";

/// 2026-01-01T00:00:00Z.
const START: i64 = 1_767_225_600_000_000;

pub struct TestApp {
    pub url: String,
    pub node: Arc<Node>,
    /// Configured as `mock`, unless the settings name providers of their own.
    pub provider: MockProvider,
    pub database: Arc<TestDatabase>,
    pub routes: Vec<RouteSpec>,
    pub anonymous: Client,
    /// The user `admin`, with an admin token.
    pub admin: Client,
    now: Arc<AtomicI64>,
}

impl TestApp {
    pub async fn start() -> Self {
        Self::with_settings("").await
    }

    /// In the YAML, `MOCK_URL` stands for the mock provider's address.
    pub async fn with_settings(yaml: &str) -> Self {
        Self::with_console(yaml, no_console).await
    }

    pub async fn with_console(yaml: &str, console: fn(&Arc<Node>) -> Routes) -> Self {
        let (database, provider) =
            (Arc::new(TestDatabase::new().await), MockProvider::start().await);
        let mut app =
            Self::node(yaml, console, database, provider, Arc::new(AtomicI64::new(START))).await;
        app.admin = app.add_user("admin", Role::Admin).await;
        app
    }

    /// A second node, or this one after a restart: the same database, key, provider and clock.
    pub async fn another_node(&self, yaml: &str) -> Self {
        let node = Self::node(
            yaml,
            no_console,
            self.database.clone(),
            self.provider.clone(),
            self.now.clone(),
        )
        .await;
        Self { admin: self.admin.at(&node.url), ..node }
    }

    async fn node(
        yaml: &str,
        console: fn(&Arc<Node>) -> Routes,
        database: Arc<TestDatabase>,
        provider: MockProvider,
        now: Arc<AtomicI64>,
    ) -> Self {
        let providers = if yaml.contains("providers:") {
            ""
        } else {
            "providers: { mock: { kind: openai, base-url: MOCK_URL } }"
        };
        let file =
            format!("{yaml}\n{providers}").replace("MOCK_URL", &format!("{:?}", provider.url));
        let sources = Sources {
            file: Some(("promptgate.yaml".to_owned(), file)),
            flags: vec![("database".to_owned(), database.url.clone())],
            environment: vec![("WEBHOOK_SECRET".to_owned(), WEBHOOK_SECRET.to_owned())],
        };
        let settings = Settings::load(&sources, database.folder.path()).unwrap();
        let time = now.clone();
        let clock = Clock::new(move || Timestamp::from_micros(time.load(Ordering::SeqCst)));
        let node = Node::start(settings, clock).await.unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = node.settings.console_url(listener.local_addr().unwrap());
        let url = if node.settings.public_url.is_some() {
            format!("http://{}", listener.local_addr().unwrap())
        } else {
            url
        };
        let application = node.application(console(&node));
        let routes = application.specs().to_vec();
        let (server, stopped) = (node.clone(), node.runner.stopping.clone().cancelled_owned());
        tokio::spawn(async move { server.serve(application, listener, stopped).await });

        let anonymous = Client::new(&url);
        Self { url, node, provider, database, routes, admin: anonymous.clone(), anonymous, now }
    }

    pub fn advance(&self, span: Duration) {
        self.now.store((self.node.clock.now() + span).micros(), Ordering::SeqCst);
    }

    /// The guard makes no round on this node until the result is dropped.
    pub async fn pause_guard(&self) -> impl Drop {
        self.node.observations.round.lock().await
    }

    /// Until this is dropped, the database neither takes a package nor refuses it.
    pub async fn stall_sealing(&self) -> impl Sized + use<> {
        self.node.database.write(crate::store::log::LOCK).await.unwrap()
    }

    /// Adds a user as the command line does, and returns a client with an admin token of theirs.
    pub async fn add_user(&self, name: &str, role: Role) -> Client {
        let user =
            NewUser::person(name.parse().unwrap(), role, PASSWORD.to_owned().try_into().unwrap());
        self.node.accounts.add_user(&user, None).await.unwrap();
        self.token(name, NewToken::unrestricted(TokenScope::Admin)).await
    }

    /// An editor or a releaser with these grants, as the API takes them.
    pub async fn add_member(&self, name: &str, role: Role, grants: serde_json::Value) -> Client {
        let client = self.add_user(name, role).await;
        let edit = AccountEdit::Grants(serde_json::from_value(grants).unwrap());
        let name = name.parse().unwrap();
        self.node.accounts.edit_user(&name, edit, None, Default::default()).await.unwrap();
        self.node.snapshots.refresh().await.unwrap();
        client
    }

    pub async fn token(&self, user: &str, grant: NewToken) -> Client {
        let issued =
            self.node.accounts.create_token(&user.parse().unwrap(), grant, None).await.unwrap();
        self.node.snapshots.refresh().await.unwrap();
        self.anonymous.with_token(&issued.secret)
    }
}

fn no_console(node: &Arc<Node>) -> Routes {
    node.routes()
}

/// Freezes the text of a prompt file, ready to be pushed.
pub fn freeze(key: &str, version: &str, prompt_file: &str) -> Upload {
    freeze_with(key, version, prompt_file, &[])
}

/// The same, with snippets by their paths.
pub fn freeze_with(
    key: &str,
    version: &str,
    prompt_file: &str,
    snippets: &[(&str, &str)],
) -> Upload {
    let snippets = snippets.iter().map(|(path, text)| (path.parse().unwrap(), (*text).to_owned()));
    let library = Library { snippets: snippets.collect(), ..Library::default() };
    let file = PromptFile::parse(prompt_file, &Limits::default()).unwrap();
    let draft = PromptSource { key: key.parse().unwrap(), file, attachments: Default::default() };
    let note = FreezeNote {
        version: version.parse().unwrap(),
        parent: None,
        message: format!("Freeze {version}"),
        author: "tests".to_owned(),
        at: Timestamp::from_micros(START),
    };
    Registered::Runnable(Arc::new(draft.freeze(&library, &note).unwrap())).to_upload()
}
