//! A seeded folder of documents whose words are as unevenly used as real ones, and queries for it.

use std::fs;
use std::path::Path;

const VOCABULARY: f64 = 50_000.0;
const FOLDERS: [&str; 4] = ["devlogs", "notes", "public/guides", "notes/design"];

/// Documents of 1 to 8 KB. Half of them are public.
pub fn write(dir: &Path, count: usize) {
    let mut random = Random(1);
    for number in 0..count {
        let folder = FOLDERS[number % FOLDERS.len()];
        let date = format!("{}-{:02}-{:02}", 2015 + random.below(12), 1 + random.below(12), 1 + random.below(28));
        let mut text = match folder {
            "devlogs" => {
                let (title, summary) = (random.words(5), random.words(18));
                format!("---\ntitle: {title}\ndate: {date}\nsummary: {summary}\npublic: true\n---\n")
            }
            _ => format!("# {}\n\nDate: {date}\n", random.words(5)),
        };
        let size = 1000 + random.below(6500);
        while text.len() < size {
            if random.below(4) == 0 {
                text += &format!("\n## {}\n", random.words(3));
            }
            let sentences: Vec<String> = (0..2 + random.below(4)).map(|_| random.words(14)).collect();
            text += &format!("\n{}.\n", sentences.join(". "));
        }
        fs::create_dir_all(dir.join(folder)).expect("the folder can be made");
        fs::write(dir.join(folder).join(format!("entry-{number}.md")), text).expect("the document can be written");
    }
}

/// From one word to the longest message, with those that match the most documents.
pub fn queries() -> Vec<String> {
    let mut random = Random(2);
    let mut queries: Vec<String> = [1, 3, 8, 8, 15, 15, 40, 150, 1000].map(|count| random.words(count)).into();
    queries.push("post a summary of the newest devlog entry in the notes".to_owned());
    for ranks in [1..30, 200..230, 1..1000] {
        queries.push(ranks.map(word).collect::<Vec<_>>().join(" "));
    }
    queries.iter_mut().for_each(|query| query.truncate(4000));
    queries
}

/// The commoner, the shorter.
fn word(mut rank: usize) -> String {
    let mut word = String::new();
    while rank > 0 {
        word.extend([b"tnrlmkdpbvgh"[rank % 12], b"aoi"[rank / 12 % 3]].map(char::from));
        rank /= 36;
    }
    word
}

struct Random(u64);

impl Random {
    fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.fraction() * bound as f64) as usize
    }

    /// By Zipf's law: a word's frequency is inverse to its rank.
    fn words(&mut self, count: usize) -> String {
        (0..count).map(|_| word(VOCABULARY.powf(self.fraction()) as usize)).collect::<Vec<_>>().join(" ")
    }
}
