//! The documents and the ecosystem map, from files to answers.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use isosceles_proto::Document;
use tempfile::{TempDir, tempdir};

use crate::document::parse;
use crate::{Ecosystem, Indexer, Sources, rank};

fn write(dir: &Path, path: &str, text: impl AsRef<[u8]>) {
    let path = dir.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = tempdir().unwrap();
    files.iter().for_each(|(path, text)| write(dir.path(), path, text));
    dir
}

fn read(dir: &TempDir) -> Sources {
    Sources::read(Some(dir.path()), None)
}

fn handles(documents: Vec<Document>) -> Vec<String> {
    documents.into_iter().map(|document| document.handle).collect()
}

fn example() -> Sources {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/context");
    Sources::read(Some(&dir.join("documents")), Some(&dir.join("ecosystem.toml")))
}

#[test]
fn the_example_answers_questions_and_not_small_talk() {
    let sources = example();
    assert_eq!(sources.status(), ["Documents: 5 indexed, 3 public", "Ecosystem: 5 listed, 3 public"]);
    let library = &sources.library;
    let found = &library.search("does it work with a gamepad on my laptop?", true, 3)[0];
    assert_eq!((found.title.as_str(), found.date.as_str()), ("First open playtest", "2027-01-01"));
    assert!(found.passage.starts_with("# Known problems"), "{found:?}");
    assert_eq!(handles(library.search("oil", true, 3)), ["devlogs/2026-12-04-lantern.md"]);
    assert_eq!(handles(library.search("how many keys do we have", false, 1)), ["methodology/playtests.md"]);
    assert_eq!(library.search("the newest devlog", true, 9).len(), 3);
    assert_eq!(handles(library.search("how long does the budget last", false, 1)), ["methodology/scope.md"]);
    assert_eq!(handles(library.newest(false, 2)), ["devlogs/2027-01-01-playtest.md", "devlogs/2026-12-18-tides.md"]);
    for query in ["", "the", "how are you?", "what is the capital of France", "is it on or not"] {
        assert_eq!(library.search(query, true, 3), [], "{query}");
        assert_eq!(library.search(query, false, 3), [], "{query}");
    }
    assert_eq!(Sources::read(None, None).status(), [""; 0]);
}

#[test]
fn a_long_word_that_most_documents_use_does_not_count() {
    let dir = folder(&[("odd.md", "nevertheless walrus")]);
    (0..20).for_each(|number| write(dir.path(), &format!("{number}.md"), "nevertheless"));
    assert_eq!(read(&dir).library.search("nevertheless", false, 3), []);
    assert_eq!(handles(read(&dir).library.search("nevertheless walrus", false, 3)), ["odd.md"]);
}

#[test]
fn private_documents_have_no_influence_in_public() {
    let dir = folder(&[("public/a.md", "walrus"), ("public/b.md", "one narwhal"), ("public/c.md", "puffin")]);
    let answers = || {
        let library = read(&dir).library;
        (library.search("walrus narwhal secret", true, 9), library.newest(true, 9))
    };
    let before = answers();
    assert_eq!(handles(before.0.clone()), ["public/a.md", "public/b.md"]);
    (10..28).for_each(|day| write(dir.path(), &format!("2027-01-{day}.md"), "walrus secret"));
    assert_eq!(answers(), before);
}

#[test]
fn anything_doubtful_is_private() {
    for (path, text, public) in [
        ("a.md", "---\npublic: true\n---\nx", true),
        ("a.md", "\n--- \nPublic: \"True\"\ntags: [a, 1]\n---\nx", true),
        ("public/a.md", "x", true),
        ("public/a.md", "---\n---\nx", true),
        ("a.md", "x", false),
        ("notes/public/a.md", "x", false),
        ("publications/a.md", "x", false),
        ("a.md", "public: true\nx", false),
        ("a.md", "---\npublic: false\npublic: true\n---\nx", false),
        ("public/a.md", "---\npublic: false\n---\nx", false),
        ("public/a.md", "---\nPUBLIC: no\n---\nx", false),
        ("public/a.md", "---\npublic:\n---\nx", false),
        ("public/a.md", "---\npublic:false\n---\nx", false),
        ("public/a.md", "---\ndraft: true\n---\nx", false),
        ("public/a.md", "---\ntitle: a: b\n---\nx", false),
        ("public/a.md", "---\ntitle: a\nx", false),
        ("public/a.md", "+++\npublic = false\n+++\nx", false),
    ] {
        assert_eq!(parse(path, text).public, public, "{path} {text:?}");
    }
    let remark = parse("a.md", "---\npublic: true\ntitle: a: b\n---\nx").remark.unwrap().to_string();
    assert!(remark.contains("line 3"), "{remark}");
}

#[test]
fn the_title_date_and_summary_are_found_without_front_matter() {
    for (path, text, expected) in [
        ("a.md", "---\ntitle: 1.10\ndate: 2027-01-02T10:00:00Z\n---\nOne.", "1.10|2027-01-02|One."),
        ("a.md", "# Tides\n**Date:** Jan 2nd, 2027\n\nOne\ntwo.\n\nThree.", "Tides|2027-01-02|One two."),
        ("a.md", "Tides\n=====\nDate: 2 January 2027\nOne.", "Tides|2027-01-02|One."),
        ("x/log_20270102.txt", "```\n# code\n```\n\nOne.", "log_20270102|2027-01-02|One."),
        ("a.md", "Date: 01/02/2027\n\nOne.", "a||One."),
    ] {
        let head = parse(path, text).head;
        let date = head.date.map(|date| date.to_string()).unwrap_or_default();
        assert_eq!(format!("{}|{date}|{}", head.title, head.summary), expected);
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "---\ndate: 2027-01-02\npublic: true\n---\n# Café\n\nOne two.\n";
    let newest = |bytes: &[u8]| {
        let dir = tempdir().unwrap();
        write(dir.path(), "a.md", bytes);
        read(&dir).library.newest(true, 1)
    };
    assert_eq!(newest(clean.as_bytes())[0].title, "Café");
    let pasted = format!("\u{feff}{clean}").replace('\n', "\r\n").replace(' ', "\u{a0}").replace('é', "e\u{301}");
    assert_eq!(newest(pasted.as_bytes()), newest(clean.as_bytes()));
    assert_eq!(newest(&pasted.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), newest(clean.as_bytes()));
}

#[test]
fn passages_are_short_and_lose_nothing() {
    let text = ["A short sentence. ".repeat(900), "語".repeat(2000), "The walrus sleeps.".to_owned()].join("\n\n");
    let passages = parse("a.md", &text).passages;
    assert!(passages.iter().all(|passage| passage.chars().count() <= 700));
    assert_eq!(passages.concat().replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
    let found = read(&folder(&[("a.md", &text)])).library.search("walrus", false, 1);
    assert!(found[0].passage.ends_with("The walrus sleeps."));
}

#[test]
fn words_match_however_they_are_written() {
    for (query, text) in [
        ("commits", "git.list_commit"),
        ("committed", "getCommits"),
        ("github", "GitHub"),
        ("server", "HTTPServer"),
        ("stories", "story"),
        ("releasing", "releases"),
        ("CAFE", "cafe\u{301}s"),
        ("Straße", "STRASSE"),
        ("潮汐", "今週は潮汐を追加した"),
        ("게임", "게임을"),
    ] {
        assert_eq!(rank(query, ["something else", text]), [1], "{query}");
    }
    assert_eq!(rank("list issues", ["list_files", "other", "list_issues", "list_tags"]), [2, 0, 3]);
}

#[test]
fn the_index_follows_the_folder() {
    let dir = tempdir().unwrap();
    let root = dir.path().join("documents");
    let mut indexer = Indexer::new(Some(&root), None);
    assert_eq!(indexer.sources().status(), ["Documents: still indexing"]);
    assert!(indexer.refresh() && indexer.sources().status()[0].contains("cannot read"));
    assert!(!indexer.refresh());
    let mut public = |query| {
        assert!(indexer.refresh());
        handles(indexer.sources().library.search(query, true, 9))
    };
    write(&root, "public/a.md", "walrus");
    write(&root, "public/b.md", "narwhal");
    assert_eq!(public("walrus"), ["public/a.md"]);
    write(&root, "public/a.md", "a puffin");
    assert_eq!(public("walrus narwhal"), ["public/b.md"]);
    fs::rename(root.join("public/b.md"), root.join("public/c.md")).unwrap();
    assert_eq!(public("narwhal"), ["public/c.md"]);
    write(&root, "public/c.md", "---\npublic: false\n---\nnarwhal");
    assert_eq!(public("narwhal puffin"), ["public/a.md"]);
    fs::remove_dir_all(&root).unwrap();
    assert_eq!(public("puffin"), [""; 0]);
    write(&root, "public/d.md", "puffin");
    assert_eq!(public("puffin"), ["public/d.md"]);
}

#[test]
fn what_is_not_a_document_is_skipped() {
    let outside = folder(&[("secret.md", "x")]);
    let dir = folder(&[("a.MD", "x"), (".git/b.md", "x"), ("~$a.md", "x"), ("a.md~", "x"), ("#a.md#", "x")]);
    symlink(outside.path().join("secret.md"), dir.path().join("out.md")).unwrap();
    symlink(dir.path(), dir.path().join("public")).unwrap();
    write(dir.path(), "big.txt", "x".repeat(512 * 1024 + 1));
    write(dir.path(), "latin.txt", b"caf\xe9");
    let expected = [
        "Documents: 1 indexed, 0 public",
        "Documents: latin.txt is skipped: it is not UTF-8 text. Save it as UTF-8",
        "Documents: big.txt is skipped: it is over 512 KiB. Split it",
        "Documents: out.md is skipped: it is a link that leads out of the folder. Copy it in",
    ];
    assert_eq!(read(&dir).status(), expected);

    for number in 0..257 {
        fs::File::create(dir.path().join(format!("{number}.txt"))).unwrap().set_len(512 * 1024).unwrap();
    }
    let listing = crate::folder::list(dir.path()).unwrap();
    assert_eq!((listing.files.len(), listing.full), (256, true));
}

#[test]
fn the_map_ranks_its_entries_and_keeps_private_names_out_of_public_lines() {
    let map = example().ecosystem;
    let public = map.relevant("where do I report a bug", true, 9);
    assert!(public.len() == 3 && public[0].starts_with("Link Bug tracker"), "{public:?}");
    assert!(public.concat().contains("built with Tidepool") && !public.concat().contains("Ferry"));
    assert!(map.relevant("", false, 1)[0].contains("tested by Night Ferry"));
    let error = Ecosystem::parse("\n[[link]]\nname = 'a'\nrelations.uses = ['b']").err().unwrap().to_string();
    assert_eq!(error, "line 3 (name = 'a'): this entry has a relation to `b`, but no entry has that name");
}

#[test]
fn a_broken_map_is_dropped_and_explained() {
    let dir = folder(&[("map.toml", "\u{feff}[[link]]\r\nname = 'a'\r\npublic = true\r\n")]);
    let mut indexer = Indexer::new(None, Some(&dir.path().join("map.toml")));
    assert!(indexer.refresh());
    assert_eq!(indexer.sources().ecosystem.relevant("", true, 9), ["Link a"]);
    write(dir.path(), "map.toml", "[[link]]\nname = 'a'\npubilc = false\n");
    assert!(indexer.refresh());
    assert_eq!(indexer.sources().ecosystem.relevant("", true, 9), [""; 0]);
    assert!(indexer.sources().status()[0].contains("line 3 (pubilc = false): unknown field `pubilc`"));
}
