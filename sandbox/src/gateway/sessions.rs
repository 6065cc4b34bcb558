//! Gateway sessions: who gets which event, and what a resume replays.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::intent;
use crate::world::{Id, now_us, secret};

const RESUMABLE_FOR: Duration = Duration::from_secs(180);
const BACKLOG: usize = 5000;

/// Where the socket notes the moment at which it first wrote an event.
type Stamp = Arc<OnceLock<Instant>>;

pub struct Event {
    name: &'static str,
    guild: Id,
    /// Zero for an event that needs none.
    intent: u64,
    data: String,
    /// What a session with the Message Content intent gets instead.
    with_content: Option<String>,
    stamp: Option<Stamp>,
}

impl Event {
    pub fn new(name: &'static str, guild: Id, intent: u64, data: &Value) -> Self {
        Self { name, guild, intent, data: data.to_string(), with_content: None, stamp: None }
    }

    pub fn with_content(self, data: &Value) -> Self {
        Self { with_content: Some(data.to_string()), ..self }
    }

    pub fn timed(self, stamp: Stamp) -> Self {
        Self { stamp: Some(stamp), ..self }
    }
}

/// An order for the task that owns a socket.
#[derive(Clone)]
pub enum Order {
    Send(Arc<str>, Option<Stamp>),
    /// Ends the connection, with a close code or as a broken network does.
    Close(Option<u16>),
    /// Keeps the socket open, and sends nothing more on it.
    Mute,
}

pub type Link = UnboundedSender<Order>;

#[derive(Clone, Copy)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub fn of(guild: Id, count: u64) -> u64 {
        (guild.0 >> 22) % count.max(1)
    }

    pub fn serves(self, guild: Id) -> bool {
        Self::of(guild, self.count) == self.index
    }
}

pub struct Session {
    intents: u64,
    shard: Shard,
    seq: u64,
    backlog: VecDeque<Order>,
    /// The socket, or the moment at which it was lost.
    link: Result<Link, Instant>,
}

impl Session {
    /// Numbers an event, sends it if there is a socket, and keeps it for a resume.
    pub fn push(&mut self, name: &str, data: &str, stamp: Option<Stamp>) {
        self.seq += 1;
        // Some libraries find these keys by searching the text, so `d` comes last.
        let frame = format!(r#"{{"t":"{name}","s":{},"op":0,"d":{data}}}"#, self.seq);
        let order = Order::Send(frame.into(), stamp);
        self.order(order.clone());
        if self.backlog.len() == BACKLOG {
            self.backlog.pop_front();
        }
        self.backlog.push_back(order);
    }

    fn order(&self, order: Order) {
        if let Ok(link) = &self.link {
            // A socket that has just ended detaches itself.
            let _ = link.send(order);
        }
    }
}

pub enum ResumeError {
    Unknown,
    SeqAhead,
}

#[derive(Default)]
pub struct Sessions {
    sessions: HashMap<String, Session>,
    pub identifies: u64,
    pub resumes: u64,
    /// When each identify or resume was closed on purpose, in Unix microseconds.
    pub turned_away: Vec<u64>,
    pub last_identify: Option<Instant>,
    /// The same, in Unix microseconds.
    pub identified_us: u64,
    /// The last identify or resume.
    pub last_login: Option<Instant>,
    /// While this is set, new connections get no answer.
    pub held: bool,
    /// From a hold until the next identify.
    pub awaited: bool,
}

impl Sessions {
    pub fn open(&mut self, intents: u64, shard: Shard, link: Link) -> (String, &mut Session) {
        self.identifies += 1;
        self.awaited = false;
        (self.last_identify, self.identified_us) = (Some(Instant::now()), now_us());
        self.last_login = self.last_identify;
        let id = secret();
        let session = Session { intents, shard, seq: 0, backlog: VecDeque::new(), link: Ok(link) };
        (id.clone(), self.sessions.entry(id).or_insert(session))
    }

    pub fn resume(&mut self, id: &str, seq: u64, link: Link) -> Result<(), ResumeError> {
        self.forget_old();
        let session = self.sessions.get_mut(id).ok_or(ResumeError::Unknown)?;
        let missed = session.seq.checked_sub(seq).ok_or(ResumeError::SeqAhead)? as usize;
        let first = session.backlog.len().checked_sub(missed).ok_or(ResumeError::Unknown)?;
        session.order(Order::Close(None));
        session.link = Ok(link);
        session.backlog.range(first..).for_each(|order| session.order(order.clone()));
        session.push("RESUMED", "{}", None);
        self.resumes += 1;
        self.last_login = Some(Instant::now());
        Ok(())
    }

    /// Notes that a socket has ended, unless its session has moved on to another.
    pub fn detach(&mut self, id: &str, link: &Link, resumable: bool) {
        let Some(session) = self.sessions.get_mut(id) else { return };
        if session.link.as_ref().is_ok_and(|current| current.same_channel(link)) {
            session.link = Err(Instant::now());
            if !resumable {
                self.sessions.remove(id);
            }
        }
    }

    pub fn dispatch(&mut self, event: &Event) {
        self.forget_old();
        for session in self.sessions.values_mut() {
            if session.intents & event.intent == event.intent && session.shard.serves(event.guild) {
                let whole = event.with_content.as_ref().filter(|_| session.intents & intent::MESSAGE_CONTENT != 0);
                session.push(event.name, whole.unwrap_or(&event.data), event.stamp.clone());
            }
        }
    }

    /// Ends every connection, and returns how many there were.
    pub fn drop_all(&mut self, code: Option<u16>, resumable: bool) -> usize {
        let dropped = self.connected();
        for session in self.sessions.values_mut() {
            session.order(Order::Close(code));
            session.link = Err(Instant::now());
        }
        if !resumable {
            self.sessions.clear();
        }
        dropped
    }

    /// Ends every session for good, and lets no new one begin until `held` is cleared.
    pub fn hold(&mut self) {
        (self.held, self.awaited) = (true, true);
        self.drop_all(None, false);
    }

    pub fn mute_all(&self) {
        self.sessions.values().for_each(|session| session.order(Order::Mute));
    }

    pub fn connected(&self) -> usize {
        self.sessions.values().filter(|session| session.link.is_ok()).count()
    }

    pub fn any_with(&self, intent: u64) -> bool {
        self.sessions.values().any(|session| session.intents & intent == intent)
    }

    fn forget_old(&mut self) {
        self.sessions.retain(|_, session| !matches!(session.link, Err(lost) if lost.elapsed() > RESUMABLE_FOR));
    }
}
