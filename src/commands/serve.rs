use std::io::IsTerminal as _;
use std::net::SocketAddr;
use std::sync::Arc;

use clap::Args;
use engine::bundle::Registered;
use server::{Clock, Node};
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};
use crate::workspace::Workspace;

const ISLANDS: app::Islands = app::Islands {
    script: include_str!(concat!(env!("OUT_DIR"), "/app.js")),
    wasm: include_bytes!(concat!(env!("OUT_DIR"), "/app_bg.wasm")),
};

#[derive(Args)]
pub struct Serve {
    /// The address to listen on [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// sqlite://PATH or postgres://... [default: sqlite://data/promptgate.db]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
}

impl Serve {
    pub async fn run(self, options: &Options) -> Result {
        let listen = self.listen.map(|address| address.to_string());
        let workspace =
            options.workspace_with([("listen", listen), ("database", self.database)])?;
        let listener = bind(workspace.settings.listen).await?;
        let server = ReadyServer::start(&workspace, listener).await?;

        say!("promptgate is listening on {}", server.url);
        if server.node.is_without_database() {
            say!("It is degraded: it serves its saved snapshot until the database is back.");
        } else if let Some(code) = server.node.logins.setup_code().await? {
            say!("Create the first admin, once, at {}/setup?code={code}", server.url);
        }
        server.serve().await
    }
}

pub async fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    listener.map_err(|error| {
        Failure::bad_input(format!(
            "cannot listen on {address}: {error}; choose another address with --listen"
        ))
    })
}

/// A server that has its database, its bundles and its port, and has yet to take requests.
pub struct ReadyServer {
    pub node: Arc<Node>,
    pub url: String,
    listener: TcpListener,
}

impl ReadyServer {
    pub async fn start(workspace: &Workspace, listener: TcpListener) -> Result<Self> {
        let filter =
            EnvFilter::try_from_env("PROMPTGATE_LOG").unwrap_or_else(|_| "info,sqlx=warn".into());
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        log.with_ansi(std::io::stderr().is_terminal()).init();

        // With many prompts, reading their files takes as long as loading them from the database.
        let files = workspace.clone();
        let frozen = tokio::task::spawn_blocking(move || files.frozen());
        let mut settings = workspace.settings.clone();
        // The console shows this, and a port of 0 or the demo's flag would make it untrue.
        settings.listen = listener.local_addr()?;
        let node = Node::start(settings, Clock::system()).await?;
        let frozen = frozen.await.map_err(server::Error::internal)?;
        if frozen.is_err() {
            node.stop().await;
        }
        let frozen = frozen?;
        if node.is_without_database() {
            let node = node.clone();
            tokio::spawn(async move {
                node.until_database_is_back().await;
                register(&node, &frozen.0).await.map_err(|error| output::warning(&error.message))
            });
        } else {
            register(&node, &frozen.0).await?;
        }
        Ok(Self { url: node.settings.console_url(listener.local_addr()?), node, listener })
    }

    pub async fn serve(self) -> Result {
        let application = self.node.application(app::routes(&self.node, ISLANDS));
        self.node.serve(application, self.listener, stop_signal()?).await;
        self.node.stop().await;
        Ok(Exit::Done)
    }
}

async fn register(node: &Node, frozen: &[Registered]) -> server::Result<()> {
    node.authoring.register(frozen).await?;
    node.settings.warnings(&node.snapshots.prompt_keys().await?).iter().for_each(output::warning);
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
