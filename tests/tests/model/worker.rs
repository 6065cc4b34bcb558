//! What slowclock promises the fast clock, with a scripted model.

use std::time::{Duration, Instant};

use isosceles_proto::{Answer, Cancel, Context, FailureKind, Request, RollCall, answer, subject};
use isosceles_tests::model::{self, Model, Reply, scaffold};

use crate::bus::{self, Bus};

fn model() -> Model {
    Model::start(|directive| scaffold(directive, &["general"]))
}

fn request(directive: u64) -> Request {
    bus::request(directive, Context { text: format!("wing {directive}"), ..Default::default() })
}

fn asked(model: &Model) -> Vec<String> {
    model.calls().into_iter().map(|call| call.directive).collect()
}

fn is_proposal(answer: &Answer) -> bool {
    matches!(answer.result, Some(answer::Result::Proposal(_)))
}

async fn cancel(bus: &Bus, id: &str) {
    bus.publish(&subject::cancel(id), &Cancel { request: id.into() }).await;
}

#[tokio::test]
async fn it_takes_one_request_for_each_free_slot() {
    let (mut bus, model) = (Bus::start().await, model());
    model.hold();
    for directive in 1..=5 {
        bus.ask(&request(directive)).await;
    }
    let _slowclock = bus.slowclock(&model.url(), &[("SLOTS", "2")]);
    model.wait_until(|model| model.in_flight() == 2);
    bus.queue(|queue| (queue.num_pending, queue.num_ack_pending, queue.num_waiting) == (3, 2, 0)).await;

    model.release();
    for _ in 1..=5 {
        let answer = bus.answer().await;
        let call = answer.call.clone().unwrap();
        assert!(is_proposal(&answer) && call.output.contains("wing"));
        assert_eq!((call.model.as_str(), call.prompt_tokens), (model::NAME, model::PROMPT_TOKENS));
    }
    bus.drained().await;
    assert_eq!(model.calls().len(), 5);
}

#[tokio::test]
async fn a_request_sent_again_costs_no_second_call() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[]);
    model.hold();
    bus.ask(&request(1)).await;
    bus.ask(&request(1)).await;
    bus.queue(|queue| queue.num_ack_pending == 2).await;
    model.release();
    let first = bus.answer().await;
    bus.drained().await;

    bus.ask(&request(1)).await;
    assert_eq!(bus.answer().await, first);
    assert_eq!(asked(&model), ["wing 1"]);
}

#[tokio::test]
async fn a_retry_is_sampled_so_that_it_can_differ() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[]);
    for request in [request(1), Request { id: "r1-again".into(), ..request(1) }, request(2)] {
        bus.ask(&request).await;
        bus.answer().await;
    }
    let temperatures: Vec<_> = model.calls().iter().map(|call| call.body["temperature"].clone()).collect();
    assert_eq!(temperatures, [0.0, 0.7, 0.0]);
}

#[tokio::test]
async fn a_slow_call_keeps_its_request_and_is_no_fault() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[]);
    model.hold();
    bus.ask(&request(1)).await;
    bus.presence(|presence| presence.requests == ["r1"]).await;
    let start = Instant::now();
    while start.elapsed() < subject::ACK_WAIT + Duration::from_secs(1) {
        assert_eq!(bus.presence(|_| true).await.model_fault, "");
    }
    bus.queue(|queue| queue.delivered.consumer_sequence == 1).await;
    model.release();
    assert!(is_proposal(&bus.answer().await));
}

#[tokio::test]
async fn cancelled_late_and_unreadable_requests_are_dropped() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[("SLOTS", "1")]);
    model.hold();
    bus.ask(&request(1)).await;
    model.wait_until(|model| model.in_flight() == 1);
    cancel(&bus, "r2").await;
    for request in [request(2), Request { deadline_ms: 1, ..request(3) }, Request { id: "a b".into(), ..request(4) }] {
        bus.ask(&request).await;
    }
    bus.ask(&request(5)).await;
    cancel(&bus, "r1").await;
    model.wait_until(|model| model.aborted() == 1);

    model.release();
    assert_eq!(bus.answer().await.request, "r5");
    bus.drained().await;
    assert_eq!(asked(&model), ["wing 1", "wing 5"]);
}

#[tokio::test]
async fn a_request_outlives_its_model() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[]);
    model.hold();
    bus.ask(&request(1)).await;
    model.wait_until(|model| model.in_flight() == 1);
    model.stop();
    bus.presence(|presence| presence.model_fault.contains("cannot be reached") && presence.requests.is_empty()).await;
    bus.queue(|queue| queue.num_waiting == 0).await;

    model.release();
    model.restart();
    // Well within the ack wait, so the request was handed back and not just left to lapse.
    assert!(is_proposal(&bus.answer_within(subject::ACK_WAIT / 2).await));
    bus.drained().await;
}

#[tokio::test]
async fn each_fault_of_the_model_server_says_what_to_do() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[("NAME", "other"), ("API_KEY", "sesame")]);
    for (status, advice) in [
        (None, "no model named other. Load it, or set model.name to one that it has: scripted-model."),
        (Some(503), "still loading"),
        (Some(401), "Set model.api_key"),
        (Some(404), "should end in /v1"),
    ] {
        model.set_outage(status);
        bus.publish(subject::ROLL_CALL, &RollCall { probe: true, held: 0 }).await;
        bus.presence(|presence| presence.model_fault.contains(advice)).await;
    }
    assert!(bus.log().contains("model.api_key") && !bus.log().contains("sesame"));
}

#[tokio::test]
async fn a_context_size_that_is_set_wins_over_the_servers() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[("CONTEXT_TOKENS", "64")]);
    bus.ask(&request(1)).await;
    let result = bus.answer().await.result;
    assert!(matches!(&result, Some(answer::Result::Failure(failure)) if failure.kind() == FailureKind::TooLong));
    assert!(model.calls().is_empty());
}

#[tokio::test]
async fn a_silent_server_is_a_fault() {
    let mut bus = Bus::start().await;
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let _slowclock = bus.slowclock(&format!("http://{}/v1", silent.local_addr().unwrap()), &[]);
    bus.presence(|presence| presence.model_fault.contains("has not answered for 5 s")).await;
}

#[tokio::test]
async fn any_other_error_is_one_failure() {
    let overflow = r#"{"error":{"type":"exceed_context_size_error"}}"#;
    let cases = [
        (Reply::status(500), FailureKind::Server),
        (Reply::status(503), FailureKind::Server),
        (Reply::http(200, ""), FailureKind::Server),
        (Reply::raw(&" ".repeat(2 << 20)), FailureKind::Server),
        (Reply::http(400, overflow), FailureKind::TooLong),
        (Reply::finishing(&model::plan_text([model::role("Whole")]), "length"), FailureKind::Cut),
        (Reply::http(200, r#"{"choices":[{"message":{"content":null},"finish_reason":"stop"}]}"#), FailureKind::Empty),
    ];
    let replies = cases.clone().map(|(reply, _)| reply);
    let model = Model::start(move |directive| replies[directive["wing ".len()..].parse::<usize>().unwrap()].clone());
    let mut bus = Bus::start().await;
    let _slowclock = bus.slowclock(&model.url(), &[("TIMEOUT_SECONDS", "2"), ("SLOTS", "1")]);
    for (directive, kind) in (0..).zip(cases.iter().map(|(_, kind)| *kind).chain([FailureKind::Timeout])) {
        if kind == FailureKind::Timeout {
            model.hold();
        }
        bus.ask(&request(directive)).await;
        let result = bus.answer().await.result;
        assert!(matches!(&result, Some(answer::Result::Failure(failure)) if failure.kind() == kind), "{result:?}");
    }
    model.wait_until(|model| model.aborted() == 1);
    model.release();
    // The only slot is free again.
    bus.ask(&Request { id: "next".into(), ..request(0) }).await;
    assert_eq!(bus.answer().await.request, "next");
    bus.drained().await;
    assert_eq!(model.calls().len(), cases.len() + 2);
}

#[tokio::test]
async fn it_finds_a_queue_that_comes_late() {
    let (mut bus, model) = (Bus::without_queue().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[]);
    bus.presence(|presence| presence.model == model::NAME).await;
    bus.create_queue().await;
    bus.ask(&request(1)).await;
    assert!(is_proposal(&bus.answer_within(Duration::from_secs(1)).await));
}

#[tokio::test]
async fn a_receipt_from_before_a_broker_restart_settles_nothing() {
    let (mut bus, model) = (Bus::start().await, model());
    let _slowclock = bus.slowclock(&model.url(), &[]);
    model.hold();
    bus.ask(&request(1)).await;
    model.wait_until(|model| model.in_flight() == 1);
    bus.restart_broker().await;
    bus.create_queue().await;
    // This one gets the number in the queue that the first had.
    bus.ask(&request(2)).await;
    bus.presence(|presence| presence.requests == ["r1", "r2"]).await;

    cancel(&bus, "r1").await;
    bus.presence(|presence| presence.requests == ["r2"]).await;
    bus.ask(&request(3)).await;
    model.wait_until(|model| model.calls().len() == 3);
    bus.queue(|queue| queue.num_ack_pending == 2).await;
}

#[tokio::test]
async fn sigterm_hands_requests_to_another_worker() {
    let (mut bus, model) = (Bus::start().await, model());
    let mut first = bus.slowclock(&model.url(), &[]);
    model.hold();
    bus.ask(&request(1)).await;
    let holder = bus.presence(|presence| presence.requests == ["r1"]).await.worker;
    let _second = bus.slowclock(&model.url(), &[]);
    bus.presence(|presence| presence.worker != holder && presence.model_fault.is_empty()).await;

    let pid = first.id().unwrap().to_string();
    assert!(std::process::Command::new("kill").args(["-TERM", &pid]).status().unwrap().success());
    assert_eq!(first.wait().await.unwrap().code(), Some(0));
    model.release();
    assert_ne!(bus.answer_within(subject::ACK_WAIT / 4).await.call.unwrap().worker, holder);
}
