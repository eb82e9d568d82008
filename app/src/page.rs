//! The frame around every page, and the ways in which a handler can answer.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use axum::extract::{FromRequestParts, Request};
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use domain::access::{Permission, Principal};
use hydration_context::SsrSharedContext;
use leptos::nonce::{provide_nonce, use_nonce};
use leptos::prelude::*;
use server::api::Routes;
use server::platform::http::Caller;
use server::platform::settings::SelectorKind;
use server::{Error, Node, Result};

use crate::assets;
use crate::components::{FormOutcome, Heading, Notice, Tone};
use crate::islands::{LocalTimes, WaitingCount};
use crate::links::{HOME, ShownRevision, href, with_query};

const SECTIONS: &[(&str, &str)] = &[
    (HOME, "Home"),
    ("/releases", "Releases"),
    ("/rollouts", "Rollouts"),
    ("/prompts", "Prompts"),
    ("/evaluations", "Evaluations"),
    ("/evidence", "Evidence"),
    ("/inspector", "Inspector"),
    ("/approvals", "Approvals"),
    ("/history", "History"),
    ("/admin", "Admin"),
];

/// What a handler needs in order to answer with a page.
#[derive(Clone)]
pub struct Page {
    pub node: Arc<Node>,
    viewer: Option<Arc<Principal>>,
    path: String,
    status: StatusCode,
    waiting: usize,
    shown: ShownRevision,
    resumed: bool,
    notice: Option<Notice>,
}

impl FromRequestParts<Arc<Node>> for Page {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, node: &Arc<Node>) -> Result<Self, Infallible> {
        let mut page = Self::new(node, request);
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
            status: StatusCode::OK,
            waiting: 0,
            notice: None,
            shown: ShownRevision(None),
            resumed: request.extensions.get::<Resumed>().is_some(),
        }
    }

    /// Whom the route's guard has let through.
    pub fn viewer(&self) -> Result<&Principal> {
        let nobody = || Error::new(StatusCode::UNAUTHORIZED, "UNAUTHENTICATED", "sign in first");
        self.viewer.as_deref().ok_or_else(nobody)
    }

    pub fn with_status(&self, status: StatusCode) -> Self {
        Self { status, ..self.clone() }
    }

    /// This page with the outcome of a form, which [`FormOutcome`] shows.
    pub fn saying(&self, notice: impl Into<Option<Notice>>) -> Self {
        Self { notice: notice.into(), ..self.clone() }
    }

    /// This page with an error's status and message.
    pub fn with_error(&self, error: &Error) -> Self {
        Self { status: error.status, ..self.saying(Notice::from(error)) }
    }

    /// Its forms will name this revision, so read that before what the page shows.
    pub fn at_revision(&self, revision: i64) -> Self {
        Self { shown: ShownRevision(Some(revision)), ..self.clone() }
    }

    /// Refuses a form that was sent while signed out, so that its handler shows it again as it
    /// does after any refusal. Time has passed, and the person must look before it acts.
    pub fn unless_resumed(&self) -> server::Result<()> {
        let message =
            "You had been signed out, so nothing was done. What you typed is back in its form.";
        if self.resumed { Err(Error::conflict("SIGNED_OUT", message)) } else { Ok(()) }
    }

    pub fn redirect(&self, path: &str) -> Response {
        Redirect::to(&format!("{}{path}", self.node.settings.base_path.as_str())).into_response()
    }

    pub fn failure(&self, error: &Error) -> Response {
        let title = error.status.canonical_reason().unwrap_or("Error");
        self.with_error(error).render(title, move || {
            view! { <Heading title /> <FormOutcome /> <p><a href=href("/releases")>"Back to the releases"</a></p> }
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
            draw()
        });
        owner.unset();
        drawn
    }

    fn document(&self, title: &str, content: AnyView) -> impl IntoView + use<> {
        let asset = |name: &str| href(&format!("/{}/{name}", assets::folder()));
        let options =
            LeptosOptions::builder().output_name("app").site_pkg_dir(assets::folder()).build();
        let signed_in = self.viewer.is_some();
        view! {
            <!DOCTYPE html>
            <html lang="en">
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title>{format!("{title} · promptgate")}</title>
                    <link rel="icon" href=asset("icon.svg") />
                    <link rel="stylesheet" href=asset("console.css") />
                    {signed_in.then(|| view! { <HydrationScripts options islands=true root=href("") /> })}
                </head>
                <body data-base=href("") class:signed-in=signed_in>
                    <a class="skip" href="#content">"Skip to the content"</a>
                    <header class="top">
                        <a class="brand" href=href(HOME)><img src=asset("icon.svg") alt="" />"promptgate"</a>
                        {self.viewer.as_deref().map(|viewer| self.navigation(viewer))}
                    </header>
                    <main id="content">{signed_in.then(|| self.server_notices())} {content}</main>
                    {signed_in.then(|| view! { <LocalTimes /> })}
                </body>
            </html>
        }
    }

    fn navigation(&self, viewer: &Principal) -> impl IntoView + use<> {
        let link = |(path, name): (&'static str, &'static str)| {
            let is_of_a_prompt = ["/drafts", "/playground", "/quality", "/snippets"]
                .iter()
                .any(|it| self.path.starts_with(it));
            let here = match self.path.as_str() {
                _ if is_of_a_prompt => "/prompts",
                "/reference" => "/admin",
                path => path,
            };
            let current = here.starts_with(path).then_some("page");
            let initial = self.waiting;
            let count = (path == "/approvals").then(|| view! { <WaitingCount initial /> });
            view! { <a href=href(path) aria-current=current>{name} {count}</a> }
        };
        let is_offered =
            |(path, _): &(&str, &str)| *path != "/evidence" || viewer.may(Permission::ReadText);
        view! {
            <nav aria-label="Sections">{SECTIONS.iter().copied().filter(is_offered).map(link).collect_view()}</nav>
            <form class="viewer" method="post" action=href("/logout")>
                <span><a href=href("/account") title="Your account">{viewer.user.to_string()}</a> " " <small>{viewer.role.to_string().to_lowercase()}</small></span>
                <button class="quiet">"Sign out"</button>
            </form>
        }
    }

    /// What is true of the whole installation, and changes how every figure should be read.
    fn server_notices(&self) -> impl IntoView + use<> {
        let settings = &self.node.settings;
        let labels = settings.providers.iter().filter_map(|(name, provider)| {
            Some(Notice::new(
                Tone::Neutral,
                format!("Provider {name}: {}.", provider.label.as_ref()?),
            ))
        });
        let bypass = (settings.selector == SelectorKind::Configuration).then(|| {
            Notice::new(Tone::Warning, "The gate is bypassed: with `selector: configuration`, the settings name the version that serves.")
        });
        labels.chain(bypass).map(Notice::view).collect_view()
    }
}

/// Routes whose handlers answer with a [`Page`].
pub type Pages = Routes<Arc<Node>>;

/// Marks a request whose form has come through the sign-in page.
#[derive(Clone)]
pub struct Resumed;
