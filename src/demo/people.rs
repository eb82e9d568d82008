//! The demo's accounts. Their secrets are kept in its folder, so that a restart can show them again.

use std::io::Write as _;

use domain::UserName;
use domain::access::{NewToken, NewUser, Principal, Role, TokenScope};
use engine::input::from_json;
use serde::{Deserialize, Serialize};
use serde_json::json;
use server::{Node, random_secret};

use crate::failure::{Failure, Result};
use crate::workspace::{Workspace, read_text};

const FILE: &str = "data/demo-people.json";

#[derive(Serialize, Deserialize)]
pub struct People {
    pub admins: [Admin; 2],
    app_token: String,
}

#[derive(Serialize, Deserialize)]
pub struct Admin {
    pub name: UserName,
    pub password: String,
    pub token: String,
}

impl People {
    pub fn read(workspace: &Workspace) -> Result<Option<Self>> {
        let read = || read_text(&workspace.root().join(FILE)).and_then(|text| from_json(&text));
        Ok(workspace.has(FILE).then(read).transpose().map_err(|error| error.in_file(FILE))?)
    }

    pub async fn create(node: &Node, workspace: &Workspace) -> Result<Self> {
        let admins = [Admin::create(node, "admin").await?, Admin::create(node, "reviewer").await?];
        let app = node
            .accounts
            .create_token(&admins[0].name, NewToken::unrestricted(TokenScope::Runtime), None)
            .await?;
        let people = Self { admins, app_token: app.secret };
        write_privately(workspace, FILE, &json!(people).to_string())?;
        Ok(people)
    }

    pub fn first_admin(&self) -> Principal {
        Principal {
            user: self.admins[0].name.clone(),
            role: Role::Admin,
            grants: Vec::new(),
            token: None,
        }
    }

    /// Writes `demo.env`, for a shell to source.
    pub fn write_environment(&self, workspace: &Workspace, url: &str) -> Result<()> {
        let [admin, reviewer] = &self.admins;
        let variables = [
            ("PROMPTGATE_URL", url),
            ("PROMPTGATE_TOKEN", &admin.token),
            ("REVIEWER_TOKEN", &reviewer.token),
            ("APP_TOKEN", &self.app_token),
        ];
        let mut script = variables
            .map(|(name, value)| format!("export {name}={}\n", shell_word(value)))
            .concat();
        if let Some(binaries) = std::env::current_exe()?.parent() {
            script +=
                &format!("export PATH={}:\"$PATH\"\n", shell_word(&binaries.display().to_string()));
        }
        write_privately(workspace, "demo.env", &script)
    }
}

impl Admin {
    async fn create(node: &Node, name: &str) -> Result<Self> {
        let (name, password): (UserName, _) =
            (name.parse().map_err(Failure::bad_input)?, random_secret::<15>());
        let user = NewUser::person(name.clone(), Role::Admin, password.clone().try_into()?);
        node.accounts.add_user(&user, None).await?;
        let token = node
            .accounts
            .create_token(&name, NewToken::unrestricted(TokenScope::Admin), None)
            .await?;
        Ok(Self { name, password, token: token.secret })
    }
}

/// A temporary file is readable by its owner alone, and keeps that when it is renamed.
fn write_privately(workspace: &Workspace, path: &str, text: &str) -> Result<()> {
    server::platform::private::file(&workspace.root().join(path), &[])?;
    let mut file = tempfile::NamedTempFile::new_in(workspace.root())?;
    file.write_all(text.as_bytes())?;
    file.persist(workspace.root().join(path)).map_err(Failure::bad_input)?;
    Ok(())
}

pub fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
