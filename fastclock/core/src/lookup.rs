//! Finds what an operator means in `/why` and `/access`: a mention, a link, an id or a name. A question changes
//! nothing, so namesakes are all answered for.

use isosceles_shared::{Name, Server, ThingId};

pub fn look_up(server: &Server, typed: &str) -> Vec<ThingId> {
    let typed = typed.trim();
    if let Some(id) = id_in(typed) {
        return vec![id];
    }
    let name = Name::new(typed.trim_start_matches(['#', '@']));
    let channels =
        server.channels.values().filter(|channel| channel.name.answers_to(&name) && server.bot_sees(channel));
    let channels = channels.map(|channel| channel.id.0).filter(|_| !typed.starts_with('@'));
    let roles = server.roles.values().filter(|role| role.name.answers_to(&name)).map(|role| role.id.0);
    channels.chain(roles.filter(|_| !typed.starts_with('#'))).map(ThingId).collect()
}

/// That of a mention, a link or a bare id.
pub fn id_in(typed: &str) -> Option<ThingId> {
    let last_number = typed.trim().trim_end_matches('>').rsplit(['#', '&', '/']).next();
    last_number.filter(|digits| digits.len() > 14)?.parse().ok().map(ThingId)
}
