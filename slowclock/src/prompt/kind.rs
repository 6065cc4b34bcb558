//! What a request is for. The routing call picks a kind, and the kind picks the prompt that writes the answer.

use isosceles_proto::{Context, Surface, item};
use serde_json::Value;

use super::{is_public, response_types};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Create,
    Change,
    Access,
    Delete,
    Post,
    Schedule,
    Task,
    Feedback,
    Talk,
    Tool,
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::Create,
        Self::Change,
        Self::Access,
        Self::Delete,
        Self::Post,
        Self::Schedule,
        Self::Task,
        Self::Feedback,
        Self::Talk,
        Self::Tool,
    ];

    /// What there is to choose from. With only one, there is no routing call.
    pub fn offered(context: &Context) -> Vec<Self> {
        let has_tools = context.items.iter().any(|item| matches!(item.kind, Some(item::Kind::Tool(_))));
        match context.surface() {
            _ if is_public(context) => vec![Self::Talk],
            Surface::Schedule => vec![Self::Schedule],
            Surface::Post if !has_tools => vec![Self::Post],
            _ => {
                let is_allowed = |kind: &Self| response_types(context).contains(&kind.response_types()[0]);
                Self::ALL.into_iter().filter(is_allowed).filter(|kind| has_tools || *kind != Self::Tool).collect()
            }
        }
    }

    /// The kind of the call that writes this answer.
    pub fn behind(context: &Context, answer: &str) -> Self {
        let offered = Self::offered(context);
        Self::of(answer).filter(|kind| offered.contains(kind)).unwrap_or(offered[0])
    }

    /// What the routing call says to lead to this answer. None if there is no such call, or for a question, which several
    /// kinds can ask.
    pub fn word_for(context: &Context, answer: &str) -> Option<&'static str> {
        let (offered, json) = (Self::offered(context), crate::answer::json(answer).ok()?);
        let is_picked = offered.len() > 1 && crate::answer::response_type(&json) != "clarify";
        let words = Self::of(answer).filter(|kind| is_picked && offered.contains(kind))?.words();
        let begins = |word: &str| first_step(&json).get(if word == "sort" { "reorder" } else { word }).is_some();
        words.iter().find(|word| begins(word)).or(words.last()).copied()
    }

    /// The kind whose prompt teaches this answer. For a plan, that is the kind of its first step. Several kinds can ask a
    /// question, and the commonest stands for them.
    pub(super) fn of(answer: &str) -> Option<Self> {
        let answer = crate::answer::json(answer).ok()?;
        let response_type = crate::answer::response_type(&answer);
        if response_type == "clarify" {
            return Some(Self::Change);
        }
        if response_type != "plan" {
            return Self::ALL.into_iter().find(|kind| kind.response_types()[0] == response_type);
        }
        Some(match first_step(&answer).as_object()?.keys().next()?.as_str() {
            "rename" | "move" | "topic" | "slowmode" | "archive" | "reorder" | "recolor" => Self::Change,
            "access" | "permissions" | "give" | "take" => Self::Access,
            "delete" => Self::Delete,
            "post" | "embed" | "thread" | "poll" | "event" | "edit" | "pin" | "unpin" => Self::Post,
            _ => Self::Create,
        })
    }

    /// What the routing call says to pick it. A small model finds the request's own verb more easily than a general one.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Create => &["create"],
            Self::Change => &["rename", "move", "sort", "archive", "topic", "slowmode", "change"],
            Self::Access => &["lock", "unlock", "hide", "revoke", "grant"],
            Self::Delete => &["delete"],
            Self::Post => &["event", "poll", "post"],
            Self::Schedule => &["schedule"],
            Self::Task => &["task"],
            Self::Feedback => &["feedback"],
            Self::Talk => &["answer", "talk"],
            Self::Tool => &["tool"],
        }
    }

    /// Its own comes first. The second is a way out, since the routing call saw too little to know what is missing.
    pub fn response_types(self) -> &'static [&'static str] {
        match self {
            Self::Create | Self::Change | Self::Access | Self::Delete | Self::Post => &["plan", "clarify"],
            Self::Schedule => &["schedule", "clarify"],
            Self::Task => &["task"],
            Self::Feedback => &["feedback"],
            Self::Talk => &["converse"],
            Self::Tool => &["tool", "converse"],
        }
    }

    pub fn is_plan(self) -> bool {
        self.response_types()[0] == "plan"
    }
}

fn first_step(plan: &Value) -> &Value {
    let step = &plan["steps"][0];
    step.pointer("/steps/0").unwrap_or(step)
}
