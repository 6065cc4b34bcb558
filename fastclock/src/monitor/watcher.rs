//! Decides what of the bus is worth a line, and keeps each request's timing.

use std::collections::{BTreeMap, VecDeque};

use isosceles_proto::{Presence, Traffic};
use isosceles_shared::Millis;
use serde::Deserialize;

use super::line::{Body, Line, Seen, Status, Timing};
use super::pattern::Pattern;

/// Three heartbeats.
const WORKER_SILENCE: Millis = 6000;
/// Roll calls stop when no request is open.
const ROLL_SILENCE: Millis = 1000;
const REMEMBERED_MAX: usize = 1024;

/// From JetStream's account of the workers' consumer.
#[derive(Clone, Copy, Deserialize)]
pub struct Depth {
    num_pending: u64,
    num_ack_pending: u64,
}

struct Flight {
    request: String,
    directive: u64,
    published: Millis,
    taken: Option<Millis>,
}

#[derive(Default)]
pub struct Watcher {
    pattern: Option<Pattern>,
    flights: VecDeque<Flight>,
    workers: BTreeMap<String, (Presence, Millis)>,
    held: (u32, Millis),
    told: Option<Status>,
}

impl Watcher {
    pub fn new(pattern: Option<Pattern>) -> Self {
        Self { pattern, ..Self::default() }
    }

    pub fn see(&mut self, now: Millis, subject: &str, payload: &[u8]) -> Option<Line> {
        let traffic = Traffic::read(subject, payload);
        let is_news = traffic.as_ref().is_none_or(|traffic| self.note(now, traffic));
        let timing = traffic.as_ref().and_then(|traffic| self.timing(now, traffic));
        self.pattern.as_ref().map_or(is_news, |pattern| pattern.matches(subject)).then(|| {
            let body = traffic.map_or_else(|| Body::Other(serde_json::from_slice(payload).ok()), Body::Ours);
            Line::new(now, Seen::Message { subject: subject.to_owned(), bytes: payload.len(), timing, message: body })
        })
    }

    /// A line if the state has changed, unless only a subject was asked for.
    pub fn status(&mut self, now: Millis, depth: Option<Depth>) -> Option<Line> {
        self.workers.retain(|_, (_, heard)| *heard + WORKER_SILENCE > now);
        let usable = self.workers.values().map(|(worker, _)| worker).filter(|worker| worker.model_fault.is_empty());
        let status = Status {
            waiting: depth.map(|depth| depth.num_pending),
            taken: depth.map(|depth| depth.num_ack_pending),
            held: if self.held.1 + ROLL_SILENCE > now { self.held.0 } else { 0 },
            workers: self.workers.len(),
            slots: usable.map(|worker| u64::from(worker.slots)).sum(),
        };
        (self.told.replace(status) != Some(status) && self.pattern.is_none())
            .then(|| Line::new(now, Seen::Status { status }))
    }

    /// Returns whether it is news.
    fn note(&mut self, now: Millis, traffic: &Traffic) -> bool {
        match traffic {
            Traffic::RollCall(call) => {
                self.held = (call.held, now);
                return false;
            }
            Traffic::Presence(presence) if self.workers.len() < REMEMBERED_MAX => {
                // Progress and answers tell of the requests that it holds.
                let state = Presence { requests: Vec::new(), ..presence.clone() };
                let last = self.workers.insert(state.worker.clone(), (state.clone(), now));
                return last.is_none_or(|(last, _)| last != state);
            }
            // One that is published again has been waiting since the first time.
            Traffic::Request(request) if self.flight(&request.id).is_none() => {
                self.flights.truncate(REMEMBERED_MAX - 1);
                let (request, directive) = (request.id.clone(), request.directive);
                self.flights.push_front(Flight { request, directive, published: now, taken: None });
            }
            Traffic::Progress(progress) => {
                self.flight(&progress.request).into_iter().for_each(|it| it.taken = Some(now))
            }
            _ => {}
        }
        true
    }

    fn timing(&mut self, now: Millis, traffic: &Traffic) -> Option<Timing> {
        let flight = self.flight(match traffic {
            Traffic::Progress(progress) => &progress.request,
            Traffic::Answer(answer) => &answer.request,
            Traffic::Cancel(cancel) => &cancel.request,
            _ => return None,
        })?;
        let since = |moment: Millis| moment.saturating_sub(flight.published);
        Some(Timing { directive: flight.directive, queued_ms: flight.taken.map(since), total_ms: since(now) })
    }

    fn flight(&mut self, request: &str) -> Option<&mut Flight> {
        self.flights.iter_mut().find(|flight| flight.request == request)
    }
}

#[cfg(test)]
mod tests {
    use isosceles_proto::{Answer, Message, Progress, Request, RollCall, subject};

    use super::*;

    #[test]
    fn heartbeats_and_roll_calls_are_shown_only_when_asked_for() {
        let beat = Presence { worker: "a".into(), slots: 4, ..Presence::default() }.encode_to_vec();
        let call = RollCall { probe: false, held: 7 }.encode_to_vec();
        let shown = |watcher: &mut Watcher| {
            [("isosceles.worker.a", &beat), ("isosceles.worker.a", &beat), (subject::ROLL_CALL, &call)]
                .map(|(subject, payload)| watcher.see(0, subject, payload).is_some())
        };
        assert_eq!(shown(&mut Watcher::new("worker".parse().ok())), [true, true, false]);
        let mut watcher = Watcher::new(None);
        assert_eq!(shown(&mut watcher), [true, false, false]);

        let mut status =
            |now| watcher.status(now, Some(Depth { num_pending: 1, num_ack_pending: 2 })).map(|it| it.to_string());
        assert!(status(1).unwrap().ends_with("1 waiting, 2 taken, 7 held back; 1 worker, 4 slots"));
        assert_eq!(status(2), None);
        assert!(status(WORKER_SILENCE).unwrap().ends_with("0 held back; 0 workers, 0 slots"));
    }

    #[test]
    fn an_answer_tells_how_long_its_request_took() {
        let (mut watcher, id) = (Watcher::new("result".parse().ok()), || "7-1".to_owned());
        watcher.see(
            1000,
            &subject::Lane::OPERATOR.subject(),
            &Request { id: id(), directive: 7, ..Request::default() }.encode_to_vec(),
        );
        watcher.see(
            1040,
            &subject::progress("7-1"),
            &Progress { request: id(), worker: "a".into(), text: String::new() }.encode_to_vec(),
        );
        let line =
            watcher.see(1900, &subject::result("7-1"), &Answer { request: id(), ..Answer::default() }.encode_to_vec());
        assert!(line.unwrap().to_string().contains("d7 after 900 ms (40 ms queued)"));
    }
}
