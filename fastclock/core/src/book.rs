//! Everything that is derived from the ledger. One function, [`Book::apply`], does it live and on restart.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use isosceles_shared::desk::{Autonomy, Desk};
use isosceles_shared::event::{Event, Order, Record, Setup, State};
use isosceles_shared::step::Jot;
use isosceles_shared::{DirectiveId, GuildId, InteractionId, MessageId, Millis, OwnPost, Step, UserId};
use serde::{Deserialize, Serialize};

use crate::attempts::Attempts;
use crate::limits::{HOUR, MINUTE};
use crate::{Attempt, Directive, Done, LATE_MAX};

const DAY: Millis = 24 * HOUR;
/// Finished directives whose buttons still work.
const FINISHED_KEPT: usize = 256;
/// In each server, the posts that can be edited and pinned.
const POSTS_KEPT: usize = 200;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Book {
    last_id: u64,
    directives: BTreeMap<DirectiveId, Directive>,
    origins: HashMap<InteractionId, DirectiveId>,
    /// Open, or finished with a card that does not say so yet.
    unsettled: BTreeSet<DirectiveId>,
    /// Oldest first.
    finished: VecDeque<DirectiveId>,
    setups: HashMap<GuildId, Setup>,
    /// When plans that nobody clicked on made their last minute of calls.
    creates: HashMap<GuildId, VecDeque<Millis>>,
    /// Oldest first.
    posts: HashMap<GuildId, Vec<OwnPost>>,
    last_change: HashMap<GuildId, DirectiveId>,
    /// When each server was first set up.
    since: HashMap<GuildId, Millis>,
    desks: HashMap<GuildId, Desk>,
    /// The messages that were dealt with, for as long as one could be found again.
    heard: BTreeSet<InteractionId>,
    /// The last hour of members' questions, oldest first.
    questions: HashMap<GuildId, VecDeque<(Millis, UserId)>>,
    attempts: Attempts,
    reviewed: HashSet<(GuildId, String)>,
}

impl State for Book {
    const VERSION: u32 = 1;

    fn apply(&mut self, record: &Record) {
        Book::apply(self, record);
    }
}

impl Book {
    /// One that forgets no attempt, for a report.
    pub fn thorough() -> Self {
        let mut book = Self::default();
        book.attempts.kept = usize::MAX;
        book
    }

    pub fn apply(&mut self, record @ Record { at, directive, event }: &Record) {
        self.hear(*at, event);
        let Some(id) = *directive else { return };
        self.last_id = self.last_id.max(id.0);
        if let Event::Feedback(feedback) = event {
            return self.attempts.hear(id, feedback);
        }
        if let Some(directive) = Directive::accepted(record) {
            self.accepted(&directive);
            self.origins.insert(directive.origin, id);
            self.directives.insert(id, directive);
        }
        let Some(directive) = self.directives.get_mut(&id) else { return };
        let before = directive.done.len();
        directive.apply(*at, event);
        self.attempts.apply(record, directive);
        if let Some(done) = directive.done.get(before).filter(|_| directive.can_be_undone()) {
            self.last_change.insert(directive.guild, id);
            track(self.posts.entry(directive.guild).or_default(), id, done);
            if let Step::Jot(jot) = &done.step {
                match **jot {
                    Jot::Example { directive: of, forgotten } => {
                        self.attempts.last_mut(directive.guild, of).into_iter().for_each(|it| it.forgotten = forgotten);
                    }
                    _ => self.desks.entry(directive.guild).or_default().apply(jot, *at),
                }
            }
        }
        if directive.reported {
            self.unsettled.remove(&id);
        } else {
            self.unsettled.insert(id);
        }
        match event {
            Event::Configured(setup) => {
                self.setups.insert(directive.guild, *setup);
                self.since.entry(directive.guild).or_insert(*at);
            }
            Event::Normalized { steps, .. } => {
                let jots = steps.iter().filter_map(|step| if let Step::Jot(jot) = step { Some(jot) } else { None });
                jots.for_each(|jot| self.desks.entry(directive.guild).or_default().reserve(jot));
            }
            Event::StepIntent { what, .. } if what.creates() && directive.clicked_by.is_none() => {
                let creates = self.creates.entry(directive.guild).or_default();
                creates.retain(|earlier| earlier + MINUTE > *at);
                creates.push_back(*at);
            }
            Event::Reopened { .. } => self.finished.retain(|other| *other != id),
            Event::Finished(_) => {
                self.finished.push_back(id);
                self.forget_old(*at);
            }
            _ => {}
        }
    }

    fn accepted(&mut self, directive: &Directive) {
        let guild = directive.guild;
        match &directive.order {
            Order::Run { schedule, .. } => self.desks.entry(guild).or_default().ran(*schedule, directive.accepted_at),
            Order::Review(review) => {
                self.desks.entry(guild).or_default().autonomy = Autonomy::Ask;
                self.reviewed.insert((guild, review.model.clone()));
            }
            _ => {}
        }
    }

    fn hear(&mut self, at: Millis, event: &Event) {
        let id = match event {
            Event::Accepted { interaction, order: Order::Chat(_), .. } => *interaction,
            Event::Conversed { origin, operator, .. } => {
                if let Some(guild) = origin.guild.filter(|_| !operator) {
                    let questions = self.questions.entry(guild).or_default();
                    questions.drain(..questions.partition_point(|(earlier, _)| earlier + HOUR <= at));
                    questions.push_back((at, origin.user));
                }
                origin.interaction
            }
            _ => return,
        };
        self.heard.insert(id);
        self.heard = self.heard.split_off(&self.horizon());
    }

    /// What is older counts as dealt with. It goes by Discord's clock, so that a jump of ours changes nothing.
    fn horizon(&self) -> InteractionId {
        self.heard.last().map_or(InteractionId(0), |newest| newest.earlier_by(2 * LATE_MAX))
    }

    fn forget_old(&mut self, now: Millis) {
        // One whose card could not be updated gets a day for that.
        let done_with =
            |id: &DirectiveId, book: &Self| book.get(*id).is_none_or(|d| d.reported || d.changed_at + DAY < now);
        while let Some(index) = self.finished.iter().rev().skip(FINISHED_KEPT).rev().position(|id| done_with(id, self))
        {
            if let Some(directive) = self.finished.remove(index).and_then(|id| self.directives.remove(&id)) {
                self.origins.remove(&directive.origin);
                self.unsettled.remove(&directive.id);
            }
        }
    }

    pub fn get(&self, id: DirectiveId) -> Option<&Directive> {
        self.directives.get(&id)
    }

    pub fn setups(&self) -> &HashMap<GuildId, Setup> {
        &self.setups
    }

    pub fn desk(&self, guild: GuildId) -> &Desk {
        static EMPTY: LazyLock<Desk> = LazyLock::new(Desk::default);
        self.desks.get(&guild).unwrap_or(&EMPTY)
    }

    pub(crate) fn desks(&self) -> &HashMap<GuildId, Desk> {
        &self.desks
    }

    /// A server's newest, oldest first.
    pub fn attempts(&self, guild: GuildId) -> impl DoubleEndedIterator<Item = &Attempt> + Clone {
        self.attempts.of(guild)
    }

    /// In no order.
    pub fn all_attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.all()
    }

    pub(crate) fn is_reviewed(&self, guild: GuildId, model: &str) -> bool {
        self.reviewed.contains(&(guild, model.to_owned()))
    }

    pub(crate) fn set_up_at(&self, guild: GuildId) -> Option<Millis> {
        self.since.get(&guild).copied()
    }

    /// Members' questions of the hour before `now`, oldest first.
    pub(crate) fn questions(&self, guild: GuildId, now: Millis) -> impl Iterator<Item = &(Millis, UserId)> + Clone {
        self.questions.get(&guild).into_iter().flatten().filter(move |(at, _)| *at <= now && now < at + HOUR)
    }

    pub(crate) fn posts(&self, guild: GuildId) -> &[OwnPost] {
        self.posts.get(&guild).map_or(&[], Vec::as_slice)
    }

    /// The directive that changed the server last.
    pub(crate) fn last_change(&self, guild: GuildId) -> Option<DirectiveId> {
        self.last_change.get(&guild).copied()
    }

    /// The open ones and the newest finished ones, oldest first.
    pub(crate) fn recent(&self) -> impl DoubleEndedIterator<Item = &Directive> {
        self.directives.values()
    }

    pub(crate) fn next_id(&self) -> DirectiveId {
        DirectiveId(self.last_id + 1)
    }

    pub(crate) fn knows(&self, interaction: InteractionId) -> bool {
        self.origins.contains_key(&interaction) || self.heard.contains(&interaction) || interaction < self.horizon()
    }

    /// Earliest first.
    pub(crate) fn unsettled(&self) -> impl Iterator<Item = &Directive> {
        self.unsettled.iter().filter_map(|id| self.get(*id))
    }

    pub(crate) fn open_in(&self, guild: GuildId) -> impl Iterator<Item = &Directive> {
        self.unsettled().filter(move |directive| directive.guild == guild && directive.is_open())
    }

    /// When the server's next unclicked create is allowed, if that is later than `now`.
    pub(crate) fn capped_until(&self, guild: GuildId, per_minute: usize, now: Millis) -> Option<Millis> {
        // Times ahead of a clock that was set back do not count.
        let recent = self.creates.get(&guild)?.iter().rev().filter(|at| **at <= now).nth(per_minute.checked_sub(1)?)?;
        Some(recent + MINUTE).filter(|until| *until > now)
    }
}

fn track(posts: &mut Vec<OwnPost>, directive: DirectiveId, Done { step, made, .. }: &Done) {
    let (channel, thread, content) = match (step, made) {
        (Step::Post(post), Some(_)) => (post.spot.channel, post.spot.thread, Some(&post.content)),
        // A forum post's first message has the post's id.
        (Step::CreateThread(thread), Some(made)) => {
            (thread.channel, Some(isosceles_shared::ChannelId(made.0)), thread.opening.as_ref())
        }
        (Step::EditPost(edit), _) => {
            return posts
                .iter_mut()
                .filter(|post| post.message == edit.message)
                .for_each(|post| post.content = edit.content.after.clone());
        }
        (Step::Retract(gone), _) => return posts.retain(|post| post.message.0 != gone.id.0),
        _ => return,
    };
    let (Some(content), Some(made)) = (content, made) else { return };
    let first = format!("post-{directive}");
    let handles = [first.clone()].into_iter().chain((2..).map(|part| format!("{first}-{part}")));
    let handle =
        handles.into_iter().find(|handle| posts.iter().all(|post| post.handle != *handle)).unwrap_or(first.clone());
    posts.drain(..posts.len().saturating_sub(POSTS_KEPT - 1));
    posts.push(OwnPost { handle, channel, thread, message: MessageId(made.0), content: content.clone() });
}
