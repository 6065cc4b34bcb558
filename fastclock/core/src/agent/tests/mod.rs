mod blueprint;
mod desk;
mod gated;
mod world;

use isosceles_proto::Action;
use isosceles_shared::event::{CardPlace, Event, Order, Outcome, StepResult};
use isosceles_shared::sample::{self, OWNER};
use isosceles_shared::{ChannelId, Code, Kind, MessageId, ThingId};
use proptest::prelude::*;

use self::world::{DEPUTY, World};
use crate::normalize::tests::{category, channel, made, role, to};
use crate::{Activity, AuditEntry, Book, Command, Input, Pause, Stage, Verb, Wrote};

const WING: [&str; 3] = ["Staff", "Staff/a", "Staff/b"];
const DONE: Stage = Stage::Finished(Outcome::Ran { differences: Vec::new() });

fn wing() -> Vec<Action> {
    vec![role("Mods"), category("Staff", to(&[made(0)])), channel("a", Some(made(1))), channel("b", Some(made(1)))]
}

fn rooms(count: usize, prefix: &str) -> Vec<Action> {
    (0..count).map(|n| channel(&format!("{prefix}{n}"), None)).collect()
}

fn errors(world: &World) -> Vec<Code> {
    world
        .ledger
        .iter()
        .filter_map(|record| if let Event::ErrorReply(reason) = &record.event { Some(reason.code) } else { None })
        .collect()
}

#[test]
fn a_death_after_any_record_and_again_in_recovery_creates_nothing_twice() {
    let mut whole = World::set_up();
    // The gate's record and the acceptance come first. Before those, nothing is promised.
    let accepted = whole.ledger.len() + 2;
    whole.scaffold(DEPUTY, &wing());
    for first in accepted..whole.ledger.len() {
        for second in first + 1..first + 5 {
            let mut world = World::set_up();
            world.die_at = vec![second, first];
            world.scaffold(DEPUTY, &wing());
            world.run_for(60_000);
            assert!(world.die_at.len() < 2, "it never died");
            assert!(world.die_at.is_empty() || second >= whole.ledger.len(), "it died only once");
            assert_eq!(world.channels(), WING, "died at {first} and {second}");
            assert_eq!((&world.directive().stage, world.discord.roles.len()), (&DONE, whole.discord.roles.len()));
        }
    }
}

#[test]
fn replay_gives_the_state_that_was_live() {
    let mut world = World::set_up();
    world.scaffold(OWNER, &wing());
    world.scaffold(OWNER, &rooms(11, "r"));
    let mut replayed = Book::default();
    world.ledger.iter().for_each(|record| replayed.apply(record));
    assert_eq!(replayed, world.agent.book);
}

#[test]
fn under_a_clock_that_jumps_ids_rise_and_only_the_newest_directives_stay_in_memory() {
    const DAY: u64 = 86_400_000;
    let mut world = World::set_up();
    for nth in 0..300 {
        world.now = if nth % 2 == 0 { world.now + 3 * DAY } else { world.now - DAY };
        let before = world.directive().id;
        world.scaffold(OWNER, &rooms(1, "r"));
        let (directive, revision) = (world.directive().id, world.directive().revision);
        assert!(directive > before);
        let place = CardPlace { channel: ChannelId(1), message: MessageId(directive.0) };
        world.input(Input::Shown { directive, revision, place });
    }
    let mut replayed = Book::default();
    world.ledger.iter().for_each(|record| replayed.apply(record));
    assert!(replayed == world.agent.book && world.ledger.windows(2).any(|pair| pair[1].at < pair[0].at));
    assert_eq!(replayed.recent().count(), 256);
}

#[test]
fn without_an_audit_log_a_lost_result_waits_for_an_operator() {
    for (verb, expected) in [(Verb::Continue, &WING[..]), (Verb::Skip, &WING[..1])] {
        let mut world = World::set_up();
        (world.audit, world.faults) = (None, [None, Some(Wrote::Lost)].into());
        world.scaffold(OWNER, &wing());
        world.run_for(60_000);
        assert_eq!(world.directive().unknown_step().unwrap().1.unwrap().name, "Staff");
        assert_eq!(world.channels(), ["Staff"]);
        world.click(verb);
        assert_eq!(world.channels(), expected);
    }
}

#[test]
fn one_empty_look_justifies_no_second_call_and_a_persons_channel_is_never_claimed() {
    let mut world = World::set_up();
    world.die_at = vec![world.ledger.len() + 6];
    world.scaffold(OWNER, &rooms(1, "r"));
    let Event::StepIntent { key, .. } = world.ledger.last().unwrap().event.clone() else { panic!("it died elsewhere") };
    world.run_for(4000);
    assert!(world.channels().is_empty());

    // Even with our key as its reason.
    let theirs = world.discord.add("r0", Kind::Text, None);
    world.audit = Some(vec![AuditEntry { target: ThingId(theirs.0), user: Some(DEPUTY), reason: format!("[{key}]") }]);
    world.restart();
    world.run_for(60_000);
    assert_eq!(world.channels(), ["r0"]);
    assert!(matches!(world.directive().steps[0], crate::StepState::Ended(StepResult::Found(_))));
}

#[test]
fn a_failed_step_skips_what_needs_it_and_check_again_needs_no_model() {
    let mut world = World::set_up();
    world.faults = [Some(Wrote::Refused(Code::DiscordRefused.because("no")))].into();
    world.scaffold(OWNER, &[wing(), rooms(1, "r")].concat());
    assert_eq!(world.channels(), ["r0"]);
    world.click(Verb::CheckAgain);
    assert_eq!((world.channels().len(), world.requests.len(), &world.directive().stage), (4, 1, &DONE));
}

#[test]
fn a_category_that_discord_names_otherwise_still_gets_its_channels() {
    let mut world = World::set_up();
    let rewritten = world.discord.add("Other", Kind::Category, None);
    world.faults = [Some(Wrote::Channel(world.discord.channels[&rewritten].clone()))].into();
    world.scaffold(OWNER, &[category("Staff", None), channel("a", Some(made(0)))]);
    assert_eq!(world.channels(), ["Other", "Other/a"]);
    assert_eq!(world.directive().stage, DONE);
}

#[test]
fn a_server_that_fills_up_mid_plan_gets_no_more_calls() {
    let mut world = World::set_up();
    world.faults = [None, Some(Wrote::Later { reason: Code::RateLimited.because("wait"), wait: 30_000 })].into();
    world.scaffold(OWNER, &[rooms(1, "r"), vec![category("Staff", None), channel("a", Some(made(1)))]].concat());
    (world.discord.channels.len()..500).for_each(|_| _ = world.discord.add("old", Kind::Text, None));
    world.restart();
    world.run_for(60_000);
    let results = world.directive().steps.iter().filter_map(|state| match state {
        crate::StepState::Ended(result) => Some(result),
        _ => None,
    });
    let results: Vec<_> = results.collect();
    let [StepResult::Created(_), StepResult::Failed(reason), StepResult::Skipped] = results[..] else {
        panic!("{results:?}")
    };
    assert_eq!((reason.code, world.discord.channels.len()), (Code::ServerFull, 500));
}

#[test]
fn a_plan_in_line_never_starts_once_its_operator_has_lost_the_role() {
    let mut world = World::set_up();
    world.input(Input::Reachable(sample::GUILD, false));
    world.scaffold(DEPUTY, &rooms(1, "r"));
    assert_eq!(world.directive().stage, Stage::Running);
    world.deputy_roles.clear();
    world.input(Input::Reachable(sample::GUILD, true));
    world.run_for(0);
    let stage = &world.directive().stage;
    assert!(matches!(stage, Stage::Finished(Outcome::Stopped(reason)) if reason.code == Code::RoleGateDenied));
    assert!(world.channels().is_empty());
}

#[test]
fn a_preview_runs_once_after_apply_and_never_after_cancel_or_expiry() {
    let mut world = World::set_up();
    world.scaffold(OWNER, &rooms(11, "cancelled"));
    let late = world.button(Verb::Apply);
    world.click(Verb::Cancel);
    world.send(OWNER, late);

    world.scaffold(OWNER, &rooms(11, "expired"));
    let old = world.button(Verb::Apply);
    world.run_for(86_400_000);
    assert_eq!(world.directive().stage, Stage::Finished(Outcome::Expired));
    // The same button again, for a plan that was made anew.
    world.click(Verb::CheckAgain);
    world.send(OWNER, old);
    world.run_for(0);
    assert!(world.channels().is_empty());

    world.restart();
    world.send(OWNER, world.button(Verb::Apply));
    world.click(Verb::Apply);
    assert_eq!((world.channels().len(), errors(&world)), (11, vec![Code::StaleButton; 3]));
}

#[test]
fn a_plan_is_checked_again_at_its_turn() {
    let mut world = World::set_up();
    world.scaffold(OWNER, &rooms(11, "r"));
    (0..489).for_each(|_| _ = world.discord.add("old", Kind::Text, None));
    world.restart();
    world.click(Verb::Apply);
    assert!(
        matches!(&world.directive().stage, Stage::Finished(Outcome::Rejected { reasons }) if reasons[0].code == Code::ServerFull)
    );
    assert_eq!(world.channels().len(), 489);
}

#[test]
fn unclicked_plans_wait_at_the_cap_even_across_a_restart_and_clicked_ones_pass_them() {
    let mut world = World::set_up();
    ["a", "b", "c"].into_iter().for_each(|prefix| world.scaffold(OWNER, &rooms(8, prefix)));
    let capped = world.directive().id;
    world.restart();
    world.run_for(59_000);
    assert_eq!(world.channels().len(), 20);
    assert!(matches!(world.agent.view(capped).unwrap().activity, Activity::Paused(_, Pause::CreateCap)));
    world.scaffold(OWNER, &rooms(11, "d"));
    world.click(Verb::Apply);
    assert_eq!(world.channels().len(), 31);
    world.run_for(1000);
    assert_eq!(world.channels().len(), 35);
}

#[test]
fn a_rate_limited_plan_yields_and_stops_if_its_operator_loses_the_role() {
    let mut world = World::set_up();
    world.faults = [None, Some(Wrote::Later { reason: Code::RateLimited.because("wait"), wait: 30_000 })].into();
    world.scaffold(DEPUTY, &rooms(3, "slow"));
    let slow = world.directive().id;
    world.scaffold(OWNER, &rooms(1, "quick"));
    world.deputy_roles.clear();
    world.run_for(60_000);
    assert_eq!(world.channels(), ["slow0", "quick0"]);
    let stage = &world.agent.book.get(slow).unwrap().stage;
    assert!(matches!(stage, Stage::Finished(Outcome::Stopped(reason)) if reason.code == Code::RoleGateDenied));
}

#[test]
fn only_the_first_answer_to_an_open_request_counts() {
    let mut world = World::set_up();
    world.send(OWNER, Command::Order(Order::Scaffold { text: "text".into() }));
    world.run_for(0);
    world.restart();
    world.run_for(0);
    let [request, again] = &world.requests.clone()[..] else { panic!("{:?}", world.requests) };
    assert_eq!(request, again);
    world.answer("unasked", rooms(1, "unasked"));
    world.answer(request, rooms(1, "first"));
    world.answer(request, rooms(1, "second"));
    world.run_for(0);
    assert_eq!(world.channels(), ["first0"]);
}

#[test]
fn an_answer_after_the_deadline_changes_nothing() {
    let mut world = World::set_up();
    world.send(OWNER, Command::Order(Order::Scaffold { text: "text".into() }));
    world.run_for(crate::limits::TEST_LIMITS.answer);
    assert_eq!(world.directive().stage, Stage::Finished(Outcome::Unanswered));
    let (request, entries) = (world.requests[0].clone(), world.ledger.len());
    world.answer(&request, rooms(1, "late"));
    world.run_for(60_000);
    assert_eq!((world.ledger.len(), world.channels().len()), (entries, 0));
}

#[test]
fn nothing_is_written_while_the_gateway_is_down() {
    let mut world = World::set_up();
    world.input(Input::Reachable(sample::GUILD, false));
    world.scaffold(OWNER, &wing());
    assert!(world.channels().is_empty());
    world.input(Input::Reachable(sample::GUILD, true));
    world.run_for(0);
    assert_eq!(world.channels(), WING);
}

#[test]
fn only_the_owner_sets_up() {
    let mut world = World::set_up();
    world.send(DEPUTY, Command::Order(Order::Setup { role: None, cockpit: None }));
    world.run_for(0);
    assert_eq!(errors(&world), [Code::OwnerOnly]);
}

#[test]
fn check_again_finishes_a_setup_with_the_role_that_it_made() {
    let mut world = World::set_up();
    let setup = world.agent.book.setups()[&sample::GUILD];
    world.discord.roles.remove(&setup.role);
    world.restart();
    world.faults = [None, Some(Wrote::Refused(Code::DiscordRefused.because("no")))].into();
    world.send(OWNER, Command::Order(Order::Setup { role: None, cockpit: None }));
    world.run_for(0);
    assert_eq!(world.agent.book.setups()[&sample::GUILD], setup);
    world.click(Verb::CheckAgain);
    assert_eq!((&world.directive().stage, world.discord.named_roles().count()), (&DONE, 2));
    assert!(world.discord.roles.contains_key(&world.agent.book.setups()[&sample::GUILD].role));
}

#[test]
fn a_plan_does_not_start_without_a_cockpit_or_after_the_bot_was_removed() {
    let mut world = World::set_up();
    world.scaffold(OWNER, &rooms(11, "r"));
    let cockpit = world.discord.channels.pop_first().unwrap();
    world.restart();
    world.click(Verb::Apply);
    assert!(world.discord.channels.is_empty() && !world.directive().is_open());

    world.discord.channels.extend([cockpit]);
    world.restart();
    world.click(Verb::CheckAgain);
    world.input(Input::Roster { shard: 0, shards: 1, guilds: Vec::new() });
    world.run_for(0);
    assert!(matches!(world.directive().stage, Stage::Finished(Outcome::Stopped(_))));
}

/// Mostly sound, with few enough names that they collide.
fn proposals() -> impl Strategy<Value = Vec<Action>> {
    let name = || "(🔴 )?[abAB]{1,2}|\\PC{0,3}";
    let wing = (name(), any::<bool>(), prop::collection::vec(name(), 0..3));
    (name(), prop::collection::vec(wing, 1..3)).prop_map(|(role_name, wings)| {
        let mut actions = vec![role(&role_name)];
        for (name, private, channels) in wings {
            let index = actions.len() as u32;
            actions.push(category(&name, to(&[made(0)]).filter(|_| private)));
            actions.extend(channels.iter().map(|name| channel(name, Some(made(index)))));
        }
        actions
    })
}

proptest! {
    #![proptest_config(crate::limits::seeded(500))]

    #[test]
    fn asking_twice_changes_nothing(actions in proposals()) {
        let mut world = World::set_up();
        world.scaffold(OWNER, &actions);
        if world.directive().buttons().iter().any(|button| button.verb == Verb::Apply) {
            world.click(Verb::Apply);
        }
        prop_assert!(!world.directive().is_open());
        let first = (world.channels(), world.discord.roles.len());
        world.scaffold(OWNER, &actions);
        prop_assert_eq!((world.channels(), world.discord.roles.len()), first);
    }
}
