//! Sends twilight's requests, and honours Discord's rate limits.
//!
//! twilight's own client retries a 429 forever, at once for some scopes, and never tells how long the wait is. It also
//! puts every acknowledgement in one queue. A plan has to yield during a long wait and say so, so sending is done here.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::multipart::{Form, Part};
use reqwest::{StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;
use twilight_http::Client;
use twilight_http::request::{Request, TryIntoRequest};
use twilight_model::id::Id;

const TIMEOUT: Duration = Duration::from_secs(10);
/// 429s for one request, however brief, before the caller hears of them.
const TRIES_MAX: usize = 4;
const WAIT_MAX: Duration = Duration::from_secs(7 * 86_400);
const FILE_HOSTS: [&str; 2] = ["https://cdn.discordapp.com/", "https://media.discordapp.net/"];
const USER_AGENT: &str = concat!("DiscordBot (isosceles, ", env!("CARGO_PKG_VERSION"), ")");

/// Requests that share a rate limit go one at a time, in order: a kind of call, and its server or channel.
pub type Lane = (&'static str, u64);

/// None of these holds a URL, since an interaction's holds its token.
#[derive(Debug, thiserror::Error)]
pub enum RestError {
    #[error("Discord refused: {message} (HTTP {status}, code {code})")]
    Refused { status: u16, code: u64, message: String },
    #[error("Discord asks for a wait of {} s", .0.as_secs() + 1)]
    Limited(Duration),
    /// Nothing was sent.
    #[error("cannot reach Discord: {0}")]
    Unreachable(String),
    /// The request may have had its effect.
    #[error("no usable answer from Discord: {0}")]
    Lost(String),
}

/// A request that twilight has routed and checked.
pub struct Call {
    request: Result<Request, String>,
    body: Option<Value>,
    reason: Option<String>,
    file: Option<Part>,
}

pub fn call(builder: impl TryIntoRequest) -> Call {
    Call::of(builder.try_into_request().map_err(|error| root_cause(&error)))
}

impl Call {
    fn of(request: Result<Request, String>) -> Self {
        Self { request, body: None, reason: None, file: None }
    }

    pub(crate) fn failed(error: impl std::error::Error) -> Self {
        Self::of(Err(root_cause(&error)))
    }

    /// In place of twilight's.
    pub fn body(self, body: Value) -> Self {
        Self { body: Some(body), ..self }
    }

    /// For the audit log.
    pub(crate) fn reason(self, reason: &str) -> Self {
        Self {
            reason: Some(percent_encoding::utf8_percent_encode(reason, percent_encoding::NON_ALPHANUMERIC).to_string()),
            ..self
        }
    }

    pub(crate) fn file(self, name: &'static str, text: String) -> Self {
        Self { file: Some(Part::text(text).file_name(name)), ..self }
    }
}

/// twilight panics on an id of 0, which names nothing, just as 1 does.
pub fn id<Marker>(id: u64) -> Id<Marker> {
    Id::new(id.max(1))
}

pub struct Rest {
    /// Builds requests. It has no token and sends nothing.
    pub routes: Client,
    http: reqwest::Client,
    base: String,
    authorization: HeaderValue,
    /// For each lane, when it opens again.
    lanes: Mutex<HashMap<Lane, Arc<tokio::sync::Mutex<Instant>>>>,
    global: Mutex<Instant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorBody {
    code: u64,
    message: String,
    errors: Value,
    retry_after: Option<f64>,
    global: bool,
}

impl Rest {
    pub fn new(api_url: &Url, token: &SecretString) -> Result<Self, RestError> {
        let unusable = |error: &dyn std::error::Error| RestError::Unreachable(root_cause(error));
        let mut authorization =
            HeaderValue::try_from(format!("Bot {}", token.expose_secret())).map_err(|e| unusable(&e))?;
        authorization.set_sensitive(true);
        let builder = reqwest::Client::builder().user_agent(USER_AGENT).timeout(TIMEOUT).connect_timeout(TIMEOUT / 2);
        // Plain HTTP is a stand-in, and loading the system's certificates would be most of start-up.
        let builder = if api_url.scheme() == "http" { builder.tls_certs_only([]).no_proxy() } else { builder };
        let http = builder.redirect(reqwest::redirect::Policy::none()).build().map_err(|e| unusable(&e))?;
        let base = format!("{}/api/v10/", api_url.as_str().trim_end_matches('/'));
        let routes = Client::builder().ratelimiter(None).build();
        Ok(Self { routes, http, base, authorization, lanes: Mutex::default(), global: Mutex::new(Instant::now()) })
    }

    /// Waits up to `patience` for a rate limit. `build` is called after the wait, so that it can send what is newest.
    /// Without a lane the request waits for no other and for no global limit, as befits an interaction's.
    pub(crate) async fn send<T: DeserializeOwned>(
        &self,
        lane: Option<Lane>,
        patience: Duration,
        mut build: impl FnMut() -> Call,
    ) -> Result<T, RestError> {
        let fresh = || Arc::new(tokio::sync::Mutex::new(Instant::now()));
        let slot = lane.map_or_else(fresh, |lane| locked(&self.lanes).entry(lane).or_insert_with(fresh).clone());
        let mut opens = slot.lock().await;
        let mut tries = 0;
        loop {
            let until = if lane.is_some() { (*opens).max(*locked(&self.global)) } else { *opens };
            let wait = until.saturating_duration_since(Instant::now());
            if wait > patience || tries == TRIES_MAX {
                return Err(RestError::Limited(wait));
            }
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
            tries += 1;
            let response = self.request(build())?.send().await.map_err(transport)?;
            let (status, headers) = (response.status(), response.headers());
            if seconds(headers, "x-ratelimit-remaining") == Some(0.0) {
                *opens = after(seconds(headers, "x-ratelimit-reset-after"));
            }
            let retry_after = seconds(headers, "retry-after");
            let body = response.bytes().await.map_err(transport)?;
            if status.is_success() {
                let body = if body.is_empty() { b"null" } else { &body[..] };
                return serde_json::from_slice(body).map_err(|error| RestError::Lost(error.to_string()));
            }
            let error: ErrorBody = serde_json::from_slice(&body).unwrap_or_default();
            match status {
                // Only the retry time is right for every kind of 429.
                StatusCode::TOO_MANY_REQUESTS if error.global && lane.is_some() => {
                    *locked(&self.global) = after(error.retry_after.or(retry_after));
                }
                StatusCode::TOO_MANY_REQUESTS => *opens = after(error.retry_after.or(retry_after)),
                _ if status.is_server_error() => return Err(RestError::Lost(format!("HTTP {status}"))),
                _ => {
                    let message = first_detail(&error.errors).map_or(error.message, str::to_owned);
                    return Err(RestError::Refused { status: status.as_u16(), code: error.code, message });
                }
            }
        }
    }

    fn request(&self, Call { request, body, reason, file }: Call) -> Result<reqwest::RequestBuilder, RestError> {
        let request = request.map_err(|message| RestError::Refused { status: 0, code: 0, message })?;
        let method = request.method().name().parse().map_err(|error| RestError::Unreachable(root_cause(&error)))?;
        let mut out = self.http.request(method, format!("{}{}", self.base, request.path()));
        if let Some(reason) = reason {
            out = out.header("x-audit-log-reason", reason);
        }
        if request.use_authorization_token() {
            out = out.header(AUTHORIZATION, self.authorization.clone());
        }
        Ok(match (body.map(|body| body.to_string().into_bytes()).or_else(|| request.body().map(Vec::from)), file) {
            (Some(body), Some(file)) => out.multipart(
                Form::new().percent_encode_noop().part("payload_json", Part::bytes(body)).part("files[0]", file),
            ),
            (Some(body), None) => out.header(CONTENT_TYPE, "application/json").body(body),
            // Over HTTP/1.1, Discord refuses a PUT that does not say so.
            (None, _) if request.method().name() == "PUT" => out.header("content-length", 0),
            (None, _) => out,
        })
    }

    /// Fetches an attachment of at most `most` bytes, from Discord and nowhere else.
    pub(crate) async fn download(&self, url: &str, most: usize) -> Result<Vec<u8>, RestError> {
        let refused = |status, message: &str| RestError::Refused { status, code: 0, message: message.to_owned() };
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        if !FILE_HOSTS.into_iter().chain([self.base.as_str()]).any(|known| origin(known) == origin(url)) {
            return Err(refused(0, "its address is not Discord's"));
        }
        let (mut response, mut bytes) = (self.http.get(url).send().await.map_err(transport)?, Vec::new());
        if !response.status().is_success() {
            return Err(refused(response.status().as_u16(), "the file is not there"));
        }
        while let Some(chunk) = response.chunk().await.map_err(transport)? {
            bytes.extend(chunk);
            if bytes.len() > most {
                return Err(refused(0, "it is larger than Discord said"));
            }
        }
        Ok(bytes)
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn seconds(headers: &HeaderMap, name: &str) -> Option<f64> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

fn after(seconds: Option<f64>) -> Instant {
    let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Instant::now() + wait.unwrap_or(Duration::from_secs(1)).min(WAIT_MAX)
}

fn transport(error: reqwest::Error) -> RestError {
    let kind = if error.is_connect() { RestError::Unreachable } else { RestError::Lost };
    kind(root_cause(&error.without_url()))
}

pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// "Invalid Form Body" says nothing. The message inside it does.
fn first_detail(errors: &Value) -> Option<&str> {
    errors["_errors"][0]["message"].as_str().or_else(|| errors.as_object()?.values().find_map(first_detail))
}
