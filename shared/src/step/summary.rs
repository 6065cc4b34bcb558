//! Steps in plain words, for cards and the ledger's reader.

use super::{ChannelEdit, Content, Edit, OverwriteEdit, Step};
use crate::{Permissions, Zone, excerpt};

const EXCERPT_LENGTH: usize = 40;

impl Step {
    /// The name of what it creates.
    pub fn name(&self) -> String {
        match self {
            Self::CreateRole(role) => role.name.clone(),
            Self::CreateChannel(channel) => channel.name.clone(),
            Self::CreateThread(thread) => thread.name.clone(),
            Self::CreateEvent(event) => event.name.clone(),
            _ => excerpt(&self.published().unwrap_or_default(), EXCERPT_LENGTH),
        }
    }

    /// What it creates or changes: `role Mods`, `#general`.
    pub fn label(&self) -> String {
        match self {
            Self::CreateRole(role) => format!("role {}", role.name),
            Self::CreateChannel(channel) => channel.kind.label(&channel.name),
            Self::EditChannel(ChannelEdit { label, .. }) | Self::SetOverwrite(OverwriteEdit { label, .. }) => {
                label.clone()
            }
            Self::EditRole(edit) => edit.label.clone(),
            Self::Reorder(reorder) => reorder.label.clone(),
            Self::Post(post) => format!("{} \"{}\" in {}", form(&post.content), self.name(), post.spot.label),
            Self::CreateThread(thread) => {
                format!(
                    "{} {} in {}",
                    if thread.opening.is_some() { "post" } else { "thread" },
                    thread.name,
                    thread.label
                )
            }
            Self::CreateEvent(event) => {
                format!("event {}, {}, {}", event.name, Zone::default().tell(event.start), event.label)
            }
            Self::EditPost(edit) => {
                format!("\"{}\" in {}", excerpt(&edit.content.before.text(), EXCERPT_LENGTH), edit.spot.label)
            }
            Self::Pin(pin) => format!("\"{}\" in {}", pin.excerpt, pin.spot.label),
            Self::SetPermissions(edit) => edit.label.clone(),
            Self::AssignRole(assignment) => assignment.label.clone(),
            Self::DeleteChannel(deletion) => deletion.label.clone(),
            Self::DeleteRole(deletion) => format!("role {}", deletion.was.name),
            Self::Retract(retraction) => retraction.was.label(),
            Self::Jot(jot) => jot.label(),
            Self::CallTool(call) => format!("tool {}", call.tool),
        }
    }

    /// All that it does, with the values before and after.
    pub fn summary(&self) -> String {
        let label = self.label();
        let changes = |parts: Vec<Option<String>>| {
            format!("{label}: {}", parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
        };
        match self {
            Self::CreateRole(_) | Self::CreateChannel(_) | Self::CreateThread(_) => format!("create {label}"),
            Self::CreateEvent(event) => {
                format!("create {label}, for {} min", event.end.saturating_sub(event.start) / 60_000)
            }
            Self::Post(_) => format!("post {label}"),
            Self::EditPost(_) => format!("edit {label}"),
            Self::Pin(pin) => format!("{} {label}", if pin.pinned { "pin" } else { "unpin" }),
            Self::DeleteChannel(_) | Self::DeleteRole(_) | Self::Retract(_) => format!("delete {label}"),
            Self::EditChannel(edit) => changes(vec![
                change("name", &edit.name, String::clone),
                change("category", &edit.places, String::clone),
                change("topic", &edit.topic, |topic| {
                    topic.as_ref().map_or("none".to_owned(), |topic| format!("\"{topic}\""))
                }),
                change("slowmode", &edit.slowmode, |seconds| {
                    if *seconds == 0 { "off".to_owned() } else { format!("{seconds} s") }
                }),
            ]),
            Self::EditRole(edit) => {
                changes(vec![
                    change("name", &edit.name, String::clone),
                    change("colour", &edit.color, |color| {
                        if *color == 0 { "none".to_owned() } else { format!("#{color:06x}") }
                    }),
                ])
            }
            Self::Reorder(reorder) => {
                let names: Vec<_> = reorder
                    .listed(|placing| placing.position.after)
                    .iter()
                    .map(|placing| placing.name.as_str())
                    .collect();
                format!("order {label}: {}", names.join(", "))
            }
            Self::SetOverwrite(OverwriteEdit { subject_label, rule: Edit { before, after }, .. }) => {
                let cleared = (before.allow | before.deny) - after.allow - after.deny;
                let parts = [
                    bits("allow", after.allow - before.allow),
                    bits("deny", after.deny - before.deny),
                    bits("reset", cleared),
                ];
                format!("{label}, for {subject_label}: {}", parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
            }
            Self::SetPermissions(edit) => {
                let Edit { before, after } = edit.permissions;
                changes(vec![bits("gains", after - before), bits("loses", before - after)])
            }
            Self::AssignRole(assignment) if assignment.give => format!("give {label} to member {}", assignment.user),
            Self::AssignRole(assignment) => format!("take {label} from member {}", assignment.user),
            Self::Jot(jot) => jot.summary(),
            Self::CallTool(_) => format!("call {label}"),
        }
    }
}

fn form(content: &Content) -> &'static str {
    match content {
        Content::Message { .. } => "message",
        Content::Embed { .. } => "embed",
        Content::Poll { .. } => "poll",
    }
}

pub(super) fn change<T>(field: &str, edit: &Option<Edit<T>>, show: impl Fn(&T) -> String) -> Option<String> {
    edit.as_ref().map(|edit| format!("{field} {} → {}", show(&edit.before), show(&edit.after)))
}

fn bits(verb: &str, bits: Permissions) -> Option<String> {
    (!bits.is_empty()).then(|| format!("{verb} {}", bits.names()))
}
