//! Approvals over time, and plans of every kind of step through crashes.

use isosceles_proto::action::Kind as Act;
use isosceles_proto::{
    AccessMode, Action, Delete, EditChannels, Post, Selector, SetAccess, Text, delete, edit_channels, post, selector,
    text,
};
use isosceles_shared::event::{Event, Outcome};
use isosceles_shared::sample::{self, OWNER};
use isosceles_shared::{Code, Kind, Name, Permissions, Rule, Subject};

use super::DONE;
use super::world::World;
use crate::normalize::tests::existing;
use crate::{Command, Input, Stage, Verb};

const HOUR: u64 = 3_600_000;

fn pick(handle: &str) -> Option<Selector> {
    Some(Selector { which: Some(selector::Which::Channel(existing(handle))), ..Default::default() })
}

fn lock(handle: &str) -> Action {
    Action { kind: Some(Act::SetAccess(SetAccess { target: pick(handle), mode: AccessMode::Lock.into(), who: None })) }
}

/// With the plan's card shown.
fn proposed(actions: &[Action]) -> World {
    let mut world = World::set_up();
    ["a", "b"].into_iter().for_each(|name| _ = world.discord.add(name, Kind::Text, None));
    world.restart();
    world.scaffold(OWNER, actions);
    world.states.clear();
    world
}

#[test]
fn an_approval_works_an_hour_and_a_restart_later() {
    let mut world = proposed(&[lock("a")]);
    let approve = world.button(Verb::Approve);
    world.run_for(HOUR);
    world.restart();
    world.send(OWNER, approve);
    world.run_for(0);
    assert_eq!(world.directive().stage, DONE);
}

/// The process dies with the approval recorded, and before the first step.
fn approved_but_unrun() -> World {
    let mut world = proposed(&[lock("a")]);
    let length = world.ledger.len() + 2;
    world.click(Verb::Approve);
    world.ledger.truncate(length);
    assert!(matches!(world.ledger[length - 1].event, Event::Approved { .. }));
    world
        .discord
        .channels
        .values_mut()
        .filter(|channel| channel.name.text() == "a")
        .for_each(|channel| channel.overwrites = Default::default());
    world.states.clear();
    world
}

#[test]
fn an_approval_that_was_not_acted_on_still_expires_and_is_checked_again() {
    let mut world = approved_but_unrun();
    world.now += 25 * HOUR;
    world.restart();
    world.run_for(0);
    assert_eq!((&world.directive().stage, world.states.len()), (&Stage::Finished(Outcome::Expired), 0));

    let mut world = approved_but_unrun();
    let allow = (Subject::Role(world.discord.add_role("Loud")), Rule::default().allowing(Permissions::SEND_MESSAGES));
    world
        .discord
        .channels
        .values_mut()
        .filter(|channel| channel.name.text() == "a")
        .for_each(|channel| channel.overwrites.set(allow.0, allow.1));
    world.restart();
    world.run_for(0);
    assert!(
        matches!(&world.directive().stage, Stage::Finished(Outcome::Rejected { reasons }) if reasons[0].code == Code::Conflict)
    );
    assert!(world.states.is_empty());
}

#[test]
fn a_ledger_that_shows_only_an_apply_opens_no_gated_path() {
    let mut world = approved_but_unrun();
    world.ledger.last_mut().unwrap().event = Event::Applied { user: OWNER, ping: false };
    world.restart();
    world.run_for(0);
    assert!(matches!(world.directive().stage, Stage::Finished(Outcome::Stopped(_))) && world.states.is_empty());
}

#[test]
fn nothing_is_approved_on_a_stale_view() {
    let mut world = proposed(&[lock("a")]);
    world.input(Input::Reachable(sample::GUILD, false));
    world.click(Verb::Approve);
    assert!(matches!(world.directive().stage, Stage::Previewing(_)));
}

#[test]
fn a_death_after_any_record_of_a_mixed_plan_or_its_undo_and_again_in_recovery_repeats_no_step() {
    let rename =
        EditChannels { target: pick("a"), rename: Some(edit_channels::Rename::Name("z".into())), ..Default::default() };
    let hello = Post {
        channel: pick("a"),
        form: Some(post::Form::Message(Text { source: Some(text::Source::Written("Hello".into())) })),
    };
    let delete = Delete { what: pick("b").map(delete::What::Channels) };
    let mut actions = [Act::EditChannels(rename), Act::Post(hello), Act::Delete(delete)]
        .map(|kind| Action { kind: Some(kind) })
        .to_vec();
    actions.push(lock("a"));
    let run = |die_at: Vec<usize>| {
        let mut world = proposed(&actions);
        world.die_at = die_at;
        // A click that died with the process is made again, as a person would.
        for _ in 0..6 {
            match (&world.directive().stage, world.directive().order.for_model()) {
                (Stage::Previewing(_), _) => world.send(OWNER, world.button(Verb::Approve)),
                (Stage::Finished(_), Some(_)) => world.send(OWNER, Command::UndoLast),
                _ => {}
            }
            world.run_for(60_000);
        }
        world
    };
    let (start, whole) = (proposed(&actions).ledger.len(), run(Vec::new()));
    let end = whole.ledger.len();
    let twice = |first: usize| (first + 1..end.min(first + 3)).map(move |second| vec![second, first]);
    for deaths in (start + 1..end).flat_map(|first| twice(first).chain([vec![first]])) {
        let world = run(deaths.clone());
        assert!(world.die_at.is_empty(), "it never died");
        assert_eq!((world.states.len(), world.messages.len()), (whole.states.len(), 1), "died at {deaths:?}");
        assert_eq!((world.channels(), &world.directive().stage), (vec!["a".to_owned(), "b".to_owned()], &DONE));
        assert!(
            world
                .discord
                .channels
                .values()
                .all(|channel| channel.name != Name::new("a") || channel.overwrites.is_empty())
        );
    }
}
