//! What a request offered a model, to hold its answer against.

use isosceles_proto::{Context, OutsideKind, item};

use crate::rehearsal::add;

const SOURCES_SHOWN: usize = 5;

/// Each thing with its place among the context's items, which a worker drops from the end.
#[derive(Debug, Default)]
pub(crate) struct Offer {
    items: usize,
    /// Handles and titles.
    documents: Vec<(usize, String, String)>,
    outside: Vec<(usize, String)>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Findings {
    pub remarks: Vec<String>,
    /// It cited a document that the model never saw.
    pub invented: bool,
}

impl Offer {
    pub fn of(context: &Context) -> Self {
        let mut offer = Self { items: context.items.len(), ..Self::default() };
        for (index, item) in context.items.iter().enumerate() {
            match &item.kind {
                Some(item::Kind::Document(it)) => offer.documents.push((index, it.handle.clone(), it.title.clone())),
                Some(item::Kind::Outside(it)) if it.kind() != OutsideKind::Message => {
                    offer.outside.push((index, isosceles_shared::excerpt(&it.name, 60)));
                }
                _ => {}
            }
        }
        offer
    }

    pub fn check(&self, cited: &[String], dropped: u32) -> Findings {
        let (kept, mut findings, mut titles) =
            (self.items.saturating_sub(dropped as usize), Findings::default(), Vec::new());
        for handle in cited {
            match self.documents.iter().find(|(index, known, _)| *index < kept && known == handle) {
                Some((.., title)) if self.documents.iter().filter(|(.., other)| other == title).count() == 1 => {
                    add(&mut titles, title.clone())
                }
                Some(_) => add(&mut titles, handle.clone()),
                None => findings.invented = true,
            }
        }
        titles.truncate(SOURCES_SHOWN);
        findings.remarks.extend((!titles.is_empty()).then(|| format!("From: {}", titles.join("; "))));
        if findings.invented {
            findings.remarks.push("The model also cited a document that it was not given, so check this.".to_owned());
        }
        for (_, name) in self.outside.iter().filter(|(index, _)| *index >= kept) {
            add(&mut findings.remarks, format!("The model's context was too small for all of {name}."));
        }
        findings
    }
}
