//! Notices a model that writes the same entries of a list again and again. Left alone, it goes on to its length limit.

/// In bytes. A few steps can repeat as one.
const PERIODS: std::ops::RangeInclusive<usize> = 4..=1000;
const COPIES: usize = 3;

pub fn is_circling(json: &str) -> bool {
    let repeats = |period: usize| {
        let Some(start) = json.len().checked_sub(period * COPIES) else { return false };
        let tail = &json.as_bytes()[start..];
        tail[period..] == tail[..tail.len() - period] && parts_entries(tail)
    };
    PERIODS.into_iter().any(repeats)
}

/// Within a string, a quotation mark has a backslash before it. So prose may repeat itself.
fn parts_entries(json: &[u8]) -> bool {
    let dense: Vec<_> = json.iter().filter(|byte| !byte.is_ascii_whitespace()).collect();
    dense.windows(3).any(|bytes| matches!(bytes, [b'"' | b'}', b',', b'"' | b'{']))
}

#[cfg(test)]
mod tests {
    use super::is_circling;

    fn is_stopped(json: &str) -> bool {
        json.char_indices().any(|(end, _)| is_circling(&json[..end]))
    }

    #[test]
    fn entries_that_come_three_times_over_are_circling_and_prose_is_not() {
        for entries in [r#"{"delete":"Squad"},"#, r#""a","雑談","#, "{\"role\": \"A\"},\n  {\"role\": \"B\"},\n  "] {
            let plan = |times| format!(r#"{{"steps":[{}{{"role":"Last"}}]}}"#, entries.repeat(times));
            assert_eq!([is_stopped(&plan(2)), is_stopped(&plan(3))], [false, true], "{entries}");
        }
        let song = serde_json::json!({"steps": [{"post": "choir", "text": r#""la", "la","la", "#.repeat(9)}]});
        assert!(!is_stopped(&song.to_string()));
    }
}
