//! Opens a connection, over either transport and in either revision of the protocol.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{
    ClientCacheConfig, ClientLifecycleMode, NotificationContext, RunningService, serve_client_with_lifecycle,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, Transport};
use rmcp::{ClientHandler, RoleClient};
use secrecy::ExposeSecret;
use tokio::sync::Notify;

use crate::failure::{Failure, root_cause};
use crate::process::Process;
use crate::session::Session;
use crate::settings::{Link, Program, Values};

pub const MESSAGE_MIB_MAX: usize = 4;
const MESSAGE_SIZE_MAX: usize = MESSAGE_MIB_MAX * 1024 * 1024;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub type Connection = RunningService<RoleClient, Handler>;

/// It claims no capability, so a server can ask for no model, folder or form.
pub struct Handler {
    stale: Arc<Notify>,
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("isosceles", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.stale.notify_one();
    }
}

/// Leaves the server's process, if it has one, in `process`, also when it fails.
pub async fn connect(session: &Session, process: &mut Option<Process>) -> Result<Connection, Failure> {
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    match &session.server.link {
        Link::Http(url) => {
            let lifecycle = ClientLifecycleMode::Auto { preferred_versions, legacy_version: None };
            shake_hands(session, http(url.expose_secret(), &session.values)?, lifecycle).await
        }
        // The old handshake comes first: a new server refuses it at once, but an old one may meet the new one with
        // silence, or exit.
        Link::Stdio(program) => match stdio(session, program, process, ClientLifecycleMode::Initialize).await {
            Err(Failure::Answered(..)) => {
                stdio(session, program, process, ClientLifecycleMode::Discover { preferred_versions }).await
            }
            outcome => outcome,
        },
    }
}

async fn stdio(
    session: &Session,
    program: &Program,
    process: &mut Option<Process>,
    lifecycle: ClientLifecycleMode,
) -> Result<Connection, Failure> {
    if let Some(earlier) = process.take() {
        earlier.stop().await;
    }
    let (started, output, input) = Process::start(&session.server, program, &session.values)?;
    *process = Some(started);
    shake_hands(session, AsyncRwTransport::new(output, input).with_max_line_length(MESSAGE_SIZE_MAX), lifecycle).await
}

fn http(url: &str, headers: &Values) -> Result<StreamableHttpClientTransport<reqwest::Client>, Failure> {
    let mut config = StreamableHttpClientTransportConfig::with_uri(url)
        .max_sse_event_size(MESSAGE_SIZE_MAX)
        .max_json_response_size(MESSAGE_SIZE_MAX)
        // rmcp would send a call again in the new session.
        .reinit_on_expired_session(false);
    for (name, value) in headers {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value.expose_secret()))
        else {
            return Err(Failure::Unstartable("one of its headers is malformed".to_owned()));
        };
        value.set_sensitive(true);
        config.custom_headers.insert(name, value);
    }
    let builder = reqwest::Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        // Either would send a call again, and a redirect would take the headers elsewhere.
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        // A call that met an idle connection just as it closed would be lost.
        .pool_max_idle_per_host(0);
    // Plain HTTP is for a server nearby, and loading the system's certificates costs memory.
    let builder = if url.starts_with("http:") { builder.tls_certs_only([]).no_proxy() } else { builder };
    let client = builder.build().map_err(|error| Failure::Unstartable(root_cause(&error)))?;
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

async fn shake_hands(
    session: &Session,
    transport: impl Transport<RoleClient> + 'static,
    lifecycle: ClientLifecycleMode,
) -> Result<Connection, Failure> {
    let (handler, patience) = (Handler { stale: session.stale.clone() }, session.server.patience());
    let connection = tokio::time::timeout(patience, serve_client_with_lifecycle(handler, transport, lifecycle))
        .await
        .map_err(|_| Failure::Silent(patience))?
        .map_err(|error| Failure::of_handshake(error, &session.server))?;
    // A list from the cache would hide a changed schema, and a dead server.
    connection.set_response_cache_config(ClientCacheConfig::disabled()).await;
    Ok(connection)
}
