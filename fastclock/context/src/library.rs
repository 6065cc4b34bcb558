//! The index of the documents. Public and private ones lie on shelves that share nothing, not even counts.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use isosceles_proto::Document;

use crate::document::{Head, Parsed, without_ending};
use crate::passages::Packed;
use crate::rank::{mentions, rarity};
use crate::terms::{self, Term};

/// Stands for the path and the title in place of a passage.
const NAME: u16 = u16::MAX;
/// A word in the path or the title counts as so many passages.
const NAME_MENTIONS: usize = 4;
/// A word that is likelier than this to turn up in any document says nothing about one.
const COMMON: f32 = 0.25;
/// The guess from a word's length weighs as much as so many documents.
const GUESS_WEIGHT: f32 = 8.0;
/// A document is relevant if it holds this share of a query's surprise, or the surprise of one rare word.
const SHARE_NEEDED: f32 = 0.25;
const SURPRISE_ENOUGH: f32 = 2.15;
/// Only a query's rarest words are looked up, which bounds the time.
const WORDS_USED: usize = 24;

#[derive(Clone, Default)]
pub struct Library {
    /// The public one, then the private one.
    shelves: [Arc<Shelf>; 2],
}

#[derive(Default)]
struct Shelf {
    entries: Vec<Arc<Entry>>,
    /// Newest first.
    dated: Vec<Arc<Entry>>,
    /// The length of each entry.
    lengths: Vec<u16>,
    words: HashMap<Term, Word>,
}

struct Entry {
    head: Head,
    passages: Packed,
}

#[derive(Default)]
struct Word {
    /// Sorted.
    places: Vec<Place>,
    holders: u16,
    /// How many of the holders have it in their name.
    named: u16,
}

#[derive(Clone, Copy, PartialEq)]
struct Place {
    entry: u16,
    passage: u16,
}

/// A word of the query that some document holds.
struct Clue<'a> {
    /// For each shelf.
    places: [&'a [Place]; 2],
    rarity: f32,
    /// Zero where the word is too common to count.
    surprise_in_text: f32,
    surprise_in_name: f32,
}

struct Hit<'a> {
    score: f32,
    shelf: usize,
    id: u16,
    entry: &'a Entry,
}

impl Library {
    /// The best passage of each of the best documents. Empty when only common words match.
    pub fn search(&self, query: &str, public_only: bool, most: usize) -> Vec<Document> {
        let shelves = self.shelves(public_only);
        let all = self.count(public_only);
        if all == 0 {
            return Vec::new();
        }
        let (clues, needed) = clues(query, shelves, all);
        let lengths = shelves.iter().flat_map(|shelf| &shelf.lengths);
        let average = lengths.map(|length| u32::from(*length)).sum::<u32>() as f32 / all as f32;

        let mut hits = Vec::new();
        for (at, shelf) in shelves.iter().enumerate() {
            let mut sums = vec![(0.0, 0.0); shelf.entries.len()];
            for clue in &clues {
                for run in by_entry(clue.places[at]) {
                    let id = usize::from(run[0].entry);
                    let (count, surprise) = match is_named(run) {
                        true => (run.len() - 1 + NAME_MENTIONS, clue.surprise_in_name),
                        false => (run.len(), clue.surprise_in_text),
                    };
                    sums[id].0 += clue.rarity * mentions(count, f32::from(shelf.lengths[id]) / average);
                    sums[id].1 += surprise;
                }
            }
            for ((id, entry), (score, surprise)) in (0..).zip(&shelf.entries).zip(sums) {
                if surprise > needed {
                    hits.push(Hit { score, shelf: at, id, entry });
                }
            }
        }
        let order = |a: &Hit, b: &Hit| b.score.total_cmp(&a.score).then_with(|| newer(a.entry, b.entry));
        if hits.len() > most {
            hits.select_nth_unstable_by(most, order);
            hits.truncate(most);
        }
        hits.sort_unstable_by(order);
        hits.iter().map(|hit| hit.entry.document(best_passage(hit, &clues))).collect()
    }

    /// Dated documents, newest first, each with its opening passage.
    pub fn newest(&self, public_only: bool, most: usize) -> Vec<Document> {
        let mut entries: Vec<_> =
            self.shelves(public_only).iter().flat_map(|shelf| shelf.dated.iter().take(most)).collect();
        entries.sort_unstable_by(|a, b| newer(a, b));
        entries.iter().take(most).map(|entry| entry.document(0)).collect()
    }

    pub fn count(&self, public_only: bool) -> usize {
        self.shelves(public_only).iter().map(|shelf| shelf.entries.len()).sum()
    }

    /// Without the documents whose handles are in `gone`, and then with those `added`, of which one at a time is held.
    pub(crate) fn updated(&self, gone: &HashSet<&str>, added: impl Iterator<Item = Parsed>) -> Self {
        let stays = |entry: &Arc<Entry>| !gone.contains(entry.head.handle.as_str());
        let mut drafts = self.shelves.each_ref().map(|old| (!old.entries.iter().all(stays)).then(|| old.only(stays)));
        for parsed in added {
            let at = usize::from(!parsed.public);
            drafts[at].get_or_insert_with(|| self.shelves[at].only(stays)).add(parsed);
        }
        let shelf = |at: usize| drafts[at].take().map_or_else(|| self.shelves[at].clone(), Shelf::finished);
        Self { shelves: std::array::from_fn(shelf) }
    }

    fn shelves(&self, public_only: bool) -> &[Arc<Shelf>] {
        &self.shelves[..if public_only { 1 } else { 2 }]
    }
}

/// The words worth looking up, and the surprise that makes a document relevant.
fn clues<'a>(query: &str, shelves: &'a [Arc<Shelf>], all: usize) -> (Vec<Clue<'a>>, f32) {
    let (mut clues, mut total) = (Vec::new(), 0.0);
    for (term, length) in terms::distinct(query) {
        let (mut places, mut holders, mut named) = ([&[][..]; 2], 0, 0);
        for (at, word) in shelves.iter().enumerate().filter_map(|(at, shelf)| Some((at, shelf.words.get(&term)?))) {
            places[at] = &word.places[..];
            holders += usize::from(word.holders);
            named += usize::from(word.named);
        }
        // A few documents cannot show which words are common, but in every language those are the short ones.
        let guess = *[0.9, 0.9, 0.9, 0.4, 0.15, 0.1].get(length).unwrap_or(&0.03);
        // A document comes back to what it is about.
        let recurs = holders > 0 && places[0].len() + places[1].len() >= 2 * holders;
        // A name is no chance mention, so `devlog` counts even if every document is one. But titles hold `how` too.
        let by_chance = if length > 3 || named == holders { holders - named } else { holders };
        let surprise = |guess: f32| {
            let chance = (by_chance as f32 + guess * GUESS_WEIGHT) / (all as f32 + GUESS_WEIGHT);
            if chance < COMMON { -chance.ln() } else { 0.0 }
        };
        let surprise_in_text = surprise(if recurs { guess / 2.0 } else { guess });
        let surprise_in_name = surprise(guess / 2.0);
        total += surprise_in_text;
        if (holders > 0 && surprise_in_text > 0.0) || (named > 0 && surprise_in_name > 0.0) {
            clues.push(Clue { places, rarity: rarity(holders, all), surprise_in_text, surprise_in_name });
        }
    }
    clues.sort_by(|a, b| b.rarity.total_cmp(&a.rarity));
    clues.truncate(WORDS_USED);
    (clues, SURPRISE_ENOUGH.min(total * SHARE_NEEDED))
}

/// The first of those that hold the most of the query.
fn best_passage(hit: &Hit, clues: &[Clue]) -> usize {
    let mut scores = HashMap::new();
    for clue in clues {
        let places = clue.places[hit.shelf];
        let from = &places[places.partition_point(|place| place.entry < hit.id)..];
        let here = || from.iter().take_while(|place| place.entry == hit.id && place.passage != NAME);
        // A word that runs through the whole document does little to tell its passages apart.
        let weight = clue.rarity / (here().count() as f32).sqrt();
        here().for_each(|place| *scores.entry(place.passage).or_insert(0.0_f32) += weight);
    }
    let best = scores.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
    best.map_or(0, |(passage, _)| passage.into())
}

fn by_entry(places: &[Place]) -> impl Iterator<Item = &[Place]> {
    places.chunk_by(|a, b| a.entry == b.entry)
}

fn is_named(run: &[Place]) -> bool {
    run.last().is_some_and(|place| place.passage == NAME)
}

fn newer(a: &Entry, b: &Entry) -> Ordering {
    Reverse((a.head.date, &a.head.handle)).cmp(&Reverse((b.head.date, &b.head.handle)))
}

impl Entry {
    fn document(&self, passage: usize) -> Document {
        let Head { handle, title, date, summary } = &self.head;
        Document {
            handle: handle.clone(),
            title: title.clone(),
            date: date.map(|date| date.to_string()).unwrap_or_default(),
            summary: summary.clone(),
            passage: self.passages.get(passage).unwrap_or_default(),
        }
    }
}

/// The folder's limits keep the numbers of entries and passages within 16 bits.
impl Shelf {
    fn only(&self, stays: impl Fn(&Arc<Entry>) -> bool) -> Self {
        let (mut shelf, mut ids) = (Self::default(), Vec::new());
        for (entry, length) in self.entries.iter().zip(&self.lengths) {
            let id = stays(entry).then_some(shelf.entries.len() as u16);
            ids.push(id);
            if id.is_some() {
                shelf.entries.push(entry.clone());
                shelf.lengths.push(*length);
            }
        }
        let moved = |place: &Place| Some(Place { entry: ids[usize::from(place.entry)]?, ..*place });
        for (term, word) in &self.words {
            let mut places = Vec::with_capacity(word.places.len());
            places.extend(word.places.iter().filter_map(moved));
            if !places.is_empty() {
                shelf.words.insert(*term, Word { places, ..Word::default() });
            }
        }
        shelf
    }

    fn add(&mut self, Parsed { head, passages, .. }: Parsed) {
        let (entry, mut length) = (self.entries.len() as u16, 1_u16);
        let name = format!("{} {}", without_ending(&head.handle), head.title);
        // The summary counts with the opening passage.
        for (passage, text) in [(0, &head.summary)].into_iter().chain((0..).zip(&passages)).chain([(NAME, &name)]) {
            let place = Place { entry, passage };
            terms::each(text, |term, _| {
                let places = &mut self.words.entry(term).or_default().places;
                if places.last() != Some(&place) {
                    // Doubling would leave much of the index empty.
                    if places.len() == places.capacity() {
                        places.reserve_exact(places.len() / 4 + 4);
                    }
                    places.push(place);
                    length = length.saturating_add(1);
                }
            });
        }
        self.lengths.push(length);
        self.entries.push(Arc::new(Entry { head, passages: Packed::new(&passages) }));
    }

    fn finished(mut self) -> Arc<Self> {
        for word in self.words.values_mut() {
            word.places.shrink_to_fit();
            word.holders = by_entry(&word.places).count() as u16;
            word.named = by_entry(&word.places).filter(|run| is_named(run)).count() as u16;
        }
        self.dated = self.entries.iter().filter(|entry| entry.head.date.is_some()).cloned().collect();
        self.dated.sort_unstable_by(|a, b| newer(a, b));
        Arc::new(self)
    }
}
