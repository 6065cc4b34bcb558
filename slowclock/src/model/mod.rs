//! The client of an OpenAI-compatible server: vLLM, llama-server or Ollama.

mod chat;
mod circling;
mod monitor;
mod probe;
mod stream;

use std::time::Duration;

use anyhow::Context;
use isosceles_runtime::config::Model;
use isosceles_runtime::{ExposeSecret, root_cause as cause};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{RequestBuilder, Response, StatusCode};

pub use chat::{CallError, Sampling};
pub use monitor::Monitor;
pub use probe::{Fault, Served};
pub use stream::Completion;

/// What the last look at the model server showed.
pub type Health = Result<Served, Fault>;

const RESPONSE_BYTES_MAX: usize = 1024 * 1024;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    config: Model,
}

impl Client {
    pub fn new(config: Model) -> anyhow::Result<Self> {
        let mut headers = HeaderMap::new();
        if let Some(key) = &config.api_key {
            let mut value = HeaderValue::try_from(format!("Bearer {}", key.expose_secret().trim()))
                .context("model.api_key has characters that no key has: copy it again")?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        let mut http = reqwest::Client::builder()
            .default_headers(headers)
            // Prompts describe a private server. They go to the configured address and nowhere else.
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            // Servers close idle connections within seconds, and a call that met one closing would not be retried.
            .pool_max_idle_per_host(0)
            .connect_timeout(CONNECT_TIMEOUT);
        if config.url.scheme() == "http" {
            // Loading the system's certificates costs memory, and fails in a container that has none.
            http = http.tls_certs_only([]);
        }
        Ok(Self { http: http.build().context("cannot set up the model client")?, config })
    }

    pub fn max_tokens(&self) -> u32 {
        self.config.max_tokens.get()
    }

    /// The configured address, which ends in `/v1`.
    fn base(&self) -> &str {
        self.config.url.as_str().trim_end_matches('/')
    }
}

#[derive(Debug, thiserror::Error)]
enum FetchError {
    #[error(transparent)]
    Transport(reqwest::Error),
    #[error("the response is too large")]
    Oversized,
}

async fn fetch(request: RequestBuilder) -> Result<(StatusCode, Vec<u8>), FetchError> {
    collect(request.send().await.map_err(FetchError::Transport)?).await
}

async fn collect(mut response: Response) -> Result<(StatusCode, Vec<u8>), FetchError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(FetchError::Transport)? {
        if body.len() + chunk.len() > RESPONSE_BYTES_MAX {
            return Err(FetchError::Oversized);
        }
        body.extend_from_slice(&chunk);
    }
    Ok((response.status(), body))
}
