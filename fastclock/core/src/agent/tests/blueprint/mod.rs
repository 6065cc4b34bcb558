//! Blueprints, from a file's text to the server.

mod properties;
mod random;

use isosceles_proto::selector::Which;
use isosceles_proto::{AccessMode, Action, Selector, SetAccess, action};
use isosceles_shared::event::{Order, Outcome};
use isosceles_shared::sample::{self, OWNER};
use isosceles_shared::{Channel, Code, Kind, Permissions, RoleId, Server, Step, Subject};

use super::world::World;
use crate::normalize::tests::{channel, existing};
use crate::{Command, Stage, Verb};

fn exported(world: &World) -> String {
    fastclock_blueprint::export(&world.discord, Some(world.agent.book.setups()[&sample::GUILD]))
}

fn apply(world: &mut World, text: &str, prune: bool) {
    let blueprint = Box::new(fastclock_blueprint::read("", text.as_bytes()).unwrap());
    world.send(OWNER, Command::Order(Order::Apply { blueprint, prune }));
    world.run_for(0);
}

/// Says yes to the plan, and takes the first choice in any question.
fn agree(world: &mut World) {
    let is_yes = |verb: &Verb| matches!(verb, Verb::Apply | Verb::Approve | Verb::Pick(_));
    while let Some(verb) = world.directive().buttons().into_iter().map(|button| button.verb).find(is_yes) {
        world.click(verb);
    }
}

/// Applies a file, checks that a second time would do nothing, and gives the steps and the notes.
#[track_caller]
fn applied(world: &mut World, text: &str, prune: bool) -> (Vec<String>, String) {
    let writes = world.states.len();
    apply(world, text, prune);
    assert_eq!(world.states.len(), writes, "it ran without a preview");
    agree(world);
    assert_eq!(world.directive().stage, super::DONE);
    let plan = world.directive().plan.clone().unwrap();
    apply(world, text, prune);
    assert_eq!(world.directive().planned(), []);
    (plan.steps().iter().map(Step::summary).collect(), plan.notes().join("\n"))
}

#[track_caller]
fn rejection(world: &mut World, text: &str) -> (Code, String) {
    apply(world, text, false);
    match &world.directive().stage {
        Stage::Finished(Outcome::Rejected { reasons }) => (reasons[0].code, reasons[0].text.clone()),
        stage => panic!("{stage:?}"),
    }
}

fn named<'a>(world: &'a World, name: &str) -> &'a Channel {
    world.discord.channels.values().find(|channel| channel.name.text() == name).unwrap()
}

fn viewers(world: &World, name: &str) -> String {
    world.discord.describe(&world.discord.viewers(named(world, name)))
}

fn studio() -> Server {
    let mut server = sample::server();
    let (mods, hangout) = (server.add_role("🛡️ Mods"), server.add("━━ HANGOUT ━━", Kind::Category, None));
    for (name, kind) in [("💬┃general", Kind::Text), ("memes", Kind::Text), ("🎮 Squad 1", Kind::Voice)] {
        server.add(name, kind, Some(hangout));
    }
    let staff = server.add("Staff", Kind::Category, None);
    for id in [staff, server.add("office", Kind::Text, Some(staff))] {
        server.restrict(id, &[mods], true);
    }
    server
}

#[test]
fn a_changed_name_beside_an_id_is_a_rename() {
    let mut world = World::on(studio());
    let file = exported(&world);
    assert_eq!(applied(&mut world, &file, true), (Vec::new(), String::new()));
    let (steps, _) = applied(&mut world, &file.replace("memes", "Funny Pics").replace("🛡️ Mods", "Crew"), true);
    assert_eq!(steps, ["role 🛡️ Mods: name 🛡️ Mods → Crew", "#memes: name memes → funny-pics"]);
}

#[test]
fn a_move_keeps_the_viewers() {
    let mut world = World::on(studio());
    let file =
        format!("categories:\n- name: Hangout\n  channels:\n  - {{name: office, id: {}}}", named(&world, "office").id);
    assert_eq!(applied(&mut world, &file, false).0, ["#office: category Staff → ━━ HANGOUT ━━"]);
    assert_eq!(viewers(&world, "office"), "@🛡️ Mods");
}

#[test]
fn an_outline_finds_decorated_names_and_changes_no_setting() {
    let mut world = World::on(studio());
    let outline = "Hangout\n  #general (private) - a topic\n  Squad 1\nStaff\n  office\n  #general - ours";
    let (steps, notes) = applied(&mut world, outline, false);
    assert_eq!(steps, ["create #general"]);
    assert!(notes.contains("only on new channels. To change them for #💬┃general,"), "{notes}");
    assert_eq!(
        (viewers(&world, "general"), named(&world, "general").topic.as_deref()),
        ("@🛡️ Mods".into(), Some("ours"))
    );
}

#[test]
fn namesakes_draw_a_question_only_when_it_matters() {
    let mut server = sample::server();
    let second = [(); 3].map(|()| server.add("chat", Kind::Text, None))[1];
    let mut world = World::on(server);
    assert_eq!(applied(&mut world, "channels: [chat, news]", false).0, ["create #news"]);
    assert_eq!(rejection(&mut world, "channels: [{name: chat, topic: a}, chat]").0, Code::BadReference);
    apply(&mut world, "channels: [{name: chat, topic: a}]", false);
    world.click(Verb::Pick(isosceles_shared::ThingId(second.0)));
    world.click(Verb::Apply);
    assert_eq!(world.discord.channels[&second].topic.as_deref(), Some("a"));
}

#[test]
fn a_public_channel_in_a_private_category_is_public_and_synced_ones_follow_theirs() {
    let mut world = World::on(studio());
    let file = "categories:
- {name: Hangout, private_to: [Mods], channels: [{name: memes, private_to: ['@everyone']}]}
- {name: Staff, channels: [{name: desk, private_to: ['@everyone']}, {name: log, read_only: true}]}
channels: [{name: crew, private_to: []}]";
    applied(&mut world, file, false);
    let seen = ["💬┃general", "memes", "desk", "log", "crew"].map(|name| viewers(&world, name));
    assert_eq!(seen, ["@🛡️ Mods", "everyone", "everyone", "@🛡️ Mods", "@Isosceles Operator"]);
    let (server, log) = (&world.discord, named(&world, "log"));
    assert!(server.audience(log, Permissions::POSTING).is_nobody());
    assert!(server.bot_permissions(Some(log)).contains(Permissions::SEND_MESSAGES));
    assert_eq!(rejection(&mut world, "channels: [{name: x, private_to: [Mdos]}]").0, Code::NotFound);
}

#[test]
fn prune_archives_and_never_deletes() {
    let mut server = studio();
    (0..55).for_each(|number| _ = server.add(&format!("old-{number}"), Kind::Text, None));
    let mut world = World::on(server);
    let count = world.discord.channels.len();
    let (_, notes) = applied(&mut world, "Hangout\n  general", true);
    let place = |name| world.discord.parent_of(named(&world, name)).map(|parent| parent.name.text());
    let places = ["old-0", "office", "💬┃general", "cockpit"].map(place);
    assert_eq!(places, [Some("Archive"), Some("Archive 2"), Some("━━ HANGOUT ━━"), None]);
    assert_eq!((world.discord.channels.len(), viewers(&world, "office")), (count + 2, "@🛡️ Mods".into()));
    assert!(notes.contains("stay: 🛡️ Mods.") && notes.contains("stay: Staff."), "{notes}");
}

#[test]
fn a_grant_beyond_the_bot_is_left_out_and_a_deny_beyond_it_is_rejected() {
    let mut world = World::set_up();
    let file = "roles: [{name: Admin, permissions: [administrator, ban_members, manage_messages]}]
channels: [{name: a, overwrites: {Admin: {allow: [manage_roles, view_channel]}}}]";
    let (steps, notes) = applied(&mut world, file, false);
    assert_eq!(steps, ["create role Admin", "role Admin: gains Manage Messages", "create #a"]);
    assert!(notes.contains("Ban Members, Administrator") && notes.contains("Manage Roles"), "{notes}");
    assert!(world.directive().plan.as_ref().unwrap().falls_short());
    let (code, text) = rejection(&mut world, "channels: [{name: b, overwrites: {Admin: {deny: [video]}}}]");
    assert!(code == Code::BotLacksPermission && text.contains("lacks Video"), "{text}");
}

#[test]
fn what_the_bot_has_only_through_everyone_is_granted_before_everyone_loses_it() {
    let mut server = sample::server();
    server.roles.entry(RoleId(sample::GUILD.0)).and_modify(|role| role.permissions |= Permissions::SPEAK);
    let file = "roles: [{name: Members, permissions: [speak]}, {name: '@everyone', permissions: [view_channel]}]
channels: [{name: Hall, kind: voice, overwrites: {Members: {deny: [speak]}}}]";
    let (steps, _) = applied(&mut World::on(server), file, false);
    assert_eq!(steps[1..3], ["role Members: gains Speak", "create voice channel Hall"]);
}

#[test]
fn the_cockpit_the_operator_role_and_hidden_channels_are_never_changed() {
    let mut server = studio();
    let vault = server.add("vault", Kind::Text, None);
    server.restrict(vault, &[], false);
    let mut world = World::on(server);
    let file = format!(
        "roles: [{{name: Isosceles Operator, color: 'ff0000'}}]
channels: [{{name: cockpit, topic: a}}, {{name: safe, id: {vault}}}, {{name: ops, private_to: [Isosceles Operator]}}]"
    );
    assert_eq!(applied(&mut world, &file, false).0, ["create #ops"]);
    let operators = Subject::Role(world.deputy_roles[0]);
    assert!(named(&world, "ops").overwrites.get(operators).allow.contains(Permissions::VIEW_CHANNEL));
}

#[test]
fn a_channel_made_in_a_category_that_the_same_plan_closes_admits_the_bot() {
    let mut world = World::on(studio());
    let target = Some(Selector { which: Some(Which::Category(existing("Hangout"))), ..Selector::default() });
    let close = SetAccess { target, mode: AccessMode::Private as i32, who: None };
    world.scaffold(
        OWNER,
        &[Action { kind: Some(action::Kind::SetAccess(close)) }, channel("new", Some(existing("Hangout")))],
    );
    agree(&mut world);
    assert_eq!(viewers(&world, "new"), "@Isosceles Operator");
    assert!(!world.states.iter().any(random::hides_from_bot));
}
