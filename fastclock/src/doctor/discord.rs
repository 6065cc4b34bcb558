//! Checks the tokens, the application and which servers the bot is in.

use fastclock_core::{Book, Gate};
use fastclock_discord::{ENDPOINT_IS_SET, Logins, Profile};
use isosceles_runtime::config::Discord;
use isosceles_runtime::doctor::Report;
use isosceles_shared::{GuildId, counted};

use super::server;
use crate::invite::{Bot, profile};

pub async fn check(report: &mut Report, discord: &Discord, book: Option<&Book>) -> Option<()> {
    let token = report.need("token", discord.token())?;
    let mut first = report.need("token", profile(discord, &token).await)?;
    report.ok("token", format!("the bot is {} ({})", first.name, first.bot));
    let second = second_bot(report, discord, &first).await;
    first.api.gated_bot = second.as_ref().map(|(second, _)| second.bot);
    if first.api.reads_content() {
        report.ok("intents", "Message Content is on");
    } else {
        report.warn("intents", fastclock_discord::CONTENT_IS_OFF);
    }
    if first.has_endpoint {
        report.fail("delivery", ENDPOINT_IS_SET);
    } else {
        report.ok("delivery", "commands come through the gateway");
    }
    report.need("logins", first.api.logins().await).into_iter().for_each(|found| logins(report, &found));

    let joined = report.need("servers", first.api.servers().await)?;
    let listed = discord.servers.iter().copied().map(GuildId).collect();
    let gate = Gate { listed, application_owner: first.api.application_owner };
    let invitation = Bot::First.invitation(first.application);
    for id in gate.listed.iter().filter(|id| !joined.contains(id)) {
        let text = format!("discord.servers lists {id}, but the bot is not in it");
        report.fail("servers", format!("{text}. Correct the id, or invite the bot: {invitation}"));
    }
    let mut served = 0;
    for id in joined {
        let read = first.api.server(id).await.map_err(|error| format!("cannot read {id}: {error}. Try again shortly"));
        let Some(server) = report.need("server", read) else { continue };
        let name = format!("{} ({id})", server.name);
        if !gate.serves(id, server.owner) {
            let text =
                format!("the bot is in {name} but does not serve it, since the application's owner does not own it");
            report.warn("server", format!("{text}. To serve it, add {id} to discord.servers"));
            continue;
        }
        served += 1;
        report.ok("server", format!("serving {name}"));
        server::check_bot(report, &server, Bot::First, &invitation, book);
        if let Some((second, its_servers)) = &second {
            let invitation = Bot::Second.invitation(second.application);
            if its_servers.contains(&id) {
                server::check_bot(report, &server, Bot::Second, &invitation, book);
            } else {
                report.fail("second bot", format!("it is not in {name}. Invite it: {invitation}"));
            }
        }
        book.into_iter().for_each(|book| server::check_setup(report, &server, book));
    }
    if served == 0 {
        report.fail("servers", format!("the bot serves no server. Invite it to one that you own: {invitation}"));
    }
    Some(())
}

/// With the servers that it is in.
async fn second_bot(report: &mut Report, discord: &Discord, first: &Profile) -> Option<(Profile, Vec<GuildId>)> {
    let token = report.need("second token", discord.gated_token())??;
    let second = report.need("second token", profile(discord, &token).await)?;
    if second.bot == first.bot {
        report.fail("second token", "it is the first bot's. Create another application, or unset DISCORD_GATED_TOKEN");
        return None;
    }
    report.ok("second token", format!("the second bot is {} ({})", second.name, second.bot));
    let servers = report.need("second bot", second.api.servers().await)?;
    Some((second, servers))
}

fn logins(report: &mut Report, Logins { shards, left, total, wait }: &Logins) {
    let text =
        format!("{left} of today's {total} are left, and Discord advises {}", counted(*shards as usize, "shard"));
    if wait.is_zero() {
        report.ok("logins", text);
    } else {
        let waits = format!("The next login waits {} s", wait.as_secs());
        report.warn("logins", format!("{text}. {waits}. See fastclock's log for why it keeps logging in"));
    }
}
