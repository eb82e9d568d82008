use clap::{Args, Subcommand};
use domain::access::{NewToken, NewUser, Role, Token, TokenScope, User};
use domain::{PromptKey, Scope, UserName};
use serde_json::json;
use server::Clock;
use server::access::Accounts;
use server::store::Database;

use crate::cli::Options;
use crate::failure::{Exit, Failure, Result};
use crate::output;

#[derive(Args)]
pub struct OnDatabase {
    /// sqlite://PATH or postgres://... [default: the one in the settings]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
}

impl OnDatabase {
    fn url(self, options: &Options) -> Result<String> {
        Ok(options.workspace_with([("database", self.database)])?.settings.database)
    }

    /// A new database has nobody to list or to give a token, so the folder must be wrong.
    async fn accounts(self, options: &Options) -> Result<Accounts> {
        let url = self.url(options)?;
        if let Some(file) = Database::missing_file(&url) {
            return Err(Failure::bad_input(format!(
                "there is no database at {}; run this in the server's workspace, or name it with \
                 --config or --database. `serve` and `user add` make a new one",
                file.display()
            )));
        }
        open(&url).await
    }

    /// The first account may be added before the first start.
    async fn accounts_or_new(self, options: &Options) -> Result<Accounts> {
        let url = self.url(options)?;
        if let Some(file) = Database::missing_file(&url) {
            output::note(format_args!("Making a new database at {}", file.display()));
        }
        open(&url).await
    }
}

async fn open(url: &str) -> Result<Accounts> {
    Ok(Accounts::new(Database::open(url).await?, Clock::system()))
}

#[derive(Subcommand)]
pub enum UserCommand {
    /// Add an account
    Add {
        name: UserName,
        #[arg(long, value_name = "admin|auditor")]
        role: Role,
        /// Read the password from standard input, where no process list shows it
        #[arg(long, required = true)]
        password_stdin: bool,
        #[command(flatten)]
        on: OnDatabase,
    },
    /// List the accounts
    List(OnDatabase),
}

impl UserCommand {
    pub async fn run(self, options: &Options) -> Result {
        let users = match self {
            Self::Add { name, role, on, .. } => {
                let line = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
                let new = NewUser { name, role, password: line.try_into()? };
                vec![on.accounts_or_new(options).await?.add_user(&new, None).await?]
            }
            Self::List(on) => on.accounts(options).await?.users().await?,
        };
        if options.json {
            output::json(&json!({ "users": users }));
        } else {
            let row = |user: User| {
                [user.name.to_string(), user.role.to_string(), user.created_at.readable()]
            };
            output::table(["USER", "ROLE", "CREATED"], users.into_iter().map(row));
        }
        Ok(Exit::Done)
    }
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token and print it. It cannot be shown again
    Create {
        #[arg(long, value_name = "NAME")]
        user: UserName,
        #[arg(long, value_name = "admin|publish|runtime")]
        scope: TokenScope,
        /// Tie a runtime token to one environment or tenant
        #[arg(long, value_name = "SCOPE")]
        registry_scope: Option<Scope>,
        /// Tie a runtime token to this prompt; may be repeated
        #[arg(long = "key", value_name = "KEY")]
        keys: Vec<PromptKey>,
        #[command(flatten)]
        on: OnDatabase,
    },
    /// List the tokens, without their secrets
    List(OnDatabase),
    /// End a token, on every node within a second
    Revoke {
        id: String,
        #[command(flatten)]
        on: OnDatabase,
    },
}

impl TokenCommand {
    pub async fn run(self, options: &Options) -> Result {
        let tokens = match self {
            Self::Create { user, scope, registry_scope, keys, on } => {
                let grant = NewToken { scope, registry_scope, prompt_keys: keys };
                let issued = on.accounts(options).await?.create_token(&user, grant).await?;
                if options.json {
                    output::json(&issued)
                } else {
                    output::line(&issued.secret)
                }
                return Ok(Exit::Done);
            }
            Self::List(on) => on.accounts(options).await?.tokens().await?,
            Self::Revoke { id, on } => vec![on.accounts(options).await?.revoke_token(&id).await?],
        };
        if options.json {
            output::json(&json!({ "tokens": tokens }));
        } else {
            output::table(
                ["ID", "USER", "SCOPE", "TIED TO", "CREATED", "REVOKED"],
                tokens.into_iter().map(token_row),
            );
        }
        Ok(Exit::Done)
    }
}

fn token_row(Token { id, user, grant, created_at, revoked_at }: Token) -> [String; 6] {
    let ties = grant
        .registry_scope
        .iter()
        .map(Scope::as_str)
        .chain(grant.prompt_keys.iter().map(PromptKey::as_str));
    let revoked = revoked_at.map(|at| at.readable()).unwrap_or_default();
    [
        id,
        user.to_string(),
        grant.scope.to_string(),
        ties.collect::<Vec<_>>().join(", "),
        created_at.readable(),
        revoked,
    ]
}
