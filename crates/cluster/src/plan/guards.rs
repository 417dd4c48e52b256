//! The guards: changes that take a running cluster down or cannot be undone.

use std::net::IpAddr;

use calicogen_core::net::Cidr;
use calicogen_core::{Kind, Path};
use serde_json::Value;

use super::findings::{Findings, Subject};
use super::wanted::{Role, Wishes, is_removable, is_the_installation};
use super::{Change, Write};
use crate::client::{Api, Filter, Resource};
use crate::compare::same;
use crate::error::Result;
use crate::job::{Job, Upstream};
use crate::object::{Object, text};
use crate::pools::{self, POOLS};
use crate::survey::{Survey, crd_api};
use crate::{ownership, rules};

/// Which of its two forms a pool was written in.
#[derive(Debug, Clone, Copy)]
enum Form {
    Item,
    IpPool,
}

pub(crate) struct Guards<'a, 'f> {
    pub(crate) job: &'a Job<'a>,
    pub(crate) survey: &'a Survey,
    pub(crate) wishes: &'a Wishes<'a>,
    pub(crate) findings: &'a mut Findings<'f>,
    /// The pools that would be deleted, as items.
    pub(crate) doomed: Vec<(Value, Subject<'a>)>,
}

impl<'a> Guards<'a, '_> {
    pub(crate) async fn check(mut self, api: &Api, changes: &[Change<'a>]) -> Result<()> {
        if let Some(upstream) = self.job.upstream {
            self.check_install(upstream);
        }
        if let Some(settings) = &self.wishes.settings
            && let Some(after) = settings.pools_afterwards()
        {
            self.check_pool_list(&settings.running, after);
        }
        changes.iter().for_each(|change| self.check_change(change));
        self.check_prune_all(changes);
        self.check_doomed_pools(api).await
    }

    fn check_install(&mut self, upstream: &Upstream) {
        let subject = Subject::Titled(format!("Calico {}", upstream.version));
        let Some(mode) = self.survey.mode else { return };
        if mode != upstream.mode {
            let message =
                format!("the cluster runs Calico in {mode} mode, and this would install it in {} mode", upstream.mode);
            self.findings.guard(&rules::INSTALL_MODE, &subject, message, &format!("use the mode `{mode}`"));
        }
        if let Some(running) =
            self.survey.version.max(self.survey.reported).filter(|&running| running > upstream.version)
        {
            let message =
                format!("the cluster runs Calico {running}, and this would downgrade it to {}", upstream.version);
            self.findings.guard(&rules::DOWNGRADE, &subject, message, &format!("set `version` to {running} or later"));
        }
    }

    fn check_change(&mut self, change: &Change<'a>) {
        if let Some(after) = change.after.as_ref().filter(|after| is_the_installation(after)) {
            self.check_installation(change.before.as_ref(), after, &change.subject);
        }
        let Some(before) = &change.before else { return };
        let wanted = self.wishes.objects.get(change.wanted.unwrap_or(usize::MAX));
        if let Some(owner) =
            ownership::other_owner(before, wanted.map_or(&Value::Null, |wanted| &wanted.value), self.job.name())
        {
            let message = format!("{} belongs to {owner}", change.title);
            self.findings.guard(&rules::TAKEOVER, &change.subject, message, "release it there, or leave it out here");
        }
        if before.calico_kind() != Some(Kind::IPPool) {
            return;
        }
        let pool = pools::as_item(before);
        if matches!(change.write, Write::Delete { .. } | Write::Replace { .. }) {
            self.doomed.push((pool.clone(), change.subject.clone()));
        }
        if let Some(after) = change.after.as_ref().filter(|_| wanted.is_some_and(|wanted| wanted.role != Role::Pool)) {
            self.check_pool(&pool, &pools::as_item(after), &change.subject.field("spec"), Form::IpPool);
        }
    }

    fn check_installation(&mut self, before: Option<&Value>, after: &Value, subject: &Subject<'a>) {
        let version = self.wishes.version;
        let live: Vec<Value> = self.survey.pools.iter().map(pools::as_item).collect();
        let listed = |installation| pools::completed(installation, &live, version).unwrap_or_default();
        let (mut old, new) = (before.map(listed).unwrap_or_default(), listed(after));
        for pool in old.iter().filter(|pool| same_range(&new, pool).is_none()) {
            self.doomed.push((pool.clone(), subject.field("spec.calicoNetwork.ipPools")));
        }
        // A pool that the Installation did not list still runs, and one it newly lists must agree with it.
        let is_adopted = |pool: &&Value| {
            same_range(&new, pool).is_some() || (before.is_none() && replacement(pool, &live, &new).is_some())
        };
        let adopted: Vec<Value> =
            live.iter().filter(is_adopted).filter(|pool| same_range(&old, pool).is_none()).cloned().collect();
        old.extend(adopted);
        if before.is_none_or(|before| before.at(POOLS) != after.at(POOLS)) {
            self.check_pool_list(&old, &new);
        }

        let dataplane = |installation: &Value| {
            installation.at("/spec/calicoNetwork/linuxDataplane").as_str().unwrap_or("Iptables").to_owned()
        };
        let running = before.map(dataplane).or_else(|| self.survey.node.as_ref().map(|_| dataplane(&Value::Null)));
        if let Some(running) = running.filter(|running| *running != dataplane(after)) {
            let message =
                format!("the cluster runs the {running} dataplane, and this would change it to {}", dataplane(after));
            let subject = subject.field("spec.calicoNetwork.linuxDataplane");
            self.findings.guard(
                &rules::DATAPLANE,
                &subject,
                message,
                &format!("to keep it, set `linux_dataplane: {running}`"),
            );
        }
    }

    /// Both lists hold items of `ipPools`.
    fn check_pool_list(&mut self, before: &[Value], after: &[Value]) {
        let list = match self.wishes.installation {
            Some(document) => Subject::Written(document, Path::parse("spec.calicoNetwork.ipPools")),
            None => Subject::Titled("Installation/default".to_owned()),
        };
        for pool in before {
            match same_range(after, pool).or_else(|| replacement(pool, before, after)) {
                Some(index) => self.check_pool(pool, &after[index], &list.item(index), Form::Item),
                None => {
                    let message = format!(
                        "the Installation no longer lists the pool {}, which would be deleted",
                        text(&pool["cidr"])
                    );
                    self.findings.guard(&rules::DROP_POOLS, &list, message, "list it under `ip_pools` again");
                }
            }
        }
    }

    fn check_pool(&mut self, before: &Value, after: &Value, subject: &Subject<'a>, form: Form) {
        let name = text(&before["name"]);
        let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let (ipip, vxlan) = pools::modes(before);
        let (encapsulation, nat) = match form {
            Form::Item => (
                ("encapsulation", format!("`encapsulation: {}`", shown(&before["encapsulation"]))),
                format!("`nat_outgoing: {}`", shown(&before["natOutgoing"])),
            ),
            Form::IpPool => (
                (
                    if ipip == pools::modes(after).0 { "vxlanMode" } else { "ipipMode" },
                    format!("`ipip_mode: {ipip}` and `vxlan_mode: {vxlan}`"),
                ),
                format!("`nat_outgoing: {}`", before["natOutgoing"] == "Enabled"),
            ),
        };
        for (rule, key, what, field, setting) in [
            (&rules::POOL_CIDR, "cidr", "CIDR", "cidr", format!("`cidr: {}`", shown(&before["cidr"]))),
            (
                &rules::BLOCK_SIZE,
                "blockSize",
                "block size",
                "blockSize",
                format!("`block_size: {}`", before["blockSize"]),
            ),
            (&rules::ENCAPSULATION, "encapsulation", "encapsulation", encapsulation.0, encapsulation.1),
            (&rules::NAT_OUTGOING, "natOutgoing", "outgoing NAT", "natOutgoing", nat),
        ] {
            let differs = if key == "cidr" {
                pools::range(before) != pools::range(after)
            } else {
                !same(&before[key], &after[key])
            };
            if differs {
                let (old, new) = (shown(&before[key]), shown(&after[key]));
                let message =
                    format!("the {what} of the live pool `{name}` is {old}, and this would change it to {new}");
                self.findings.guard(rule, &subject.field(field), message, &format!("to keep it, set {setting}"));
            }
        }
    }

    fn check_prune_all(&mut self, changes: &[Change<'_>]) {
        let keeps_some =
            self.wishes.objects.iter().any(|wanted| wanted.role == Role::Input && is_removable(&wanted.value));
        let holds_nothing = !keeps_some && self.wishes.installation.is_none();
        let removed = changes.iter().filter(|change| change.is_removal).count();
        if self.job.prune && !self.job.absent && holds_nothing && removed > 0 {
            let name = self.job.name().unwrap_or_default();
            let message =
                format!("the input holds no objects, so this would prune everything that `{name}` applied ({removed})");
            self.findings.guard(&rules::PRUNE_ALL, &Subject::Titled(name.to_owned()), message, "check the inputs");
        }
    }

    async fn check_doomed_pools(&mut self, api: &Api) -> Result<()> {
        if self.findings.is_lifted(&rules::POOL_IN_USE) {
            return Ok(());
        }
        for (pool, subject) in &self.doomed {
            let Some(range) = pools::range(pool) else { continue };
            let state = match addresses_in_use(api, self.survey, range).await {
                Ok(0) => continue,
                Ok(count) => format!("{count} of its addresses are in use"),
                Err(error) if error.status() == Some(403) => format!("whether it is in use is not known: {error}"),
                Err(error) => return Err(error),
            };
            let message = format!("the pool {range} would be deleted, and {state}");
            self.findings.guard(&rules::POOL_IN_USE, subject, message, "disable the pool and restart its pods first");
        }
        Ok(())
    }
}

fn same_range(pools: &[Value], pool: &Value) -> Option<usize> {
    pools.iter().position(|other| pools::range(other) == pools::range(pool))
}

/// The new pool of `after` that takes the place of `pool`: one of its name, or else of its family.
fn replacement(pool: &Value, before: &[Value], after: &[Value]) -> Option<usize> {
    let new = || after.iter().enumerate().filter(|(_, other)| same_range(before, other).is_none());
    let named = new().find(|(_, other)| other["name"] == pool["name"]);
    named.or_else(|| new().find(|(_, other)| pools::is_v6(other) == pools::is_v6(pool))).map(|(index, _)| index)
}

/// By Calico's IPAM, or else by the pods themselves, since other IPAM plugins keep no blocks.
async fn addresses_in_use(api: &Api, survey: &Survey, range: Cidr) -> Result<usize> {
    let blocks = Resource::known(crd_api(survey.api), "IPAMBlock", "ipamblocks", false);
    let blocks = crate::error::unless(&[404], api.list(&blocks, Filter::default()).await)?;
    let inside = blocks.iter().filter(|block| pools::range(&block["spec"]).is_some_and(|block| range.contains(block)));
    let allocated = inside.flat_map(|block| block.list_at("/spec/allocations")).filter(|slot| !slot.is_null()).count();
    if allocated > 0 {
        return Ok(allocated);
    }
    let pods = api.list(&Resource::known("v1", "Pod", "pods", true), Filter::default()).await?;
    let running = pods.iter().filter(|pod| !matches!(pod.text_at("/status/phase"), "Succeeded" | "Failed"));
    let addresses = running
        .flat_map(|pod| pod.list_at("/status/podIPs"))
        .filter_map(|entry| text(&entry["ip"]).parse::<IpAddr>().ok());
    Ok(addresses.filter(|&address| range.contains_address(address)).count())
}
