//! A rename runs without a click, and a model can take a category, a channel or a role for one of the others.

use isosceles_proto::literal::Kind as Literal;
use isosceles_shared::{Kind, Name, ThingId};

use super::draft::Draft;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Channel,
    Category,
    Role,
}

impl Draft<'_> {
    /// Holds the plan if the operator's words may be about another sort of thing than the one that it renames.
    pub(super) fn hold_if_mixed_up(&mut self, ThingId(renamed): ThingId) {
        let (server, words) = (self.given.server, self.given.words);
        let things = || {
            (server.channels.values().filter(|it| server.bot_sees(it)))
                .map(|it| (it.id.0, &it.name, if it.kind == Kind::Category { Sort::Category } else { Sort::Channel }))
                .chain(server.named_roles().map(|it| (it.id.0, &it.name, Sort::Role)))
        };
        let Some((_, name, sort)) = things().find(|(id, ..)| *id == renamed) else { return };
        let marked: Vec<_> = (words.literals.iter())
            .filter_map(|literal| match literal {
                Literal::Channel(typed) => Some((Sort::Channel, Name::new(typed))),
                Literal::Role(typed) => Some((Sort::Role, Name::new(typed))),
                _ => None,
            })
            .collect();
        let marks = |sort| marked.iter().filter(move |(its_sort, _)| *its_sort == sort).map(|(_, typed)| typed.key());
        let is_marked = marks(sort).any(|key| key == name.key());
        // A colour such as #ff8800 has the same mark.
        let is_channel =
            |key| things().any(|(id, it, sort)| (sort == Sort::Channel || id == renamed) && it.key() == key);
        if sort != Sort::Channel && marks(Sort::Channel).any(is_channel) {
            self.hold(format!("You named a channel, and it renames {}, which is not one.", name.text()));
        } else if sort != Sort::Role && !is_marked && marks(Sort::Role).next().is_some() {
            self.hold(format!("You named a role, and it renames {}, which is not one.", name.text()));
        } else if !is_marked
            && !words.singles_out(renamed, name)
            && things().any(|(_, other, its_sort)| its_sort != sort && other.key() == name.key())
        {
            self.hold(format!("Several things are named {}, and the model chose which to rename.", name.handle()));
        }
    }
}

#[cfg(test)]
mod tests {
    use isosceles_proto::edit_channels::Rename;
    use isosceles_proto::selector::Which;
    use isosceles_proto::{Action, EditChannels, EditRole, Replace, Selector, action};
    use isosceles_shared::{Kind, sample};

    use crate::normalize::tests::{existing, normalize};

    fn edit(which: Which, rename: Rename) -> action::Kind {
        let target = Some(Selector { which: Some(which), ..Default::default() });
        action::Kind::EditChannels(EditChannels { target, rename: Some(rename), ..Default::default() })
    }

    #[test]
    fn a_rename_that_may_be_meant_for_another_sort_of_thing_waits() {
        let mut server = sample::server();
        let [lounge, _] = ["Lounge", "Game Night"].map(|name| server.add(name, Kind::Category, None));
        for name in ["sofa", "game_night", "🎉┃events"] {
            server.add(name, Kind::Text, Some(lounge));
        }
        server.add_role("Events");
        let channel = |name| edit(Which::Channel(existing(name)), Rename::Name("x".into()));
        let category = |name| edit(Which::Category(existing(name)), Rename::Name("x".into()));
        let role =
            || action::Kind::EditRole(EditRole { role: Some(existing("Events")), name: Some("x".into()), color: None });
        let prefix = Rename::Replace(Replace { from: String::new(), to: "x".into() });
        for (text, action, waits) in [
            ("rename Lounge to x", category("Lounge"), false),
            ("rename #sofa in Lounge to x", category("Lounge"), true),
            ("rename #sofa in Lounge to x", channel("sofa"), false),
            ("rename game_night to x", category("Game Night"), true),
            ("rename the Events role to x", channel("events"), true),
            ("rename the events channel to x", role(), true),
            ("rename #events to x", channel("events"), false),
            ("rename 🎉┃events to x", channel("events"), false),
            ("rename @Events to x", role(), false),
            ("rename @Lounge to x", category("Lounge"), true),
            ("rename @Events in Lounge to x", category("Lounge"), true),
            ("rename #lounge to x", category("Lounge"), true),
            ("prefix all in Lounge with x", edit(Which::Category(existing("Lounge")), prefix.clone()), true),
            ("prefix all in Lounge with x", edit(Which::Inside("Lounge".into()), prefix), false),
        ] {
            let why = normalize(&server, text, &[Action { kind: Some(action) }]).unwrap().why;
            assert_eq!(!why.is_empty(), waits, "{text}: {why:?}");
        }
    }
}
