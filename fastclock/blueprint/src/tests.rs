use isosceles_shared::blueprint::{Entry, Party};
use isosceles_shared::event::Setup;
use isosceles_shared::{Kind, Permissions, Rule, Subject, UserId, sample};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const YAML: &str = "\
roles:
  - Mods
  - name: Guests
    color: \"#e67e22\"
    permissions: [connect, Send Messages]
categories:
  - name: Staff
    private_to: Mods
    channels:
      - chat
      - name: Office
        kind: Voice
        overwrites:
          Guests: {allow: [view_channel]}
  - name: 2024
    channels: [no, 007]
";

const TEMPLATE: &str = r#"{"code": "x", "serialized_source_guild": {
  "roles": [
    {"id": 0, "name": "@everyone", "permissions": 1024, "color": 0, "hoist": false},
    {"id": 1, "name": "Low", "permissions": "0", "color": 0},
    {"id": 2, "name": "High \ud83d\udc51", "permissions": "8", "color": 255}
  ],
  "channels": [
    {"id": 5, "type": 2, "name": "Talk", "position": 1, "parent_id": 3, "topic": null, "permission_overwrites": []},
    {"id": "4", "type": 0, "name": "log", "position": 0, "parent_id": "3", "topic": "a\/b", "rate_limit_per_user": 5,
     "permission_overwrites": [{"id": 0, "type": 0, "allow": "0", "deny": 1024}, {"id": 2, "type": "role", "allow": 1024, "deny": 0}]},
    {"id": 3, "type": 4, "name": "Staff", "position": 0, "parent_id": null}
  ]
}}"#;

fn pasted(text: &str) -> Blueprint {
    read("", text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn error(text: &str) -> String {
    read("", text.as_bytes()).map(|blueprint| write(&blueprint)).expect_err(text).to_string()
}

/// `loose, Category[a, b:Voice]`.
fn shape(text: &str) -> String {
    fn list(entries: &[Entry]) -> Vec<String> {
        let one =
            |entry: &Entry| format!("{}{}", entry.name, entry.kind.map_or(String::new(), |kind| format!(":{kind:?}")));
        entries.iter().map(one).collect()
    }
    let blueprint = pasted(text);
    let categories = blueprint.categories.iter().map(|one| format!("{}[{}]", one.name, list(&one.channels).join(", ")));
    list(&blueprint.channels).into_iter().chain(categories).collect::<Vec<_>>().join(", ")
}

#[test]
fn yaml_has_short_forms() {
    assert_eq!(shape(YAML), "Staff[chat, Office:Voice], 2024[no, 007]");
    let blueprint = pasted(YAML);
    assert_eq!(blueprint.roles[1].color, Some(0xe67e22));
    assert_eq!(blueprint.roles[1].permissions, Some(Permissions::CONNECT | Permissions::SEND_MESSAGES));
    assert_eq!(blueprint.categories[0].private_to, Some(vec![Party::Listed(0)]));
    let sees = Rule::default().allowing(Permissions::VIEW_CHANNEL);
    assert_eq!(blueprint.categories[0].channels[1].overwrites, Some(vec![(Party::Listed(1), sees)]));
}

#[test]
fn a_template_loses_its_placeholders_and_keeps_its_order() {
    assert_eq!(shape(&format!("// Ours\n{TEMPLATE}")), "Staff[log:Text, Talk:Voice]");
    let (blueprint, view) = (pasted(TEMPLATE), Permissions::VIEW_CHANNEL);
    assert_eq!(blueprint.roles.iter().map(|role| &role.name).collect::<Vec<_>>(), ["High 👑", "Low"]);
    assert_eq!(blueprint.everyone, Some(view));
    let rules =
        vec![(Party::Everyone, Rule::default().denying(view)), (Party::Listed(0), Rule::default().allowing(view))];
    let log = Entry {
        kind: Some(Kind::Text),
        topic: Some("a/b".into()),
        slowmode: Some(5),
        overwrites: Some(rules),
        ..Entry::named("log")
    };
    assert_eq!(blueprint.categories[0].channels[0], log);
}

#[test]
fn outlines_of_every_style_say_the_same() {
    for text in [
        "INFO\n  rules\n  news\nChat Room\n  Couch (voice)",
        "- INFO\n  - rules\n  - news\n- Chat Room\n  - Couch (voice channel)",
        "INFO\n* #rules\n* #news\n\n---\nChat Room\n• Couch [VC]",
        "9. INFO\n   a. rules\n   b. news\n10. Chat Room\n    10.1. Couch (voice)",
        "# Our server\n## INFO\nrules\nnews\n## Chat Room\n- Couch (voice)",
        "**INFO**\n- `#rules`\n- # news\n**Chat Room:**\n- Couch (voice)",
        "INFO\n#rules\n#news\nChat Room\nCouch (voice)",
        "can you build this\n```\nINFO\n├── rules\n└── news\nChat Room\n└── Couch (voice)```\nthanks",
        "Our server\n├─ INFO/\n│\u{a0}\u{a0}├─ #rules\n│  └─ #news\n│\n└─ Chat Room\n   └─ Couch (voice)",
        ".\n|-- INFO\n|   |-- rules\n|   `-- news\n`-- Chat Room\n    `-- Couch (voice)",
    ] {
        assert_eq!(shape(text), "INFO[rules, news], Chat Room[Couch:Voice]", "{text}");
    }
    assert_eq!(
        shape("welcome\n━━ Q&A (live) ━━\n  💬┃general\n  #1 Fans (voice)\nEmpty\n#last"),
        "welcome, last, ━━ Q&A (live) ━━[💬┃general, #1 Fans:Voice], Empty[]"
    );
}

#[test]
fn an_outlines_notes_are_not_part_of_a_name() {
    let blueprint =
        pasted("Club\n- #routes - maps: all\n- Den - 2 (voice, private to A, B; slowmode 5 s)\nRoles: A, @B");
    let [routes, den] = &blueprint.categories[0].channels[..] else { panic!("{blueprint:?}") };
    assert_eq!((&*routes.name, routes.topic.as_deref()), ("routes", Some("maps: all")));
    assert_eq!((&*den.name, den.slowmode, den.private_to.as_ref().map(Vec::len)), ("Den - 2", Some(5), Some(2)));
    assert_eq!(blueprint.roles[1].name, "B");
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for text in [YAML, TEMPLATE, "INFO\n    règles\n    Couch (voice)\n"] {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let forms = [
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            text.replace('\n', " \n\n"),
            text.replace("    ", "\t"),
            text.replace("  ", "\u{a0}\u{a0}")
                .replace("e: ", "e:\u{a0}")
                .replace("- ", "-\u{a0}")
                .replace("h (", "h\u{a0}("),
            text.replace("\n  ", "\n\t").replace("\t  ", "\t\t").replace("\t  ", "\t\t"),
            format!("Here:\n```yaml\n{text}\n```\n"),
        ];
        for bytes in forms.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(read("", &bytes), Ok(pasted(text)), "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_role_that_an_outline_names_twice_is_one_role() {
    assert_eq!(pasted("Roles: Mods, Guests\nRoles: Mods\n#a"), pasted("Roles: Mods, Guests\n#a"));
}

#[test]
fn an_error_gives_line_and_cause() {
    let broken = |from, to| YAML.replace(from, to);
    for (text, start) in [
        (broken("private_to", "privat_to"), "Line 8: unknown field `privat_to`"),
        (format!("```\n\n{}```", broken("kind: Voice", "kind: vioce")), "Line 14: \"vioce\" is not a kind"),
        (broken("\"#e67e22\"", "#e67e22"), "Line 4: a value is missing"),
        (broken("- chat", "- #chat"), "Line 10: a value is missing"),
        (broken("private_to: Mods", "private_to:"), "Line 8: "),
        (broken("connect", "conect"), "Line 5: Discord has no permission named \"conect\""),
        (broken("- chat", "- {name: a, id: 5}\n      - {name: b, id: 5}"), "Line 11: this has the same id as line 10"),
        (broken("- chat", "- {name: a, id: 0}"), "Line 10: \"0\" is not a Discord id"),
        (broken("- chat", "- {name: a, channels: [b]}"), "Line 10: \"a\" is a category among channels"),
        (broken("name: Guests", "name: Mods"), "Line 7: several roles are named \"Mods\""),
        (broken("- chat", "- name:chat"), "Line 10: a space is missing"),
        ("catagories:\n  - Staff".into(), "Line 1: unknown field `catagories`"),
        ("{\n\"roles\": [\"a\"\n\"b\"]}".into(), "Line 3: "),
        (TEMPLATE.replace("\"parent_id\": 3", "\"parent_id\": 9"), "Line 8: \"Talk\" is in a category that"),
        ("A\n  b\n    c\nD\n  e".into(), "Line 3: \"c\" is under \"b\""),
        ("My plan\n\nINFO\n  rules".into(), "Line 1: \"My plan\" has nothing under it"),
        ("1. #wins -> Company\n2. #news -> Company".into(), "Line 1: "),
        (" \n```\n```".into(), "The file lists no role"),
        ("roles: []".into(), "The file lists no role"),
    ] {
        assert!(error(&text).starts_with(start), "{}\n{text}", error(&text));
    }
    assert_eq!(read("", b"INFO\n  r\xe8gles"), Err(BlueprintError::NotText(2)));
}

#[test]
fn no_part_of_a_layout_passes_for_an_outline() {
    for text in [YAML, TEMPLATE] {
        let cuts = (10..text.len() - 100).flat_map(|cut| [&text[..cut], &text[cut..]]);
        cuts.for_each(|part| assert!(!read("", part.as_bytes()).is_ok_and(|read| read.outline), "{part}"));
    }
}

#[test]
fn flattened_text_is_sent_to_the_paste_box() {
    for text in
        [YAML, "INFO\n  rules", "INFO\n- rules\n- news", "```\nINFO\n├── rules\n```", "INFO\n#rules", "1. a\n2. b"]
    {
        assert_eq!(read("", text.replace('\n', " ").as_bytes()), Err(BlueprintError::Flattened), "{text}");
    }
    assert_eq!(shape("#routes - GPX files"), "routes");
    assert_eq!(pasted(&TEMPLATE.replace('\n', " ")), pasted(TEMPLATE));
}

#[test]
fn what_no_server_could_need_is_refused() {
    assert_eq!(read("", &vec![b'a'; SIZE_MAX + 1]), Err(BlueprintError::TooLarge));
    assert!(error(&"a\n".repeat(501)).contains("501 channels"));
    assert!(error(&format!("roles:\n{}", "- a\n".repeat(251))).contains("251 roles"));
    assert!(error(&format!("name: {}{}", "[".repeat(100_000), "]".repeat(100_000))).contains("nested"));
    assert!(error(&format!("name: {}{}", "[".repeat(20), "]".repeat(20))).contains("nested"));
    let levels = (1..12).map(|level| format!("  - &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
    assert!(error(&format!("name:\n  - &a0 [x]\n{}", levels.collect::<String>())).contains("aliases"));
}

#[test]
fn an_export_leaves_out_what_is_not_the_owners_to_edit() {
    let mut server = sample::server();
    let setup = Setup { role: server.add_role("Crew"), cockpit: server.add("bridge", Kind::Text, None) };
    let (vault, office) = (server.add("vault", Kind::Text, None), server.add("office", Kind::Text, None));
    server.restrict(vault, &[], false);
    server.restrict(office, &[setup.role], true);
    let text = export(&server, Some(setup));
    assert!(
        text.contains("1 channel that the bot cannot see") && text.contains("Crew (id 102): {allow: [view_channel]}")
    );
    assert!(["bridge", "vault", "name: Crew", "Isosceles", "member"].iter().all(|word| !text.contains(word)), "{text}");
}

fn names() -> impl Strategy<Value = String> {
    let awkward =
        ["yes", "123", "#x", "a: b", "null", "~", "1e3", "<<", "@everyone", "@x", "member 5", "A (id 102)", "- a"];
    prop_oneof![
        prop::sample::select(awkward.to_vec()).prop_map(String::from),
        "[ -~]{1,6}",
        "\\PC{1,6}",
        "[ab\\n\\t `]{1,9}"
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(500) })]

    #[test]
    fn any_name_survives_an_export(names in [names(), names(), names(), names()], bits: u64) {
        let mut server = sample::server();
        let roles = [server.add_role(&names[0]), server.add_role(&names[1])];
        let category = server.add(&names[2], Kind::Category, None);
        let channel = server.add(&names[3], Kind::Text, Some(category));
        server.restrict(channel, &roles, true);
        let channel = server.channels.get_mut(&channel).unwrap();
        channel.topic = Some(names.concat());
        channel.overwrites.set(Subject::Member(UserId(5)), Rule::default().allowing(Permissions::from_bits_retain(bits)));
        server.name = names[0].clone();
        let text = export(&server, None);
        prop_assert_eq!(read(&server.name, text.as_bytes()), Ok(of_server(&server, None)), "{}", text);
    }

    #[test]
    fn nothing_makes_it_panic(text in "([-#*`(){}\\[\\]:│├ \\t\\n.1aé]|name|channels|voice|```){0,30}") {
        if let Ok(blueprint) = read("", text.as_bytes()) {
            prop_assert_eq!(pasted(&write(&blueprint)).entries().count(), blueprint.entries().count());
        }
    }
}
