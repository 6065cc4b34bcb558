use isosceles_proto::create_channel::Parent;
use isosceles_proto::r#ref::To;
use isosceles_proto::{Access, ChannelKind, CreateCategory, CreateChannel, CreateRole, Ref};
use isosceles_shared::step::NewChannel;
use isosceles_shared::{Kind, Name, Permissions, RoleId, Subject, sample};

use super::*;
use crate::limits::TEST_LIMITS;

const OPERATORS: RoleId = RoleId(7);

pub fn existing(handle: &str) -> Ref {
    Ref { to: Some(To::Existing(handle.into())) }
}

pub fn made(index: u32) -> Ref {
    Ref { to: Some(To::Action(index)) }
}

pub fn to(roles: &[Ref]) -> Option<Access> {
    Some(Access { roles: roles.to_vec(), like: String::new() })
}

fn proposed(actions: &[Action]) -> isosceles_proto::Actions {
    isosceles_proto::Actions { actions: actions.to_vec(), ..Default::default() }
}

pub fn role(name: &str) -> Action {
    Action { kind: Some(action::Kind::CreateRole(CreateRole { name: name.into(), color: 0 })) }
}

pub fn category(name: &str, private: Option<Access>) -> Action {
    Action { kind: Some(action::Kind::CreateCategory(CreateCategory { name: name.into(), private })) }
}

pub fn channel(name: &str, category: Option<Ref>) -> Action {
    channel_with(name, |channel| channel.parent = category.map(Parent::Category))
}

pub fn channel_with(name: &str, change: impl FnOnce(&mut CreateChannel)) -> Action {
    let mut channel = CreateChannel { name: name.into(), ..Default::default() };
    change(&mut channel);
    Action { kind: Some(action::Kind::CreateChannel(channel)) }
}

fn with<T>(server: &Server, text: &str, picks: &[ThingId], run: impl FnOnce(&Normalizer) -> T) -> T {
    let (setup, words) = (Setup { role: OPERATORS, cockpit: ChannelId(8) }, Words::read(text, server));
    run(&Normalizer { picks, ..Normalizer::bare(server, Some(setup), &TEST_LIMITS, &words) })
}

pub fn normalize(server: &Server, text: &str, actions: &[Action]) -> Result<Plan, Refusal> {
    with(server, text, &[], |normalizer| normalizer.normalize(&Source::Proposal(&proposed(actions))))
}

pub fn codes(server: &Server, actions: &[Action]) -> Vec<Code> {
    match normalize(server, "", actions) {
        Err(Refusal::Rejected(reasons)) => reasons.into_iter().map(|reason| reason.code).collect(),
        Ok(_) => Vec::new(),
        Err(question) => panic!("{question:?}"),
    }
}

fn labels(plan: &Plan) -> Vec<String> {
    plan.steps().iter().map(Step::label).collect()
}

fn last(plan: Result<Plan, Refusal>) -> NewChannel {
    let Some(Step::CreateChannel(channel)) = plan.unwrap().steps.pop() else { panic!("no channel") };
    channel
}

fn rooms(count: usize, parent: Option<Ref>) -> Vec<Action> {
    (0..count).map(|n| channel(&format!("room-{n}"), parent.clone())).collect()
}

#[test]
fn a_create_is_true_already_only_if_kind_name_and_parent_match() {
    let mut server = sample::server();
    let hangout = server.add("━━ HANGOUT ━━", Kind::Category, None);
    server.add("💬┃general", Kind::Text, Some(hangout));
    let voice =
        channel_with("General", |c| (c.kind, c.parent) = (ChannelKind::Voice.into(), Some(Parent::Category(made(0)))));
    let actions = [
        category("Hangout", None),
        channel("#General", Some(made(0))),
        voice,
        category("Devlog", None),
        channel("general", Some(made(3))),
        channel("General!", Some(made(3))),
    ];
    let plan = normalize(&server, "", &actions).unwrap();
    assert_eq!(labels(&plan), ["voice channel General", "category Devlog", "#general"]);
    let twice = "As Discord writes names, the plan has #general twice. It is made once.";
    assert_eq!(plan.notes(), ["Already there: category ━━ HANGOUT ━━, #💬┃general.", twice]);
}

#[test]
fn a_rejection_has_every_reason() {
    let mut server = sample::server();
    server.community = false;
    let actions = [
        channel("!!!", None),
        channel_with("a", |c| c.topic = "x".repeat(1025)),
        channel("b", Some(existing("Nowhere"))),
        channel("c", Some(made(3))),
        Action::default(),
        channel_with("d", |c| c.kind = ChannelKind::Stage.into()),
    ];
    let expected =
        [Code::BadName, Code::BadTopic, Code::NotFound, Code::BadReference, Code::UnknownAction, Code::NeedsCommunity];
    assert_eq!(codes(&server, &actions), expected);
    assert_eq!(codes(&server, &[]), [Code::EmptyPlan]);
    assert_eq!(codes(&server, &[role("a"), channel("b", Some(made(0)))]), [Code::BadReference]);
    for name in ["@everyone", "a\nb", "a\u{202e}b", " "] {
        assert_eq!(codes(&server, &[role(name)]), [Code::BadName], "{name:?}");
    }
}

#[test]
fn limits_hold_on_both_edges() {
    let mut server = sample::server();
    let full = server.add("Full", Kind::Category, None);
    server.add("first", Kind::Text, Some(full));
    let edges = |server: &Server, most: usize, code, actions: &dyn Fn(usize) -> Vec<Action>| {
        assert_eq!((codes(server, &actions(most)), codes(server, &actions(most + 1))), (vec![], vec![code]));
    };
    edges(&server, 100, Code::BadName, &|n| vec![role(&"名".repeat(n))]);
    edges(&server, 1024, Code::BadTopic, &|n| vec![channel_with("a", |c| c.topic = "話".repeat(n))]);
    edges(&server, 100, Code::TooManySteps, &|n| rooms(n, None));
    edges(&server, 49, Code::ServerFull, &|n| rooms(n, Some(existing("Full"))));
    edges(&server, 50, Code::ServerFull, &|n| [vec![category("New", None)], rooms(n, Some(made(0)))].concat());
    for n in 0..240 {
        server.add_role(&format!("old-{n}"));
        server.add("old", Kind::Text, None);
        server.add("old", Kind::Voice, None);
    }
    edges(&server, 18, Code::ServerFull, &|n| rooms(n, None));
    edges(&server, 8, Code::ServerFull, &|n| (0..n).map(|n| role(&n.to_string())).collect());
}

#[test]
fn the_bots_own_permissions_are_checked() {
    let mut server = sample::server();
    let staff = server.add("Staff", Kind::Category, None);
    server.add("notices", Kind::Text, Some(staff));
    server.restrict(staff, &[], false);
    assert_eq!(codes(&server, &[channel("a", Some(existing("Staff")))]), [Code::BotLacksPermission]);
    server.roles.get_mut(&sample::BOT_ROLE).unwrap().permissions = Permissions::MANAGE_CHANNELS;
    assert_eq!(codes(&server, &[channel("a", None)]), []);
    assert_eq!(codes(&server, &[role("a")]), [Code::BotLacksPermission]);
}

#[test]
fn namesakes_are_told_apart_by_the_operator_alone() {
    let mut server = sample::server();
    let [red, blue] = ["🔴 Team", "🔵 Team"].map(|name| server.add(name, Kind::Category, None));
    for actions in
        [vec![channel("a", Some(existing("Team")))], vec![category("team", None), channel("a", Some(made(0)))]]
    {
        let Err(Refusal::Which { choices, .. }) = normalize(&server, "add #a to Team", &actions) else {
            panic!("it guessed")
        };
        assert_eq!(choices.iter().map(|choice| choice.id.0).collect::<Vec<_>>(), [red.0, blue.0]);
        let picked = with(&server, "add #a to Team", &[ThingId(blue.0)], |normalizer| {
            normalizer.normalize(&Source::Proposal(&proposed(&actions)))
        });
        for plan in [
            picked,
            normalize(&server, "add #a to 🔵 Team", &actions),
            normalize(&server, &format!("<#{blue}>"), &actions),
        ] {
            assert_eq!(last(plan).parent, Some(blue));
        }
    }
}

#[test]
fn beside_a_channel_means_in_its_category() {
    let mut server = sample::server();
    let [ember, star] = ["🔥 Ember", "🚀 Star"].map(|name| server.add(name, Kind::Category, None));
    server.add("general", Kind::Text, Some(ember));
    server.add("💬┃general", Kind::Text, Some(star));
    let actions = [channel_with("a", |c| c.parent = Some(Parent::Beside("general".into())))];
    assert!(matches!(normalize(&server, "next to #general", &actions), Err(Refusal::Which { .. })));
    // A category's name may be in the text for any reason.
    assert!(matches!(normalize(&server, "#star-charts next to #general", &actions), Err(Refusal::Which { .. })));
    assert_eq!(last(normalize(&server, "next to 💬┃general", &actions)).parent, Some(star));
}

#[test]
fn private_means_exactly_the_roles_asked_for() {
    let mut server = sample::server();
    let mods = server.add_role("🛡️ Mods");
    server.apply(isosceles_shared::Change::Role(isosceles_shared::Role {
        id: OPERATORS,
        name: Name::new("Op"),
        ..server.roles[&mods]
    }));
    let log = server.add("📋┃log", Kind::Text, None);
    server.restrict(log, &[mods], true);
    server.add("Open", Kind::Category, None);
    let viewers = |actions: &[Action]| {
        let overwrites = last(normalize(&server, "", actions)).overwrites?;
        let viewers = server.viewers(&isosceles_shared::Channel { overwrites, ..server.channels[&log].clone() });
        (!viewers.everyone).then(|| Vec::from_iter(viewers.exceptions))
    };

    assert_eq!(viewers(&[channel_with("a", |c| c.private = to(&[]))]), Some(vec![Subject::Role(OPERATORS)]));
    let like_log = Some(Access { roles: Vec::new(), like: "log".into() });
    assert_eq!(viewers(&[channel_with("a", |c| c.private = like_log)]), Some(vec![Subject::Role(mods)]));
    // The category exists and is public, so inheriting from it would expose the channel.
    let in_open = [category("Open", to(&[existing("mods")])), channel("a", Some(made(0)))];
    assert_eq!(viewers(&in_open), Some(vec![Subject::Role(mods)]));
    let notes = normalize(&server, "", &in_open).unwrap().notes;
    assert_eq!(notes, ["The existing category Open was left as it is: everyone can see it."]);
    assert_eq!(codes(&server, &[channel_with("a", |c| c.private = to(&[existing("everyone")]))]), [Code::NotFound]);
    assert_eq!(codes(&server, &[channel("a", None), channel_with("a", |c| c.private = to(&[]))]), [Code::BadAccess]);
}

#[test]
fn a_long_plan_and_the_models_own_prose_need_a_click() {
    let server = sample::server();
    let previewed = |text, actions: &[Action]| !normalize(&server, text, actions).unwrap().why.is_empty();
    assert!(!previewed("", &rooms(10, None)) && previewed("", &rooms(11, None)));
    let topical = [channel_with("routes", |c| c.topic = "GPX files and maps.".into())];
    assert!(!previewed("#routes - gpx files and maps", &topical) && previewed("#routes for maps", &topical));
}

#[test]
fn a_name_that_the_model_dropped_is_pointed_out() {
    let plan = normalize(&sample::server(), "#a, #b and #b", &[channel("a", None)]).unwrap();
    assert_eq!(plan.notes(), ["You named these, and the plan leaves them out: #b."]);
}

#[test]
fn an_emoji_that_the_model_dropped_is_put_back_unless_it_points_at_a_channel() {
    let mut server = sample::server();
    let hall = server.add("Hall", Kind::Category, None);
    server.add("💬┃chatter", Kind::Text, Some(hall));
    let made = |text, name| {
        let plan = normalize(&server, text, &[channel(name, None)]).unwrap();
        (plan.left_out.len(), last(Ok(plan)).name)
    };
    assert_eq!(made("add 📝┃notes", "#notes"), (1, "📝┃notes".into()));
    assert_eq!(made("add 📝┃notes", "📝 notes"), (1, "📝┃notes".into()));
    assert_eq!(made("add 📝┃notes, with a pen", "🖊┃notes").1, "🖊┃notes");
    assert_eq!(made("add 📝┃notes", "📝┃notes"), (0, "📝┃notes".into()));
    assert_eq!(made("copy 💬┃chatter, without the emoji", "chatter"), (0, "chatter".into()));
}

#[test]
fn a_name_that_is_used_twice_is_asked_about_twice() {
    let mut server = sample::server();
    let [red, blue] = ["🔴 Team", "🔵 Team"].map(|name| server.add_role(name));
    let actions = ["red", "blue"].map(|name| channel_with(name, |c| c.private = to(&[existing("Team")])));
    let text = format!("#red for <@&{red}> and #blue for <@&{blue}>");
    let after = |picks: &[ThingId]| {
        with(&server, &text, picks, |normalizer| normalizer.normalize(&Source::Proposal(&proposed(&actions))))
    };
    let picks = [ThingId(red.0), ThingId(blue.0)];
    assert!(matches!(after(&picks[..1]), Err(Refusal::Which { name, .. }) if name == "Team, for blue"));
    let overwrites = last(after(&picks)).overwrites.unwrap();
    assert!(overwrites.get(Subject::Role(red)).is_empty() && !overwrites.get(Subject::Role(blue)).is_empty());
}

#[test]
fn a_plan_that_may_have_missed_something_waits_for_a_click() {
    let server = sample::server();
    let why = |text, actions: &[Action]| normalize(&server, text, actions).unwrap().why.join(" ");
    assert_eq!(why("#node.js called \"node.js\"", &[channel("node.js", None)]), "");
    assert_eq!(
        why("#a with the topic \"Hello there\"", &[channel("a", None)]),
        "It leaves out something that you named."
    );
    let (text, public) = ("a role Mods, and #chat that only Mods see", [role("Mods"), channel("chat", None)]);
    assert_eq!(why(text, &public), "You named the role Mods, and everyone will see #chat.");
    assert_eq!(why(text, &[role("Mods"), channel_with("chat", |c| c.private = to(&[made(0)]))]), "");
}

#[test]
fn a_public_category_beside_a_private_one_waits() {
    let (server, private) = (sample::server(), || to(&[made(0)]));
    let why =
        |first| normalize(&server, "secret wings", &[role("X"), category("Aa", first), category("Bb", private())]);
    assert_eq!(why(None).unwrap().why, ["Bb is private, but everyone will see Aa."]);
    assert!(why(private()).unwrap().why.is_empty());
}
