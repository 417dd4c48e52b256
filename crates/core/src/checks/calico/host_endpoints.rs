//! HostEndpoint.

use crate::calico::Resource;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, hosts as codes};

pub(super) const CHECKS: &[Check] =
    &[Check::resource(&codes::HOST_ENDPOINT_INCOMPLETE, &[Kind::HostEndpoint], host_endpoint_incomplete)];

fn host_endpoint_incomplete(resource: &Resource, report: &mut Reporter) {
    let layer = resource.crd_since(Release::V3_32);
    let [node, interface, addresses] = ["node", "interfaceName", "expectedIPs"].map(|key| resource.spec.get(key));
    if !node.is_set() {
        report.add(&node, "a host endpoint needs the `node` that it is on").layer(layer);
    }
    if !interface.is_set() && !addresses.is_set() {
        report
            .add(&interface, "a host endpoint needs `interfaceName` or `expectedIPs`")
            .layer(layer)
            .help("`interfaceName: '*'` covers every interface of the node");
    }
}
