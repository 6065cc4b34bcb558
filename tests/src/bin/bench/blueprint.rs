//! A blueprint's diff and validation, on a server at Discord's limits.

use fastclock_core::{Limits, Normalizer, Source};
use isosceles_shared::blueprint::Blueprint;
use isosceles_shared::{Kind, Permissions, Server, Words, sample};

use crate::{heading, line};

const RUNS: usize = 51;
const LIMITS: Limits = Limits {
    member_questions_per_hour: 0,
    server_questions_per_hour: 0,
    preview_over_steps: 10,
    plan_steps: 100,
    creates_per_minute: 20,
    open_directives: 100,
    answer: 0,
    click: 0,
    settle: 0,
};

pub fn run() {
    heading("500 channels and 250 roles", &["p50 ms", "steps"]);
    let server = full();
    let text = fastclock_blueprint::export(&server, None);
    let read = || fastclock_blueprint::read("bench.yaml", text.as_bytes()).expect("an export can be read");
    let file = read();
    diff("diff, from an empty server", &sample::server(), &file);
    diff("diff, unchanged", &server, &file);
    diff("diff, unchanged and without ids", &server, &without_ids(file.clone()));
    diff("diff, everything edited", &server, &edited(file));
    line("export", &[median(|| fastclock_blueprint::export(&server, None))]);
    line(&format!("reading its {} KiB", text.len() >> 10), &[median(read)]);
}

fn diff(name: &str, server: &Server, file: &Blueprint) {
    let words = Words::read("", server);
    let plan = || Normalizer::bare(server, None, &LIMITS, &words).normalize(&Source::Blueprint(file, true));
    let steps = plan().expect("the blueprint is sound").steps().len();
    line(name, &[median(plan), steps as f64]);
}

fn median<T>(work: impl Fn() -> T) -> f64 {
    crate::median((0..RUNS).map(|_| crate::timed(&work)))
}

/// 20 categories of 24 channels, every other one private. @everyone and the bot have the last two of the 250 roles.
pub fn full() -> Server {
    let mut server = sample::server();
    let roles: Vec<_> = (0..248).map(|number| server.add_role(&format!("🎭 Team {number}"))).collect();
    for wing in 0..20 {
        let category = server.add(&format!("━━ Wing {wing} ━━"), Kind::Category, None);
        let kind = |room| if room < 20 { Kind::Text } else { Kind::Voice };
        let mut ids: Vec<_> =
            (0..24).map(|room| server.add(&format!("💬┃room-{room}"), kind(room), Some(category))).collect();
        ids.push(category);
        ids.into_iter().filter(|_| wing % 2 == 0).for_each(|id| server.restrict(id, &roles[wing..wing + 3], true));
    }
    server
}

fn without_ids(mut file: Blueprint) -> Blueprint {
    file.roles.iter_mut().for_each(|role| role.id = None);
    for category in &mut file.categories {
        category.id = None;
        category.channels.iter_mut().for_each(|channel| channel.id = None);
    }
    file
}

/// Everything is renamed, reordered and given other access, and every channel moves.
fn edited(mut file: Blueprint) -> Blueprint {
    // Overwrites refer to roles by their places, so this also gives each private channel to three others.
    file.roles.reverse();
    for role in &mut file.roles {
        (role.name, role.color, role.permissions) =
            (format!("{}b", role.name), Some(1), Some(Permissions::PIN_MESSAGES));
    }
    let mut moving = file.categories.last().expect("categories").channels.clone();
    for category in &mut file.categories {
        std::mem::swap(&mut category.channels, &mut moving);
        category.name.push('b');
        category.channels.reverse();
        for channel in &mut category.channels {
            (channel.name, channel.slowmode, channel.read_only) = (format!("{}b", channel.name), Some(5), Some(true));
            channel.topic.iter_mut().for_each(|topic| topic.push_str("A new topic"));
        }
    }
    file.categories.reverse();
    file
}
