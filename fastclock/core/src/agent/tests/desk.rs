//! Schedules over weeks, the desk across crashes, and the review's thresholds.

use isosceles_proto::schedule_change::What;
use isosceles_proto::{ScheduleChange, TaskChange};
use isosceles_shared::event::{Event, Order, Wish};
use isosceles_shared::sample::{GUILD, OWNER};
use isosceles_shared::{Millis, Zone};

use super::rooms;
use super::world::{DEPUTY, World};
use crate::Command;
use crate::limits::HOUR;
use crate::normalize::tests::{channel, existing};

fn wish(world: &mut World, wish: Wish) {
    world.send(DEPUTY, Command::Order(Order::Wish(Box::new(wish))));
    world.run_for(0);
}

fn runs(world: &World) -> Vec<String> {
    let runs = world.ledger.iter().filter(|it| matches!(it.event, Event::Accepted { order: Order::Run { .. }, .. }));
    runs.map(|record| Zone::named("Europe/Berlin").unwrap().tell(record.at)).collect()
}

#[test]
fn a_weekly_run_keeps_its_hour_when_the_clocks_change_and_happens_once_after_downtime() {
    let mut world = World::set_up();
    world.now = "2027-03-24T12:00Z".parse::<jiff::Timestamp>().unwrap().as_millisecond() as Millis;
    let change = ScheduleChange { when: "every friday 17:00".into(), what: Some(What::Remind("devlog".into())) };
    wish(&mut world, Wish::Schedule { change, unattended: None });
    wish(&mut world, Wish::Zone { name: "Europe/Berlin".into() });
    world.run_for(14 * 24 * HOUR);
    assert_eq!(runs(&world), ["Friday 2027-03-26 17:00 +01:00", "Friday 2027-04-02 17:00 +02:00"]);

    world.now += 21 * 24 * HOUR;
    world.restart();
    world.run_for(0);
    world.restart();
    world.run_for(7 * 24 * HOUR);
    assert_eq!(runs(&world)[2..], ["Wednesday 2027-04-28 14:00 +02:00", "Friday 2027-04-30 17:00 +02:00"]);
}

#[test]
fn a_death_after_any_record_makes_a_task_once_and_a_run_once() {
    for cut in 2..20 {
        let mut world = World::set_up();
        world.die_at = vec![world.ledger.len() + cut];
        let change = TaskChange { title: "Launch".into(), note: "soon".into(), ..TaskChange::default() };
        wish(&mut world, Wish::Task { change, public: None, link: None });
        let change = ScheduleChange { when: "in 1 hour".into(), what: Some(What::Direct("a room".into())) };
        wish(&mut world, Wish::Schedule { change, unattended: None });
        world.proposal = Some(rooms(1, "r"));
        world.run_for(2 * HOUR);
        let desk = world.agent.book.desk(GUILD);
        let notes: Vec<_> = desk.tasks.values().map(|task| task.notes.len()).collect();
        // Before its acceptance, nothing is promised of the second.
        let accepted = desk.last.schedule as usize;
        assert_eq!((notes, runs(&world).len(), desk.schedules.len()), (vec![1], accepted, 0), "died at {cut}");
    }
}

#[test]
fn runs_that_nobody_clicks_on_do_not_pile_up() {
    let mut world = World::set_up();
    let change = ScheduleChange { when: "every 15 minutes".into(), what: Some(What::Direct("a room".into())) };
    wish(&mut world, Wish::Schedule { change, unattended: None });
    world.proposal = Some(rooms(1, "r"));
    world.run_for(20 * HOUR);
    assert_eq!((runs(&world).len(), world.agent.book.open_in(GUILD).count()), (80, 1));
}

/// After how many attempts a review has opened, when those that `fails` picks go wrong in this way.
fn reviewed_after(corrected: bool, fails: impl Fn(usize) -> bool) -> Vec<usize> {
    let (mut world, mut opened) = (World::set_up(), Vec::new());
    for attempt in 1..=40 {
        let parent = (fails(attempt) && !corrected).then(|| existing("Nowhere"));
        world.scaffold(OWNER, &[channel("room", parent)]);
        if fails(attempt) && corrected {
            world.send(OWNER, Command::Feedback { on: None, good: false, note: String::new() });
        }
        world.run_for(0);
        world.restart();
        let reviews =
            world.ledger.iter().filter(|it| matches!(it.event, Event::Accepted { order: Order::Review(_), .. }));
        opened.resize(reviews.count(), attempt);
    }
    opened
}

#[test]
fn a_review_opens_exactly_at_its_thresholds_and_once() {
    assert_eq!(reviewed_after(true, |_| true), [20]);
    assert_eq!(reviewed_after(true, |attempt| attempt % 2 == 0), [0; 0], "half is not above half");
    assert_eq!(reviewed_after(true, |attempt| attempt > 10), [21]);
    assert_eq!(reviewed_after(false, |attempt| (15..=20).contains(&attempt)), [0; 0], "70% is not below 70%");
    assert_eq!(reviewed_after(false, |attempt| attempt > 14), [21]);
    assert_eq!(reviewed_after(false, |attempt| attempt <= 7), [20]);
}
