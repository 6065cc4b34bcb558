//! A category's name as a key, and the other short forms.

use super::steps::actions;
use super::*;

#[test]
fn a_short_form_means_the_same_as_its_long_one() {
    let long = |name: &str, channels: Value| json!({"category": name, "channels": channels});
    let red = json!({"role": "R", "color": "#ff0000"});
    let mods = json!([{"role": "Mods"}]);
    for (short, spelled_out) in [
        (
            json!([{"A": ["#a", "B (voice)"], "C": []}]),
            json!([long("A", json!(["a", "B (voice)"])), long("C", json!([]))]),
        ),
        (json!([{"town": ["a"]}]), json!([{"in": "town", "channels": ["a"]}])),
        (json!([{"Town": []}]), json!([long("Town", json!([]))])),
        (json!([{"#1 Fans": ["a"]}]), json!([long("#1 Fans", json!(["a"]))])),
        (json!([{"Roles": ["a"]}]), json!([long("Roles", json!(["a"]))])),
        (
            json!([{"Categories": ["A", "B"], "A": ["a"], "B": []}]),
            json!([long("A", json!(["a"])), long("B", json!([]))]),
        ),
        (json!([{"categories": ["A"], "channels": ["a"]}]), json!([long("A", json!(["a"]))])),
        (json!([{"A": [], "roles": ["R"]}, red]), json!([red, long("A", json!([]))])),
        (json!([{"A": ["a"], "B (voice)": []}]), json!([long("A", json!(["a", "B (voice)"]))])),
        (json!([{"B (voice)": []}]), json!([{"in": null, "channels": ["B (voice)"]}])),
        (json!([{"#a": []}]), json!([{"in": null, "channels": ["a"]}])),
        (json!([{"roles": ["A", "B"]}]), json!([{"role": "A"}, {"role": "B"}])),
        (
            json!([{"A": ["a"], "B": ["b"], "private": ["Mods"], "C": ["c"], "roles": ["Mods"]}]),
            json!([{"role": "Mods"}, long("A", json!(["a"])), {"category": "B", "channels": ["b"], "private": mods}, long("C", json!(["c"]))]),
        ),
        (json!([{"Town": ["a"], "private": mods}]), json!([{"category": "Town", "channels": ["a"], "private": mods}])),
        (
            json!([{"channels": ["a"], "private": mods}]),
            json!([{"in": null, "channels": [{"name": "a", "private": mods}]}]),
        ),
        (
            json!([{"reorder": "Town", "last": ["news"]}]),
            json!([{"reorder": "channels", "in": "Town", "last": ["news"]}]),
        ),
    ] {
        assert_eq!(actions(short.clone()), actions(spelled_out), "{short}");
    }
}

#[test]
fn a_step_gone_wrong_is_no_category() {
    for step in [
        r#"{"delete":["a"],"Band":["b"]}"#,
        r#"{"Band":["a"],"voice":["Jam"]}"#,
        r#"{"Band":[],"channels":["a"]}"#,
        r##"{"#rules":["a"]}"##,
        r#"{"private":["Mods"],"Band":["a"]}"#,
        r#"{"Band":[{"role":"Mods"}]}"#,
        r#"{"":["a"]}"#,
        r#"{"reorder":"A","in":"B","alphabetical":true}"#,
        "{}",
    ] {
        assert_eq!(failure_of(&format!("[{step}]")), FailureKind::OffSchema, "{step}");
    }
}

#[test]
fn nothing_is_lost_to_a_key_that_comes_twice() {
    assert_eq!(outline(r#"[{"A":["a"],"B":["b"],"A":["c"]}]"#), outline(r#"[{"A":["a","c"],"B":["b"]}]"#));
    for step in [
        r#"{"delete":"a","delete":"b"}"#,
        r#"{"A":["a"],"private":["X"],"B":["b"],"private":["Y"]}"#,
        r#"{"A":["a"],"B":["b"],"A":["c"],"private":["X"]}"#,
    ] {
        let failure = parse(&format!("[{step}]"), &context()).expect_err(step);
        assert!(failure.detail.contains("one key twice"), "{failure:?}");
    }
}

#[test]
fn a_new_task_may_be_just_its_title() {
    let chat = Context { surface: isosceles_proto::Surface::Chat.into(), ..context() };
    let (short, long) = (r#"{"add":["Oil the gate"]}"#, r#"{"changes":[{"new":"Oil the gate"}]}"#);
    assert_eq!(parse(short, &chat).unwrap(), parse(long, &chat).unwrap());
    assert_eq!(parse(r#"{"changes":[" "]}"#, &chat).unwrap_err().kind(), FailureKind::Empty);
}

#[test]
fn names_that_differ_in_decoration_are_two_things() {
    let lines = outline(r#"[{"Hq":[],"private":["Team"]},{"Yard":[],"roles":["🔴 Team","Team"]}]"#);
    assert_eq!(lines, ["role 🔴 Team", "role Team", "category Hq for [$1] like []", "category Yard"]);
    let Kind::CreateChannel(last) = actions(json!([{"📦 Town": ["a"], "Town": ["b"]}])).pop().unwrap() else {
        panic!()
    };
    assert_eq!(last.parent, Some(Parent::Category(super::super::refer::existing("Town"))));
}

#[test]
fn viewers_under_another_key_are_not_made_channels() {
    let is_read = |key: &str| {
        let answer = json!([{"roles": ["Mods"]}, {"Band": ["a"], key: ["Mods"]}]).to_string();
        parse(&answer, &Context { text: "a private Band, and Teams".into(), ..context() }).is_ok()
    };
    assert_eq!(["Private", "viewers", "Teams"].map(is_read), [false, false, true]);
}
