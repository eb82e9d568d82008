use std::io::IsTerminal as _;
use std::num::NonZeroU32;

use clap::{Args, Subcommand};
use domain::access::{
    AccountEdit, Grant, KeyPrefix, NewToken, NewUser, Password, Role, SpendLimit, Token,
    TokenScope, User, UserStatus,
};

use domain::{PromptKey, Scope, Timestamp, UserName};
use serde_json::json;
use server::features::access::{Accounts, IssuedToken};
use server::platform::settings::Span;
use server::store::Database;
use server::{Clock, Settings};

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output;

#[derive(Args)]
pub struct OnDatabase {
    /// sqlite://PATH or postgres://... [default: the one in the settings]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
}

impl OnDatabase {
    pub(super) fn settings(self, options: &Options) -> Result<Settings> {
        Ok(options.workspace_with([("database", self.database)])?.settings)
    }

    fn url(self, options: &Options) -> Result<String> {
        Ok(self.settings(options)?.database)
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
        /// The account's name
        name: UserName,
        /// What they may do
        #[arg(long, value_name = ROLES)]
        role: Role,
        #[command(flatten)]
        grant: GrantArgs,
        /// Read the password from standard input, where no process list shows it
        #[arg(long, required_unless_present = "service")]
        password_stdin: bool,
        /// An account that only owns tokens, so that they outlast any person
        #[arg(long, conflicts_with = "password_stdin")]
        service: bool,
        /// Also make a token that can do what the user can, and print only that
        #[arg(long)]
        with_token: bool,
        #[command(flatten)]
        on: OnDatabase,
    },
    /// List the accounts
    List(OnDatabase),
    /// Set a new password, which ends the user's logins and lifts a stop on guesses
    ResetPassword {
        #[command(flatten)]
        user: NamedUser,
        /// Read the password from standard input, where no process list shows it
        #[arg(long, required = true)]
        password_stdin: bool,
    },
    /// Change a role. Tokens that the new one may not hold are revoked
    SetRole {
        #[command(flatten)]
        user: NamedUser,
        /// What they may do
        #[arg(long, value_name = ROLES)]
        role: Role,
    },
    /// Replace an editor's or a releaser's grants by one, or add one
    Grant {
        #[command(flatten)]
        user: NamedUser,
        #[command(flatten)]
        grant: GrantArgs,
        /// Keep the grants that they have
        #[arg(long)]
        add: bool,
    },
    /// End a user's logins, revoke their tokens, and keep them out
    Disable(NamedUser),
    /// Let a disabled user sign in again. Their tokens stay revoked
    Enable(NamedUser),
    /// Remove an account for good. Its name cannot be used again
    Remove(NamedUser),
}

const ROLES: &str = "admin|releaser|editor|auditor";

#[derive(Args)]
pub struct GrantArgs {
    /// Only the prompts whose keys start so; may be repeated [default: all]
    #[arg(long = "key-prefix", value_name = "PREFIX")]
    key_prefixes: Vec<KeyPrefix>,
    /// Move, ask and read text only in this scope; may be repeated [default: all]
    #[arg(long = "scope", value_name = "SCOPE")]
    scopes: Vec<Scope>,
    /// Let them read users' text: evidence, and pairs to review
    #[arg(long)]
    read_text: bool,
    /// Let a releaser do only what an editor may, for these prompts
    #[arg(long)]
    ask_only: bool,
}

impl GrantArgs {
    fn read(self, options: &Options) -> Result<Grant> {
        let Self { key_prefixes, scopes, read_text, ask_only } = self;
        let settings = options.workspace()?.settings;
        scopes.iter().try_for_each(|scope| settings.require_scope(scope))?;
        Ok(Grant { key_prefixes, scopes, read_text, ask_only })
    }
}

#[derive(Args)]
pub struct NamedUser {
    /// The account's name
    name: UserName,
    #[command(flatten)]
    on: OnDatabase,
}

impl NamedUser {
    async fn edit(self, edit: AccountEdit, options: &Options) -> Result<Vec<User>> {
        let accounts = self.on.accounts(options).await?;
        Ok(vec![accounts.edit_user(&self.name, edit, None, Default::default()).await?])
    }
}

fn print(issued: &IssuedToken, options: &Options) -> Exit {
    if options.json {
        output::json(issued)
    } else {
        output::line(&issued.secret)
    }
    Exit::Done
}

fn read_password() -> Result<Password> {
    let terminal = console::Term::stderr();
    if std::io::stdin().is_terminal() && terminal.is_term() {
        terminal.write_str("Password (15 characters or more): ")?;
        return Ok(terminal.read_secure_line()?.try_into()?);
    }
    Ok(std::io::stdin().lines().next().transpose()?.unwrap_or_default().try_into()?)
}

fn or_never(time: Option<Timestamp>) -> String {
    time.map_or("never".to_owned(), Timestamp::readable)
}

impl UserCommand {
    pub async fn run(self, options: &Options) -> Result {
        let users = match self {
            Self::Add { name, role, grant, service, on, with_token, .. } => {
                let grants = Some(grant.read(options)?)
                    .filter(|it| *it != Grant::default())
                    .map(|it| vec![it]);
                let password = (!service).then(read_password).transpose()?;
                let new = NewUser { name, role, grants, password, service };
                let accounts = on.accounts_or_new(options).await?;
                let user = accounts.add_user(&new, None).await?;
                if with_token {
                    let grant = NewToken::unrestricted(TokenScope::Admin);
                    return Ok(print(
                        &accounts.create_token(&user.name, grant, None).await?,
                        options,
                    ));
                }
                vec![user]
            }
            Self::List(on) => on.accounts(options).await?.users().await?,
            Self::ResetPassword { user: NamedUser { name, on }, .. } => {
                let password = read_password()?;
                vec![on.accounts(options).await?.reset_password(&name, &password, None).await?]
            }
            Self::SetRole { user, role } => user.edit(AccountEdit::Role(role), options).await?,
            Self::Grant { user: NamedUser { name, on }, grant, add } => {
                let (grant, accounts) = (grant.read(options)?, on.accounts(options).await?);
                let mut grants = accounts.account(&name).await?.user.grants;
                grants.retain(|other| add && *other != grant);
                grants.push(grant);
                vec![
                    accounts
                        .edit_user(&name, AccountEdit::Grants(grants), None, Default::default())
                        .await?,
                ]
            }
            Self::Disable(user) => {
                user.edit(AccountEdit::Status(UserStatus::Disabled), options).await?
            }
            Self::Enable(user) => {
                user.edit(AccountEdit::Status(UserStatus::Active), options).await?
            }
            Self::Remove(user) => {
                user.edit(AccountEdit::Status(UserStatus::Removed), options).await?
            }
        };
        if options.json {
            output::json(&json!({ "users": users }));
        } else {
            let row = |user: User| {
                [
                    user.name.to_string(),
                    user.role.to_string(),
                    user.status.to_string(),
                    user.created_at.readable(),
                    or_never(user.last_login_at),
                    user.kind.to_string(),
                    if user.role.has_grants() {
                        Grant::describe_all(&user.grants)
                    } else {
                        String::new()
                    },
                ]
            };
            output::table(
                ["USER", "ROLE", "STATUS", "CREATED", "LAST SIGN-IN", "KIND", "GRANTS"],
                users.into_iter().map(row),
            );
        }
        Ok(Exit::Done)
    }
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token and print it. It cannot be shown again
    Create {
        /// Whose token it is
        #[arg(long, value_name = "NAME")]
        user: UserName,
        /// What it may do
        #[arg(long, value_name = "admin|publish|runtime")]
        scope: TokenScope,
        /// Tie a runtime token to one environment or tenant
        #[arg(long, value_name = "SCOPE")]
        registry_scope: Option<Scope>,
        /// Tie a runtime token to this prompt; may be repeated
        #[arg(long = "key", value_name = "KEY")]
        keys: Vec<PromptKey>,
        /// What it is for
        #[arg(long, value_name = "TEXT")]
        name: Option<String>,
        /// Such as 90d or 12h [default: never]
        #[arg(long, value_name = "TIME", value_parser = |text: &str| Span::try_from(text.to_owned()))]
        expires_in: Option<Span>,
        /// Limit a runtime token's renders and gateway calls, on each node
        #[arg(long, value_name = "COUNT", value_parser = above_zero)]
        requests_per_minute: Option<NonZeroU32>,
        /// Limit what a runtime token's gateway calls cost in a UTC day
        #[arg(long, value_name = "DOLLARS")]
        dollars_per_day: Option<SpendLimit>,
        #[command(flatten)]
        on: OnDatabase,
    },
    /// List the tokens, without their secrets
    List(OnDatabase),
    /// End a token, on every node within a second
    Revoke {
        /// As `token list` shows it
        id: String,
        #[command(flatten)]
        on: OnDatabase,
    },
}

impl TokenCommand {
    pub async fn run(self, options: &Options) -> Result {
        let tokens = match self {
            Self::Create {
                user,
                scope,
                registry_scope,
                keys,
                name,
                expires_in,
                requests_per_minute,
                dollars_per_day,
                on,
            } => {
                if let Some(scope) = &registry_scope {
                    options.workspace()?.settings.require_scope(scope)?;
                }
                let expires_at = expires_in.map(|span| Clock::system().now() + span.0);
                let grant = NewToken {
                    name,
                    scope,
                    registry_scope,
                    prompt_keys: keys,
                    expires_at,
                    requests_per_minute,
                    dollars_per_day,
                };
                let issued = on.accounts(options).await?.create_token(&user, grant, None).await?;
                return Ok(print(&issued, options));
            }
            Self::List(on) => on.accounts(options).await?.tokens().await?,
            Self::Revoke { id, on } => {
                vec![on.accounts(options).await?.revoke_token(&id, None).await?]
            }
        };
        if options.json {
            output::json(&json!({ "tokens": tokens }));
        } else {
            output::table(
                [
                    "ID",
                    "NAME",
                    "USER",
                    "SCOPE",
                    "TIED TO",
                    "LIMITS",
                    "STATUS",
                    "EXPIRES",
                    "LAST USED",
                ],
                tokens.into_iter().map(token_row),
            );
        }
        Ok(Exit::Done)
    }
}

fn token_row(Token { id, user, grant, status, last_used_at, .. }: Token) -> [String; 9] {
    [
        id,
        grant.name.clone().unwrap_or_default(),
        user.to_string(),
        grant.scope.to_string(),
        grant.ties().join(", "),
        grant.limits(),
        status.to_string(),
        or_never(grant.expires_at),
        or_never(last_used_at),
    ]
}

fn above_zero(count: &str) -> Result<NonZeroU32, &'static str> {
    count.parse().map_err(|_| "expected a whole number above 0")
}
