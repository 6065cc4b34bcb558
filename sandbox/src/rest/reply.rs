//! Replies, and Discord's errors.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde_json::{Value, json};

pub struct Reply {
    pub status: u16,
    /// Null for none.
    pub body: Value,
    pub headers: Vec<(&'static str, String)>,
}

/// Either side is sent to the client. The error side lets `?` end a request early.
pub type Answer<T = Reply> = Result<T, Reply>;

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, body, headers: Vec::new() }
    }

    pub fn ok(body: Value) -> Answer {
        Ok(Self::new(200, body))
    }

    pub fn no_content() -> Answer {
        Ok(Self::new(204, Value::Null))
    }

    /// An error that has no code of its own, such as "401: Unauthorized".
    pub fn plain(status: u16) -> Self {
        let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        Self::new(status, json!({"message": format!("{status}: {}", reason.unwrap_or("Error")), "code": 0}))
    }

    /// Error 50035. `path` leads to the field, with dots between its parts.
    pub fn bad_form(path: &str, code: &str, message: &str) -> Self {
        let leaf = json!({"_errors": [{"code": code, "message": message}]});
        let errors = path.rsplit('.').filter(|key| !key.is_empty()).fold(leaf, |inner, key| json!({key: inner}));
        Self::new(400, json!({"message": "Invalid Form Body", "code": 50035, "errors": errors}))
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let head = (StatusCode::from_u16(self.status).unwrap_or(StatusCode::BAD_GATEWAY), AppendHeaders(self.headers));
        match self.body {
            Value::Null => head.into_response(),
            // A proxy's error page.
            Value::String(page) => (head.0, head.1, axum::response::Html(page)).into_response(),
            body => (head.0, head.1, Json(body)).into_response(),
        }
    }
}

/// An HTTP status, Discord's code and its message.
pub struct Refusal(u16, u32, &'static str);

impl From<Refusal> for Reply {
    fn from(Refusal(status, code, message): Refusal) -> Self {
        Self::new(status, json!({"message": message, "code": code}))
    }
}

pub const UNKNOWN_CHANNEL: Refusal = Refusal(404, 10003, "Unknown Channel");
pub const UNKNOWN_GUILD: Refusal = Refusal(404, 10004, "Unknown Guild");
pub const UNKNOWN_MEMBER: Refusal = Refusal(404, 10007, "Unknown Member");
pub const UNKNOWN_MESSAGE: Refusal = Refusal(404, 10008, "Unknown Message");
pub const UNKNOWN_OVERWRITE: Refusal = Refusal(404, 10009, "Unknown Overwrite");
pub const UNKNOWN_ROLE: Refusal = Refusal(404, 10011, "Unknown Role");
pub const UNKNOWN_WEBHOOK: Refusal = Refusal(404, 10015, "Unknown Webhook");
pub const UNKNOWN_INTERACTION: Refusal = Refusal(404, 10062, "Unknown interaction");
pub const UNKNOWN_EVENT: Refusal = Refusal(404, 10070, "Unknown Guild Scheduled Event");
pub const TOO_MANY_PINS: Refusal = Refusal(400, 30003, "Maximum number of pins reached (250)");
pub const TOO_MANY_ROLES: Refusal = Refusal(400, 30005, "Maximum number of guild roles reached (250)");
pub const TOO_MANY_CHANNELS: Refusal = Refusal(400, 30013, "Maximum number of guild channels reached (500)");
pub const TOO_MANY_EVENTS: Refusal =
    Refusal(400, 30038, "Maximum number of uncompleted guild scheduled events reached");
pub const TOO_LARGE: Refusal = Refusal(413, 40005, "Request entity too large");
pub const ONE_PARENT_AT_A_TIME: Refusal =
    Refusal(400, 40009, "Only one channel can have a parent_id modified at a time");
pub const ALREADY_ACKNOWLEDGED: Refusal = Refusal(400, 40060, "Interaction has already been acknowledged.");
pub const MISSING_ACCESS: Refusal = Refusal(403, 50001, "Missing Access");
pub const NOT_THE_AUTHOR: Refusal = Refusal(403, 50005, "Cannot edit a message authored by another user");
pub const EMPTY_MESSAGE: Refusal = Refusal(400, 50006, "Cannot send an empty message");
pub const NOT_A_TEXT_CHANNEL: Refusal = Refusal(400, 50008, "Cannot send messages in a non-text channel");
pub const MESSAGE_TO_FORUM: Refusal = Refusal(400, 40058, "Cannot send a message in a forum channel");
pub const MISSING_PERMISSIONS: Refusal = Refusal(403, 50013, "Missing Permissions");
pub const WRONG_CHANNEL_TYPE: Refusal = Refusal(400, 50024, "Cannot execute action on this channel type");
pub const EXPIRED_TOKEN: Refusal = Refusal(401, 50027, "Invalid Webhook Token");
pub const INVALID_JSON: Refusal = Refusal(400, 50109, "The request body contains invalid JSON.");
pub const INVALID_ROLE: Refusal = Refusal(400, 50028, "Invalid Role");
pub const REPLY_NEEDS_HISTORY: Refusal =
    Refusal(403, 160_002, "Cannot reply without permission to read message history");
pub const TOO_MANY_THREADS: Refusal = Refusal(400, 160_006, "Maximum number of active threads reached");
pub const POLL_IS_FINAL: Refusal = Refusal(400, 520_003, "Cannot edit a poll message");
pub const MISSING_FEATURE: Refusal = Refusal(403, 670_006, "Missing guild feature");

/// Refuses unless `allowed`.
pub fn require(allowed: bool, refusal: Refusal) -> Answer<()> {
    if allowed { Ok(()) } else { Err(refusal.into()) }
}
