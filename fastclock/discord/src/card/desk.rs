//! Tasks, schedules and autonomy.

use isosceles_shared::desk::{Autonomy, Desk, Schedule, Task};
use isosceles_shared::{Code, Millis, Server, Zone};

use super::answers::listing;
use super::text::{Style, clip};
use super::{Card, error};

const RUNS_SHOWN: usize = 3;
const FINISHED_SHOWN: usize = 5;
const LINE_LENGTH_MAX: usize = 300;

/// Discord shows it in each reader's own zone.
fn time(at: Millis, zone: &Zone, style: Style) -> String {
    if style == Style::Markdown { format!("<t:{}:F>", at / 1000) } else { zone.tell(at) }
}

fn task_line(number: u32, task: &Task, desk: &Desk, style: Style) -> String {
    let mark = if task.goal && task.is_open() { "🎯" } else { ["⬜", "🔨", "✅", "➖"][task.status as usize] };
    let parts = [
        Some(format!("{mark} {} {}", style.bold(&number.to_string()), style.post(&task.title))),
        (task.status != Default::default()).then(|| task.status.word().to_owned()),
        task.due.map(|due| format!("due {}", time(due, &desk.zone, style))),
        task.under.map(|goal| format!("under {goal}")),
        task.public.then(|| "public".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub fn tasks(desk: &Desk) -> Card {
    listing("Goals and tasks", |style| {
        let mut open = desk.open_tasks();
        open.sort_by_key(|(_, task)| !task.goal);
        let finished = desk.tasks.iter().rev().filter(|(_, task)| !task.is_open()).take(FINISHED_SHOWN);
        let all = open.into_iter().chain(finished.map(|(number, task)| (*number, task)));
        let hint = match desk.tasks.is_empty() {
            true => "There are none. Add one with /task title, or tell the bot in chat.",
            false => "-# /task number shows one, and with other options changes it.",
        };
        all.map(|(number, task)| task_line(number, task, desk, style)).chain([hint.to_owned()]).collect()
    })
}

pub fn task(desk: &Desk, number: u32) -> Card {
    let Some(task) = desk.tasks.get(&number) else {
        return error(&Code::NotFound.because("There is no such task. /task lists them."));
    };
    listing(if task.goal { "Goal" } else { "Task" }, |style| {
        let mut lines = vec![task_line(number, task, desk, style)];
        lines.extend(task.notes.iter().map(|note| format!("> {}", style.post(note))));
        let under = desk.tasks.iter().filter(|(_, other)| other.under == Some(number));
        lines.extend(under.map(|(number, task)| format!("└ {}", task_line(*number, task, desk, style))));
        let links: Vec<_> = desk.links.get(&number).into_iter().flatten().map(ToString::to_string).collect();
        lines.extend((!links.is_empty()).then(|| format!("Advanced by directive {}.", links.join(", "))));
        lines
    })
}

/// When it runs after `after`, and whether that takes a click.
pub(super) fn prospects(schedule: &Schedule, after: Millis, desk: &Desk, server: &Server, style: Style) -> Vec<String> {
    let runs: Vec<_> =
        schedule.when.runs(after, &desk.zone).take(RUNS_SHOWN).map(|at| time(at, &desk.zone, style)).collect();
    let place = schedule
        .job
        .unattended
        .map(|id| server.channels.get(&id).map_or("a deleted channel".to_owned(), |it| it.label()));
    let rest = match desk.autonomy {
        Autonomy::Ask => "waits for your click",
        Autonomy::Act => "waits for your click if the model writes a post's words, or if the same command would",
    };
    let click = match place {
        _ if schedule.job.remind => "It pings its author in the cockpit, and needs no click.".to_owned(),
        Some(place) => format!(
            "Each run posts in {} with no click, drawing only on what is marked public. A run that does anything else, or uses a tool, {rest}.",
            style.text(&place)
        ),
        None => format!("Each run {rest}."),
    };
    vec![format!("Next: {}", runs.join(", ")), click]
}

pub(super) fn zone_hint(desk: &Desk, style: Style) -> String {
    format!("-# The server's time zone is {}. /schedule zone changes it.", style.text(desk.zone.name()))
}

pub fn schedules(desk: &Desk, server: &Server) -> Card {
    listing("Schedules", |style| {
        let mut all: Vec<_> = desk.schedules.iter().collect();
        all.sort_by_key(|(_, (_, next))| *next);
        let mut lines = Vec::new();
        for (number, (schedule, next)) in all {
            let line = style.post(&clip(&schedule.line(&desk.zone), LINE_LENGTH_MAX));
            lines.push(format!("⏰ {} {line} · by <@{}>", style.bold(&number.to_string()), schedule.author));
            lines.extend(prospects(schedule, next.saturating_sub(1), desk, server, style));
        }
        lines.extend(
            lines.is_empty().then(|| "There are none. Add one with /schedule, or tell the bot in chat.".to_owned()),
        );
        lines.push(zone_hint(desk, style));
        lines
    })
}

pub fn autonomy(desk: &Desk) -> Card {
    let text = match desk.autonomy {
        Autonomy::Ask => {
            "Every plan from chat or a schedule waits for Apply. With /autonomy act, small and reversible ones run at once."
        }
        Autonomy::Act => {
            "Small, reversible plans from chat or a schedule run at once. With /autonomy ask, they wait for Apply."
        }
    };
    listing(&format!("Autonomy: {}", desk.autonomy.word()), |_| vec![text.to_owned()])
}
