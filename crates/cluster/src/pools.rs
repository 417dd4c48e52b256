//! IP pools in their two forms: an item of the Installation's `ipPools`, and an IPPool.

use calicogen_core::calico::fill_client_defaults;
use calicogen_core::net::Cidr;
use calicogen_core::operator::{name_of_range, with_defaults};
use calicogen_core::{CALICO_API, Release, Version};
use serde_json::{Value, json};

use crate::object::{Object, text};
use crate::survey::Survey;

/// Where an Installation lists its pools.
pub(crate) const POOLS: &str = "/spec/calicoNetwork/ipPools";

/// Each `encapsulation`, with the `ipipMode` and `vxlanMode` that it stands for.
const ENCAPSULATIONS: [(&str, &str, &str); 5] = [
    ("None", "Never", "Never"),
    ("IPIP", "Always", "Never"),
    ("IPIPCrossSubnet", "CrossSubnet", "Never"),
    ("VXLAN", "Never", "Always"),
    ("VXLANCrossSubnet", "Never", "CrossSubnet"),
];
/// The fields that both forms spell alike.
const SHARED: [&str; 5] = ["cidr", "blockSize", "nodeSelector", "allowedUses", "assignmentMode"];

impl Survey {
    /// The ranges of the cluster's IPPools, and of those that its Installation asks the operator for.
    pub fn pool_ranges(&self) -> Vec<Cidr> {
        let listed = self.installation.iter().flat_map(|installation| installation.list_at(POOLS));
        self.pools.iter().map(|pool| &pool["spec"]).chain(listed).filter_map(range).collect()
    }
}

/// The range of a pool's item or `spec`, without host bits.
pub(crate) fn range(pool: &Value) -> Option<Cidr> {
    Cidr::parse(text(&pool["cidr"])).ok().map(Cidr::masked)
}

pub(crate) fn is_v6(pool: &Value) -> bool {
    text(&pool["cidr"]).contains(':')
}

/// The `ipipMode` and `vxlanMode` of an Installation's pool.
pub(crate) fn modes(item: &Value) -> (&'static str, &'static str) {
    let found = ENCAPSULATIONS.iter().find(|(name, ..)| item["encapsulation"] == *name);
    found.map_or(("Never", "Never"), |&(_, ipip, vxlan)| (ipip, vxlan))
}

/// The `encapsulation` that two modes amount to. calico-node's variables spell them in any case.
pub(crate) fn encapsulation(ipip: &str, vxlan: &str) -> &'static str {
    let is = |written: &str, mode: &str| mode != "Never" && written.replace('-', "").eq_ignore_ascii_case(mode);
    ENCAPSULATIONS.iter().find(|entry| is(ipip, entry.1) || is(vxlan, entry.2)).map_or("None", |entry| entry.0)
}

/// An IPPool as an item of `ipPools`, with every field spelled out.
pub(crate) fn as_item(pool: &Value) -> Value {
    let mut pool = pool.clone();
    fill_client_defaults(&mut pool, Release::NEWEST);
    let spec = &pool["spec"];
    let mut item = json!({"name": pool.name()});
    SHARED.iter().for_each(|&key| item[key] = spec[key].clone());
    item["encapsulation"] = encapsulation(text(&spec["ipipMode"]), text(&spec["vxlanMode"])).into();
    item["natOutgoing"] = if spec["natOutgoing"] == true { "Enabled" } else { "Disabled" }.into();
    item["disableBGPExport"] = (spec["disableBGPExport"] == true).into();
    item["disableNewAllocations"] = (spec["disabled"] == true).into();
    item
}

/// The IPPool that the operator would make of a complete item of `ipPools`.
pub(crate) fn as_ip_pool(item: &Value) -> Value {
    let mut spec = json!({});
    SHARED.iter().filter(|key| !item[key].is_null()).for_each(|&key| spec[key] = item[key].clone());
    spec["cidr"] = range(item).map_or_else(|| item["cidr"].clone(), |range| range.to_string().into());
    let (ipip, vxlan) = modes(item);
    (spec["ipipMode"], spec["vxlanMode"]) = (ipip.into(), vxlan.into());
    spec["natOutgoing"] = (item["natOutgoing"] == "Enabled").into();
    spec["disableBGPExport"] = (item["disableBGPExport"] == true).into();
    spec["disabled"] = (item["disableNewAllocations"] == true).into();
    json!({"apiVersion": CALICO_API, "kind": "IPPool", "metadata": {"name": item["name"]}, "spec": spec})
}

/// The pools that an Installation lists, with every default filled in; `None` if it lists none.
///
/// The list is atomic, so the operator takes all of it over when it fills one default. Sent complete, it is left alone.
/// A pool without a name takes that of the item of `live` with the same range.
pub(crate) fn completed(installation: &Value, live: &[Value], version: Version) -> Option<Vec<Value>> {
    let written = installation.at(POOLS).as_array()?;
    let spec = with_defaults(&installation["spec"], version, &[]);
    let mut pools = spec.list_at("/calicoNetwork/ipPools").to_vec();
    for (pool, _) in pools.iter_mut().zip(written).filter(|(_, written)| text(&written["name"]).is_empty()) {
        let named = || live.iter().filter(|live| live["name"].is_string());
        if let Some(same) = named().find(|live| range(live) == range(pool)) {
            pool["name"] = same["name"].clone();
        } else if let Some(range) = range(pool).filter(|_| named().any(|live| live["name"] == pool["name"])) {
            pool["name"] = name_of_range(range).into();
        }
    }
    Some(pools)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(pools: Value, live: &[Value]) -> Vec<Value> {
        let installation = json!({"spec": {"calicoNetwork": {"ipPools": pools}}});
        let pools = completed(&installation, live, "3.31.7".parse().unwrap()).unwrap();
        pools.iter().map(|pool| pool["name"].clone()).collect()
    }

    #[test]
    fn a_live_pool_keeps_its_name_and_a_new_one_gets_a_free_one() {
        let live = [json!({"name": "default-ipv4-ippool", "cidr": "10.1.0.0/16"})];
        let both = json!([{"cidr": "10.2.0.0/16"}, {"cidr": "10.1.0.0/16"}]);
        assert_eq!(names(both, &live), ["10.2.0.0-16", "default-ipv4-ippool"]);
        assert_eq!(names(json!([{"cidr": "10.2.0.0/16"}]), &live), ["10.2.0.0-16"]);
    }

    #[test]
    fn each_encapsulation_survives_the_way_to_an_ip_pool_and_back() {
        for (name, ..) in ENCAPSULATIONS {
            let item = json!({"name": "a", "cidr": "10.0.0.0/16", "encapsulation": name});
            assert_eq!(as_item(&as_ip_pool(&item))["encapsulation"], name);
        }
    }
}
