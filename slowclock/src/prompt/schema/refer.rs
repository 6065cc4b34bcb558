//! The ways in which a step can point at a thing, a person or the operator's words.

use isosceles_shared::Name;
use serde_json::{Value, json};

use super::build::{any_of, defined, list, null, object, one_of, text};
use crate::prompt::known::{Handles, Literals, Map, tidy};

pub struct Names<'a> {
    pub literals: &'a Literals<'a>,
    pub map: &'a Map<'a>,
    /// The operator's `#names`, as they wrote them, and those of the conversation.
    pub marked: Vec<String>,
}

impl<'a> Names<'a> {
    pub fn new(literals: &'a Literals, map: &'a Map) -> Self {
        let mut names = [literals.channels.as_slice(), &map.marked_earlier].concat();
        tidy(&mut names);
        Self { literals, map, marked: names.iter().map(|name| format!("#{name}")).collect() }
    }

    pub fn definitions(&self) -> Vec<(&'static str, Value)> {
        let shown = &self.map.shown;
        let handles = [("category", &shown.categories), ("channel", &shown.channels), ("role", &shown.roles)];
        let handles = handles.into_iter().filter_map(|(name, handles)| Some((name, one_of(handles)?)));
        let like = self.channel().map(|channel| object([("like", channel)], []));
        let parts = [
            ("single", self.single()),
            ("targets", one_or_more(any_of([Some(defined("single")), Some(self.many()), self.whole_category()]))),
            ("channels", one_or_more(any_of([defined("single"), self.many()]))),
            ("viewer", any_of([Some(self.any_role()), like])),
            ("words", self.words()),
        ];
        handles.chain(parts).collect()
    }

    pub fn category(&self) -> Option<Value> {
        (!self.map.shown.categories.is_empty()).then(|| defined("category"))
    }

    pub fn channel(&self) -> Option<Value> {
        (!self.map.shown.channels.is_empty()).then(|| defined("channel"))
    }

    pub fn role(&self) -> Option<Value> {
        (!self.map.shown.roles.is_empty()).then(|| defined("role"))
    }

    /// An existing role, or a new one.
    pub fn any_role(&self) -> Value {
        any_of([self.role(), Some(object([("role", text())], []))])
    }

    /// A `#name` is offered even if no channel has it. Then the operator is told so, where a model that had to pick
    /// a handle would pick another channel.
    pub fn channel_name(&self) -> Option<Value> {
        let choices = [self.channel(), one_of(&self.marked)];
        choices.iter().any(Option::is_some).then(|| any_of(choices))
    }

    pub fn whole_category(&self) -> Option<Value> {
        let whole = object([("category", self.category()?)], []);
        Some(any_of([Some(whole), self.bare(&self.map.named.categories)]))
    }

    pub fn whole_role(&self) -> Option<Value> {
        let whole = object([("role", self.role()?)], []);
        Some(any_of([Some(whole), self.bare(&self.map.named.roles)]))
    }

    /// Those of `names` that nothing else has. A model begins to write them as it does a channel's, and would otherwise
    /// be left with only the channels to choose from.
    fn bare(&self, names: &[&str]) -> Option<Value> {
        let Handles { categories, channels, roles } = &self.map.shown;
        let all: Vec<_> = categories.iter().chain(channels).chain(roles).map(|handle| Name::new(*handle)).collect();
        let is_unique = |name: Name| all.iter().filter(|it| it.key() == name.key()).count() == 1;
        one_of(&names.iter().filter(|name| is_unique(Name::new(**name))).collect::<Vec<_>>())
    }

    fn single(&self) -> Value {
        let within = self.category().map(|category| ("in", category));
        let hints: Vec<_> = within.into_iter().chain([("kind", kind())]).collect();
        // A model that goes on with the step's next key, before it has closed the target, is forced to make a kind up.
        let together = if self.map.names_namesakes_of_two_kinds() { hints.len() } else { 1 };
        let namesakes =
            hints.chunks(together).map(|hints| Some(object([("channel", self.channel_name()?)], hints.to_vec())));
        any_of(namesakes.chain([self.channel_name(), Some(object([("new", text())], []))]))
    }

    pub fn many(&self) -> Value {
        any_of([
            object([("all_in", any_of([self.category(), Some(null())]))], [("kind", kind())]),
            object([("all", json!({"const": "channels"}))], [("kind", kind())]),
        ])
    }

    pub fn words(&self) -> Value {
        let numbers: Vec<_> = (1..=self.literals.quotes.len()).collect();
        let quote = one_of(&numbers).map(|number| object([("quote", number)], []));
        // After a tool has run, a model points at the result's words, which are not in the request.
        let rest = (!self.map.background.has_tool_result()).then(|| object([("rest", text())], []));
        any_of([quote, rest, Some(text())])
    }
}

pub fn kind() -> Value {
    json!({"enum": ["text", "voice", "forum", "announcement", "stage"]})
}

pub fn one_or_more(item: Value) -> Value {
    any_of([item.clone(), list(item, 1)])
}
