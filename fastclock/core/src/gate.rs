//! The role gate: only operators direct.

use isosceles_shared::{Actor, Code, GuildId, Reason, RoleId, UserId};

/// Which servers the agent serves.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub listed: Vec<GuildId>,
    pub application_owner: Option<UserId>,
}

/// What the gate must know of a server.
#[derive(Clone, Copy, Debug)]
pub struct Door {
    pub guild: GuildId,
    pub owner: UserId,
    pub operator_role: Option<RoleId>,
}

pub struct Caller<'a> {
    pub user: UserId,
    pub roles: &'a [RoleId],
    pub bot: bool,
}

/// Proof that someone passed the gate a moment ago. Roles change, so each click and each step needs a new one.
#[derive(Debug)]
pub struct Operator {
    actor: Actor,
    guild: GuildId,
    owner: bool,
}

/// Someone whom the agent converses with.
#[derive(Debug)]
pub enum Person {
    Operator(Operator),
    Member(Actor),
}

impl Person {
    pub fn operator(&self) -> Option<&Operator> {
        if let Self::Operator(operator) = self { Some(operator) } else { None }
    }

    pub(crate) fn actor(&self) -> &Actor {
        match self {
            Self::Operator(operator) => operator.actor(),
            Self::Member(actor) => actor,
        }
    }
}

impl Gate {
    /// Any person in a served server may converse. No bot may.
    pub fn hear(&self, door: Door, caller: &Caller) -> Result<Person, Reason> {
        match self.admit(door, caller) {
            Err(reason) if reason.code == Code::RoleGateDenied && !caller.bot => {
                Ok(Person::Member(Actor { user: caller.user, roles: caller.roles.to_vec() }))
            }
            admitted => admitted.map(Person::Operator),
        }
    }

    pub fn denial() -> Reason {
        Code::RoleGateDenied.because("This action requires the operator role.")
    }

    pub fn serves(&self, guild: GuildId, owner: UserId) -> bool {
        self.listed.contains(&guild) || self.application_owner == Some(owner)
    }

    pub fn admit(&self, door: Door, caller: &Caller) -> Result<Operator, Reason> {
        if !self.serves(door.guild, door.owner) {
            let text =
                format!("This bot does not serve this server. Its host can add {} to discord.servers.", door.guild);
            return Err(Code::ServerNotServed.because(text));
        }
        let owner = caller.user == door.owner;
        if caller.bot || !(owner || door.operator_role.is_some_and(|role| caller.roles.contains(&role))) {
            return Err(Self::denial());
        }
        Ok(Operator { actor: Actor { user: caller.user, roles: caller.roles.to_vec() }, guild: door.guild, owner })
    }
}

impl Operator {
    pub fn user(&self) -> UserId {
        self.actor.user
    }

    pub(crate) fn actor(&self) -> &Actor {
        &self.actor
    }

    pub fn guild(&self) -> GuildId {
        self.guild
    }

    pub fn is_owner(&self) -> bool {
        self.owner
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_owner_and_role_holders_of_a_served_server_pass() {
        let gate = Gate { listed: vec![GuildId(10)], application_owner: Some(UserId(1)) };
        let denial = |guild, owner, user, roles: &[RoleId], bot| {
            let door = Door { guild: GuildId(guild), owner: UserId(owner), operator_role: Some(RoleId(5)) };
            gate.admit(door, &Caller { user: UserId(user), roles, bot }).err().map(|reason| reason.code)
        };
        assert_eq!(denial(10, 2, 2, &[], false), None);
        assert_eq!(denial(11, 1, 3, &[RoleId(5)], false), None);
        assert_eq!(denial(10, 2, 3, &[RoleId(6)], false), Some(Code::RoleGateDenied));
        assert_eq!(denial(10, 2, 1, &[], false), Some(Code::RoleGateDenied));
        assert_eq!(denial(10, 2, 3, &[RoleId(5)], true), Some(Code::RoleGateDenied));
        assert_eq!(denial(11, 2, 2, &[RoleId(5)], false), Some(Code::ServerNotServed));
    }
}
