//! `for_each`: the same steps for several names, so that the model writes them once.

use serde_json::Value;

use super::format::Step;
use super::list::{List, Stop};

const PLACEHOLDER: &str = "{name}";

impl List<'_> {
    /// Outside a template nothing fills the placeholder in. A model may still copy it from its examples.
    pub fn filled<'n>(&self, name: &'n str) -> Result<&'n str, Stop> {
        let is_blank = name.contains(PLACEHOLDER) && !self.context.text.contains(PLACEHOLDER);
        if is_blank { Err(Stop::Invalid("it has a blank where a name belongs")) } else { Ok(name) }
    }

    pub fn add_template(&mut self, names: &[String], template: &[Value]) -> Result<(), Stop> {
        let template = Value::from(template).to_string();
        let places = template.matches(PLACEHOLDER).count();
        if places == 0 {
            return Err(Stop::Invalid("it repeats steps that have no place for a name"));
        }
        for name in names.iter().flat_map(|name| super::range::expand(name.trim())) {
            self.spend(template.len().saturating_add(name.len().saturating_mul(places)))?;
            // In JSON the placeholder can stand only inside a string, so the name is escaped as one.
            let quoted = Value::from(name).to_string();
            let filled = template.replace(PLACEHOLDER, &quoted[1..quoted.len() - 1]);
            let steps: Vec<Step> =
                serde_json::from_str(&filled).map_err(|_| Stop::Invalid("it has the wrong fields"))?;
            if steps.iter().any(|step| matches!(step, Step::ForEach { .. })) {
                return Err(Stop::Invalid("it has one for_each inside another"));
            }
            self.add_steps(&steps)?;
        }
        Ok(())
    }
}
