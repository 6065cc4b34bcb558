//! Keeps each directive's card and each talk's reply current. Only the newest state is sent, so a rate limit delays a
//! card and never queues up old states.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use fastclock_core::{Entrance, TalkView, View};
use isosceles_shared::{ChannelId, DirectiveId, InteractionId};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::card::{self, Card, Tone};
use crate::painter::{Job, Painter};
use crate::ticket::Source;
use crate::{Api, Inbox, RestError, Ticket};

/// Between two states of progress. All cards share their channel's five edits in five seconds.
const PROGRESS_GAP: Duration = Duration::from_secs(1);
/// If the cockpit's card takes longer than this to appear, the placeholder shows a copy meanwhile.
const PLACEHOLDER_GRACE: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Matter {
    Directive(DirectiveId),
    Talk(InteractionId),
}

#[derive(Clone)]
pub(crate) struct Frame {
    pub card: Arc<Card>,
    pub revision: u32,
    pub finished: bool,
    /// The cockpit, or a talk's channel. `None` if there is nowhere to post.
    pub home: Option<ChannelId>,
}

struct Delivery {
    frames: watch::Sender<Frame>,
    posted: watch::Receiver<bool>,
    copy: Option<tokio::task::AbortHandle>,
}

pub struct Courier {
    api: Arc<Api>,
    inbox: Inbox,
    deliveries: HashMap<Matter, Delivery>,
    tickets: HashMap<Matter, Ticket>,
}

impl Courier {
    pub fn new(api: Arc<Api>, inbox: Inbox) -> Self {
        Self { api, inbox, deliveries: HashMap::new(), tickets: HashMap::new() }
    }

    /// From its next state on, this person's ephemeral copy is kept current too.
    pub fn follow(&mut self, matter: Matter, ticket: Ticket) {
        self.tickets.insert(matter, ticket);
    }

    /// `is_new` is whether this process has just accepted it, so that no card can have been posted.
    pub fn show(&mut self, view: &View, is_new: bool) {
        let (directive, chat) = (view.directive, view.directive.order.chat());
        let card = Arc::new(card::directive(view));
        let frame = Frame { card, revision: directive.revision, finished: !directive.is_open(), home: view.cockpit };
        let job = Job {
            matter: Matter::Directive(directive.id),
            origin: directive.origin,
            replies: chat.is_some_and(|chat| chat.message),
            thread: chat.and_then(|chat| chat.thread),
            place: directive.card,
            is_new,
        };
        self.deliver(job, frame);
    }

    pub fn tell(&mut self, view: &TalkView) {
        let (said, origin) = (&view.talk.said, view.talk.id());
        let home = said.origin.channel.filter(|_| said.entrance != Entrance::Command);
        let frame = Frame { card: Arc::new(card::talk(view)), revision: 0, finished: view.is_final(), home };
        let is_new = said.entrance == Entrance::Message;
        self.deliver(
            Job { matter: Matter::Talk(origin), origin, replies: true, thread: None, place: None, is_new },
            frame,
        );
    }

    fn deliver(&mut self, job: Job, frame: Frame) {
        let (ticket, thread) = (self.tickets.remove(&job.matter), job.thread);
        let delivery = self.deliveries.entry(job.matter).and_modify(|it| drop(it.frames.send_replace(frame.clone())));
        let delivery = delivery.or_insert_with(|| {
            let ((sender, frames), (posted, has_posted)) = (watch::channel(frame), watch::channel(false));
            tokio::spawn(Painter::new(self.api.clone(), self.inbox.clone(), job, frames, posted).run());
            Delivery { frames: sender, posted: has_posted, copy: None }
        });
        if let Some(ticket) = ticket.filter(|ticket| ticket.source != Source::CockpitCard) {
            let home = thread.or(delivery.frames.borrow().home);
            let in_cockpit = ticket.source == Source::Command && home.is_some() && ticket.channel == home;
            let copy =
                keep_copy(self.api.clone(), ticket, in_cockpit, delivery.frames.subscribe(), delivery.posted.clone());
            delivery.copy.replace(tokio::spawn(copy).abort_handle()).inspect(|earlier| earlier.abort());
        }
    }

    /// Lets go of the others. Their last state is still delivered.
    pub fn retain(&mut self, keep: impl Fn(Matter) -> bool) {
        self.deliveries.retain(|matter, _| keep(*matter));
    }
}

/// Keeps a person's ephemeral copy while its token lasts. In the cockpit the card itself takes its place.
async fn keep_copy(
    api: Arc<Api>,
    ticket: Ticket,
    in_cockpit: bool,
    mut frames: watch::Receiver<Frame>,
    mut posted: watch::Receiver<bool>,
) {
    let mut pages = 1;
    let mut replaced = async || in_cockpit && posted.wait_for(|posted| *posted).await.is_ok();
    let mut backoff = Backoff::default();
    let mut is_replaced = timeout(PLACEHOLDER_GRACE, replaced()).await == Ok(true);
    while !is_replaced {
        let Frame { card, finished, .. } = frames.borrow_and_update().clone();
        match api.edit_original(&ticket, &card).await {
            Ok(()) => backoff = Backoff::default(),
            Err(RestError::Refused { .. }) => return,
            Err(error) => {
                sleep(backoff.next(&error)).await;
                continue;
            }
        }
        // Only after an edit: until then, Discord puts a follow-up in the placeholder's place.
        while finished
            && !in_cockpit
            && pages < card.pages()
            && api.follow_up(&ticket, card.message(pages, false)).await.is_ok()
        {
            pages += 1;
        }
        tokio::select! {
            biased;
            true = replaced() => is_replaced = true,
            more = next_frame(&mut frames, Some(card.tone)) => if !more { return },
        }
    }
    if let Err(error) = api.remove_placeholder(&ticket).await {
        tracing::warn!(interaction = %ticket.interaction, "cannot remove the placeholder: {error}");
    }
}

/// Waits until there is something worth sending. `false` if nothing more will come.
pub(crate) async fn next_frame(frames: &mut watch::Receiver<Frame>, shown: Option<Tone>) -> bool {
    let due = Instant::now() + PROGRESS_GAP;
    if frames.changed().await.is_err() {
        return false;
    }
    if shown == Some(Tone::Working) {
        let _ = timeout_at(due, frames.wait_for(|frame| frame.card.tone != Tone::Working)).await;
    }
    true
}

#[derive(Default)]
pub(crate) struct Backoff(u32);

impl Backoff {
    /// Up to half a minute. Discord bans for too many refusals, so after those it is up to a quarter of an hour.
    pub fn next(&mut self, error: &RestError) -> Duration {
        self.0 = (self.0 + 1).min(if matches!(error, RestError::Refused { .. }) { 13 } else { 8 });
        Duration::from_millis(125 << self.0)
    }
}
