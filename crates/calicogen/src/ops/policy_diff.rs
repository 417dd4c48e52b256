//! The connections that a change opens and closes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};

use super::common::{Checks, Context, Error, FlowsInput, Input, PolicySource, Result};
use crate::policy::Model;
use crate::policy::flows::FlowDifference;
use crate::policy::map::Difference;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// What both sides share; without `after`, the side after the change.
    #[serde(rename = "..source")]
    pub source: PolicySource,
    pub before: Option<Input>,
    pub after: Option<Input>,
    pub base: Option<PathBuf>,
    pub namespaces: Vec<String>,
    pub flows: Option<FlowsInput>,
    pub prune: bool,
}

pub enum Answer {
    AllPairs(Difference),
    Observed(FlowDifference),
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::AllPairs(difference) => difference.to_json().serialize(serializer),
            Self::Observed(difference) => difference.to_json().serialize(serializer),
        }
    }
}

pub fn run(
    Request { source, before, after, base, namespaces, flows, prune }: Request,
    context: &mut Context,
) -> Result<Answer> {
    let sides = [&before, &after].into_iter().flatten().filter(|input| input.reads_stdin());
    if source.reads_stdin() || sides.count() + flows.iter().filter(|flows| flows.reads_stdin()).count() > 1 {
        let only = if flows.is_some() { "one side or for the flows" } else { "one side" };
        return Err(Error::Usage(format!("standard input can be read for {only} only")));
    }
    if base.is_some() && (before.is_some() || after.is_some()) {
        return Err(Error::Usage("`base` stands in place of `before` and `after`".to_owned()));
    }
    let live = source.live(context)?;
    let is_from_cluster = live.is_some() && before.is_none() && base.is_none();
    if after.is_none() && !(source.checks.has_input() && (is_from_cluster || base.is_some())) {
        return Err(Error::Missing(if base.is_some() { "inventory" } else { "after" }));
    }
    if prune && live.is_none() {
        return Err(Error::Usage("only a cluster can be pruned; name one with --kubeconfig or --context".to_owned()));
    }
    let live = live.unwrap_or_default();
    let is_cluster_alone = is_from_cluster && after.is_none();
    let mut before = match &base {
        Some(folder) => source.with_checks(source.checks.in_folder(folder)?).state_with(None, &live, context)?,
        None if is_cluster_alone => source.with_checks(Checks::default()).state_with(None, &live, context)?,
        None => source.state_with(before.as_ref().map(|input| ("before", input)), &live, context)?,
    };
    let more = after.as_ref().map(|input| ("after", input));
    let mut after = match prune {
        #[cfg(feature = "cluster")]
        true => source.pruned_state(more, &live, context)?,
        _ => source.state_with(more, &live, context)?,
    };
    if is_cluster_alone {
        before.adopt_description(&after);
    }
    // A cluster does not enforce its staged policies, and the question is what would change if it did.
    before.settings.staged &= !is_from_cluster;
    // Both sides find what is wrong with the inputs that they share.
    context.drop_repeated_diagnostics();
    context.require_valid()?;

    // A side that has only policies is about the other side's pods.
    before.adopt_workloads(&after);
    after.adopt_workloads(&before);
    if let Some(flows) = flows {
        let flows = flows.read(context)?;
        context.stage("comparing");
        return Ok(Answer::Observed(FlowDifference::between(before, after, &flows, &namespaces)?));
    }
    if !after.has_workloads() {
        return Err(Error::NoWorkloads);
    }
    context.stage("comparing");
    let difference = Difference::between(&Model::new(&before), &Model::new(&after), &namespaces);
    context.retained.push(Box::new((before, after)));
    Ok(Answer::AllPairs(difference?))
}
