//! One call: checked, sent at most once, and its outcome told truthfully.

use isosceles_shared::tool::Called;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ErrorCode, JsonObject};
use rmcp::{Peer, RoleClient};
use tokio::time::timeout;

use crate::failure::Failure;
use crate::listing::Listing;
use crate::render::render;
use crate::session::{Session, State};

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    ReadOnly,
    Consequential,
}

pub struct Call {
    pub class: Class,
    /// With its server's name.
    pub tool: String,
    pub arguments: String,
    pub schema_hash: String,
}

impl Call {
    /// The server's name, and the tool's own.
    pub fn names(&self) -> (&str, &str) {
        self.tool.split_once('.').unwrap_or_default()
    }

    pub fn unknown(&self) -> String {
        format!("there is no tool {}", self.tool)
    }

    pub async fn make(&self, session: &Session) -> Called {
        let (peer, arguments) = match self.check(session).await {
            Ok(checked) => checked,
            Err(refusal) => return Called::NotSent(refusal),
        };
        let request = CallToolRequestParams::new(self.names().1.to_owned()).with_arguments(arguments);
        let server = &session.server;
        // rmcp cancels a request that is dropped.
        let failure = match timeout(server.timeout, peer.call_tool_once(request)).await {
            Ok(Ok(CallToolResponse::Complete(result))) => return render(&result),
            Ok(Ok(_)) => Failure::Unusable("it asks for more input, or leaves the work for later".to_owned()),
            Ok(Err(error)) => Failure::of_request(error, server),
            Err(_) => Failure::Silent(server.timeout),
        };
        session.stale.notify_one();
        match failure {
            // Tools raise this themselves too, so it does not prove that none ran.
            Failure::Answered(ErrorCode::INVALID_PARAMS, text) => Called::Returned { text, failed: true, cut: false },
            failure if failure.precedes_the_tool() => Called::NotSent(failure.to_string()),
            failure => Called::Lost(failure.to_string()),
        }
    }

    async fn check(&self, session: &Session) -> Result<(Peer<RoleClient>, JsonObject), String> {
        let arguments = serde_json::from_str(&self.arguments).map_err(|_| "the arguments are not a JSON object")?;
        let mut states = session.state.subscribe();
        let state = states.wait_for(|state| !matches!(state, State::Starting)).await.map(|state| state.clone());
        let (peer, mut listing) = match state {
            Ok(State::Up(peer, listing)) if !peer.is_transport_closed() => (peer, listing),
            Ok(State::Down(fault)) => return Err(fault),
            _ => return Err(Failure::Stopped(None).to_string()),
        };
        if self.class == Class::Consequential {
            let fresh = Listing::read(&peer, &session.server, Some(self.names().1)).await;
            if !fresh.as_ref().is_ok_and(|fresh| fresh.tool(&self.tool) == listing.tool(&self.tool)) {
                session.stale.notify_one();
            }
            listing = fresh.map_err(|failure| failure.to_string())?.into();
        }
        let tool = listing.tool(&self.tool).ok_or_else(|| self.unknown())?;
        if self.class == Class::ReadOnly && !tool.read_only {
            return Err(format!("{} is not listed as read-only, so it needs an approval", self.tool));
        }
        if tool.schema_hash() != self.schema_hash {
            return Err(format!("the schema of {} has changed since this call was checked. Ask again", self.tool));
        }
        Ok((peer, arguments))
    }
}
