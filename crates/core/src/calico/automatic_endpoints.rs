//! The host endpoints that calico-kube-controllers makes. See kube-controllers/pkg/controllers/node/hostendpoints.go.

use std::net::IpAddr;

use serde_json::{Map, Value, json};

use super::document::Document;
use super::field::Field;
use super::kind::{CALICO_API, Kind};
use super::net::{Cidr, Family};
use super::node::Node;
use super::selector::Selector;

/// What a KubeControllersConfiguration says about automatic host endpoints.
#[derive(Debug, Clone)]
pub struct AutomaticEndpoints<'a>(Field<'a>);

impl<'a> AutomaticEndpoints<'a> {
    /// The label that each of them has, and its value.
    pub const LABEL: (&'static str, &'static str) = ("projectcalico.org/created-by", "calico-kube-controllers");

    /// What the last configuration called `default` says; `None` if there is none.
    pub fn among(documents: impl IntoIterator<Item = &'a Document>) -> Option<Self> {
        let counts =
            |it: &&Document| it.calico_kind() == Some(Kind::KubeControllersConfiguration) && it.name() == "default";
        documents.into_iter().filter(counts).last().map(|it| Self(it.spec().dig("controllers.node.hostEndpoint")))
    }

    /// Whether any are made.
    pub fn is_enabled(&self) -> bool {
        self.0.get("autoCreate").is("Enabled")
    }

    /// Whether every node gets one for all its interfaces.
    pub fn covers_every_node(&self) -> bool {
        self.is_enabled() && !self.0.get("createDefaultHostEndpoint").is("Disabled")
    }

    /// Whether some are made for interfaces that match a pattern. Only the node knows those, so
    /// [`AutomaticEndpoints::of`] leaves them out.
    pub fn has_patterns(&self) -> bool {
        self.is_enabled() && self.0.get("templates").items().any(|it| it.get("interfacePattern").is_set())
    }

    /// The HostEndpoints that a node gets.
    pub fn of(&self, node: &Node) -> Vec<Document> {
        let main = [Family::V4, Family::V6].into_iter().filter_map(|family| node.address(family));
        let mut addresses: Vec<IpAddr> = Vec::new();
        for address in main.chain(node.tunnel_addresses.iter().map(|it| it.1)).chain(node.internal_ips.clone()) {
            addresses.extend((!addresses.contains(&address)).then_some(address));
        }
        let of_template = |template: Field<'_>| {
            let selector = template.get("nodeSelector").as_str().filter(|text| !text.trim().is_empty());
            let selector: Selector = selector.map_or(Ok(Selector::All), str::parse).ok()?;
            let nets = template.get("interfaceCIDRs").items().filter_map(|net| Cidr::parse(net.as_str()?).ok());
            let nets: Vec<Cidr> = nets.collect();
            let held = addresses.iter().copied().filter(|&at| nets.iter().any(|net| net.contains_address(at)));
            let held: Vec<IpAddr> = held.collect();
            let is_made = node.matches(&selector) && !held.is_empty() && !template.get("interfacePattern").is_set();
            is_made.then(|| endpoint(node, Some(&template), &held))
        };
        let templates = self.0.get("templates").items().filter(|_| self.is_enabled()).filter_map(of_template);
        self.covers_every_node().then(|| endpoint(node, None, &addresses)).into_iter().chain(templates).collect()
    }
}

fn endpoint(node: &Node, template: Option<&Field<'_>>, addresses: &[IpAddr]) -> Document {
    // The kubelet sets this label, so a node has it even if the input does not say so.
    let mut labels = Map::from_iter([("kubernetes.io/hostname".to_owned(), Value::from(node.name.as_str()))]);
    labels.extend(node.settings.labels.iter().map(|(key, value)| (key.clone(), value.as_str().into())));
    labels.extend(template.and_then(|template| template.get("labels").as_map()).cloned().unwrap_or_default());
    labels.insert(AutomaticEndpoints::LABEL.0.to_owned(), AutomaticEndpoints::LABEL.1.into());
    let infix = template.and_then(|template| template.get("generateName").as_str()).filter(|name| !name.is_empty());
    let name = [Some(node.name.as_str()), infix, Some("auto-hep")].into_iter().flatten().collect::<Vec<_>>().join("-");
    Document::unwritten(json!({
        "apiVersion": CALICO_API,
        "kind": Kind::HostEndpoint.name(),
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "node": node.name,
            "interfaceName": if template.is_some() { "" } else { "*" },
            "expectedIPs": addresses,
            "profiles": ["projectcalico-default-allow"],
        },
    }))
}
