//! `/healthz`, `/metrics`, the dashboard, JSON logs and SIGTERM.

use std::collections::BTreeSet;
use std::path::Path;

use isosceles_tests::model::{Model, PROMPT_TOKENS};
use serde_json::{Value, json};

use super::{Process, ends, json_lines};
use crate::{Builder, Stack, WING, assert_one_wing, assert_says, literal_model, quick};

fn observed(model: &Model) -> Builder {
    quick(model).env("ISOSCELES_HTTP__LISTEN", "127.0.0.1:0").env("ISOSCELES_LOG__FORMAT", "json")
}

fn address(stack: &Stack, part: &str) -> String {
    json_lines(&stack.log(part)).iter().rev().find_map(|line| line["address"].as_str()).unwrap().to_owned()
}

fn get(stack: &Stack, part: &str, path: &str) -> (u16, String) {
    let http: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let mut response = http.get(format!("http://{}/{path}", address(stack, part))).call().unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

/// Waits for `/healthz` to say this, and checks that `health` agrees.
#[track_caller]
fn becomes(stack: &Stack, part: &str, healthy: bool, says: &str) {
    let status = if healthy { 200 } else { 503 };
    stack.wait_for(says, || {
        Some(get(stack, part, "healthz")).is_some_and(|got| got.0 == status && got.1.contains(says))
    });
    let mut health = stack.clock(&format!("{part} health"));
    ends(health.env("ISOSCELES_HTTP__LISTEN", address(stack, part)), i32::from(!healthy), &[]);
}

#[test]
fn fastclock_is_healthy_with_its_gateway_and_ledger_whatever_the_slow_side_does() {
    let model = literal_model();
    let stack = observed(&model).unaudited().start();
    stack.kill("slowclock");
    stack.kill("nats");
    becomes(&stack, "fastclock", true, "no work queue");
    stack.post("gateway/conditions", json!({"close_code": 4000}));
    stack.drop_gateway(None, true);
    becomes(&stack, "fastclock", false, "0 of 1 shards");
    stack.post("gateway/conditions", json!({"heartbeat_ms": 1000}));
    becomes(&stack, "fastclock", true, "1 of 1 shards");
    stack.post("gateway/conditions", json!({"close_code": 4000}));
    stack.post("gateway/mute", json!({}));
    becomes(&stack, "fastclock", false, "0 of 1 shards");
    stack.post("gateway/conditions", json!({}));
    becomes(&stack, "fastclock", true, "1 of 1 shards");
    std::fs::remove_dir_all(stack.dir().join("ledger")).unwrap();
    stack.say("operator", WING);
    becomes(&stack, "fastclock", false, "a write failed");
}

#[test]
fn slowclock_is_healthy_with_nats_while_its_model_loads() {
    let model = literal_model();
    let stack = observed(&model).start();
    model.set_outage(Some(503));
    becomes(&stack, "slowclock", true, "still loading");
    stack.kill("nats");
    becomes(&stack, "slowclock", false, "not connected");

    let (listen, here) = ("ISOSCELES_HTTP__LISTEN", address(&stack, "slowclock"));
    ends(&mut stack.clock("slowclock health"), 1, &["http.listen names no port"]);
    ends(stack.clock("fastclock health").env(listen, &here), 1, &["it is slowclock that answers"]);
    ends(stack.clock("slowclock run").env(listen, &here), 1, &["cannot listen on", "its own http.listen"]);
    stack.freeze("slowclock");
    ends(stack.clock("slowclock health").env(listen, &here), 1, &["no health report", "timed out"]);
}

#[test]
fn metrics_count_what_happened_and_serve_all_that_the_dashboard_and_the_manual_name() {
    let model = literal_model();
    let stack = observed(&model).start();
    stack.say("operator", WING);
    stack.say("member", WING);
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let client = async_nats::connect(stack.status()["nats_url"].as_str().unwrap()).await.unwrap();
        client.publish("isosceles.result.1", "no protobuf".into()).await.unwrap();
        client.flush().await.unwrap();
    });
    let scrape = || get(&stack, "fastclock", "metrics").1 + &get(&stack, "slowclock", "metrics").1;
    for sample in [
        "directives_finished_total{outcome=\"ran\"} 2",
        "acknowledgement_seconds_count 3",
        "refusals_total{code=\"ROLE_GATE_DENIED\"} 1",
        "dropped_events_total{reason=\"unreadable_answer\"} 1",
        "open_requests{place=\"queue\"} 0",
        "workers 1",
        "gateway_shards_connected 1",
        "gateway_logins_left 999",
        "model_calls_total{outcome=\"proposal\"} 1",
        "model_call_seconds_count 1",
        &format!("model_tokens_total{{kind=\"prompt\"}} {PROMPT_TOKENS}"),
    ] {
        stack.wait_for(sample, || scrape().contains(&format!("isosceles_{sample}\n")));
    }

    let read = |path| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let dashboard: Value = serde_json::from_str(&read("../deploy/grafana/isosceles.json")).unwrap();
    let targets = dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| panel["targets"].as_array().unwrap());
    let queries = targets.map(|target| target["expr"].as_str().unwrap()).collect::<Vec<_>>().join(" ");
    let served = scrape();
    let samples = names(&served.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" "));
    assert_eq!(&names(&queries) - &samples, BTreeSet::new(), "asked for, but not served");
    let manual = read("../docs/operations.md");
    for family in served.lines().filter_map(|line| line.strip_prefix("# TYPE isosceles_")?.split(' ').next()) {
        assert_says(&queries, &[&format!("isosceles_{family}")]);
        assert_says(&manual, &[&format!("`{family}")]);
    }
}

fn names(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("isosceles_")).map(str::to_owned).collect()
}

#[test]
fn json_logs_follow_a_directive_through_both_clocks_and_stay_json_to_the_end() {
    let model = literal_model();
    let stack = observed(&model).start();
    stack.say("operator", WING);
    let directive = stack.events("requested")[0]["directive"].clone();
    assert!(directive.is_number());
    for (part, story) in [("fastclock", ["accepted", "finished"]), ("slowclock", ["asking the model", "answered"])] {
        let told = || json_lines(&stack.log(part)).into_iter().filter(|line| line["directive"] == directive);
        stack.wait_for(part, || told().map(|line| line["message"].clone()).eq(story));
    }
    let printed = ends(stack.clock("fastclock run").env("ISOSCELES_LOG__FORMAT", "json"), 1, &["another fastclock"]);
    assert_eq!(json_lines(&printed)[0]["level"], "ERROR");
}

#[test]
fn a_slowclock_that_is_told_to_stop_hands_its_request_to_another() {
    let (first, second) = (literal_model(), literal_model());
    let stack = quick(&first).start();
    first.hold();
    let id = stack.send("operator", WING);
    first.wait_until(|model| model.in_flight() == 1);
    let _other = Process::start(stack.clock("slowclock run").env("ISOSCELES_MODEL__URL", second.url()));
    assert_eq!(stack.terminate("slowclock"), Some(0));
    assert_says(&stack.log("slowclock"), &["handed back: stopping"]);
    stack.finish(&id);
    assert_eq!(second.calls().len(), 1);
    assert_one_wing(&stack);
}
