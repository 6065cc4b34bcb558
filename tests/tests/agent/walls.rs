//! The walls between crates, on cargo's own graph of normal dependencies.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

const PROTO: &str = "isosceles-proto";
const SHARED: &str = "isosceles-shared";
const RUNTIME: &str = "isosceles-runtime";
const CORE: &str = "fastclock-core";
const CONTEXT: &str = "fastclock-context";
const LEDGER: &str = "fastclock-ledger";
const DISCORD: &str = "fastclock-discord";
const GATED: &str = "fastclock-gated";
const BLUEPRINT: &str = "fastclock-blueprint";
const TOOLS: &str = "fastclock-tools";
const NETWORK: &[&str] = &["tokio", "mio", "socket2", "hyper", "reqwest", "ureq", "curl", "async-nats", "rustls"];

/// A crate, the workspace crates that it may use, and prefixes of the outside crates that it must not reach.
/// The tests may use anything, and nothing may use them.
const WALLS: &[(&str, &[&str], &[&str])] = &[
    (PROTO, &[], NETWORK),
    (SHARED, &[PROTO], NETWORK),
    (RUNTIME, &[PROTO, SHARED], &[]),
    (CORE, &[PROTO, SHARED], NETWORK),
    (CONTEXT, &[PROTO, SHARED], NETWORK),
    (LEDGER, &[PROTO, SHARED], NETWORK),
    (BLUEPRINT, &[PROTO, SHARED], NETWORK),
    (DISCORD, &[PROTO, SHARED, CORE], &[]),
    (TOOLS, &[PROTO, SHARED, CORE], &["twilight"]),
    (GATED, &[PROTO, SHARED, CORE, DISCORD, TOOLS], &[]),
    ("fastclock", &[PROTO, SHARED, RUNTIME, CORE, CONTEXT, LEDGER, BLUEPRINT, DISCORD, TOOLS, GATED], &[]),
    ("slowclock", &[PROTO, SHARED, RUNTIME], &["twilight", "rmcp"]),
    ("isosceles-sandbox", &[PROTO, RUNTIME], &["twilight"]),
];
const TESTS: &str = "isosceles-tests";

#[derive(Clone, Default)]
struct Graph {
    members: BTreeSet<String>,
    uses: BTreeMap<String, BTreeSet<String>>,
}

impl Graph {
    fn of_workspace() -> Self {
        let arguments = ["metadata", "--format-version", "1", "--offline", "--filter-platform", "host-tuple"];
        let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();
        let packages = list(&metadata["packages"]);
        let name = |id: &Value| {
            packages.iter().find(|package| package["id"] == *id).unwrap()["name"].as_str().unwrap().to_owned()
        };

        let mut graph =
            Self { members: list(&metadata["workspace_members"]).iter().map(name).collect(), ..Self::default() };
        for node in list(&metadata["resolve"]["nodes"]) {
            let normal = |dep: &Value| list(&dep["dep_kinds"]).iter().any(|kind| kind["kind"].is_null());
            let used = list(&node["deps"]).into_iter().filter(normal).map(|dep| name(&dep["pkg"]));
            graph.uses.entry(name(&node["id"])).or_default().extend(used);
        }
        graph
    }

    fn with(&self, from: &str, to: &str) -> Self {
        let mut graph = self.clone();
        graph.uses.entry(from.to_owned()).or_default().insert(to.to_owned());
        graph
    }

    fn reached_by<'a>(&'a self, start: &'a str) -> BTreeSet<&'a str> {
        let (mut reached, mut next) = (BTreeSet::new(), vec![start]);
        while let Some(name) = next.pop() {
            next.extend(
                self.uses.get(name).into_iter().flatten().map(String::as_str).filter(|used| reached.insert(*used)),
            );
        }
        reached
    }

    fn breaches(&self) -> Vec<String> {
        let mut breaches = Vec::new();
        for member in self.members.iter().filter(|member| *member != TESTS) {
            let Some((_, allowed, barred)) = WALLS.iter().find(|(name, ..)| name == member) else {
                breaches.push(format!("{member} has no wall"));
                continue;
            };
            let inside = self.uses[member]
                .iter()
                .filter(|used| self.members.contains(*used) && !allowed.contains(&used.as_str()));
            breaches.extend(inside.map(|used| format!("{member} uses {used}")));
            let outside =
                self.reached_by(member).into_iter().filter(|used| barred.iter().any(|prefix| used.starts_with(prefix)));
            breaches.extend(outside.map(|used| format!("{member} reaches {used}")));
        }
        breaches
    }
}

#[test]
fn the_walls_hold_and_each_is_seen_to_fall() {
    let graph = Graph::of_workspace();
    assert_eq!(graph.breaches(), [""; 0]);
    assert!(graph.reached_by("fastclock").contains("twilight-gateway"), "the graph is not the real one");

    for (name, allowed, barred) in WALLS {
        for other in graph.members.iter().filter(|other| other != name && !allowed.contains(&other.as_str())) {
            assert!(graph.with(name, other).breaches().contains(&format!("{name} uses {other}")));
        }
        for outside in *barred {
            let indirectly = graph.with(name, "go-between").with("go-between", outside);
            assert!(indirectly.breaches().contains(&format!("{name} reaches {outside}")));
        }
    }
    let mut grown = graph;
    grown.members.insert("newcomer".to_owned());
    assert_eq!(grown.breaches(), ["newcomer has no wall"]);
}
