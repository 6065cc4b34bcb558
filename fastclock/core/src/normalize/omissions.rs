//! What the directive spells out and the plan does not use. The operator may have withdrawn it, or the model may have
//! missed it. Code cannot tell which, so the plan says so and waits for a click.

use isosceles_proto::literal;
use isosceles_shared::{Kind, Name, Step, Subject, excerpt, slug};

use super::draft::Draft;
use super::names::EXCERPT_LENGTH;
use crate::rehearsal::add;

impl Draft<'_> {
    pub(super) fn look_for_omissions(&mut self) {
        self.flush_edits();
        let told = self.steps.iter().flat_map(|step| match step {
            Step::CreateChannel(channel) => [Some(step.summary()), channel.topic.clone()],
            _ => [Some(step.summary()), step.published()],
        });
        let told = isosceles_shared::Words::read(&told.flatten().collect::<Vec<_>>().join("\n"), self.given.server);
        let mut left_out = Vec::new();
        for literal in &self.given.words.literals {
            let (typed, shown) = match literal {
                literal::Kind::Channel(typed) => (typed, format!("#{typed}")),
                literal::Kind::Quote(typed) => (typed, format!("\"{}\"", excerpt(typed, EXCERPT_LENGTH))),
                literal::Kind::Role(_) | literal::Kind::Category(_) => continue,
            };
            let spellings = [Name::new(typed), Name::new(slug(typed))];
            let mut names = [&self.stage, self.given.server].into_iter().flat_map(|server| {
                server
                    .channels
                    .values()
                    .map(|channel| &channel.name)
                    .chain(server.roles.values().map(|role| &role.name))
            });
            let is_known = names.any(|name| spellings.iter().any(|spelling| spelling.key() == name.key()));
            if !is_known && !told.names(&spellings[0]) && !told.says(typed) {
                add(&mut left_out, shown);
            }
        }
        if !left_out.is_empty() {
            self.note(format!("You named these, and the plan leaves them out: {}.", left_out.join(", ")));
            self.hold("It leaves out something that you named.");
            self.left_out.extend(left_out);
        }
        self.look_for_missed_privacy();
        self.look_for_half_privacy();
    }

    /// A model may say `private` once, and mean it for each of its categories.
    fn look_for_half_privacy(&mut self) {
        let new = self.stage.channels.values().filter(|it| it.id.step().is_some() && it.kind == Kind::Category);
        let (public, private): (Vec<_>, Vec<_>) = new.partition(|category| self.stage.shows(category, &[]));
        if let (Some(public), Some(private)) = (public.first(), private.first()) {
            self.hold(format!("{} is private, but everyone will see {}.", private.name.text(), public.name.text()));
        }
    }

    /// A role in a directive that makes channels is usually there to say who sees them.
    fn look_for_missed_privacy(&mut self) {
        let new = || self.stage.channels.values().filter(|channel| channel.id.step().is_some());
        let Some(public) = new().find(|channel| channel.kind != Kind::Category && self.stage.shows(channel, &[]))
        else {
            return;
        };
        let is_unused = |role: &&isosceles_shared::Role| {
            self.given.words.names(&role.name)
                && !new().any(|channel| !channel.overwrites.get(Subject::Role(role.id)).is_empty())
                && !self.stage.channels.values().any(|channel| {
                    self.given.words.names(&channel.name) && channel.name.key().contains(role.name.key())
                })
        };
        let unused = self.stage.named_roles().filter(|role| !role.managed).find(is_unused);
        if let Some(role) = unused {
            self.hold(format!("You named the role {}, and everyone will see {}.", role.name.text(), public.label()));
        }
    }
}
