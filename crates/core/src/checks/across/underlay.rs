//! Encapsulated pools against the network that the nodes are on.

use std::net::IpAddr;

use crate::calico::kind::Kind;
use crate::calico::lookup::pools;
use crate::calico::net::Cidr;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::calico::{Encapsulation, Pool, PoolSource};
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::pools as codes;

pub(super) const CHECKS: &[Check] =
    &[Check::project(&codes::POOL_WITHOUT_NAT, pool_without_nat), Check::project(&codes::IPIP_ON_AZURE, ipip_on_azure)];

fn pool_without_nat(project: &Project, report: &mut ProjectReporter) {
    if project.of_kind(Kind::BGPPeer).any(|peer| peer.spec().get("peerIP").is_set()) {
        return;
    }
    let is_private_overlay = |pool: &Pool<'_>| pool.tunnel().is_some() && pool.cidr.is_some_and(is_private);
    for pool in pools(project).into_iter().filter(is_private_overlay) {
        // An API server leaves `natOutgoing: false` out of what it returns.
        let is_stated = pool.field.get("natOutgoing").is_present() || pool.document.metadata().get("uid").is_present();
        if pool.serves("Workload") && !pool.masquerades() && !is_stated {
            let (on, off) = if pool.source == PoolSource::IpPool { ("true", "false") } else { ("Enabled", "Disabled") };
            report
                .add(
                    pool.document,
                    pool.path("natOutgoing"),
                    "without NAT, these pods get no answers from outside the cluster",
                )
                .help(format!("set `natOutgoing: {on}`, or `{off}` if the network routes this range"));
        }
    }
}

fn is_private(cidr: Cidr) -> bool {
    match cidr.first() {
        IpAddr::V4(first) => first.is_private(),
        IpAddr::V6(first) => first.is_unique_local(),
    }
}

fn ipip_on_azure(project: &Project, report: &mut ProjectReporter) {
    if Installation::in_force(project).is_none_or(|installation| installation.provider() != "AKS") {
        return;
    }
    for pool in pools(project).into_iter().filter(|pool| !pool.is_disabled()) {
        if pool.encapsulation.is_some_and(Encapsulation::is_ipip) {
            report
                .add(pool.document, pool.encapsulation_path(), format!("{pool} uses IPIP, which Azure's network drops"))
                .help("use VXLAN instead");
        }
    }
}
