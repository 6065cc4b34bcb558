//! What can go wrong with a server, in our words. rmcp's own would repeat the URL, which may hold a key.

use std::error::Error;
use std::process::ExitStatus;
use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{ErrorCode, ErrorData};
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use crate::connect::MESSAGE_MIB_MAX;
use crate::listing::TOOLS_MAX;
use crate::settings::{Link, ServerSettings};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("there is no program `{0}`")]
    NoProgram(String),
    #[error("the server cannot be started: {0}")]
    Unstartable(String),
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the server refused the credentials")]
    Unauthorized,
    #[error("the server stopped{}", .0.map(|status| format!(" ({status})")).unwrap_or_default())]
    Stopped(Option<ExitStatus>),
    /// rmcp reports an oversized event as the end of its stream.
    #[error("the server's reply broke off, or was larger than {MESSAGE_MIB_MAX} MiB")]
    BrokeOff,
    #[error("the server has ended the session")]
    Expired,
    #[error("the server did not answer within {} s", .0.as_secs())]
    Silent(Duration),
    #[error("the server's reply was larger than {MESSAGE_MIB_MAX} MiB")]
    TooLarge,
    #[error("the server lists more than {TOOLS_MAX} tools")]
    TooMany,
    #[error("the server answered with error {}: {}", .0.0, .1)]
    Answered(ErrorCode, String),
    #[error("the server's reply cannot be used: {0}")]
    Unusable(String),
}

impl Failure {
    pub fn of_request(error: ServiceError, server: &ServerSettings) -> Self {
        match error {
            ServiceError::McpError(error) => Self::answered(&error, server),
            ServiceError::TransportSend(error) => Self::of_transport(&error, server),
            ServiceError::TransportClosed => Self::closed(server),
            ServiceError::ResponseTooLarge { .. } => Self::TooLarge,
            other => Self::Unusable(server.quote(&other.to_string())),
        }
    }

    pub fn of_handshake(error: ClientInitializeError, server: &ServerSettings) -> Self {
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => Self::of_handshake(*fallback, server),
            ClientInitializeError::JsonRpcError(error) => Self::answered(&error, server),
            ClientInitializeError::TransportError { error, .. } => Self::of_transport(&error, server),
            ClientInitializeError::ConnectionClosed(_) => Self::closed(server),
            ClientInitializeError::ResponseTooLarge { .. } => Self::TooLarge,
            other => Self::Unusable(server.quote(&other.to_string())),
        }
    }

    pub fn closed(server: &ServerSettings) -> Self {
        match server.link {
            Link::Stdio(_) => Self::Stopped(None),
            Link::Http(_) => Self::BrokeOff,
        }
    }

    fn answered(error: &ErrorData, server: &ServerSettings) -> Self {
        Self::Answered(error.code, server.quote(&error.message))
    }

    fn of_transport(error: &DynamicTransportError, server: &ServerSettings) -> Self {
        use StreamableHttpError as Http;
        match error.error.downcast_ref::<Http<reqwest::Error>>() {
            Some(Http::Client(error)) if error.is_connect() => Self::Unreachable(server.quote(&root_cause(error))),
            None | Some(Http::Client(_) | Http::TransportChannelClosed) => Self::closed(server),
            Some(Http::AuthRequired(_) | Http::InsufficientScope(_)) => Self::Unauthorized,
            // Without a challenge, rmcp gives the status only as text.
            Some(Http::UnexpectedServerResponse(text)) if matches!(text.get(..8), Some("HTTP 401" | "HTTP 403")) => {
                Self::Unauthorized
            }
            Some(Http::SessionExpired) => Self::Expired,
            Some(Http::ResponseBodyTooLarge { .. }) => Self::TooLarge,
            Some(other) => Self::Unusable(server.quote(&other.to_string())),
        }
    }

    /// Whether a call that failed so has certainly not run.
    pub fn precedes_the_tool(&self) -> bool {
        const REFUSALS: [ErrorCode; 6] = [
            ErrorCode::PARSE_ERROR,
            ErrorCode::INVALID_REQUEST,
            ErrorCode::METHOD_NOT_FOUND,
            ErrorCode::HEADER_MISMATCH,
            ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY,
            ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
        ];
        match self {
            Self::Unreachable(_) | Self::Unauthorized => true,
            Self::Answered(code, _) => REFUSALS.contains(code),
            _ => false,
        }
    }

    /// What to do when it keeps a server down.
    pub fn remedy(&self, link: &Link) -> &'static str {
        match (self, link) {
            (Self::NoProgram(_), _) => "Install it, or give its full path as `command`, with its arguments in `args`",
            (Self::Unstartable(_), Link::Stdio(_)) => "Check its `command` and `cwd`",
            (Self::Unauthorized, _) => "Check its `headers` and `gated_headers`",
            (Self::TooMany | Self::TooLarge, _) => "Set it up to offer fewer tools",
            (_, Link::Stdio(_)) => {
                "It is started again by itself. If this lasts, check its `args` and `env`; log.level = \"debug\" shows \
                 what it prints"
            }
            (_, Link::Http(_)) => {
                "It is tried again by itself. If this lasts, check that it serves Streamable HTTP at exactly its `url`"
            }
        }
    }
}

pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
