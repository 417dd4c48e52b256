//! The IP pools of a cluster, and those that its Installation lists.

use calicogen_core::calico::name_of_range;
pub(crate) use calicogen_core::calico::pool_forms::{as_ip_pool, as_item, is_v6, modes, range};
use calicogen_core::net::Cidr;
use calicogen_core::operator::with_defaults;
use calicogen_core::{Kind, Version};
use serde_json::Value;

use crate::object::{Object, text};
use crate::survey::Survey;

/// Where an Installation lists its pools.
pub(crate) const POOLS: &str = "/spec/calicoNetwork/ipPools";

impl Survey {
    /// The ranges of the cluster's IPPools, and of those that its Installation asks the operator for.
    pub fn pool_ranges(&self) -> Vec<Cidr> {
        let listed = self.installation().list_at(POOLS);
        self.pools.iter().map(|pool| &pool["spec"]).chain(listed).filter_map(range).collect()
    }

    /// The IPPools as items of `ipPools`.
    pub(crate) fn pool_items(&self) -> Vec<Value> {
        self.pools.iter().map(as_item).collect()
    }

    /// The IPPool that has the range of an item.
    pub(crate) fn pool_of(&self, item: &Value) -> Option<&Value> {
        self.pools.iter().find(|pool| range(&pool["spec"]) == range(item))
    }

    /// An Installation with the fields that the operator has detected, on which the defaults of its pools depend.
    pub(crate) fn with_detected_fields(&self, installation: &Value) -> Value {
        let mut detected = installation.clone();
        for pointer in ["/spec/kubernetesProvider", "/spec/cni"] {
            detected.fill(pointer, self.installation().at(pointer).clone());
        }
        detected
    }
}

/// Which of `items` has the range of `item`. The operator tells pools apart by nothing else.
pub(crate) fn position_of_range(items: &[Value], item: &Value) -> Option<usize> {
    items.iter().position(|other| range(other) == range(item))
}

/// Whether an object is the IPPool that one of `items` stands for.
pub(crate) fn is_listed(object: &Value, items: &[Value]) -> bool {
    object.kind() == Kind::IPPool.name() && position_of_range(items, &object["spec"]).is_some()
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
    use serde_json::json;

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
}
