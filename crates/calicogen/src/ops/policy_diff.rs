//! The connections that a change opens and closes.

use std::collections::HashSet;

use serde::{Deserialize, Serialize, Serializer};

use super::common::{Context, Error, Input, PolicySource, Result};
use crate::policy::Model;
use crate::policy::map::Difference;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// What both sides share.
    #[serde(rename = "..source")]
    pub source: PolicySource,
    pub before: Option<Input>,
    pub after: Option<Input>,
    pub namespaces: Vec<String>,
}

pub struct Answer(pub Difference);

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.0.to_json().serialize(serializer)
    }
}

pub fn run(Request { source, before, after, namespaces }: Request, context: &mut Context) -> Result<Answer> {
    let is_stdin = |input: &Option<Input>| input.iter().flat_map(Input::paths).any(|path| path.as_os_str() == "-");
    if is_stdin(&source.checks.inventory) || (is_stdin(&before) && is_stdin(&after)) {
        return Err(Error::Usage("standard input can be read for one side only".to_owned()));
    }
    let after = after.ok_or(Error::Missing("after"))?;
    let live = source.live(context)?.unwrap_or_default();
    let mut before = source.state_with(before.as_ref().map(|input| ("before", input)), &live, context)?;
    let mut after = source.state_with(Some(("after", &after)), &live, context)?;
    // Both sides find what is wrong with the inputs that they share.
    let mut seen = HashSet::new();
    context.diagnostics.retain(|diagnostic| seen.insert(diagnostic.to_string()));
    context.require_valid()?;

    // A side that has only policies is about the other side's pods.
    before.adopt_workloads(&after);
    after.adopt_workloads(&before);
    if !after.has_workloads() {
        return Err(Error::NoWorkloads);
    }
    context.stage("comparing");
    let difference = Difference::between(&Model::new(&before), &Model::new(&after), &namespaces);
    context.retained.push(Box::new((before, after)));
    Ok(Answer(difference?))
}
