use super::*;

/// What is shown after each character.
fn shown(text: &str) -> Vec<String> {
    text.char_indices().map(|(at, c)| reply_so_far(&text[..at + c.len_utf8()])).collect()
}

#[test]
fn a_reply_only_grows_and_ends_whole() {
    let json = r#"{ "response_type": "converse", "sources": ["a.md"], "reply": "a\n\"\\ \ud83d\ude00\u00e9雑 1<2 }" }"#;
    let untyped = json.replace(r#""response_type": "converse","#, "");
    let bare = untyped.replace(r#""sources": ["a.md"],"#, "");
    for text in [json.to_owned(), untyped, bare, format!("```json\n{json}\n```"), format!("<think>{{</think> {json}")] {
        let shown = shown(&text);
        assert!(shown.windows(2).all(|pair| pair[1].starts_with(&pair[0])), "{shown:?}");
        assert_eq!(shown.last().unwrap(), "a\n\"\\ 😀é雑 1<2 }");
    }
}

#[test]
fn no_part_of_reasoning_or_of_its_tags_is_shown() {
    let reply = r"A<think>x<think>y</think>B\u003cthink>z</think>C<th<think></think>ink>z";
    let shown = shown(&format!(r#"{{"response_type":"converse","reply":"{reply}"}}"#));
    assert!(shown.iter().all(|text| "ABC".starts_with(text)) && shown.last().unwrap() == "ABC", "{shown:?}");
}

#[test]
fn a_lone_closing_tag_takes_all_before_it() {
    let text = r#"{"response_type":"converse","reply":"hm</think>Yes"}"#;
    assert_eq!(parse(text, &context()).unwrap().response_type, Some(ResponseType::Converse("Yes".into())));
}

#[test]
fn other_answers_are_not_shown() {
    for text in [PLAN, r#"{"response_type":"clarify","question":"Which?"}"#, r#"{"question":"Hi"}"#, "Hi"] {
        assert!(shown(text).iter().all(String::is_empty), "{text}");
    }
}
