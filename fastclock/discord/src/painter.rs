//! Keeps one card, or the messages of one reply, in a channel.

use std::sync::Arc;
use std::time::Duration;

use fastclock_core::Input;
use isosceles_shared::event::CardPlace;
use isosceles_shared::{ChannelId, InteractionId, MessageId, ThingId};
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::card::{self, Card};
use crate::courier::{Backoff, Frame, Matter, next_frame};
use crate::rest::{call, id};
use crate::{Api, Inbox, RestError, wire};

const PATIENCE: Duration = Duration::from_secs(60);
const UNKNOWN_MESSAGE: u64 = 10008;

pub struct Job {
    pub matter: Matter,
    pub origin: InteractionId,
    /// The origin is a message, to which the first page replies.
    pub replies: bool,
    /// A thread of the cockpit to post in, while that works.
    pub thread: Option<ChannelId>,
    pub place: Option<CardPlace>,
    /// No earlier try, by this process or another, can have posted anything.
    pub is_new: bool,
}

pub struct Painter {
    api: Arc<Api>,
    inbox: Inbox,
    job: Job,
    frames: watch::Receiver<Frame>,
    posted: watch::Sender<bool>,
    /// Each message, with the card that it is known to show a page of.
    pages: Vec<(MessageId, Option<Arc<Card>>)>,
    /// Someone has deleted one. A nonce would make Discord hand that back.
    was_deleted: bool,
}

impl Painter {
    pub fn new(
        api: Arc<Api>,
        inbox: Inbox,
        job: Job,
        frames: watch::Receiver<Frame>,
        posted: watch::Sender<bool>,
    ) -> Self {
        let pages = Vec::from_iter(job.place.map(|place| (place.message, None)));
        Self { api, inbox, job, frames, posted, pages, was_deleted: false }
    }

    pub async fn run(mut self) {
        let mut backoff = Backoff::default();
        loop {
            let channel = self.frames.borrow_and_update().home.map(|home| self.job.thread.unwrap_or(home));
            let painted = if let Some(channel) = channel { self.paint(channel).await.map(Some) } else { Ok(None) };
            self.job.is_new &= painted.is_ok();
            let tone = match (painted, self.job.matter) {
                (Ok(frame), _) => frame.map(|frame| frame.card.tone),
                // A moderator who removes a reply does not want it back.
                (Err(RestError::Refused { .. }), Matter::Talk(_)) => return,
                (Err(RestError::Refused { code: UNKNOWN_MESSAGE, .. }), _) if !self.pages.is_empty() => {
                    (self.pages, self.was_deleted) = (Vec::new(), true);
                    continue;
                }
                (Err(RestError::Refused { .. }), _) if self.job.thread.take().is_some() => {
                    self.job.replies = false;
                    continue;
                }
                (Err(error), _) => {
                    tracing::warn!(origin = %self.job.origin, "cannot show the card: {error}");
                    // Even a refusal may pass, and the card must not stay behind for good.
                    if timeout(backoff.next(&error), self.frames.changed()).await.is_ok_and(|changed| changed.is_err())
                    {
                        return;
                    }
                    continue;
                }
            };
            backoff = Backoff::default();
            if !next_frame(&mut self.frames, tone).await {
                return;
            }
        }
    }

    async fn paint(&mut self, channel: ChannelId) -> Result<Frame, RestError> {
        let before = self.job.place;
        if before.is_some_and(|place| place.channel != channel) {
            self.pages.clear();
        }
        if self.pages.is_empty() && !self.job.is_new {
            self.pages.extend(self.find(channel).await?.map(|message| (message, None)));
        }
        let (mut frame, known) = (self.frames.borrow_and_update().clone(), self.pages.len());
        // New pages first, so that the reply does not look finished while some are missing.
        for index in (known..frame.card.pages()).chain((0..known).rev()) {
            let shown = self.pages.get(index).and_then(|(_, card)| card.as_ref());
            if shown.is_none_or(|shown| !shown.has_page_of(&frame.card, index)) {
                self.paint_page(channel, index, &mut frame).await?;
            }
            self.job.place = self.pages.first().map(|(message, _)| CardPlace { channel, message: *message });
        }
        self.posted.send_replace(true);
        let may_be_old = self.pages.iter().any(|(_, card)| card.is_none());
        if may_be_old {
            self.frames.mark_changed();
        }
        if let (Matter::Directive(directive), Some(place)) = (self.job.matter, self.job.place)
            && (frame.finished || before != self.job.place || known == 0)
        {
            let revision = if may_be_old { 0 } else { frame.revision };
            let _ = self.inbox.send(Input::Shown { directive, revision, place }.into()).await;
        }
        Ok(frame)
    }

    async fn paint_page(
        &mut self,
        ChannelId(channel): ChannelId,
        index: usize,
        frame: &mut Frame,
    ) -> Result<(), RestError> {
        let (rest, Job { matter, origin, replies, is_new, .. }) = (&self.api.rest, &self.job);
        let is_alone = frame.card.pages() == 1 && self.pages.len() <= 1;
        // After a wait for the rate limit there may be a newer state.
        let mut newest = || {
            if is_alone && self.frames.borrow().card.pages() == 1 {
                *frame = self.frames.borrow_and_update().clone();
            }
            frame.card.clone()
        };
        if let Some((MessageId(message), shown)) = self.pages.get_mut(index) {
            let edit = || {
                let card = newest();
                card.on(call(rest.routes.update_message(id(channel), id(*message))), card.page(index))
            };
            rest.send::<IgnoredAny>(Some(("edit", channel)), PATIENCE, edit).await?;
            *shown = Some(frame.card.clone());
            return Ok(());
        }
        let talk = if matches!(matter, Matter::Talk(_)) { "t" } else { "" };
        let part = if index > 0 { format!(".{}", index + 1) } else { String::new() };
        let post = || {
            let card = newest();
            let mut body = card.page(index);
            (body["nonce"], body["enforce_nonce"]) =
                (format!("{origin}{talk}{part}").into(), (!self.was_deleted).into());
            if *replies && index == 0 {
                body["message_reference"] = json!({ "message_id": origin, "fail_if_not_exists": false });
            }
            card.on(call(rest.routes.create_message(id(channel))), body)
        };
        let message = rest.send::<wire::Message>(Some(("post", channel)), PATIENCE, post).await?.id;
        // A post that is sent again may bring back the first, with an older state.
        self.pages.push((message, (*is_new || self.was_deleted).then(|| frame.card.clone())));
        Ok(())
    }

    /// One that was posted without the reply or the record of it surviving. A nonce would cover minutes only.
    async fn find(&self, channel: ChannelId) -> Result<Option<MessageId>, RestError> {
        let is_it = |message: &wire::Message| {
            let mut footers = message.embeds.iter().flat_map(|embed| &embed.footer);
            message.message_reference.as_ref().and_then(|it| it.message_id) == Some(MessageId(self.job.origin.0))
                || matches!(self.job.matter, Matter::Directive(id) if footers.any(|it| card::is_footer_of(id, &it.text)))
        };
        match self.api.own_message(channel, ThingId(self.job.origin.0), is_it).await {
            // A second card is better than none.
            Err(RestError::Refused { .. }) => Ok(None),
            found => Ok(found?.map(|message| message.id)),
        }
    }
}
