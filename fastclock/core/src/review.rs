//! What an approver has to know beyond the steps: who gains and loses access, and what cannot be brought back. It is
//! judged by effective permissions, and an approval counts only while these lines are still true.

use isosceles_shared::{ABILITIES, Channel, ChannelId, Kind, RoleId, Server, Step, counted};

use crate::rehearsal::{add, after};

pub(crate) fn review(before: &Server, steps: &[Step]) -> Vec<String> {
    if !steps.iter().any(Step::is_consequential) {
        return Vec::new();
    }
    let after = after(before, steps);
    let (mut lines, mut channels) = (Vec::new(), Vec::new());
    for step in steps {
        match step {
            Step::SetOverwrite(_) => {
                step.targets().into_iter().rev().for_each(|id| add(&mut channels, ChannelId(id.0)))
            }
            Step::SetPermissions(edit) => lines.extend(sight(
                &format!("Holders of {}", edit.label),
                (before, &[edit.role]),
                (&after, &[edit.role]),
            )),
            Step::AssignRole(assignment) => {
                let (without, with): (&[RoleId], &[RoleId]) = (&[], &[assignment.role]);
                let (from, to) = if assignment.give { (without, with) } else { (with, without) };
                lines.extend(sight(
                    &format!("With no other role, member {} would", assignment.user),
                    (&after, from),
                    (&after, to),
                ));
                let powers = after.permissions(None, with, None) - after.permissions(None, without, None);
                lines.extend(
                    (!powers.is_empty()).then(|| format!("The {} carries {}.", assignment.label, powers.names())),
                );
            }
            Step::DeleteChannel(deletion) if deletion.was.kind == Kind::Category => {
                lines.extend((!deletion.orphans.is_empty()).then(|| {
                    format!(
                        "The {} of {} will stay, in no category.",
                        counted(deletion.orphans.len(), "channel"),
                        step.label()
                    )
                }))
            }
            Step::DeleteChannel(deletion) => {
                let events = if deletion.was.kind.is_written() { "" } else { ", events that are scheduled there" };
                lines.push(format!(
                    "Cannot be brought back: every message in {}{events}, links to it, and settings besides its topic, slowmode and access.",
                    step.label()
                ));
            }
            Step::DeleteRole(deletion) => {
                lines.push(format!(
                    "Cannot be brought back: who holds {}, its rank, and permissions that the bot lacks.",
                    step.label()
                ));
                lines.extend(sight("Its holders", (before, &[deletion.id]), (&after, &[])));
            }
            Step::Retract(_) => lines.push(format!("Cannot be brought back: what members added to {}.", step.label())),
            Step::CallTool(_) => lines.push("The bot cannot undo what a tool does.".to_owned()),
            _ => {}
        }
    }
    let access =
        |id: &ChannelId| Some(channel_line((before, before.channels.get(id)?), (&after, after.channels.get(id)?)));
    let mut access: Vec<_> = channels.iter().filter_map(access).collect();
    if !access.is_empty() {
        access.push("The owner and administrators can always view and post.".to_owned());
    }
    [access, lines].concat()
}

fn channel_line((server, was): (&Server, &Channel), (after, will): (&Server, &Channel)) -> String {
    let mut line = format!("{}:", after.label(will));
    let told = |verb| {
        [(server, was), (after, will)]
            .iter()
            .any(|(server, channel)| server.abilities(channel).iter().any(|(told, _)| *told == verb))
    };
    for (verb, bits) in ABILITIES.into_iter().filter(|(verb, _)| told(*verb)) {
        let (old, new) = (server.audience(was, bits), after.audience(will, bits));
        let (gains, loses) = (new.beyond(&old), old.beyond(&new));
        let all_others = loses.everyone && loses.exceptions == new.exceptions && !new.is_nobody();
        let told = [
            (!gains.is_nobody()).then(|| format!("gains: {}", after.describe(&gains))),
            (!loses.is_nobody()).then(|| {
                format!("loses: {}", if all_others { "everyone else".to_owned() } else { server.describe(&loses) })
            }),
        ];
        let told = Some(told.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|told| !told.is_empty());
        line += &format!(" Can {verb}: {} ({}).", after.describe(&new), told.as_deref().unwrap_or("as before"));
    }
    line
}

/// The channels that someone comes to see, and those that they no longer see.
fn sight(who: &str, (before, had): (&Server, &[RoleId]), (after, has): (&Server, &[RoleId])) -> Vec<String> {
    let changed = |gain: bool| {
        let changes = |will: &&Channel| {
            let saw =
                before.channels.get(&will.id).filter(|was| before.bot_sees(was)).map(|was| before.shows(was, had));
            will.kind != Kind::Category && saw == Some(!gain) && after.shows(will, has) == gain
        };
        let labels: Vec<_> = after.channels.values().filter(changes).map(|channel| after.label(channel)).collect();
        (!labels.is_empty())
            .then(|| format!("{who} {} sight of {}.", if gain { "gain" } else { "lose" }, labels.join(", ")))
    };
    [changed(true), changed(false)].into_iter().flatten().collect()
}
