use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use server::testing::{Client, PASSWORD, TestApp, freeze};
use tempfile::TempDir;

/// An empty folder in which to run the binary, with a clean environment.
pub struct Shell {
    folder: TempDir,
    pub variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// A server process, which is killed when this is dropped.
pub struct Server {
    child: Child,
    pub url: String,
}

impl Shell {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), variables: Vec::new() }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replace(old, new));
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_promptgate"));
        command
            .args(line.split(' '))
            .current_dir(self.folder.path())
            .env_clear()
            .envs(self.variables.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.run_with_input(line, "")
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Ran {
        let mut child = self.command(line).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn serve(&self) -> Server {
        self.start("serve")
    }

    /// Runs `serve` or `demo` on a free port.
    pub fn start(&self, command: &str) -> Server {
        let line = format!("{command} --listen 127.0.0.1:0");
        let mut child = self.command(&line).stderr(Stdio::null()).spawn().unwrap();
        let first = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Server { url: first.rsplit(' ').next().unwrap().to_owned(), child }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Ran {
    /// Asserts the exit code, and that either stream has the text.
    #[track_caller]
    pub fn says(self, code: i32, text: &str) -> Self {
        assert!(
            self.code == code && (self.out.contains(text) || self.err.contains(text)),
            "wanted {code} and {text:?}: {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

pub async fn console(settings: &str) -> TestApp {
    TestApp::with_console(settings, |node| app::routes(node, app::Islands::default())).await
}

/// A browser that has signed in, and whose requests come from the console's own pages.
pub async fn browser(app: &TestApp, user: &str) -> Client {
    let reply =
        app.anonymous.post_form("/login", &[("username", user), ("password", PASSWORD)]).await;
    let cookie = reply.header("set-cookie").unwrap().split(';').next().unwrap();
    app.anonymous.with_header("cookie", cookie).with_header("sec-fetch-site", "same-origin")
}

pub async fn push_v1(app: &TestApp, key: &str) {
    let upload = freeze(key, "v1", "---\nmodel: mock/m\n---\nSort tickets.");
    app.admin.post("/api/v1/push", json!({ "bundles": [upload] })).await.json_of(200);
}
