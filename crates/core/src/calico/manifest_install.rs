//! Calico as its manifest installs it, without the operator: calico-node's variables and the ConfigMaps beside it.

use serde_json::{Value, json};

use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::net::Family;
use crate::codes::Version;
use crate::text::path::Path;
use crate::text::placeholder;

/// The ConfigMap that tells Calico where the API server is.
pub const ENDPOINT: &str = "kubernetes-services-endpoint";
/// Its keys for the host and the port.
pub const ENDPOINT_KEYS: [&str; 2] = ["KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"];
/// The key of calico-config that holds the CNI configuration.
pub const CNI_KEY: &str = "cni_network_config";

/// calico-node's variable that says what routes the pods: `bird`, `vxlan` or `none`.
pub const BACKEND: &str = "CALICO_NETWORKING_BACKEND";

/// Each field of an Installation's address detection, and how calico-node's variable begins for it.
pub const DETECTIONS: [(&str, &str); 3] =
    [("interface", "interface="), ("skipInterface", "skip-interface="), ("canReach", "can-reach=")];

/// The Installation's address detection for a value of `IP_AUTODETECTION_METHOD`. `None` for the first address found.
pub fn detection_of(method: &str) -> Option<Value> {
    if let Some(ranges) = method.strip_prefix("cidr=") {
        return Some(json!({"cidrs": ranges.split(',').map(str::trim).collect::<Vec<_>>()}));
    }
    if method == "kubernetes-internal-ip" {
        return Some(json!({"kubernetes": "NodeInternalIP"}));
    }
    DETECTIONS.iter().find_map(|&(key, start)| Some(json!({key: method.strip_prefix(start)?})))
}

/// The fields of an Installation's `spec` that give calico-node this image. Calico's own registries count only if
/// the images are known to be `moved`.
pub fn image_fields(image: &str, moved: bool) -> Value {
    let Some((location, file)) = image.rsplit_once('/') else { return json!({}) };
    // As in Docker, a lone first part is a registry if it looks like a host. An Installation always adds a path.
    let lone = if location.contains(['.', ':']) { (location, "calico") } else { ("docker.io", location) };
    let (registry, path) = location.rsplit_once('/').unwrap_or(lone);
    let prefix = file.split([':', '@']).next().and_then(|name| name.strip_suffix("node")).unwrap_or_default();
    let is_published = path == "calico" && ["docker.io", "quay.io"].contains(&registry);
    let fields = [
        (moved || !is_published).then(|| ("registry", format!("{registry}/"))),
        (path != "calico").then(|| ("imagePath", path.to_owned())),
        (!prefix.is_empty()).then(|| ("imagePrefix", prefix.to_owned())),
    ];
    fields.into_iter().flatten().collect()
}

/// Whether a document is the ConfigMap [`ENDPOINT`], or is within a typo of it.
pub fn is_endpoint(document: &Document) -> bool {
    document.is("v1", "ConfigMap") && strsim::osa_distance(document.name(), ENDPOINT) <= 2
}

/// Whether a document is calico-config, or its like under another name.
pub fn is_configuration(document: &Document) -> bool {
    let has_our_plugin =
        || document.root().get("data").get(CNI_KEY).as_str().is_some_and(|text| text.contains("calico"));
    document.is("v1", "ConfigMap") && (document.name() == "calico-config" || has_our_plugin())
}

/// Whether a document is one of those that configure such an install.
pub fn configures_calico(document: &Document) -> bool {
    is_endpoint(document) || is_configuration(document) || container_of(document).is_some()
}

/// Whether a document is the operator's Deployment.
pub(crate) fn is_operator_deployment(document: &Document) -> bool {
    document.kind_name() == "Deployment" && document.name() == "tigera-operator"
}

/// The tag of a container's image.
pub(crate) fn image_tag<'a>(container: &Field<'a>) -> Option<&'a str> {
    Some(container.get("image").as_str()?.split('@').next()?.rsplit_once(':')?.1)
}

/// The name of a variable that shapes the pool which calico-node makes, such as `CALICO_IPV4POOL_CIDR`.
pub(crate) fn pool_variable(family: Family, part: &str) -> String {
    format!("CALICO_IPV{}POOL_{part}", family.version())
}

fn container_of(document: &Document) -> Option<Field<'_>> {
    let containers = (document.kind_name() == "DaemonSet").then(|| document.spec().dig("template.spec.containers"));
    containers?.items().find(|container| container.get("name").is("calico-node"))
}

/// The container calico-node of a DaemonSet.
pub struct CalicoNode<'a> {
    /// The DaemonSet.
    pub document: &'a Document,
    /// The container in it.
    pub container: Field<'a>,
    /// The ConfigMaps that its variables may refer to, the likeliest first.
    config_maps: Vec<&'a Document>,
}

/// A variable of the container.
pub struct Variable<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its entry in `env`.
    pub entry: Field<'a>,
    /// The DaemonSet, or the ConfigMap that has the value.
    pub document: &'a Document,
    /// The value's field in that document.
    pub field: Field<'a>,
    /// The value. `None` if the input does not show it.
    pub text: Option<&'a str>,
}

impl<'a> CalicoNode<'a> {
    /// Every such container among the documents.
    pub fn all(documents: &'a [Document]) -> Vec<Self> {
        let containers: Vec<_> =
            documents.iter().filter_map(|document| Some((document, container_of(document)?))).collect();
        let file = |document: &Document| document.place(Path::root()).file;
        let configurations = documents.iter().filter(|document| !containers.is_empty() && is_configuration(document));
        let configurations: Vec<_> = configurations.map(|document| (file(document), document)).collect();
        let is_alone = containers.len() == 1 && configurations.len() == 1;
        let node = |(document, container): (&'a Document, Field<'a>)| {
            // A repository often keeps several copies of the manifest, each with its own ConfigMap.
            let own_file = file(document);
            let beside = configurations.iter().filter(|(file, _)| is_alone || *file == own_file);
            Self { document, container, config_maps: beside.map(|&(_, document)| document).collect() }
        };
        containers.into_iter().map(node).collect()
    }

    /// Whether the input shows every variable, which a patch or a further `envFrom` does not.
    pub fn is_whole(&self) -> bool {
        let is_endpoint = |source: Field<'_>| source.dig("configMapRef.name").is(ENDPOINT);
        self.document.spec().get("selector").is_present()
            && self.container.get("image").is_present()
            && self.container.get("envFrom").items().all(is_endpoint)
    }

    /// The version in the image's tag.
    pub fn version(&self) -> Option<Version> {
        Version::parse_any(image_tag(&self.container)?.split('-').next()?).ok()
    }

    /// The ConfigMap of this name, if the input has it.
    pub fn config_map(&self, name: &str) -> Option<&'a Document> {
        self.config_maps.iter().copied().find(|document| document.name() == name)
    }

    /// The variables in their order.
    pub fn variables(&self) -> impl Iterator<Item = Variable<'a>> {
        self.container.get("env").items().filter_map(|entry| {
            let (name, reference) = (entry.get("name").as_str()?, entry.dig("valueFrom.configMapKeyRef"));
            let referred = || {
                let document = self.config_map(reference.get("name").as_str()?)?;
                Some((document, document.root().get("data").get(reference.get("key").as_str()?)))
            };
            let (document, field) = referred().unwrap_or_else(|| (self.document, entry.get("value")));
            let is_empty = !field.is_present() && !entry.get("valueFrom").is_present();
            let text = field.as_str().filter(|text| !placeholder::is_unfilled(text)).or(is_empty.then_some(""));
            Some(Variable { name, entry, document, field, text })
        })
    }

    /// The variable in force, which is the last of its name.
    pub fn variable(&self, name: &str) -> Option<Variable<'a>> {
        self.variables().filter(|variable| variable.name == name).last()
    }

    /// The value of a variable, which is empty if it is not set. `None` if the input does not show it.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.variable(name).map_or_else(|| self.is_whole().then_some(""), |variable| variable.text)
    }

    /// Whether it is told to make no pool at all.
    pub(crate) fn makes_no_pools(&self) -> bool {
        self.text("NO_DEFAULT_POOLS").is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }
}

/// The IPPool's mode for a value of `CALICO_IPV4POOL_IPIP` or `CALICO_IPV4POOL_VXLAN`. `None` if calico-node refuses it.
pub fn tunnel_mode(text: &str) -> Option<&'static str> {
    match text.to_lowercase().as_str() {
        "" | "off" | "never" => Some("Never"),
        "crosssubnet" | "cross-subnet" => Some("CrossSubnet"),
        "always" => Some("Always"),
        _ => None,
    }
}

/// What Felix makes of a switch. At its start, calico-node takes all else for true.
pub fn switch(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "1" | "yes" | "y" | "t" => Some(true),
        "false" | "0" | "no" | "n" | "f" => Some(false),
        _ => None,
    }
}
