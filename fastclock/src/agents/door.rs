//! HTTP: who is calling, and how much they may send.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::{AUTHORIZATION, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use isosceles_runtime::{ExposeSecret, SecretString};
use isosceles_shared::sha256;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::guest::Guest;
use super::quota::Quota;

pub const PATH: &str = "/mcp";
const BODY_MAX: usize = 256 << 10;
const HEAD_MAX: usize = 16 << 10;
/// Further ones wait in the kernel's queue.
const CONNECTIONS_MAX: usize = 32;
const HEAD_PATIENCE: Duration = Duration::from_secs(5);
const REQUEST_PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_secs(1);

pub struct Door(Vec<Key>);

struct Key {
    /// Of the token, so that not even its length shows in the time that a comparison takes.
    digest: String,
    requests: Quota,
    service: StreamableHttpService<Arc<Guest>, NeverSessionManager>,
}

impl Door {
    pub fn new(guests: impl Iterator<Item = (SecretString, Guest)>, address: SocketAddr, remote: &[String]) -> Self {
        // Without sessions, and with every Origin refused, since no web page has business here.
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(BODY_MAX)
            .enforce_origin_validation();
        config.allowed_hosts.extend(address.ip().is_loopback().then(|| address.ip().to_string()));
        config.allowed_hosts.extend_from_slice(remote);
        let key = |(token, guest): (SecretString, Guest)| {
            let requests = Quota::new(guest.rights.requests_per_minute.get(), Duration::from_secs(60));
            let guest = Arc::new(guest);
            let service = StreamableHttpService::new(move || Ok(guest.clone()), Arc::default(), config.clone());
            Key { digest: sha256(token.expose_secret().as_bytes()), requests, service }
        };
        Self(guests.map(key).collect())
    }

    pub async fn serve(self: Arc<Self>, listener: std::net::TcpListener) -> std::io::Result<()> {
        let (listener, places) = (TcpListener::from_std(listener)?, Arc::new(Semaphore::new(CONNECTIONS_MAX)));
        while let Ok(place) = places.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                // It may be out of file descriptors for now.
                tokio::time::sleep(PAUSE).await;
                continue;
            };
            let door = self.clone();
            tokio::spawn(async move {
                door.converse(stream).await;
                drop(place);
            });
        }
        Ok(())
    }

    /// One request for each connection, so that an idle client holds no place.
    async fn converse(&self, mut stream: TcpStream) {
        let service = service_fn(|request| async { Ok::<_, Infallible>(self.answer(request).await) });
        let mut http = http1::Builder::new();
        http.keep_alive(false).max_buf_size(HEAD_MAX).timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE);
        let _ = timeout(REQUEST_PATIENCE, http.serve_connection(TokioIo::new(&mut stream), service)).await;
        // Closing on an unread body resets the connection, and the client would lose the refusal.
        let _ = timeout(PAUSE, tokio::io::copy(&mut stream.take(16 * BODY_MAX as u64), &mut tokio::io::sink())).await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Response {
        let Some(key) = self.key(request.headers()) else {
            return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")]).into_response();
        };
        if let Err(seconds) = key.requests.take() {
            let text = format!("Too many requests. Try again in {seconds} s.");
            return (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds.to_string())], text).into_response();
        }
        if request.uri().path().trim_end_matches('/') != PATH {
            return (StatusCode::NOT_FOUND, format!("The MCP server is at {PATH}.")).into_response();
        }
        key.service.handle(request).await.map(Body::new)
    }

    fn key(&self, headers: &HeaderMap) -> Option<&Key> {
        let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let digest = scheme.eq_ignore_ascii_case("bearer").then(|| sha256(token.trim().as_bytes()))?;
        self.0.iter().find(|key| key.digest.as_bytes().ct_eq(digest.as_bytes()).into())
    }
}
