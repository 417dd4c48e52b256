//! What Calico's own validator checks against the other objects of a cluster, and the CRDs do not.

use calicogen_core::Kind;
use serde_json::Value;

use super::Change;
use super::findings::Findings;
use super::removal::BUILT_IN_TIERS;
use super::snapshot::Snapshot;
use super::wanted::Wishes;
use crate::compare::meaning;
use crate::defaults::tier;
use crate::object::Object;
use crate::survey::Survey;
use crate::{ownership, pools, rules};

pub(crate) fn check(
    survey: &Survey,
    wishes: &Wishes<'_>,
    snapshot: &Snapshot,
    changes: &[Change<'_>],
    findings: &mut Findings<'_>,
) {
    let is_deleted =
        |object: &Value| changes.iter().any(|change| change.after.is_none() && change.title == object.title());
    for change in changes {
        match (change.before.as_ref(), change.after.as_ref()) {
            (_, Some(policy)) if is_policy(policy) && !has_tier(wishes, snapshot, tier(policy)) => {
                let message = format!("the tier `{}` does not exist, so this policy would never apply", tier(policy));
                findings.add(
                    &rules::MISSING_ON_CLUSTER,
                    &change.subject.field("spec.tier"),
                    message,
                    "define it under `tiers`",
                );
            }
            (None, Some(pool)) if pool.calico_kind() == Some(Kind::IPPool) => {
                check_overlap(survey, pool, change, findings)
            }
            (Some(old), None) if old.calico_kind() == Some(Kind::Tier) => {
                let policies = Kind::POLICIES.iter().flat_map(|&kind| snapshot.all(kind)).map(|live| live.view());
                let moves = |policy: &Value| {
                    changes.iter().any(|change| {
                        change.title == policy.title()
                            && change.after.as_ref().is_some_and(|after| tier(after) != old.name())
                    })
                };
                let mut staying =
                    policies.filter(|policy| tier(policy) == old.name() && !is_deleted(policy) && !moves(policy));
                if let Some(policy) = staying.next() {
                    let message = format!("{} would be deleted, but it still holds {}", change.title, policy.title());
                    findings.add(
                        &rules::REFUSED_BY_CLUSTER,
                        &change.subject,
                        message,
                        "remove its policies first, or keep the tier",
                    );
                }
            }
            _ => {}
        }
    }
}

/// Warns of the fields that others have added to the input's objects, since an apply leaves those alone.
pub(crate) fn report_foreign_fields(wishes: &Wishes<'_>, snapshot: &Snapshot, findings: &mut Findings<'_>) {
    for wanted in wishes.objects.iter().filter(|wanted| wanted.document.is_some()) {
        let Some(live) = wanted.value.calico_kind().and_then(|_| snapshot.find(&wanted.value)) else { continue };
        if ownership::foreign(&live.raw, &wanted.value).is_empty() {
            continue;
        }
        let (implied, actual) = (meaning(&wanted.value), meaning(live.view()));
        for (path, manager) in ownership::foreign(&live.raw, &wanted.value) {
            let pointer = format!("/{}", path.to_string().replace('.', "/"));
            let (implied, actual) = (implied.at(&pointer), actual.at(&pointer));
            if crate::compare::same(implied, actual) || super::predict::is_inside_exact(&wanted.value, &pointer) {
                continue;
            }
            let message =
                format!("`{manager}` has set `{path}` of {}, which the input leaves open", wanted.value.title());
            let help = "it stays as it is: set it in the input, or remove it from the cluster";
            findings.add(&rules::FOREIGN_FIELD, &wanted.subject(), message, help);
        }
    }
}

fn is_policy(object: &Value) -> bool {
    object.calico_kind().is_some_and(|kind| Kind::POLICIES.contains(&kind))
}

/// Where the tiers cannot be read, the policy gets the benefit of the doubt.
fn has_tier(wishes: &Wishes<'_>, snapshot: &Snapshot, name: &str) -> bool {
    BUILT_IN_TIERS.contains(&name)
        || wishes.of_kind(Kind::Tier).any(|wanted| wanted.value.name() == name)
        || snapshot.shelf(Kind::Tier).is_none_or(|shelf| shelf.objects.iter().any(|live| live.raw.name() == name))
}

fn check_overlap(survey: &Survey, pool: &Value, change: &Change<'_>, findings: &mut Findings<'_>) {
    let Some(range) = pools::range(&pool["spec"]) else { return };
    for live in &survey.pools {
        if let Some(taken) = pools::range(&live["spec"]).filter(|taken| taken.overlaps(range)) {
            let message = format!("the pool {range} overlaps the live pool `{}`, which is {taken}", live.name());
            let help = "give the new pool a range of its own, or use the live pool's name to manage that one";
            findings.add(&rules::REFUSED_BY_CLUSTER, &change.subject.field("spec.cidr"), message, help);
        }
    }
}
