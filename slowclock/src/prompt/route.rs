//! The routing call, which only picks a kind. All of it but the last few lines is the same for every request.

use isosceles_proto::{Context, Failure, Surface};

use super::known::{Literals, Map};
use super::lessons::Cues;
use super::lessons::route::{SYSTEM, examples};
use super::text::lines;
use super::{Pick, Prompt, exists, labelled, request, schema, teach, tokens, too_long};

/// Enough to show that the request has `#names` which are not on the server.
const NEW_NAMES_MAX: usize = 2;

impl Prompt {
    pub fn route(context: &Context, offered: &[Pick], context_tokens: u32, max_tokens: u32) -> Result<Self, Failure> {
        let literals = Literals::of(context);
        let map = Map::of(context, context.items.len(), &literals);
        let is_new = |name: &&&str| !map.named.channels.iter().any(|handle| handle.eq_ignore_ascii_case(name));
        let new =
            labelled("New", literals.channels.iter().filter(is_new).take(NEW_NAMES_MAX).map(|name| format!("#{name}")));
        // Words that only describe the place that is wanted would pass for a remark.
        let exists = exists(&map, false);
        let command =
            (context.surface() == Surface::Scaffold && exists.is_none()).then(|| "Command: /scaffold".to_owned());
        let found = [exists, new, command].into_iter().flatten();
        let notes = lines(map.background.outline().into_iter().chain(found).collect());
        let cues = Cues { text: &context.text, word: "", literals: &literals, map: &map };
        let examples = examples(&cues).into_iter().map(|(request, word)| (request, word.to_owned()));
        let messages = teach(SYSTEM.to_owned(), examples, notes + &request(context));
        let left = context_tokens.saturating_sub(tokens(&messages) as u32);
        if left == 0 {
            return Err(too_long());
        }
        // A server that ignores the schema may write the whole answer here, which rests on none of the items.
        let dropped_items = context.items.len() as u32;
        Ok(Self {
            messages,
            schema: schema::route(offered),
            max_tokens: max_tokens.min(left),
            dropped_items,
            is_plan: false,
        })
    }
}
