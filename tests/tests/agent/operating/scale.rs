//! Several workers, model servers, Discord servers and shards.

use isosceles_tests::model::Model;
use isosceles_tests::stack::Effect;
use serde_json::json;

use super::{Process, add_server};
use crate::{CREATE_CHANNEL, Stack, WING, assert_says, literal_model, quick};

#[test]
fn three_slowclocks_on_two_model_servers_share_the_load() {
    let models = [literal_model(), literal_model()];
    let stack = quick(&models[0]).env("ISOSCELES_MODEL__SLOTS", "2").start();
    let _workers = models.each_ref().map(|model| {
        model.hold();
        let mut command = stack.clock("slowclock run");
        Process::start(command.env("ISOSCELES_MODEL__URL", model.url()).env("ISOSCELES_MODEL__SLOTS", "2"))
    });
    let ids: Vec<_> = (1..=9).map(|n| stack.send("operator", &format!("/scaffold Wing{n} room{n}"))).collect();
    stack.wait_for("every slot to be busy", || models.each_ref().map(Model::in_flight) == [4, 2]);
    models.iter().for_each(Model::release);
    for (id, n) in ids.iter().zip(1..) {
        stack.finish(id);
        assert_eq!(stack.categories(&format!("Wing{n}")), [[format!("room{n}")]]);
    }
    assert_eq!(models.iter().map(|model| model.calls().len()).sum::<usize>(), 9);
}

/// Two servers on two shards. The deputy is an operator only in the first, and the member only in the second.
struct Pair {
    stack: Stack,
    ids: [String; 2],
}

impl Pair {
    fn start(model: &Model) -> Self {
        let stack = quick(model).env("ISOSCELES_MODEL__SLOTS", "1").start();
        stack.post("gateway/conditions", json!({"shards": 2}));
        let ids =
            [stack.guild()["id"].as_str().unwrap().to_owned(), add_server(&stack, "Other", "otherly", "operator")];
        stack.terminate("fastclock");
        stack.start("fastclock");
        stack.wait_for("both shards", || stack.status()["gateway"]["connected"] == 2);
        let pair = Self { stack, ids };
        pair.at(0).edit("operator", json!({"edit": "create_channel", "name": "firstly"}));
        pair.at(1).say("operator", "/setup");
        pair.stack.give_role("member", "Isosceles Operator");
        pair
    }

    fn at(&self, server: usize) -> &Stack {
        self.stack.post(&format!("servers/{}/enter", self.ids[server]), json!({}));
        &self.stack
    }
}

#[test]
fn servers_on_their_own_shards_share_no_operator_context_undo_or_button() {
    let model = literal_model();
    let pair = Pair::start(&model);
    for shard in ["shard=0", "shard=1"] {
        let log = pair.stack.log("fastclock");
        assert!(log.lines().rev().take(99).any(|line| line.contains(shard) && line.ends_with("servers=1")), "{log}");
    }
    assert_says(&pair.at(0).say("member", WING).text(), &["requires the operator role"]);
    assert_says(&pair.at(1).say("deputy", WING).text(), &["requires the operator role"]);

    let theirs = pair.at(1).say("member", "/scaffold Choir hymns");
    let ours = pair.at(0).say("deputy", WING);
    let [second, first] = [0, 1].map(|call| model.calls()[call].body.to_string());
    assert!(first.contains("firstly") && !["otherly", "Choir", "hymns"].iter().any(|name| first.contains(name)));
    assert!(second.contains("otherly") && !second.contains("firstly"));

    // The owner of both presses, in the second server, a button of the first.
    let forged = pair.at(1).send_exact_click("operator", &theirs.message().id, &ours.message().custom_id("Undo"));
    let refusal = pair.stack.wait_for_text(&forged, "Rejected").text();
    assert!(!refusal.contains("Band") && !refusal.contains("[Approve]"), "{refusal}");
    assert!(!pair.stack.say("operator", "/history").text().contains("Band"));

    // The newest change of all is the first server's.
    let undo = pair.at(1).say("operator", "/undo").text();
    assert!(undo.contains("Choir") && !undo.contains("Band"), "{undo}");
    pair.stack.click("operator", "Approve");
    assert!(pair.at(1).categories("Choir").is_empty() && pair.stack.categories("Band").is_empty());
    assert_eq!(pair.at(0).categories("Band"), [["gigs", "demos"]]);
}

#[test]
fn neither_a_flood_nor_a_hung_plan_in_one_server_holds_up_another() {
    let model = literal_model();
    let pair = Pair::start(&model);
    let hung = pair.stack.fault_times(&CREATE_CHANNEL.replace('*', &pair.ids[0]), 1, 99, Effect::Hang);
    let monitor = Process::start(&mut pair.stack.clock("fastclock monitor"));
    model.hold();
    pair.at(0).burst("deputy", "/scaffold Flood{n} room", 12, true);
    pair.stack.wait_for("the flood's requests", || pair.stack.events("requested").len() == 12);
    let id = pair.at(1).send("member", WING);
    monitor.wait_for("2 waiting, 1 taken, 10 held back");
    model.release();
    pair.stack.finish(&id);
    assert_eq!(pair.at(1).categories("Band"), [["gigs", "demos"]]);
    assert_eq!(model.calls().iter().position(|call| call.directive.starts_with("Band")), Some(2));
    hung.wait_until_fired();
    assert!(pair.at(0).categories("Flood1").is_empty());
    model.wait_until(|model| model.calls().len() == 13);
}
