//! From text to the terms that are matched: without case, accents or simple endings.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A hash of a word's stem, so that no index keeps the words.
pub type Term = u64;

/// What a word is taken to be as long as, if its letters do not show that it is specific.
const LONG: usize = 6;

/// Gives each term, and the length of the word that it came from.
pub fn each(text: &str, mut give: impl FnMut(Term, usize)) {
    let mut stem = Vec::new();
    let is_gap = |c: char| !(c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c)));
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        if word.is_ascii() {
            spaced(word, &mut stem, &mut give);
            continue;
        }
        let plain: Vec<char> = word.nfkd().filter(|c| !is_accent(*c)).nfc().collect();
        for run in plain.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(run[0]) {
                unspaced(run, &mut give);
            } else {
                spaced(&String::from_iter(run), &mut stem, &mut give);
            }
        }
    }
}

/// Each term once, in a fixed order, with the length of its longest word.
pub fn distinct(text: &str) -> Vec<(Term, usize)> {
    let mut terms = Vec::new();
    each(text, |term, length| terms.push((term, length)));
    terms.sort_unstable_by(|a, b| b.cmp(a));
    terms.dedup_by_key(|(term, _)| *term);
    terms
}

/// `GitHub` gives `git`, `hub` and `github`.
fn spaced(word: &str, stem: &mut Vec<u8>, give: &mut impl FnMut(Term, usize)) {
    let mut one = |word: &str| {
        stem.clear();
        if word.is_ascii() {
            stem.extend(word.bytes().map(|byte| byte.to_ascii_lowercase()));
        } else {
            stem.extend(word.to_lowercase().replace('ß', "ss").replace('ı', "i").bytes());
        }
        cut_ending(stem);
        let length = word.chars().count();
        let is_code = length > 1 && word.bytes().any(|byte| byte.is_ascii_digit());
        give(hash(stem.iter().map(|byte| u32::from(*byte))), if is_code { LONG } else { length });
    };
    let (bytes, mut start) = (word.as_bytes(), 0);
    for at in (1..bytes.len()).filter(|at| bytes[*at].is_ascii_uppercase()) {
        let ends_acronym = matches!(bytes[at + 1..], [b'a'..=b'z', b'a'..=b'z', ..]);
        if !bytes[at - 1].is_ascii_uppercase() && bytes[at - 1].is_ascii() || ends_acronym {
            one(&word[start..at]);
            start = at;
        }
    }
    if start > 0 {
        one(&word[start..]);
    }
    one(word);
}

/// Where no blanks show the words, every pair of characters stands for one, and so does every ideograph.
fn unspaced(run: &[char], give: &mut impl FnMut(Term, usize)) {
    let mut one = |chars: &[char], length| give(hash(chars.iter().map(|c| u32::from(*c))), length);
    for c in run.iter().filter(|c| run.len() == 1 || is_ideograph(**c)) {
        one(&[*c], 3);
    }
    for pair in run.windows(2) {
        // Hiragana mostly spells grammar.
        one(pair, if pair.iter().any(|c| matches!(c, '\u{3040}'..='\u{309f}')) { 3 } else { LONG });
    }
}

/// The stem need not be a word, only the same for `release`, `releases`, `released` and `releasing`.
fn cut_ending(word: &mut Vec<u8>) {
    if matches!(word[..], [.., _, _, before, b's'] if before != b's' && before != b'u') {
        word.pop();
    }
    match word[..] {
        [.., _, _, _, b'i', b'n', b'g'] => word.truncate(word.len() - 3),
        [.., _, _, before, b'e', b'd'] if before != b'e' => word.truncate(word.len() - 2),
        [.., _, _, _, b'e'] => word.truncate(word.len() - 1),
        _ => {}
    }
    match &mut word[..] {
        [.., _, _, last @ b'y'] => *last = b'i',
        [.., _, _, before, last] if before == last && last.is_ascii_alphabetic() => word.truncate(word.len() - 1),
        _ => {}
    }
}

/// FNV-1a.
fn hash(units: impl Iterator<Item = u32>) -> Term {
    units.fold(0xcbf2_9ce4_8422_2325, |hash, unit| (hash ^ u64::from(unit)).wrapping_mul(0x100_0000_01b3))
}

/// Marks that writers often leave out. In other scripts a mark is part of the letter.
fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{fe00}'..='\u{fe0f}')
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// Thai, Lao, Burmese, Khmer, kana and ideographs, and Hangul, which joins particles to its words.
fn is_unspaced(c: char) -> bool {
    is_ideograph(c)
        || matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        || matches!(c, '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7a3}')
}
