//! The connections. `axum::serve` would wait for ever on a slow caller, and on a stream at a stop.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::{Request, StatusCode};
use axum::response::Redirect;
use axum::routing::get;
use axum::serve::Listener;
use domain::Limits;
use futures::FutureExt as _;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt as _;

use super::body::seconds;
use super::capacity::{Capacity, NoPlace};
use crate::platform::error::Error;
use crate::platform::memory::MemoryBudget;
use crate::platform::settings::Settings;

/// The most that a connection buffers, outside the memory budget. It bounds a request's headers too.
const BUFFER_BYTES: usize = 64 << 10;

/// Serves until `shutdown` resolves and the open requests have ended, or their time is up.
pub(crate) async fn serve(
    settings: &Settings,
    memory: &Arc<MemoryBudget>,
    application: Router,
    mut listener: TcpListener,
    shutdown: impl Future<Output = ()>,
) {
    let (router, limits) = (mount(settings, application), settings.limits);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(seconds(limits.request_seconds));
    http.max_buf_size(BUFFER_BYTES);

    let capacity = Capacity::claim();
    let (mut open, draining, mut shutdown) =
        (JoinSet::new(), CancellationToken::new(), pin!(shutdown));
    loop {
        tokio::select! {
            () = &mut shutdown => break,
            Some(_) = open.join_next() => {}
            (stream, peer) = Listener::accept(&mut listener), if capacity.can_accept(open.len()) => {
                let (place, draining) = (capacity.place(), draining.child_token());
                let marks = (peer, limits, memory.clone());
                open.spawn(converse(http.clone(), stream, place, marks, router.clone(), draining));
            }
        }
    }
    drop(listener);
    draining.cancel();
    let drained = async { while open.join_next().await.is_some() {} };
    if tokio::time::timeout(seconds(limits.drain_seconds), drained).await.is_err() {
        tracing::warn!(
            count = open.len(),
            "ending the connections that outlast limits.drain-seconds"
        );
        // A call that is dropped still seals what it has.
        open.shutdown().await;
    }
}

fn mount(settings: &Settings, application: Router) -> Router {
    let router = application.method_not_allowed_fallback(async || {
        let message = "this route does not take that method";
        Error::new(StatusCode::METHOD_NOT_ALLOWED, "METHOD_NOT_ALLOWED", message)
    });
    match settings.base_path.as_str() {
        "" => router,
        base => Router::new()
            .nest(base, router)
            .route(&format!("{base}/"), get(Redirect::to(base)))
            .fallback(async || unknown_route()),
    }
}

async fn converse(
    mut http: http1::Builder,
    stream: TcpStream,
    place: Result<OwnedSemaphorePermit, NoPlace>,
    (peer, limits, budget): (SocketAddr, Limits, Arc<MemoryBudget>),
    router: Router,
    draining: CancellationToken,
) {
    // Small answers and streamed pieces must not wait for Nagle's algorithm.
    drop(stream.set_nodelay(true));
    // A caller who has stopped reading would hold its stream, and the provider's call behind it.
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(seconds(limits.request_seconds)));
    http.keep_alive(place.is_ok());
    let answer = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request.extensions_mut().insert(limits);
        let memory = budget.reservation();
        request.extensions_mut().insert(memory.clone());
        if let Err(no_place) = place {
            request.extensions_mut().insert(no_place);
        }
        // Held here too, since a handler's extractors drop the request before it is answered.
        router.clone().oneshot(request).inspect(move |_| drop(memory))
    });
    let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(stream)), answer));
    if draining.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        drop(connection.await);
    }
}

pub(crate) fn unknown_route() -> Error {
    Error::not_found("UNKNOWN_ROUTE", "there is no such route")
}
