//! HostEndpoint.

use super::CRD_ERROR;
use crate::check::{Check, Report, Resource, Rule};
use crate::kind::Kind;
use crate::release::Release;

pub(super) const RULES: &[&Rule] = &[&HOST_ENDPOINT_INCOMPLETE];

const HOST_ENDPOINT_INCOMPLETE: Rule = Rule {
    code: "host-endpoint-incomplete",
    summary: "A host endpoint lacks `node`, or has neither `interfaceName` nor `expectedIPs`.",
    explanation: "Felix takes the endpoints whose `node` is its own, and finds the interface by its name or by one of \
                  its addresses.",
    fires: manifest!("HostEndpoint", "node1", "node: node1"),
    passes: manifest!("HostEndpoint", "node1", "node: node1", "interfaceName: eth0"),
    check: Check::Resource(&[Kind::HostEndpoint], host_endpoint_incomplete),
    ..CRD_ERROR
};

fn host_endpoint_incomplete(resource: &Resource, report: &mut Report) {
    let layer = resource.crd_since(Release::V3_32);
    let [node, interface, addresses] = ["node", "interfaceName", "expectedIPs"].map(|key| resource.spec.get(key));
    if !node.is_set() {
        report.add(resource.document, &node, "a host endpoint needs the `node` that it is on").layer(layer);
    }
    if !interface.is_set() && !addresses.is_set() {
        report
            .add(resource.document, &interface, "a host endpoint needs `interfaceName` or `expectedIPs`")
            .layer(layer)
            .help("`interfaceName: '*'` covers every interface of the node");
    }
}
