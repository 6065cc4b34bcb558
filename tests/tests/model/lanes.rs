//! Whose requests a worker takes, and in which order.

use isosceles_proto::subject::{self, Lane};
use isosceles_proto::{Cancel, Context, Request};
use isosceles_tests::model::{Model, converse};

use crate::bus::{self, Bus};

fn request(number: u64) -> Request {
    bus::request(number, Context { text: number.to_string(), ..Default::default() })
}

fn asked(model: &Model) -> Vec<u64> {
    model.calls().iter().map(|call| call.directive.parse().unwrap()).collect()
}

async fn start() -> (Bus, Model) {
    let bus = Bus::start().await;
    bus.create_lane(Lane::MEMBER).await;
    bus.create_lane(Lane::STRONG).await;
    (bus, Model::start(|_| converse("Hello.")))
}

#[tokio::test]
async fn waiting_operators_go_before_members_who_came_earlier() {
    let (mut bus, model) = start().await;
    for number in 1..=6 {
        bus.ask_in(if number <= 3 { Lane::MEMBER } else { Lane::OPERATOR }, &request(number)).await;
    }
    let _slowclock = bus.slowclock(&model.url(), &[("SLOTS", "1")]);
    for _ in 1..=6 {
        bus.answer().await;
    }
    assert_eq!(asked(&model), [4, 5, 6, 1, 2, 3]);
    bus.lane(Lane::MEMBER, |lane| lane.delivered.consumer_sequence == 3).await;
}

#[tokio::test]
async fn an_operator_who_comes_during_a_members_turn_is_next() {
    let (mut bus, model) = start().await;
    let _slowclock = bus.slowclock(&model.url(), &[("SLOTS", "1")]);
    model.hold();
    bus.ask_in(Lane::MEMBER, &request(1)).await;
    model.wait_until(|model| model.in_flight() == 1);
    bus.ask_in(Lane::MEMBER, &request(2)).await;
    bus.ask(&request(3)).await;
    bus.queue(|queue| queue.num_waiting == 0).await;
    model.release();
    for _ in 1..=3 {
        bus.answer().await;
    }
    assert_eq!(asked(&model), [1, 3, 2]);
}

#[tokio::test]
async fn members_never_hold_the_last_free_slot() {
    let (mut bus, model) = start().await;
    model.hold();
    for number in 1..=5 {
        bus.ask_in(Lane::MEMBER, &request(number)).await;
    }
    let _slowclock = bus.slowclock(&model.url(), &[("SLOTS", "3")]);
    model.wait_until(|model| model.in_flight() >= 2);
    bus.lane(Lane::MEMBER, |lane| (lane.num_pending, lane.num_ack_pending, lane.num_waiting) == (3, 2, 0)).await;
    bus.ask(&request(9)).await;
    bus.presence(|presence| presence.requests == ["r1", "r2", "r9"]).await;

    bus.publish(&subject::cancel("r1"), &Cancel { request: "r1".into() }).await;
    bus.presence(|presence| presence.requests == ["r2", "r9"]).await;
    bus.ask(&request(8)).await;
    bus.presence(|presence| presence.requests == ["r2", "r8", "r9"]).await;
    model.release();
    bus.lane(Lane::MEMBER, |lane| lane.num_pending == 0 && lane.num_ack_pending == 0).await;
}

#[tokio::test]
async fn a_pull_left_open_does_not_give_a_member_the_last_slot() {
    let (mut bus, model) = start().await;
    let _slowclock = bus.slowclock(&model.url(), &[("SLOTS", "2")]);
    bus.ask_in(Lane::MEMBER, &request(1)).await;
    bus.answer().await;
    model.hold();
    bus.lane(Lane::MEMBER, |lane| lane.num_waiting == 1).await;
    bus.ask(&request(2)).await;
    bus.presence(|presence| presence.requests == ["r2"]).await;
    bus.ask_in(Lane::MEMBER, &request(3)).await;
    bus.lane(Lane::MEMBER, |lane| lane.num_waiting == 0).await;
    bus.ask(&request(4)).await;
    bus.presence(|presence| presence.requests == ["r2", "r4"]).await;
    model.release();
    model.wait_until(|model| asked(model) == [1, 2, 4, 3]);
}

#[tokio::test]
async fn it_finds_a_members_lane_that_comes_late() {
    let (mut bus, model) = (Bus::start().await, Model::start(|_| converse("Hello.")));
    let _slowclock = bus.slowclock(&model.url(), &[]);
    bus.ask(&request(1)).await;
    assert_eq!(bus.answer().await.request, "r1");
    bus.create_lane(Lane::MEMBER).await;
    bus.ask_in(Lane::MEMBER, &request(2)).await;
    assert_eq!(bus.answer().await.request, "r2");
}

#[tokio::test]
async fn each_pool_takes_only_its_own() {
    let (mut bus, model) = start().await;
    for (number, lane) in (1..).zip(Lane::ALL) {
        bus.ask_in(lane, &request(number)).await;
    }
    let mut strong = bus.slowclock(&model.url(), &[("POOL", "strong")]);
    assert_eq!(bus.presence(|_| true).await.pool, "strong");
    assert_eq!(bus.answer().await.request, "r3");
    bus.lane(Lane::STRONG, |lane| lane.num_waiting == 1 && lane.num_ack_pending == 0).await;
    strong.kill().await.unwrap();
    assert_eq!(asked(&model), [3]);

    bus.ask_in(Lane::STRONG, &request(4)).await;
    let _default = bus.slowclock(&model.url(), &[]);
    bus.presence(|presence| presence.pool == "default").await;
    bus.answer().await;
    bus.answer().await;
    assert!(!asked(&model).contains(&4));
}
