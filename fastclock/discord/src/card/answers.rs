//! The cards that answer a question: `/history`, `/why`, `/access`, `/approvals` and `/export`.

use fastclock_core::{Directive, Done, Stage};
use isosceles_shared::event::Outcome;
use isosceles_shared::{Channel, ChannelId, Kind, Permissions, RoleId, Server, ThingId, counted};

use super::directive::{quote, when};
use super::status::hidden;
use super::text::{Style, clip, fit, length, plain};
use super::{BODY_LENGTH_MAX, Card, Tone};

const LINE_LENGTH_MAX: usize = 300;

/// Each line is drawn twice: for the card, and for the file that holds it whole if the card cannot.
pub(super) fn listing(title: &str, draw: impl Fn(Style) -> Vec<String>) -> Card {
    let lines = draw(Style::Markdown);
    let file = (length(&lines.join("\n")) > BODY_LENGTH_MAX).then(|| ("answer.txt", draw(Style::File).join("\n")));
    let body =
        fit(&lines, BODY_LENGTH_MAX, |count| format!("-# {} more in the attached file.", counted(count, "line")));
    Card { file, ..Card::new(Tone::Quiet, title, body) }
}

fn standing(directive: &Directive) -> String {
    let word = match &directive.stage {
        Stage::Finished(Outcome::Ran { .. }) if directive.tool_call().is_some() => "called a tool",
        Stage::Finished(Outcome::Told) => "shown",
        Stage::Finished(Outcome::Replaced { .. }) => "replaced",
        Stage::Finished(Outcome::Replied { .. }) if directive.order.chat().is_some() => "answered",
        Stage::Finished(Outcome::Ran { .. }) => return counted(directive.done.len(), "change"),
        Stage::Finished(Outcome::Rejected { .. } | Outcome::Declined { .. }) => "rejected",
        Stage::Finished(Outcome::Stopped(_)) => "stopped",
        Stage::Finished(Outcome::Replied { .. }) => "no plan",
        Stage::Finished(Outcome::Cancelled { .. }) => "cancelled",
        Stage::Finished(Outcome::Unanswered | Outcome::Expired) => "expired",
        Stage::Previewing(_) | Stage::Asking { .. } => "waits for a click",
        Stage::Accepted | Stage::Reasoning { .. } | Stage::Proposed | Stage::Running => "under way",
    };
    if directive.done.is_empty() {
        word.to_owned()
    } else {
        format!("{word} after {}", counted(directive.done.len(), "change"))
    }
}

fn heading(directive: &Directive, rest: &str) -> String {
    format!("**Directive {}** · {} · {rest}", directive.id, when(directive.accepted_at))
}

/// Newest first.
pub fn history(server: &Server, directives: &[Directive]) -> Card {
    listing("History", |_| {
        let lines = directives.iter().flat_map(|directive| {
            [heading(directive, &standing(directive)), quote(directive, server, LINE_LENGTH_MAX / 2)]
        });
        let ending = match directives {
            [] => Some("Nothing has been asked here yet."),
            _ => directives
                .iter()
                .any(Directive::can_be_undone)
                .then_some("-# /undo with a number takes back that directive's changes."),
        };
        lines.chain(ending.map(str::to_owned)).collect()
    })
}

pub const UNKNOWN_NAME: &str =
    "The bot knows nothing of that name. Pick it from Discord's # or @ list, or give its link or id.";

/// A thing, and the directives that made or changed it, newest first.
pub struct Story {
    pub thing: ThingId,
    pub directives: Vec<Directive>,
}

pub fn why(server: &Server, stories: &[Story]) -> Card {
    listing("Why", |style| match stories {
        [] => vec![UNKNOWN_NAME.to_owned()],
        [story] => tell(server, story, style),
        namesakes => {
            let headed = |story| [vec![style.bold(&namesake(server, story))], tell(server, story, style)].concat();
            namesakes.iter().flat_map(headed).collect()
        }
    })
}

fn namesake(server: &Server, Story { thing, directives }: &Story) -> String {
    let channel = server.channels.get(&ChannelId(thing.0)).map(|channel| server.label(channel));
    let role = || server.roles.get(&RoleId(thing.0)).map(|role| format!("role {}", role.name.text()));
    let deleted = || {
        let mut steps = directives.iter().flat_map(|directive| directive.done.iter().rev());
        steps.find(|done| concerns(done, *thing)).map(|done| format!("{}, deleted", done.step.label()))
    };
    channel.or_else(role).or_else(deleted).unwrap_or_else(|| "A deleted one".to_owned())
}

fn concerns(done: &Done, thing: ThingId) -> bool {
    done.made == Some(thing) || done.step.targets().contains(&thing)
}

fn tell(server: &Server, Story { thing, directives }: &Story, style: Style) -> Vec<String> {
    let mut lines = Vec::new();
    for directive in directives {
        let steps: Vec<_> = directive.done.iter().filter(|done| concerns(done, *thing)).collect();
        for run in steps.chunk_by(|one, next| one.click == next.click) {
            let click = match run[0].click {
                Some((user, approved)) => format!("{} by <@{user}>", if approved { "approved" } else { "applied" }),
                None => "it needed no click".to_owned(),
            };
            lines.extend([heading(directive, &click), quote(directive, server, 4 * LINE_LENGTH_MAX)]);
            lines.extend(
                run.iter().map(|done| format!("✅ {}", style.told(&clip(&done.step.summary(), LINE_LENGTH_MAX)))),
            );
        }
    }
    if lines.is_empty() {
        lines.push("The ledger has nothing on that, so the bot neither made nor changed it. Discord's audit log may know more.".to_owned());
    }
    lines
}

pub fn access(server: &Server, things: &[ThingId]) -> Card {
    listing("Access", |style| {
        let mut lines = Vec::new();
        for ThingId(id) in things {
            if let Some(role) = server.roles.get(&RoleId(*id)) {
                lines.push(format!("Someone who has only {} sees:", style.bold(role.name.text())));
                lines.extend(seen_by(server, role.id, style));
            }
            match server.channels.get(&ChannelId(*id)) {
                Some(channel) if server.bot_sees(channel) => {
                    let place = server
                        .parent_of(channel)
                        .map_or(String::new(), |parent| format!(" in {}", style.text(parent.name.text())));
                    let who = |bits| style.told(&server.describe(&server.audience(channel, bits)));
                    lines.push(format!("{}{place}", style.bold(&channel.label())));
                    lines.extend(
                        server.abilities(channel).into_iter().map(|(verb, bits)| format!("Can {verb}: {}", who(bits))),
                    );
                }
                Some(_) => lines.push("The bot cannot see that channel.".to_owned()),
                None => {}
            }
        }
        let admins = server.roles.values().filter(|role| role.permissions.contains(Permissions::ADMINISTRATOR));
        let admins: String = admins.map(|role| format!(", and holders of {}", style.text(role.name.text()))).collect();
        lines.push(if lines.is_empty() {
            "That is no channel or role of this server.".to_owned()
        } else {
            format!("-# Always: the owner{admins}.")
        });
        lines.extend(hidden(server.hidden_channels()));
        lines
    })
}

fn seen_by(server: &Server, role: RoleId, style: Style) -> Vec<String> {
    let categories = server.siblings(None, Kind::Category.shelf());
    let line = |category: Option<&Channel>| {
        let parent = category.map(|category| category.id);
        let channels = [Kind::Text, Kind::Voice].into_iter().flat_map(|kind| server.siblings(parent, kind.shelf()));
        let mark = |channel: &Channel| if server.shows(channel, &[]) { "" } else { " 🔒" };
        let seen = channels.filter(|channel| server.bot_sees(channel) && server.shows(channel, &[role]));
        let labels: Vec<_> = seen.map(|channel| format!("{}{}", channel.label(), mark(channel))).collect();
        let name = category.map_or("No category", |category| category.name.text());
        (!labels.is_empty()).then(|| format!("{}: {}", style.bold(name), style.text(&labels.join(", "))))
    };
    [None].into_iter().chain(categories.into_iter().map(Some)).filter_map(line).collect()
}

pub fn approvals<'a>(server: &Server, waiting: impl Iterator<Item = &'a Directive>) -> Card {
    let waiting: Vec<_> = waiting.collect();
    let lines = |directive: &&Directive| {
        let steps = counted(directive.steps.len(), "step");
        let wants = match &directive.stage {
            Stage::Previewing(preview) if directive.plan.as_ref().is_some_and(|plan| plan.is_consequential()) => {
                format!("{steps} to approve, expires {}", when(preview.deadline))
            }
            Stage::Previewing(preview) => format!("{steps} to apply, expires {}", when(preview.deadline)),
            Stage::Asking { name, .. } => format!("which {}?", plain(name)),
            _ => "a step whose result is unknown".to_owned(),
        };
        let link = directive.card.map_or(String::new(), |card| {
            format!(" · https://discord.com/channels/{}/{}/{}", server.id, card.channel, card.message)
        });
        [heading(directive, &(wants + &link)), quote(directive, server, LINE_LENGTH_MAX / 2)]
    };
    listing("Waiting for a click", |_| {
        if waiting.is_empty() { vec!["Nothing waits.".to_owned()] } else { waiting.iter().flat_map(lines).collect() }
    })
}

pub fn export(server: &Server, yaml: String) -> Card {
    let lines = ["Edit it and send it back with /apply. Keep an id to rename or move that thing.".to_owned()]
        .into_iter()
        .chain(hidden(server.hidden_channels()));
    Card {
        file: Some(("server.yaml", yaml)),
        ..Card::new(Tone::Good, "Blueprint", lines.collect::<Vec<_>>().join("\n"))
    }
}
