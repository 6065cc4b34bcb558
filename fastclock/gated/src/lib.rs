//! The consequential calls: deletes, changes of access, and tools that are not read-only. Only an [`Approved`] step
//! gets in, and only this crate holds their credentials.

#![allow(clippy::disallowed_methods, reason = "this is the one crate that may make these calls")]

use fastclock_core::{Approved, Wrote};
use fastclock_discord::{Rest, call, id};
use fastclock_tools::Actor;
use isosceles_shared::step::{Assignment, OverwriteEdit};
use isosceles_shared::{Code, Step, Subject};
use serde_json::json;
use twilight_model::http::permission_overwrite::{PermissionOverwrite, PermissionOverwriteType};

pub struct Gated(Rest, Actor);

impl Gated {
    pub fn new(rest: Rest, tools: Actor) -> Self {
        Self(rest, tools)
    }

    pub async fn run(&self, approved: &Approved) -> Wrote {
        let (rest, routes, write) = (&self.0, &self.0.routes, approved.write());
        let guild = write.guild.0;
        match &write.step {
            Step::SetOverwrite(edit) => {
                rest.change(write, ("overwrite", edit.channel.0), || self.overwrite(edit)).await
            }
            Step::SetPermissions(edit) => {
                let body = json!({ "permissions": edit.permissions.after.bits() });
                rest.change(write, ("edit role", guild), || {
                    call(routes.update_role(id(guild), id(edit.role.0))).body(body.clone())
                })
                .await
            }
            Step::AssignRole(Assignment { user, role, give, .. }) => {
                let (server, user, role) = (id(guild), id(user.0), id(role.0));
                let build = || match give {
                    true => call(routes.add_guild_member_role(server, user, role)),
                    false => call(routes.remove_guild_member_role(server, user, role)),
                };
                rest.change(write, ("member role", guild), build).await
            }
            Step::DeleteChannel(deletion) => {
                rest.change(write, ("delete channel", guild), || call(routes.delete_channel(id(deletion.id.0)))).await
            }
            Step::DeleteRole(deletion) => {
                rest.change(write, ("delete role", guild), || call(routes.delete_role(id(guild), id(deletion.id.0))))
                    .await
            }
            Step::Retract(retraction) => {
                let made = retraction.id.0;
                let build = || match &*retraction.was {
                    Step::Post(post) => call(routes.delete_message(id(post.spot.holder().0), id(made))),
                    Step::CreateEvent(_) => call(routes.delete_guild_scheduled_event(id(guild), id(made))),
                    _thread => call(routes.delete_channel(id(made))),
                };
                rest.change(write, ("retract", guild), build).await
            }
            Step::CallTool(call) => Wrote::Called(self.1.call(&call.tool, &call.arguments, &call.schema_hash).await),
            _ => Wrote::Refused(Code::UnknownAction.because("This step does not belong on the gated path.")),
        }
    }

    /// One subject's overwrite, so that every other stays as it is.
    fn overwrite(&self, edit: &OverwriteEdit) -> fastclock_discord::Call {
        let (routes, channel, rule) = (&self.0.routes, id(edit.channel.0), edit.rule.after);
        let (subject, kind) = match edit.subject {
            Subject::Role(role) if rule.is_empty() => {
                return call(routes.delete_channel_permission(channel).role(id(role.0)));
            }
            Subject::Member(user) if rule.is_empty() => {
                return call(routes.delete_channel_permission(channel).member(id(user.0)));
            }
            Subject::Role(role) => (role.0, PermissionOverwriteType::Role),
            Subject::Member(user) => (user.0, PermissionOverwriteType::Member),
        };
        let route = routes.update_channel_permission(
            channel,
            &PermissionOverwrite { allow: None, deny: None, id: id(subject), kind },
        );
        call(route).body(json!({ "type": kind, "allow": rule.allow.bits(), "deny": rule.deny.bits() }))
    }
}
