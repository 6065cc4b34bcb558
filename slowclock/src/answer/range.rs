//! Ranges in names, written as in a shell: `week-{1..12}`, `{01..12}` to pad with zeros, or `{1..3,5}` with a gap.

const DIGITS_MAX: usize = 10;

/// The names that `name` stands for, one by one, so that a huge range costs only as much as is taken from it.
pub fn expand(name: &str) -> Box<dyn Iterator<Item = String> + '_> {
    let Some((before, runs, after)) = split(name) else { return Box::new(std::iter::once(name.to_owned())) };
    Box::new(runs.into_iter().flat_map(move |Run { from, to, width }| {
        let numbers = (0..=from.abs_diff(to)).map(move |step| if from <= to { from + step } else { from - step });
        numbers.map(move |number| format!("{before}{number:0width$}{after}"))
    }))
}

struct Run {
    from: u32,
    to: u32,
    width: usize,
}

fn split(name: &str) -> Option<(&str, Vec<Run>, &str)> {
    let (before, rest) = name.split_once('{')?;
    let (runs, after) = rest.split_once('}').filter(|(runs, _)| runs.contains([',', '.']))?;
    Some((before, runs.split(',').map(|it| run(it.trim())).collect::<Option<_>>()?, after))
}

fn run(text: &str) -> Option<Run> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let padded = [first, last].into_iter().filter(|end| end.starts_with('0'));
    let width = padded.map(str::len).max().unwrap_or(0).min(DIGITS_MAX);
    Some(Run { from: first.parse().ok()?, to: last.parse().ok()?, width })
}

#[cfg(test)]
mod tests {
    use super::expand;

    fn names(name: &str) -> Vec<String> {
        expand(name).collect()
    }

    #[test]
    fn ranges_count_up_or_down_and_keep_their_padding() {
        assert_eq!(names("week-{9..11}"), ["week-9", "week-10", "week-11"]);
        assert_eq!(names("Day {09..10} 🎉"), ["Day 09 🎉", "Day 10 🎉"]);
        assert_eq!(names("t-{2..0}"), ["t-2", "t-1", "t-0"]);
        assert_eq!(names("t-{1..2,4, 06..07}"), ["t-1", "t-2", "t-4", "t-06", "t-07"]);
    }

    #[test]
    fn other_braces_are_part_of_the_name() {
        for name in ["{code}", "{7}", "{1,a}", "{a..z}", "{1..}", "}1..2{", "{1..99999999999}"] {
            assert_eq!(names(name), [name]);
        }
    }
}
