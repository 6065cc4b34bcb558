//! `fastclock ledger export`: what operators approved of and put right, as data to train on.

mod calls;
mod renderer;
mod sheet;

use std::collections::{BTreeSet, HashSet};
use std::fs::DirBuilder;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use fastclock_core::Attempt;
use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{Context, Item, Proposal, item};
use isosceles_shared::DirectiveId;
use serde_json::{Value, json};

use self::calls::Calls;
use self::renderer::{Rendered, Renderer};
use self::sheet::{Gap, Row, Sheet};
use crate::scope::Scope;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for chat.jsonl, routes.jsonl and pairs.jsonl
    folder: PathBuf,
    #[command(flatten)]
    scope: Scope,
}

const FORGOTTEN: Gap = "an operator had it forgotten";
const EXPOSED: Gap = "its context held text that no operator wrote";
const MISSING: Gap = "a payload file is missing or damaged";
const MISREAD: Gap = "its answer does not mean the same under this prompt";
const MOVED: Gap = "the server changed between the two attempts";
const ALIKE: Gap = "both attempts gave the same answer";

struct Export<'a> {
    dir: &'a Path,
    calls: Calls,
    renderer: Renderer,
    forgotten: HashSet<DirectiveId>,
}

pub fn run(args: &Args, dir: &Path, out: &mut impl Write) -> Result<()> {
    let (renderer, mut calls) = (Renderer::start()?, Calls::default());
    let book = args.scope.read(dir, |record, book| _ = calls.note(record, book))?;
    let forgotten = book.all_attempts().filter(|attempt| attempt.forgotten).map(|attempt| attempt.directive).collect();
    let mut export = Export { dir, calls, renderer, forgotten };

    let attempts = args.scope.attempts(&book);
    let good: Vec<_> = attempts.iter().copied().filter(|attempt| export.calls.is_good(attempt)).collect();
    let pairs = export.calls.pairs(&attempts);
    let folder = &args.folder;
    let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    made.with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let [chat, routes, mended] = ["chat.jsonl", "routes.jsonl", "pairs.jsonl"].map(|it| Sheet::create(folder.join(it)));
    let (mut chat, mut routes, mut mended) = (chat?, routes?, mended?);
    for (count, good) in (1..).zip(good) {
        let turns = export.example(good)?;
        if let Ok(Turns { route: Some(route), .. }) = &turns {
            routes.add(Ok(json!({"messages": route})))?;
        }
        chat.add(turns.map(|Turns { prompt, answer, .. }| json!({"messages": ([prompt, answer].concat())})))?;
        crate::progress::every(1000, count, "went through", "attempts");
    }
    pairs.into_iter().try_for_each(|(bad, good)| mended.add(export.pair(bad, good)?))?;
    chat.close("example", out)?;
    routes.close("routing call", out)?;
    mended.close("pair", out)
}

struct Turns {
    prompt: Vec<Value>,
    answer: Vec<Value>,
    route: Option<Vec<Value>>,
}

impl Export<'_> {
    fn example(&mut self, good: &Attempt) -> Result<Result<Turns, Gap>> {
        match self.exchange(good) {
            Ok((context, output)) => self.turns(&context, &output, good),
            Err(gap) => Ok(Err(gap)),
        }
    }

    /// The prompt is the first attempt's: that is where the better answer was wanted.
    fn pair(&mut self, bad: &Attempt, good: &Attempt) -> Result<Row> {
        let ((context, rejected), (later, chosen)) = match (self.exchange(bad), self.exchange(good)) {
            (Ok(first), Ok(second)) => (first, second),
            (Err(gap), _) | (_, Err(gap)) => return Ok(Err(gap)),
        };
        if things(&context) != things(&later) {
            return Ok(Err(MOVED));
        }
        let rejected = said(&rejected);
        Ok(self.turns(&context, &chosen, good)?.and_then(|Turns { prompt, answer: chosen, .. }| {
            (chosen != rejected).then(|| json!({"prompt": prompt, "chosen": chosen, "rejected": rejected})).ok_or(ALIKE)
        }))
    }

    /// The prompt and the answer, if `output` means there just what `good` proposed. A quote's number can mean other words
    /// in another context, and an earlier release had another form of answer.
    fn turns(&mut self, context: &Context, output: &str, good: &Attempt) -> Result<Result<Turns, Gap>> {
        let Rendered { messages, proposal, output, route } = self.renderer.render(context, output)?;
        let is_same = proposal.is_some() && proposal.map(alone) == self.calls.proposal(good).cloned().map(alone);
        Ok(messages.filter(|_| is_same).map(|prompt| Turns { prompt, answer: said(&output), route }).ok_or(MISREAD))
    }

    /// What the model was given, and what it wrote.
    fn exchange(&self, attempt: &Attempt) -> Result<(Context, String), Gap> {
        if self.forgotten.contains(&attempt.directive) {
            return Err(FORGOTTEN);
        }
        if attempt.exposed {
            return Err(EXPOSED);
        }
        let mut context: Context = self.payload(&attempt.context_hash)?;
        context.items.truncate(context.items.len().saturating_sub(self.calls.dropped_items(attempt)));
        context.items.retain(|item| match &item.kind {
            Some(item::Kind::Example(example)) => !self.forgotten.contains(&DirectiveId(example.directive)),
            _ => true,
        });
        Ok((context, self.payload(&attempt.output_hash)?))
    }

    fn payload<T: serde::de::DeserializeOwned>(&self, hash: &str) -> Result<T, Gap> {
        let json = fastclock_ledger::payload(self.dir, hash).ok_or(MISSING)?;
        serde_json::from_slice(&json).map_err(|_| MISSING)
    }
}

fn alone(mut proposal: Proposal) -> Proposal {
    if let Some(ResponseType::Plan(plan)) = &mut proposal.response_type {
        plan.replaces = false;
    }
    proposal
}

fn said(output: &str) -> Vec<Value> {
    vec![json!({"role": "assistant", "content": output})]
}

/// The categories, channels and roles that a context lists, whatever their rank.
fn things(context: &Context) -> BTreeSet<[&str; 3]> {
    fn of(item: &Item) -> Vec<[&str; 3]> {
        match &item.kind {
            Some(item::Kind::Role(role)) => vec![["role", role, ""]],
            Some(item::Kind::Section(section)) => {
                let handles = section.channels.iter().map(|channel| channel.handle.as_str());
                handles.chain([""]).map(|handle| ["channel", &section.category, handle]).collect()
            }
            _ => Vec::new(),
        }
    }
    context.items.iter().flat_map(of).collect()
}
