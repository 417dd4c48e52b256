//! Converts between the two forms of an IP pool: an item of the Installation's `ipPools`, and an IPPool.
//!
//! See `ToProjectCalico` and `FromProjectCalico` in the operator's pkg/controller/ippool/pool_controller.go.

use serde_json::{Value, json};

use super::defaults::fill_client_defaults;
use super::encapsulation::Encapsulation;
use super::field::Field;
use super::kind::{CALICO_API, Kind};
use super::net::Cidr;
use super::pool::cidr_of;
use crate::codes::Release;

/// The fields that both forms spell alike.
const SHARED: [&str; 5] = ["cidr", "blockSize", "nodeSelector", "allowedUses", "assignmentMode"];

/// The range of a pool's item or `spec`, without host bits.
pub fn range(pool: &Value) -> Option<Cidr> {
    cidr_of(&Field::root(pool)).map(Cidr::masked)
}

/// Whether the range of a pool's item or `spec` is written as IPv6.
pub fn is_v6(pool: &Value) -> bool {
    pool["cidr"].as_str().is_some_and(|cidr| cidr.contains(':'))
}

/// The `ipipMode` and `vxlanMode` of an item.
pub fn modes(item: &Value) -> (&'static str, &'static str) {
    Encapsulation::of_item(item).unwrap_or_default().modes()
}

/// An IPPool as an item, with every field spelled out.
pub fn as_item(pool: &Value) -> Value {
    let mut pool = pool.clone();
    fill_client_defaults(&mut pool, Release::NEWEST);
    let spec = &pool["spec"];
    let mode = |key| spec[key].as_str().unwrap_or_default();
    let mut item = json!({"name": pool["metadata"]["name"].as_str().unwrap_or_default()});
    SHARED.iter().for_each(|&key| item[key] = spec[key].clone());
    item["encapsulation"] = Encapsulation::of_modes(mode("ipipMode"), mode("vxlanMode")).as_str().into();
    item["natOutgoing"] = if spec["natOutgoing"] == true { "Enabled" } else { "Disabled" }.into();
    item["disableBGPExport"] = (spec["disableBGPExport"] == true).into();
    item["disableNewAllocations"] = (spec["disabled"] == true).into();
    item
}

/// The IPPool that the operator would make of a complete item.
pub fn as_ip_pool(item: &Value) -> Value {
    let mut spec = json!({});
    SHARED.iter().filter(|key| !item[key].is_null()).for_each(|&key| spec[key] = item[key].clone());
    spec["cidr"] = range(item).map_or_else(|| item["cidr"].clone(), |range| range.to_string().into());
    let (ipip, vxlan) = modes(item);
    (spec["ipipMode"], spec["vxlanMode"]) = (ipip.into(), vxlan.into());
    spec["natOutgoing"] = (item["natOutgoing"] == "Enabled").into();
    spec["disableBGPExport"] = (item["disableBGPExport"] == true).into();
    spec["disabled"] = (item["disableNewAllocations"] == true).into();
    json!({"apiVersion": CALICO_API, "kind": Kind::IPPool.name(), "metadata": {"name": item["name"]}, "spec": spec})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encapsulation_survives_the_way_to_an_ip_pool_and_back() {
        for name in ["None", "IPIP", "IPIPCrossSubnet", "VXLAN", "VXLANCrossSubnet"] {
            let item = json!({"name": "a", "cidr": "10.0.0.0/16", "encapsulation": name});
            assert_eq!(as_item(&as_ip_pool(&item))["encapsulation"], name);
        }
    }
}
