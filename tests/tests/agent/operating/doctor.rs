//! `fastclock doctor` on Discord and the ledger, and `fastclock invite`.

use std::fs;

use serde_json::json;

use super::{add_server, ends, fails};
use crate::{Stack, WING, literal_model, quick};

const DOCTOR: &str = "fastclock doctor";
const INVITATION: &str = "https://discord.com/oauth2/authorize?client_id=";

fn without_model() -> Stack {
    Stack::builder().no_rate_limits().start()
}

#[test]
fn a_sound_installation_passes_and_nothing_is_changed() {
    let model = literal_model();
    let stack = quick(&model).second_bot().start();
    let state = || (stack.ledger(), stack.status()["gateway"].clone(), stack.guild());
    stack.wait_for("the ledger to rest", || !stack.events("reported").is_empty());
    let (before, requests) = (state(), stack.requests().len());
    let topics = ["token", "second token", "intents", "permissions", "role order", "cockpit", "ledger", "rights"];
    let printed = ends(&mut stack.clock(DOCTOR), 0, &topics);
    assert!(printed.lines().all(|line| line.starts_with("ok ")), "{printed}");
    assert!(!printed.contains(stack.status()["token"].as_str().unwrap()));
    assert_eq!(state(), before);
    assert!(stack.requests()[requests..].iter().all(|request| request["method"] == "GET"));
}

#[test]
fn faults_in_the_settings_and_the_application_are_named() {
    let stack = without_model();
    let doctor = |name: &str, value: &str, says| fails(stack.clock(DOCTOR).env(name, value), says);
    doctor("ISOSCELES_MODEL__SLOT", "2", &["unknown key `model.slot`", "slots"]);
    doctor("ISOSCELES_HTTP__LISTEN", "9410", &["http.listen", "such as 127.0.0.1:9410"]);
    doctor("DISCORD_TOKEN", "", &["no Discord token", "set DISCORD_TOKEN"]);
    doctor("DISCORD_TOKEN", "sandbox.wrong", &["refused the token", "Reset it"]);
    doctor("DISCORD_GATED_TOKEN", "sandbox.wrong", &["second token", "refused the token"]);
    let token = stack.status()["token"].take();
    doctor("DISCORD_GATED_TOKEN", token.as_str().unwrap(), &["it is the first bot's", "another application"]);
    doctor("ISOSCELES_DISCORD__API_URL", &format!("{}/elsewhere", stack.url()), &["HTTP 404", "discord.api_url"]);
    doctor("ISOSCELES_DISCORD__SERVERS", "12345", &["lists 12345, but the bot is not in it", INVITATION]);

    stack.post("gateway/conditions", json!({"endpoint_url": "https://example.invalid/", "earlier_logins": 79}));
    let printed = fails(&mut stack.clock(DOCTOR), &["Interactions Endpoint URL", "Clear it"]);
    assert!(printed.contains("920 of today's 1000 are left") && printed.contains("waits 58 s"), "{printed}");
}

#[test]
fn each_server_is_checked_for_service_set_up_and_the_second_bot() {
    let stack = Stack::builder().no_rate_limits().second_bot().start();
    let id = add_server(&stack, "Else\u{1b}[2Jwhere", "lobby", "member");
    let printed = ends(&mut stack.clock(DOCTOR), 0, &["does not serve it", &format!("add {id} to discord.servers")]);
    assert!(!printed.contains('\u{1b}'));
    let mut listed = stack.clock(DOCTOR);
    fails(listed.env("ISOSCELES_DISCORD__SERVERS", &id), &["set-up", "owner types /setup"]);
    fails(&mut listed, &["second bot", "it is not in Else", "&scope=bot&"]);
}

#[test]
fn permissions_role_order_and_the_cockpit_are_checked() {
    let stack = without_model();
    let edit = |edit| stack.edit("operator", edit);
    stack.change_bot_permissions(|held| held & !(1 << 4 | 1 << 7));
    fails(&mut stack.clock(DOCTOR), &["the bot lacks Manage Channels, View Audit Log.", INVITATION]);
    stack.change_bot_permissions(|held| held | 1 << 4 | 1 << 7);

    edit(json!({"edit": "create_role", "name": "Low"}));
    let high = edit(json!({"edit": "create_role", "name": "High"}));
    edit(json!({"edit": "edit_role", "role": high, "position": 200}));
    ends(&mut stack.clock(DOCTOR), 0, &["warn  role order   the bot cannot edit, assign or delete High, since"]);
    for role in stack.guild()["roles"].as_array().unwrap().iter().filter(|role| role["position"] != 0) {
        edit(json!({"edit": "edit_role", "role": role["id"], "position": if role["managed"] == true { 1 } else { 9 }}));
    }
    fails(&mut stack.clock(DOCTOR), &["role order", "Drag it higher"]);

    edit(json!({"edit": "set_overwrites", "channel": "cockpit", "overwrites": []}));
    fails(&mut stack.clock(DOCTOR), &["cockpit", "everyone can see it", "/setup"]);
    edit(json!({"edit": "delete_channel", "channel": "cockpit"}));
    edit(json!({"edit": "delete_role", "role": "Operator"}));
    fails(&mut stack.clock(DOCTOR), &["cockpit", "deleted, or hidden", "/setup"]);
    fails(&mut stack.clock(DOCTOR), &["operator role has been deleted", "/setup"]);
}

#[test]
fn the_ledger_is_checked_without_being_made_or_mended() {
    let (stack, dir) = (without_model(), tempfile::tempdir().unwrap());
    let at = |line: &str, path: &str| {
        let mut command = stack.clock(line);
        command.env("ISOSCELES_LEDGER__DIR", dir.path().join(path));
        command
    };
    ends(&mut at(DOCTOR, "new/ledger"), 1, &["ok    ledger       none yet", "not done yet"]);
    assert!(!dir.path().join("new").exists());

    let segment = "000000000001.jsonl";
    let text = fs::read_to_string(stack.dir().join("ledger").join(segment)).unwrap();
    fs::write(dir.path().join(segment), text.replacen("setup", "setUp", 1)).unwrap();
    fails(&mut at(DOCTOR, "."), &["ledger line 1", "Restore the ledger"]);
    ends(&mut at("fastclock run", "."), 78, &["ledger line 1"]);
    fails(&mut at(DOCTOR, segment), &["cannot write in", "ledger.dir"]);
    ends(&mut at("fastclock run", segment), 78, &["cannot use the ledger"]);
    // The other one may stop, so a restart can mend this.
    ends(&mut stack.clock("fastclock run"), 1, &["another fastclock"]);
}

#[test]
fn the_invitations_ask_for_what_the_bots_work_with() {
    let model = literal_model();
    let stack = quick(&model).second_bot().start();
    let (guild, held) = (stack.guild(), stack.roles_named("Isosceles")[0]["permissions"].clone());
    let (bot, held) = (guild["bot"].as_str().unwrap(), held.as_str().unwrap());
    let link = ends(&mut stack.clock("fastclock invite"), 0, &[]);
    assert_eq!(link, format!("{INVITATION}{bot}&scope=bot%20applications.commands&permissions={held}\n"));
    ends(stack.clock(&format!("fastclock invite --id {bot}")).env_remove("DISCORD_TOKEN"), 0, &[&link]);
    ends(stack.clock("fastclock invite --second").env_remove("DISCORD_GATED_TOKEN"), 1, &["set DISCORD_GATED_TOKEN"]);

    let start = format!("{INVITATION}{}&scope=bot&permissions=", guild["second_bot"].as_str().unwrap());
    let link = ends(&mut stack.clock("fastclock invite --second"), 0, &[&start]);
    let (second, first) = (link[start.len()..].trim().parse::<u64>().unwrap(), held.parse::<u64>().unwrap());
    assert!(second & first == second && second != first);
    let allow =
        |bits| stack.edit("operator", json!({"edit": "edit_role", "role": "Isosceles Gate", "permissions": bits}));
    allow(second & !(1 << 28));
    fails(&mut stack.clock(DOCTOR), &["the second bot lacks Manage Roles"]);
    allow(second);
    ends(&mut stack.clock(DOCTOR), 0, &["the second bot has all that it needs"]);
    stack.say("operator", WING);
    stack.say("operator", "/undo");
    stack.click("operator", "Approve");
    assert!(stack.categories("Band").is_empty());
}
