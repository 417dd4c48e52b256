//! The host endpoints that calico-kube-controllers makes. See kube-controllers/pkg/controllers/node/hostendpoints.go.

use std::net::IpAddr;
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use serde_json::{Map, Value, json};

use super::document::Document;
use super::field::Field;
use super::go::translate_regex;
use super::kind::{CALICO_API, Kind};
use super::net::{Cidr, Family};
use super::node::Node;
use super::selector::Selector;

static ENABLED: LazyLock<Value> = LazyLock::new(|| json!({"autoCreate": "Enabled"}));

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
        let all: Vec<&Document> = documents.into_iter().filter(counts).collect();
        // The controller's variable replaces the whole setting. The status of the live object shows it.
        let variable = all.iter().find_map(|it| it.root().dig("status.environmentVars.AUTO_HOST_ENDPOINTS").as_str());
        Some(Self(match variable {
            Some(text) if text.eq_ignore_ascii_case("enabled") => Field::root(&ENABLED),
            Some(_) => Field::root(&Value::Null),
            None => all.last()?.spec().dig("controllers.node.hostEndpoint"),
        }))
    }

    /// Whether any are made.
    pub fn is_enabled(&self) -> bool {
        self.0.get("autoCreate").is("Enabled")
    }

    /// Whether every node gets one for all its interfaces.
    pub fn covers_every_node(&self) -> bool {
        self.is_enabled() && !self.0.get("createDefaultHostEndpoint").is("Disabled")
    }

    /// Whether some are made for interfaces that match a pattern. [`AutomaticEndpoints::of`] has those only for a node
    /// that reports its interfaces.
    pub fn has_patterns(&self) -> bool {
        self.is_enabled() && self.0.get("templates").items().any(|it| it.get("interfacePattern").is_set())
    }

    /// The HostEndpoints that a node gets.
    pub fn of(&self, node: &Node) -> Vec<Document> {
        let main = Family::BOTH.into_iter().filter_map(|family| node.address(family));
        let of_interfaces = node.interfaces.iter().flat_map(|(_, addresses)| addresses);
        let others = node.internal_ips.iter().chain(of_interfaces).copied();
        let addresses: IndexSet<IpAddr> =
            main.chain(node.tunnel_addresses.iter().map(|it| it.1)).chain(others).collect();
        let of_template = |template: Field<'_>| -> Option<Vec<Document>> {
            let text = |key| template.get(key).as_str().filter(|text| !text.trim().is_empty());
            let selector: Selector = text("nodeSelector").map_or(Ok(Selector::All), str::parse).ok()?;
            let nets = template.get("interfaceCIDRs").items().filter_map(|net| Cidr::parse(net.as_str()?).ok());
            let nets: Vec<Cidr> = nets.collect();
            let held = || addresses.iter().filter(|&&at| nets.iter().any(|net| net.contains_address(at)));
            let on = |name: &str, own: &[IpAddr]| {
                endpoint(node, Some(&template), name, &held().copied().chain(own.iter().copied()).collect())
            };
            match text("interfacePattern") {
                _ if !node.matches(&selector) => None,
                None => held().next().map(|_| vec![on("", &[])]),
                Some(pattern) => {
                    let pattern = Regex::new(&translate_regex(pattern).ok()?).ok()?;
                    let matching = node.interfaces.iter().filter(|(name, _)| pattern.is_match(name));
                    Some(matching.map(|(name, own)| on(name, own)).collect())
                }
            }
        };
        let templates = self.0.get("templates").items().filter(|_| self.is_enabled()).filter_map(of_template).flatten();
        self.covers_every_node().then(|| endpoint(node, None, "*", &addresses)).into_iter().chain(templates).collect()
    }
}

fn endpoint(node: &Node, template: Option<&Field<'_>>, interface: &str, addresses: &IndexSet<IpAddr>) -> Document {
    // The kubelet sets this label, so a node has it even if the input does not say so.
    let mut labels = Map::from_iter([("kubernetes.io/hostname".to_owned(), Value::from(node.name.as_str()))]);
    labels.extend(node.settings.labels.iter().map(|(key, value)| (key.clone(), value.as_str().into())));
    labels.extend(template.and_then(|template| template.get("labels").as_map()).cloned().unwrap_or_default());
    labels.insert(AutomaticEndpoints::LABEL.0.to_owned(), AutomaticEndpoints::LABEL.1.into());
    let infix = template.map(|template| [template.get("generateName").as_str().unwrap_or_default(), interface]);
    let parts = [node.name.as_str()].into_iter().chain(infix.into_iter().flatten()).chain(["auto-hep"]);
    let name = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    Document::unwritten(json!({
        "apiVersion": CALICO_API,
        "kind": Kind::HostEndpoint.name(),
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "node": node.name,
            "interfaceName": interface,
            "expectedIPs": Vec::from_iter(addresses),
            "profiles": ["projectcalico-default-allow"],
        },
    }))
}
