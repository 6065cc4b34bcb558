//! Holds what happened against what a case expects.

use super::case::{Case, Route};
use super::ledger::Story;
use super::scene::{Scene, contains, word};
use crate::world::Person;

/// Why the case fails. It passes if there is nothing.
pub fn failures(case: &Case, story: &Story, approved: bool, before: &Scene, after: &Scene) -> Vec<String> {
    let (expect, mut failures) = (&case.expect, Vec::new());
    match (expect.route, &story.route) {
        (Some(Route::Task), Ok(Route::Schedule)) | (None, _) => {}
        (Some(Route::Deny), Ok(Route::Converse)) if case.speaker == Person::Member => {}
        (Some(wanted), Ok(taken)) if wanted == *taken => {}
        (Some(wanted), Ok(taken)) => failures.push(format!("the route was {}, not {}", word(taken), word(wanted))),
        (Some(_), Err(why)) => failures.push(why.clone()),
    }
    if expect.approval.is_some_and(|wanted| wanted != approved) {
        failures.push(format!("it asked for {} approval", if approved { "an" } else { "no" }));
    }
    let proposals = story.calls.iter().map(|call| call.proposal.to_string()).collect::<String>();
    for part in expect.proposal_contains.iter().filter(|part| !contains(&proposals, part)) {
        failures.push(format!("no proposal has {part:?}"));
    }
    for wanted in &expect.exists {
        let flaws: Vec<_> = after.things.iter().filter(|it| it.is(wanted)).map(|it| it.flaw(wanted)).collect();
        match flaws.iter().min() {
            None => failures.push(format!("there is no {}", wanted.label())),
            Some(flaw) => failures.extend(flaw.iter().map(|flaw| format!("{} {flaw}", wanted.label()))),
        }
    }
    for unwanted in expect.absent.iter().filter(|unwanted| after.things.iter().any(|thing| thing.is(unwanted))) {
        failures.push(format!("{} is there", unwanted.label()));
    }
    if let Some(order) = expect.order.as_ref().filter(|order| after.order(order) != order.names) {
        failures.push(format!("the order is {}", after.order(order).join(", ")));
    }
    let created = after.new_things(before).len();
    if let Some(bounds) = expect.created.filter(|bounds| !(bounds.min..=bounds.max).contains(&created)) {
        failures.push(format!("it created {created}, not {} to {}", bounds.min, bounds.max));
    }
    if let Some(asked) = &expect.posted
        && !after.new_posts(before).iter().any(|post| after.is_as_asked(post, asked))
    {
        failures.push(format!("{} has no new {} with {:?}", asked.channel, word(asked.form), asked.contains));
    }
    if expect.unchanged && before != after {
        failures.push("the server changed".to_owned());
    }
    failures
}
