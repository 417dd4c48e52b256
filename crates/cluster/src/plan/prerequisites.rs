//! What the changes need of the cluster: the Secrets of BGP passwords, and the nodes of host endpoints.

use calicogen_core::calico::node::Nodes;
use calicogen_core::{Kind, Rule, Severity};
use serde_json::Value;

use super::proposal::Proposal;
use super::reporter::Reporter;
use crate::error::Result;
use crate::lister::as_nodes;
use crate::object::Object;
use crate::references::{self, password};

pub(super) async fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { survey, desired_state, changes, brings_calico, .. } = *proposal;
    let is_secret = |object: &Value| (object.api_version(), object.kind()) == ("v1", "Secret");
    let of_secrets = changes.iter().filter(|change| is_secret(change.object()));
    let planned: Vec<(&Value, bool)> = of_secrets.map(|change| (change.object(), change.after.is_some())).collect();
    let is_planned = |reference: &Value| planned.iter().any(|(secret, _)| reference["name"] == secret.name());

    // What the run leaves as it is, `doctor` reports.
    let mut is_changed = vec![false; desired_state.objects.len()];
    for change in changes {
        let before = change.before.as_ref().unwrap_or(&Value::Null);
        let (after, node) = (change.object(), "/spec/node");
        if let Some(index) = change.desired_index {
            is_changed[index] = password(before) != password(after)
                || (after.is(Kind::HostEndpoint) && before.at(node) != after.at(node));
        }
    }
    let affected: Vec<_> = (desired_state.objects.iter().zip(is_changed))
        .filter(|(desired, is_changed)| *is_changed || password(&desired.value).is_some_and(|(_, it)| is_planned(it)))
        .map(|(desired, _)| desired)
        .collect();
    let objects: Vec<&Value> = affected.iter().map(|desired| &desired.value).collect();

    let lister = &proposal.lister();
    let has_endpoint = objects.iter().any(|object| object.is(Kind::HostEndpoint));
    let nodes: Option<Nodes> = if has_endpoint { lister.nodes().await?.as_ref().map(as_nodes) } else { None };
    for broken in references::broken(lister, survey, &objects, nodes.as_ref(), &planned).await? {
        // Before Calico runs no session can break, and an ExternalSecret or the like may be about to make the Secret.
        let name = password(objects[broken.object]).map(|(_, reference)| &reference["name"]);
        let may_make_it = |object: &Value| {
            object.kind().ends_with("Secret") && !is_secret(object) && name.is_some_and(|name| name == object.name())
        };
        let may_come = brings_calico || survey.mode.is_none() || desired_state.values().any(may_make_it);
        let rule = Rule { severity: if may_come { Severity::Warning } else { broken.rule.severity }, ..*broken.rule };
        reporter.add(&rule, &affected[broken.object].subject().field(&broken.field), broken.message, broken.help);
    }
    Ok(())
}
