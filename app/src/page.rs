//! The frame around every page, and the ways in which a handler can answer.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use axum::extract::{FromRequestParts, Request};
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use domain::access::Principal;
use domain::language::Language;
use hydration_context::SsrSharedContext;
use leptos::nonce::{provide_nonce, use_nonce};
use leptos::prelude::*;
use server::api::Routes;
use server::platform::http::Caller;
use server::platform::http::language::{self, LANGUAGE};
use server::platform::settings::SelectorKind;
use server::shared::Seen;
use server::{Error, Node, Result};

use crate::assets;

use crate::components::{FormOutcome, Heading, Navigation, Notice, Tone, role_name};

use crate::links::{HOME, ShownRevision, href, with_query};

/// The seconds after which a live page asks for itself again.
const LIVE_INTERVAL: u8 = 5;

/// What a handler needs in order to answer with a page.
#[derive(Clone)]
pub struct Page {
    pub node: Arc<Node>,
    viewer: Option<Arc<Principal>>,
    path: String,
    /// With its query. None for the answer to a form, which cannot be asked for again.
    address: Option<String>,
    language: Language,
    refresh_seconds: Option<u8>,
    status: StatusCode,
    waiting: usize,
    shown: ShownRevision,
    /// The revision that the form, which this page answers, was filled in at.
    seen: Seen,
    resumed: bool,
    notice: Option<Notice>,
}

impl FromRequestParts<Arc<Node>> for Page {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, node: &Arc<Node>) -> Result<Self, Infallible> {
        let mut page = Self::new(node, request);
        page.seen = Seen::from_request_parts(request, node).await.unwrap_or_default();
        if let Some(viewer) = &page.viewer {
            // If this fails, so does the page's own query, which reports it.
            page.waiting =
                node.releases.awaiting_review(viewer).await.map_or(0, |queue| queue.len());
        }
        if let Some(AnsweringPage(slot)) = request.extensions.get() {
            slot.get_or_init(|| page.clone());
        }
        Ok(page)
    }
}

#[derive(Clone, Default)]
struct AnsweringPage(Arc<OnceLock<Page>>);

/// Shows a handler's error, or an extractor's, on the page that was to answer.
pub async fn show_errors(mut request: Request, next: Next) -> Response {
    let answering = AnsweringPage::default();
    request.extensions_mut().insert(answering.clone());
    let response = next.run(request).await;
    let failed = answering.0.get().zip(response.extensions().get::<Arc<Error>>());
    failed.map(|(page, error)| page.failure(error)).unwrap_or(response)
}

/// Sends a stranger to the login page, and tells anyone else why they may not pass.
pub fn refuse(error: Error, node: &Arc<Node>, request: &Parts) -> Response {
    let page = Page::new(node, request);
    if error.status != StatusCode::UNAUTHORIZED {
        return page.failure(&error);
    }
    let wanted =
        request.uri.path_and_query().filter(|_| request.method == Method::GET && page.path != "/");
    page.redirect(&with_query("/login", [("next", wanted.map(ToString::to_string))]))
}

impl Page {
    pub fn new(node: &Arc<Node>, request: &Parts) -> Self {
        let viewer = request.extensions.get::<Caller>().map(|Caller(principal)| principal.clone());
        Self {
            node: node.clone(),
            viewer,
            path: request.uri.path().to_owned(),
            address: request
                .uri
                .path_and_query()
                .filter(|_| request.method == Method::GET)
                .map(ToString::to_string),
            language: language::asked_for(&request.headers),
            refresh_seconds: None,
            status: StatusCode::OK,
            waiting: 0,
            notice: None,
            shown: ShownRevision(None),
            seen: Seen::default(),
            resumed: request.extensions.get::<Resumed>().is_some(),
        }
    }

    /// Whom the route's guard has let through.
    pub fn viewer(&self) -> Result<&Principal> {
        let nobody =
            || Error::new(StatusCode::UNAUTHORIZED, "UNAUTHENTICATED", t!("sign-in-first"));
        self.viewer.as_deref().ok_or_else(nobody)
    }

    pub fn with_status(&self, status: StatusCode) -> Self {
        Self { status, ..self.clone() }
    }

    /// This page, kept up to date in the browser. A form that a person has begun stays as it is.
    pub fn live(&self) -> Self {
        self.live_every(LIVE_INTERVAL)
    }

    /// The same, and faster while a job is running.
    pub fn following(&self, is_running: bool) -> Self {
        self.live_every(if is_running { 1 } else { LIVE_INTERVAL })
    }

    fn live_every(&self, seconds: u8) -> Self {
        Self { refresh_seconds: self.address.as_ref().map(|_| seconds), ..self.clone() }
    }

    /// This page with the outcome of a form, which [`FormOutcome`] shows.
    pub fn saying(&self, notice: impl Into<Option<Notice>>) -> Self {
        Self { notice: notice.into(), ..self.clone() }
    }

    /// This page with an error's status and message. What was typed comes back, and so it keeps its
    /// revision, unless the error has just told the person what changed since.
    pub fn with_error(&self, error: &Error) -> Self {
        let shown = ShownRevision(self.seen.0.filter(|_| error.code != "STATE_CHANGED"));
        Self { status: error.status, shown, ..self.saying(Notice::from(error)) }
    }

    /// Its forms will name this revision, so read that before what the page shows.
    pub fn at_revision(&self, revision: i64) -> Self {
        Self { shown: ShownRevision(self.shown.0.or(Some(revision))), ..self.clone() }
    }

    /// Refuses a form that was sent while signed out, so that its handler shows it again as it
    /// does after any refusal. Time has passed, and the person must look before it acts.
    pub fn unless_resumed(&self) -> server::Result<()> {
        let message = t!("you-had-been-signed-out");
        if self.resumed { Err(Error::conflict("SIGNED_OUT", message)) } else { Ok(()) }
    }

    pub fn redirect(&self, path: &str) -> Response {
        Redirect::to(&format!("{}{path}", self.node.settings.base_path.as_str())).into_response()
    }

    pub fn failure(&self, error: &Error) -> Response {
        let title = LANGUAGE.sync_scope(self.language, || match error.status {
            StatusCode::NOT_FOUND => t!("not-found"),
            StatusCode::FORBIDDEN => t!("forbidden"),
            status if status.is_client_error() => t!("that-did-not-work"),
            _ => t!("the-server-cannot-do-this"),
        });
        self.with_error(error).render(title, move || {
            view! {
                <Heading title />
                <FormOutcome />
                <p><a href=href(HOME)>{t!("back-to-home")}</a></p>
            }
        })
    }

    pub fn render<V: IntoView + 'static>(
        &self,
        title: &str,
        content: impl FnOnce() -> V,
    ) -> Response {
        let (html, nonce) = self.in_context(|| {
            provide_nonce();
            (self.document(title, content().into_any()).to_html(), use_nonce())
        });
        let nonce = nonce.map(|nonce| nonce.to_string()).unwrap_or_default();
        let policy = format!(
            "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self'; \
             img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
        );
        let headers =
            [(CONTENT_SECURITY_POLICY, policy), (REFERRER_POLICY, "same-origin".to_owned())];
        (self.status, headers, Html(html)).into_response()
    }

    /// A part of a page, for an island to put in its place. It can hold no island itself.
    pub fn fragment<V: IntoView + 'static>(&self, content: impl FnOnce() -> V) -> String {
        self.in_context(|| content().into_any().to_html())
    }

    fn in_context<T>(&self, draw: impl FnOnce() -> T) -> T {
        let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
        let drawn = owner.with(|| {
            provide_context(self.node.settings.base_path.clone());
            provide_context(self.shown);
            provide_context(self.viewer.clone());
            self.notice.clone().into_iter().for_each(provide_context);
            LANGUAGE.sync_scope(self.language, draw)
        });
        owner.unset();
        drawn
    }

    fn document(&self, title: &str, content: AnyView) -> impl IntoView + use<> {
        let asset = |name: &str| href(&format!("/{}/{name}", assets::folder()));
        let options =
            LeptosOptions::builder().output_name("app").site_pkg_dir(assets::folder()).build();
        let signed_in = self.viewer.is_some();
        let navigation = self.viewer.as_deref().cloned().map(|viewer| {
            view! { <Navigation viewer here=self.path.clone() waiting=self.waiting /> }
        });
        let scripts = signed_in.then(|| {
            view! {
                <HydrationScripts options islands=true root=href("") />
                <script defer src=asset("uplot.js")></script>
                <script defer src=asset("idiomorph.js")></script>
                <script type="module" src=asset("console.js")></script>
            }
        });
        let reload = (self.refresh_seconds == Some(1))
            .then(|| view! { <noscript><meta http-equiv="refresh" content="1" /></noscript> });
        view! {
            <!DOCTYPE html>
            <html lang=self.language.tag()>
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    // As a child, its text would be followed by a marker, which a title shows.
                    <title inner_html=[&html_escape::encode_text(title), "promptgate"].join(" · ") />
                    <link rel="icon" href=asset("icon.svg") />
                    <link rel="stylesheet" href=asset("console.css") />
                    {scripts} {reload}
                </head>
                <body data-base=href("") class:signed-in=signed_in>
                    <a class="skip" href="#content">{t!("skip-to-the-content")}</a>
                    <header class="top">
                        <a class="brand" href=href(HOME)><img src=asset("icon.svg") alt="" />"promptgate"</a>
                        {navigation}
                        {self.own_controls()}
                    </header>
                    {self.refresh_seconds.map(|_| view! {
                        <p id="stale" class="notice bad" role="alert" hidden>
                            {t!("this-page-has-stopped-updating")}
                        </p>
                    })}
                    <main id="content" data-live=self.refresh_seconds>{signed_in.then(|| self.server_notices())} {content}</main>
                </body>
            </html>
        }
    }

    /// The other language, and the viewer's account.
    fn own_controls(&self) -> impl IntoView + use<> {
        let others = Language::ALL.into_iter().filter(|it| *it != self.language).map(|it| {
            view! { <button class="quiet" name="language" value=it.tag() lang=it.tag()>{it.name()}</button> }
        });
        let account = self.viewer.as_deref().map(|viewer| view! {
            <a class="who" href=href("/account") title=t!("your-account")>{viewer.user.to_string()} " " <small class="muted">{role_name(viewer.role)}</small></a>
            <form class="sign-out" method="post" action=href("/logout")><button class="quiet">{t!("sign-out")}</button></form>
        });
        let choose = href(&with_query("/language", [("next", &self.address)]));
        view! { <div class="viewer">{account} <form method="post" action=choose>{others.collect_view()}</form></div> }
    }

    /// What is true of the whole installation, and changes how every figure should be read.
    fn server_notices(&self) -> impl IntoView + use<> {
        let settings = &self.node.settings;
        let labels = settings.providers.iter().filter_map(|(name, provider)| {
            Some(Notice::new(
                Tone::Neutral,
                t!("provider-name-label", name, label = provider.label.as_ref()?),
            ))
        });
        let bypass = (settings.selector == SelectorKind::Configuration)
            .then(|| Notice::new(Tone::Warning, t!("the-gate-is-bypassed-with")));
        labels.chain(bypass).map(Notice::view).collect_view()
    }
}

/// Routes whose handlers answer with a [`Page`].
pub type Pages = Routes<Arc<Node>>;

/// Marks a request whose form has come through the sign-in page.
#[derive(Clone)]
pub struct Resumed;
