//! The pool that the Puppet class and the Ansible role describe while none of their pool parameters is set.
//!
//! It is there so that a new cluster has a pool. A cluster that runs on other pools does not get it.

use serde_json::{Value, json};

use super::{Failure, Request};
use crate::Inputs;
use crate::cluster::Survey;

const CIDR: &str = "172.16.0.0/16";

/// The request's inputs for a cluster. With `default_pool`, the first inventory is made of a door's parameters.
pub(super) fn inputs<'r>(request: &'r Request<'_>) -> Result<impl FnOnce(Option<&Survey>) -> Inputs + 'r, Failure> {
    let is_default = request.op() == "install" && request.flag("default_pool")?;
    Ok(move |survey: Option<&Survey>| {
        let is_unwanted = is_default && survey.is_some_and(runs_on_other_pools);
        match is_unwanted.then(|| without_the_pool(request)).flatten() {
            Some(inventory) => super::request::inputs_of("inventory", &inventory),
            None => request.inputs("inventory"),
        }
    })
}

fn runs_on_other_pools(survey: &Survey) -> bool {
    let ranges = survey.pool_ranges();
    // A first install that failed among its pools has no mode yet, and must still get all of them.
    survey.mode.is_some() && !ranges.is_empty() && !ranges.iter().any(|range| range.to_string() == CIDR)
}

/// `None` if a parameter has changed the pool: then it is wanted like any other.
fn without_the_pool(request: &Request<'_>) -> Option<calicogen_core::Node> {
    let default = json!([{
        "cidr": CIDR, "block_size": 26, "encapsulation": "VXLANCrossSubnet", "nat_outgoing": "Enabled",
        "node_selector": "all()",
    }]);
    let mut inventories: Value = request.get("inventory").ok()??;
    let installation = inventories.pointer_mut("/0/installation")?.as_object_mut()?;
    let network = installation.get_mut("calico_network")?.as_object_mut()?;
    network.shift_remove("ip_pools").filter(|pools| *pools == default)?;
    if network.is_empty() {
        installation.shift_remove("calico_network");
    }
    serde_json::from_value(inventories).ok()
}
