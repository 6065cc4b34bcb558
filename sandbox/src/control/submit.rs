//! Filling in a modal and sending it.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::world::{Id, Person, Trigger, World};

#[derive(Deserialize)]
pub struct Submit {
    #[serde(rename = "as")]
    person: Person,
    /// One for each input, in order. Those left over keep what they held.
    texts: Vec<String>,
}

pub fn submit(world: &mut World, Submit { person, texts }: &Submit) -> Result<Id> {
    let user = world.id_of(*person);
    let (opener, modal) = world.open_modal(user).with_context(|| {
        format!("the {} has no form open; a command such as /post, with nothing after it, opens one", person.name())
    })?;
    ensure!(texts.len() <= modal.inputs.len(), "the form has only {} inputs", modal.inputs.len());
    let mut inputs = Vec::new();
    for (index, input) in modal.inputs.iter().enumerate() {
        // A browser's text field holds no carriage returns.
        let text = texts.get(index).unwrap_or(&input.value).replace("\r\n", "\n");
        let (label, length, least, most) = (&input.label, text.chars().count() as u64, input.least, input.most);
        ensure!(!input.required || !text.trim().is_empty(), "{label:?} must be filled in");
        ensure!(input.paragraph || !text.contains('\n'), "{label:?} takes one line");
        let fits = length == 0 || (least..=most).contains(&length);
        ensure!(fits, "{label:?} takes {least} to {most} characters, and this has {length}");
        inputs.push((input.custom_id.clone(), text));
    }
    let trigger = Trigger::Submit { opener: Box::new(opener.origin.clone()) };
    world.interact(user, opener.channel, trigger, data(&modal.custom_id, &inputs)).context("the channel is gone")
}

/// Each input is its `custom_id` and its text.
pub fn data(custom_id: &str, inputs: &[(String, String)]) -> Value {
    let components = inputs.iter().enumerate().map(|(index, (custom_id, text))| {
        let component = json!({"type": 4, "id": 2 * index + 2, "custom_id": custom_id, "value": text});
        json!({"type": 18, "id": 2 * index + 1, "component": component})
    });
    json!({"custom_id": custom_id, "components": components.collect::<Value>()})
}
