//! What a model's context is assembled from.

use isosceles_proto::{Example, Outside, Speaker, Surface, Turn};
use serde::{Deserialize, Serialize};

use crate::desk::Desk;
use crate::step::Content;
use crate::tool::Registry;
use crate::{ChannelId, MessageId, Millis, Server};

pub struct Brief<'a> {
    /// Only as much of it as the answer's readers see.
    pub server: &'a Server,
    pub cockpit: Option<ChannelId>,
    pub text: &'a str,
    pub surface: Surface,
    pub speaker: Speaker,
    /// People who are not operators will read the answer, so only what is marked public goes in.
    pub public: bool,
    /// When the directive was given.
    pub at: Millis,
    /// Oldest first.
    pub posts: &'a [OwnPost],
    pub desk: &'a Desk,
    /// Newest first.
    pub turns: Vec<Turn>,
    pub outside: Vec<Outside>,
    pub tools: Option<&'a Registry>,
    pub examples: Vec<Example>,
}

impl<'a> Brief<'a> {
    /// An operator's words, with no history.
    pub fn new(server: &'a Server, desk: &'a Desk, text: &'a str, surface: Surface, at: Millis) -> Self {
        let (cockpit, speaker, public, posts, turns, outside, tools, examples) = Default::default();
        Self { server, cockpit, text, surface, speaker, public, at, posts, desk, turns, outside, tools, examples }
    }
}

/// A message that the agent posted for an operator. Cards are not among these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnPost {
    pub handle: String,
    pub channel: ChannelId,
    pub thread: Option<ChannelId>,
    pub message: MessageId,
    pub content: Content,
}
