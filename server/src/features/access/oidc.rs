//! Signing in through an identity provider: OpenID Connect's code flow, with PKCE.

use std::time::Duration;

use axum::http::header::{COOKIE, HOST};
use axum::http::{HeaderMap, StatusCode};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use domain::access::User;
use domain::{Digest, Object, Timestamp};
use engine::text::excerpt;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse as _, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError,
    Scope, TokenResponse as _, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use tower_sessions::cookie::{Cookie, SameSite};

use super::Logins;
use super::session::cookie_place;
use crate::platform::settings::OidcSettings;
use crate::platform::{Error, Result};
use crate::store::{from_body, to_body};

/// Below the console's address.
pub const OIDC_CALLBACK: &str = "/login/oidc/callback";
const TIME_TO_SIGN_IN: Duration = Duration::from_mins(10);
const PATIENCE: Duration = Duration::from_secs(10);

type OidcClient = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub struct OidcStart {
    /// At the identity provider.
    pub address: String,
    /// For `Set-Cookie`.
    pub cookie: String,
}

/// The query with which the browser comes back.
#[derive(Deserialize)]
pub struct OidcAnswer {
    #[serde(default)]
    state: String,
    code: Option<String>,
    error: Option<String>,
}

/// It is kept in the browser, encrypted, so that a stranger's visit stores nothing.
#[derive(Serialize, Deserialize)]
struct BegunSignIn {
    state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    next: String,
    until: Timestamp,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    all: Object,
}

impl AdditionalClaims for OtherClaims {}

impl Logins {
    /// `next` is the page to show afterwards.
    pub async fn begin_oidc(&self, request: &HeaderMap, next: &str) -> Result<OidcStart> {
        let (settings, client) = self.oidc_client(request, &http_client()?).await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let scopes = settings.scopes.iter().filter(|it| *it != "openid").cloned().map(Scope::new);
        let (address, state, nonce) = client
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .add_scopes(scopes)
            .set_pkce_challenge(challenge)
            .url();
        let (name, until) = (self.cookie_name(state.secret()), self.clock.now() + TIME_TO_SIGN_IN);
        let begun = BegunSignIn { state, nonce, verifier, next: next.to_owned(), until };
        let (_, path, secure) = cookie_place(&self.settings);
        let cookie = Cookie::build((name, self.keys.encrypt_text(&to_body(&begun)?)?))
            .path(path)
            .secure(secure)
            .http_only(true)
            .same_site(SameSite::Lax)
            .max_age(TIME_TO_SIGN_IN.try_into().map_err(Error::internal)?);
        Ok(OidcStart { address: address.into(), cookie: cookie.to_string() })
    }

    /// Returns who it is, and the page that they wanted.
    pub async fn finish_oidc(
        &self,
        request: &HeaderMap,
        answer: OidcAnswer,
    ) -> Result<(User, String)> {
        let begun = self
            .begun(request, &answer.state)
            .ok_or_else(|| refused("it was not begun in this browser, or took over ten minutes"))?;
        let code = answer.code.ok_or_else(|| {
            let why = excerpt(answer.error.as_deref().unwrap_or("no code"), 60);
            refused(format_args!("the identity provider said `{why}`"))
        })?;
        let http = http_client()?;
        let send = |request| send(http.clone(), request);
        let (settings, client) = self.oidc_client(request, &http).await?;
        let exchange = client.exchange_code(AuthorizationCode::new(code)).map_err(unavailable)?;
        let tokens = exchange.set_pkce_verifier(begun.verifier).request_async(&send).await;
        let tokens = tokens.map_err(|error| match error {
            RequestTokenError::ServerResponse(said) => refused(format_args!(
                "the identity provider said `{}`",
                excerpt(said.error().as_ref(), 60)
            )),
            other => unavailable(other),
        })?;
        let token = tokens.id_token().ok_or_else(|| refused("there was no ID token"))?;
        let now =
            std::time::UNIX_EPOCH + Duration::from_micros(self.clock.now().micros().unsigned_abs());
        let verifier = client.id_token_verifier().set_time_fn(move || now.into());
        let verified = token.claims(&verifier, &begun.nonce);
        let subject = verified.map_err(|why| refused(excerpt(&why.to_string(), 200)))?.subject();

        let mut claims =
            payload(&token.to_string()).ok_or_else(|| refused("the ID token is unreadable"))?;
        // Some providers keep their tokens short, and tell the rest when asked.
        if settings.roles.claim_in(&claims).is_none()
            && let Ok(asking) =
                client.user_info(tokens.access_token().clone(), Some(subject.clone()))
        {
            let told: UserInfoClaims<OtherClaims, CoreGenderClaim> =
                asking.request_async(&send).await.map_err(unavailable)?;
            claims.extend(from_body::<Object>(&to_body(&told)?)?);
        }
        let subject = Digest::of(to_body(&(&settings.issuer, subject))?);
        let user = self.accounts.follow_claims(subject, &claims, &settings.roles).await;
        self.snapshots.publish().await;
        Ok((user?, begun.next))
    }

    /// One for each sign-in, so that two tabs do not spoil each other's.
    fn cookie_name(&self, state: &str) -> String {
        format!("{}-oidc-{}", cookie_place(&self.settings).0, Digest::of(state).short())
    }

    fn begun(&self, request: &HeaderMap, state: &str) -> Option<BegunSignIn> {
        let headers = request.get_all(COOKIE).iter().filter_map(|header| header.to_str().ok());
        let name = self.cookie_name(state);
        let cookie =
            headers.flat_map(Cookie::split_parse).flatten().find(|it| it.name() == name)?;
        let begun: BegunSignIn = from_body(&self.keys.decrypt_text(cookie.value())?).ok()?;
        (begun.state.secret() == state && self.clock.now() < begun.until).then_some(begun)
    }

    /// Asks the provider each time, so that neither its outage nor its new keys need a restart.
    async fn oidc_client(
        &self,
        request: &HeaderMap,
        http: &reqwest::Client,
    ) -> Result<(&OidcSettings, OidcClient)> {
        let none = || Error::not_found("NO_OIDC", "no identity provider is set up here");
        let settings = self.settings.oidc.as_ref().ok_or_else(none)?;
        let issuer = IssuerUrl::new(settings.issuer.clone()).map_err(Error::internal)?;
        let send = |request| send(http.clone(), request);
        let provider =
            CoreProviderMetadata::discover_async(issuer, &send).await.map_err(unavailable)?;
        let methods = provider.token_endpoint_auth_methods_supported();
        let takes_basic =
            methods.is_none_or(|it| it.contains(&CoreClientAuthMethod::ClientSecretBasic));

        // The provider takes only the addresses that are registered with it, so a header will do.
        let origin = match &self.settings.public_url {
            Some(url) => url.origin().ascii_serialization(),
            None => format!(
                "http://{}",
                request.get(HOST).and_then(|it| it.to_str().ok()).unwrap_or_default()
            ),
        };
        let back = RedirectUrl::new(format!(
            "{origin}{}{OIDC_CALLBACK}",
            self.settings.base_path.as_str()
        ));
        let (id, secret) =
            (ClientId::new(settings.client_id.clone()), settings.client_secret.clone());
        let client =
            CoreClient::from_provider_metadata(provider, id, secret.map(ClientSecret::new))
                .set_auth_type(if takes_basic {
                    AuthType::BasicAuth
                } else {
                    AuthType::RequestBody
                })
                .set_redirect_uri(back.map_err(Error::invalid)?);
        Ok((settings, client))
    }
}

fn http_client() -> Result<reqwest::Client> {
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    client.timeout(PATIENCE).build().map_err(Error::internal)
}

async fn send(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let answer = http.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
    *response.body_mut() = answer.bytes().await?.into();
    Ok(response)
}

/// Of a token that has been verified. The library keeps only the claims that it knows.
fn payload(token: &str) -> Option<Object> {
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
}

fn refused(why: impl std::fmt::Display) -> Error {
    Error::new(
        StatusCode::UNAUTHORIZED,
        "SIGN_IN_REFUSED",
        format!("the sign-in was refused: {why}"),
    )
}

fn unavailable(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    let message = "the identity provider gave no usable answer; the server's log says more";
    Error::new(StatusCode::BAD_GATEWAY, "OIDC_UNAVAILABLE", message).because(cause)
}
