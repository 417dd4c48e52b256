//! The guards on IP pools. Pools of either form are compared as complete items of `ipPools`.

use std::collections::HashSet;

use calicogen_core::net::Cidr;
use calicogen_core::{Kind, Rule};
use serde_json::Value;

use super::change::Change;
use super::desired::{DesiredState, Purpose, is_the_installation};
use super::proposal::Proposal;
use super::reporter::{Reporter, Subject};
use crate::client::Api;
use crate::compare::same;
use crate::error::Result;
use crate::object::{Object, text};
use crate::pools::{self, POOLS, position_of_range};
use crate::survey::{Survey, crd_api};
use crate::write::Write;
use crate::{ipam, rules};

/// A setting of a pool that has a guard.
struct Guarded {
    rule: &'static Rule,
    /// Its key in an item of `ipPools`.
    field: &'static str,
    /// Its key in an inventory.
    key: &'static str,
    /// Its name in a sentence.
    noun: &'static str,
}

const GUARDED: [Guarded; 4] = [
    Guarded { rule: &rules::POOL_CIDR, field: "cidr", key: "cidr", noun: "CIDR" },
    Guarded { rule: &rules::BLOCK_SIZE, field: "blockSize", key: "block_size", noun: "block size" },
    Guarded { rule: &rules::ENCAPSULATION, field: "encapsulation", key: "encapsulation", noun: "encapsulation" },
    Guarded { rule: &rules::NAT_OUTGOING, field: "natOutgoing", key: "nat_outgoing", noun: "outgoing NAT" },
];

/// Which of its two forms a pool was written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Item,
    IpPool,
}

struct PoolGuards<'a, 'r, 's> {
    survey: &'a Survey,
    desired_state: &'a DesiredState<'a>,
    reporter: &'r mut Reporter<'s>,
    /// The ranges of the pools that would be deleted.
    deleted: Vec<(Cidr, Subject<'a>)>,
    has_checked_list: bool,
}

pub(super) async fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { api, survey, desired_state, changes, .. } = *proposal;
    let mut guards = PoolGuards { survey, desired_state, reporter, deleted: Vec::new(), has_checked_list: false };
    if let Some(settings) = &desired_state.settings
        && let Some(after) = settings.pools_afterwards()
    {
        guards.check_list(&settings.running, after);
    }
    for change in changes {
        match (&change.before, &change.after) {
            (before, Some(after)) if is_the_installation(after) => guards.check_installation(before.as_ref(), after),
            (Some(pool), _) if pool.is(Kind::IPPool) => guards.check_ip_pool(pool, change),
            _ => {}
        }
    }
    guards.check_deleted_pools(api).await
}

impl<'a> PoolGuards<'a, '_, '_> {
    fn check_ip_pool(&mut self, pool: &Value, change: &Change<'a>) {
        if matches!(change.write, Write::Delete { .. } | Write::Replace { .. }) {
            self.deleted.extend(pools::range(&pool["spec"]).map(|range| (range, change.subject.clone())));
        }
        // The Installation's own pools are checked as a list, if that list changes.
        let form = match change.desired_index.map(|index| self.desired_state.objects[index].purpose) {
            Some(Purpose::Input) => Form::IpPool,
            Some(Purpose::Pool) if !self.has_checked_list => Form::Item,
            _ => return,
        };
        if let Some(after) = &change.after {
            self.check_pool(&pools::as_item(pool), &pools::as_item(after), &change.subject.field("spec"), form);
        }
    }

    fn check_installation(&mut self, before: Option<&Value>, after: &Value) {
        if before.is_some_and(|before| before.at(POOLS) == after.at(POOLS)) {
            return;
        }
        let live = self.survey.pool_items();
        let listed =
            |installation| pools::completed(installation, &live, self.desired_state.version).unwrap_or_default();
        let (mut old, new) = (before.map(listed).unwrap_or_default(), listed(after));
        // The Installation may list a pool that the operator never made. Only live pools are guarded.
        if !live.is_empty() {
            old.retain(|pool| position_of_range(&live, pool).is_some() || position_of_range(&new, pool).is_some());
        }
        for pool in &mut old {
            if let Some(index) = position_of_range(&live, pool) {
                pool["blockSize"] = live[index]["blockSize"].clone();
            }
        }
        for range in old.iter().filter(|pool| position_of_range(&new, pool).is_none()).filter_map(pools::range) {
            self.deleted.push((range, self.desired_state.pools_subject()));
        }
        // A pool that the Installation did not list runs all the same, and must be described as it is.
        for pool in &live {
            let keeps_its_name = new.iter().any(|item| item["name"] == pool["name"]);
            let is_replaced = (before.is_none() || keeps_its_name) && replacement(pool, &live, &new).is_some();
            if position_of_range(&old, pool).is_none() && (is_replaced || position_of_range(&new, pool).is_some()) {
                old.push(pool.clone());
            }
        }
        self.check_list(&old, &new);
    }

    fn check_list(&mut self, before: &[Value], after: &[Value]) {
        self.has_checked_list = true;
        let list = self.desired_state.pools_subject();
        for pool in before {
            if let Some(index) = position_of_range(after, pool).or_else(|| replacement(pool, before, after)) {
                self.check_pool(pool, &after[index], &list.item(index), Form::Item);
            } else {
                let range = text(&pool["cidr"]);
                let message = format!("the Installation no longer lists the pool {range}, which would be deleted");
                self.reporter.guard(&rules::DROP_POOLS, &list, message, "list it under `ip_pools` again");
            }
        }
    }

    fn check_pool(&mut self, before: &Value, after: &Value, subject: &Subject<'a>, form: Form) {
        let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        for Guarded { rule, field, key, noun } in GUARDED {
            if same(&before[field], &after[field]) || (field == "cidr" && pools::range(before) == pools::range(after)) {
                continue;
            }
            let (name, old, new) = (text(&before["name"]), shown(&before[field]), shown(&after[field]));
            let (ipip, vxlan) = pools::modes(before);
            let (field, setting) = match (form, field) {
                (Form::IpPool, "encapsulation") => {
                    let field = if ipip == pools::modes(after).0 { "vxlanMode" } else { "ipipMode" };
                    (field, format!("`ipip_mode: {ipip}` and `vxlan_mode: {vxlan}`"))
                }
                (Form::IpPool, "natOutgoing") => (field, format!("`{key}: {}`", old == "Enabled")),
                _ => (field, format!("`{key}: {old}`")),
            };
            let message = format!("the {noun} of the live pool `{name}` is {old}, and this would change it to {new}");
            self.reporter.guard(rule, &subject.field(field), message, &format!("to keep it, set {setting}"));
        }
    }

    async fn check_deleted_pools(&mut self, api: &Api) -> Result<()> {
        if self.reporter.is_lifted(&rules::POOL_IN_USE) {
            return Ok(());
        }
        let mut seen = HashSet::new();
        self.deleted.retain(|(range, _)| seen.insert(*range));
        for (range, subject) in &self.deleted {
            let state = match ipam::addresses_in_use(api, crd_api(self.survey.api), *range).await {
                Ok(0) => continue,
                Ok(1) => "one of its addresses is in use".to_owned(),
                Ok(count) => format!("{count} of its addresses are in use"),
                Err(error) if error.status() == Some(403) => format!("whether it is in use is not known: {error}"),
                Err(error) => return Err(error),
            };
            let message = format!("the pool {range} would be deleted, and {state}");
            self.reporter.guard(&rules::POOL_IN_USE, subject, message, "disable the pool and restart its pods first");
        }
        Ok(())
    }
}

/// The new pool of `after` that takes the place of `pool`: one of its name, or else of its family.
fn replacement(pool: &Value, before: &[Value], after: &[Value]) -> Option<usize> {
    let new = || after.iter().enumerate().filter(|(_, other)| position_of_range(before, other).is_none());
    let named = new().find(|(_, other)| other["name"] == pool["name"]);
    named.or_else(|| new().find(|(_, other)| pools::is_v6(other) == pools::is_v6(pool))).map(|(index, _)| index)
}
