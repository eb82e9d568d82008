//! The identity provider.

use domain::InputError;
use domain::access::RoleRules;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::Settings;

#[derive(Clone, Serialize, Deserialize, JsonSchema, derive_more::Debug)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct OidcSettings {
    /// Exactly as its tokens name it. It must use `https`, unless it is on this machine.
    pub issuer: String,
    /// As it is registered there.
    pub client_id: String,
    /// The variable that holds the client's secret.
    pub client_secret_env: Option<String>,
    /// Asked for besides `openid`. Some providers tell groups only with a scope `groups`.
    #[serde(default = "usual_scopes")]
    pub scopes: Vec<String>,
    pub roles: RoleRules,
    /// Whether accounts with a password can sign in too.
    #[serde(default = "yes")]
    pub passwords: bool,
    #[serde(skip)]
    #[debug(skip)]
    pub(crate) client_secret: Option<String>,
}

fn usual_scopes() -> Vec<String> {
    ["profile", "email"].map(str::to_owned).into()
}

fn yes() -> bool {
    true
}

impl OidcSettings {
    pub(super) fn validate(&self) -> Result<(), InputError> {
        let is_safe = |url: Url| match (url.scheme(), url.host()) {
            ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
            ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
            ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
            _ => false,
        };
        if !Url::parse(&self.issuer).is_ok_and(is_safe) {
            return Err(InputError::new("oidc.issuer: must start with https://"));
        }
        self.roles.validate().map_err(|error| InputError::new(format!("oidc.roles.{error}")))
    }

    pub(super) fn read_variables(&mut self, environment: &[(String, String)]) {
        let named =
            environment.iter().find(|(name, _)| Some(name) == self.client_secret_env.as_ref());
        self.client_secret =
            named.map(|(_, value)| value.trim().to_owned()).filter(|it| !it.is_empty());
    }

    /// For a server's start. Other commands run without the secret.
    pub(crate) fn require_secret(&self) -> Result<(), InputError> {
        let unset = self.client_secret_env.as_ref().filter(|_| self.client_secret.is_none());
        unset.map_or(Ok(()), |name| {
            Err(InputError::new(format!("oidc.client-secret-env: {name} is not set")))
        })
    }
}

impl Settings {
    pub fn takes_passwords(&self) -> bool {
        self.oidc.as_ref().is_none_or(|oidc| oidc.passwords)
    }
}
