//! calico-node's variables for the pools that it makes and the addresses that it detects.

use serde_json::Value;

use super::detection;
use super::settings::{Families, ManifestSettings};
use crate::install::{managed, workload};
use crate::object::Object;
use crate::pools;

const POOL_VARIABLES: [&str; 5] = ["CIDR", "IPIP", "VXLAN", "BLOCK_SIZE", "NAT_OUTGOING"];

impl ManifestSettings {
    /// calico-node makes a pool if the cluster has none of its family, so the variables must agree with the IPPools.
    /// Someone else's variables stay while their pool does, since changing them restarts every node.
    pub(super) fn configure_pools(&self, container: &mut Value) {
        let Some(desired) = self.pools() else { return };
        let node = self.live("DaemonSet");
        for family in [4, 6] {
            let name = |part: &str| format!("CALICO_IPV{family}POOL_{part}");
            let pool = desired.iter().find(|pool| pools::is_v6(pool) == (family == 6));
            let stays = match pool {
                Some(pool) => self.running.iter().any(|live| values(family, Some(live)) == values(family, Some(pool))),
                None if family == 6 => workload::entry(container, &name("CIDR")).is_null(),
                None => self.is_foreign || (self.has_pools && self.pools_afterwards().is_none()),
            };
            let is_ours = node.is_null() || POOL_VARIABLES.iter().any(|part| managed::owns_variable(node, &name(part)));
            if is_ours || !stays {
                for (part, value) in POOL_VARIABLES.iter().zip(values(family, pool)) {
                    workload::set_variable(container, &name(part), value.as_deref());
                }
            }
        }
    }

    pub(super) fn configure_addresses(&self, container: &mut Value) {
        let node = self.live("DaemonSet");
        let Families { v4, v6 } = self.families();
        let [asked_v4, asked_v6] =
            [4, 6].map(|family| &self.spec["calicoNetwork"][format!("nodeAddressAutodetectionV{family}")]);
        let (method_v4, method_v6) = (detection::to_variable(asked_v4), detection::to_variable(asked_v6));
        let value_of = |name| workload::variable(node, name);
        let decides = self.decides_families();
        let detects_v4 = v4 || method_v4.is_some();
        let lacks_v6 = !workload::has_variable(node, "IP6") || value_of("IP6") == Some("none");
        let changes_v4 = decides && detects_v4 == (value_of("IP") == Some("none"));
        let adds_v6 = decides && v6 && lacks_v6;

        // `is_needed` is whether the Installation needs the value even if someone else has set the variable.
        let mut set = |name: &str, value: Option<&str>, is_needed: bool| {
            if is_needed || node.is_null() || managed::owns_variable(node, name) {
                workload::set_variable(container, name, value);
            }
        };
        set("IP", Some(if detects_v4 { "autodetect" } else { "none" }), changes_v4 || method_v4.is_some());
        set("CALICO_ROUTER_ID", (!detects_v4).then_some("hash"), changes_v4 && !detects_v4);
        set("IP6", (v6 || method_v6.is_some()).then_some("autodetect"), adds_v6 || method_v6.is_some());
        set("FELIX_IPV6SUPPORT", Some(if v6 { "true" } else { "false" }), decides && v6);
        for (name, asked, method) in
            [("IP_AUTODETECTION_METHOD", asked_v4, method_v4), ("IP6_AUTODETECTION_METHOD", asked_v6, method_v6)]
        {
            // `firstFound` is what calico-node does without a method too.
            let changes_method = asked.is_object() && value_of(name) != Some("first-found");
            set(name, method.as_deref(), method.is_some() || changes_method);
        }
    }
}

/// The values of [`POOL_VARIABLES`] for a family's first pool.
fn values(family: u8, pool: Option<&Value>) -> [Option<String>; 5] {
    let (ipip, vxlan) = pool.map_or(("Never", "Never"), pools::modes);
    [
        pool.and_then(pools::range).map(|range| range.to_string()).or_else(|| (family == 4).then(|| "none".to_owned())),
        (family == 4).then(|| ipip.to_owned()),
        Some(vxlan.to_owned()),
        pool.and_then(|pool| pool["blockSize"].as_f64()).map(|size| size.to_string()),
        pool.map(|pool| (pool.text_at("/natOutgoing") == "Enabled").to_string()),
    ]
}
