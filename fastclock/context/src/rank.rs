//! BM25, and its use on short texts.

use crate::terms::{self, Term};

/// How much a term counts that `holders` of `all` texts hold.
pub(crate) fn rarity(holders: usize, all: usize) -> f32 {
    ((all as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

/// How much `count` mentions count in a text that is `size` times as long as the average.
pub(crate) fn mentions(count: usize, size: f32) -> f32 {
    count as f32 * 2.2 / (count as f32 + 1.2 * (0.25 + 0.75 * size))
}

/// The indexes of the texts that match at all, best first.
pub fn rank<'a>(query: &str, texts: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    Ranker::new(texts).rank(query)
}

/// For texts that are ranked more often than they change.
#[derive(Clone, Debug, Default)]
pub struct Ranker {
    /// Each mention of a term, with its text. Sorted.
    mentions: Vec<(Term, usize)>,
    lengths: Vec<usize>,
}

impl Ranker {
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut mentions, mut lengths) = (Vec::new(), Vec::new());
        for (index, text) in texts.into_iter().enumerate() {
            let before = mentions.len();
            terms::each(text, |term, _| mentions.push((term, index)));
            lengths.push(mentions.len() - before);
        }
        mentions.sort_unstable();
        Self { mentions, lengths }
    }

    /// The indexes of the texts that match at all, best first. Equals keep their order.
    pub fn rank(&self, query: &str) -> Vec<usize> {
        let average = self.mentions.len() as f32 / self.lengths.len() as f32;
        let mut scores = vec![0.0; self.lengths.len()];
        for (term, _) in terms::distinct(query) {
            let found = &self.mentions[self.mentions.partition_point(|mention| mention.0 < term)..];
            let texts = found[..found.partition_point(|mention| mention.0 == term)].chunk_by(|a, b| a == b);
            let weight = rarity(texts.clone().count(), scores.len());
            for run in texts {
                let index = run[0].1;
                scores[index] += weight * mentions(run.len(), self.lengths[index] as f32 / average);
            }
        }
        let mut matching: Vec<usize> = (0..scores.len()).filter(|index| scores[*index] > 0.0).collect();
        matching.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        matching
    }
}
