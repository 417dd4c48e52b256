//! Writes an Installation's settings into the objects of calico.yaml.

use calicogen_core::calico::Encapsulation;
use calicogen_core::calico::manifest_install::switch;
use calicogen_core::operator::images::Naming;
use calicogen_core::{Kind, Version};
use serde_json::{Value, json};

use crate::install::image::Image;
use crate::install::local::ImageSource;
use crate::install::names::{CONFIG, MTU_ANNOTATION, POOLS_ANNOTATION, PUBLISHED_ANNOTATION};
use crate::install::{cni, managed, workload};
use crate::object::{Object, text};
use crate::pools;
use crate::survey::Survey;

/// The address families that pods get an address of.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Families {
    pub(super) v4: bool,
    pub(super) v6: bool,
}

/// An Installation as manifest mode carries it out.
#[derive(Debug)]
pub(crate) struct ManifestSettings {
    pub(super) spec: Value,
    /// The pools that the Installation lists, complete.
    pub(crate) listed: Option<Vec<Value>>,
    /// The pools that the cluster runs as its own, as items of `ipPools`.
    pub(crate) running: Vec<Value>,
    /// Whether an earlier run made those pools from an Installation.
    pub(super) made_pools: bool,
    /// Whether the input has IPPools of its own, so that calico-node need not make any.
    other_pools: bool,
    /// Whether the cluster has pools, so that calico-node makes none anyway.
    pub(super) has_pools: bool,
    /// What the nodes serve now from pools that are not the Installation's, and must go on serving.
    other_families: Families,
    version: Version,
    /// The live workloads and their ConfigMap.
    live: Vec<Value>,
    /// Whether those belong to another installer, and so get none of our notes.
    pub(super) is_foreign: bool,
}

impl ManifestSettings {
    /// `objects` are the input's other objects.
    pub(crate) fn new(installation: &Value, objects: &[&Value], survey: &Survey, version: Version) -> Self {
        let live = survey.pool_items();
        let listed = pools::completed(installation, &live, version);
        let own_pools: Vec<&str> =
            objects.iter().filter(|object| object.is(Kind::IPPool)).map(|pool| pool.name()).collect();
        let made = survey.node().annotation(POOLS_ANNOTATION);
        let place_in_made = |pool: &Value| made?.split(',').position(|range| pool["cidr"] == range);
        let is_running = |pool: &Value| {
            let is_listed = listed.as_ref().is_some_and(|items| pools::position_of_range(items, pool).is_some());
            let is_made = if made.is_some() { place_in_made(pool).is_some() } else { is_default_pool(pool) };
            (is_listed || is_made) && !own_pools.contains(&text(&pool["name"]))
        };
        let (mut running, others): (Vec<_>, Vec<_>) = live.into_iter().partition(is_running);
        running.sort_by_key(place_in_made);
        if let Some(node) = survey.node.as_ref().filter(|_| !survey.has_pools()) {
            running.extend(first_pool(node, listed.as_deref().unwrap_or_default()));
        }
        Self {
            spec: installation["spec"].clone(),
            listed,
            running,
            made_pools: made.is_some(),
            other_pools: !own_pools.is_empty(),
            has_pools: survey.has_pools(),
            other_families: if survey.node.is_some() { families_served(survey, &others) } else { Families::default() },
            version,
            live: survey.manifest_objects().cloned().collect(),
            is_foreign: survey.origin().foreign.is_some(),
        }
    }

    /// Writes the settings into one of calico.yaml's objects, as published or as it runs.
    pub(crate) fn configure(&self, object: &mut Value) {
        match object.kind() {
            "ConfigMap" if object.name() == CONFIG || object.name() == self.live("ConfigMap").name() => {
                self.configure_map(object);
            }
            "DaemonSet" => {
                self.configure_images(object);
                self.configure_node(object);
            }
            "Deployment" => self.configure_images(object),
            _ => {}
        }
    }

    /// Who decides where the images of a live workload come from.
    pub(crate) fn image_source(&self, live: &Value) -> ImageSource {
        let is_named =
            Naming::of_spec(&self.spec) != Default::default() || live.annotation(PUBLISHED_ANNOTATION).is_some();
        if is_named { ImageSource::Installation } else { ImageSource::Local }
    }

    /// The live ConfigMap or DaemonSet, or null.
    pub(super) fn live(&self, kind: &str) -> &Value {
        self.live.iter().find(|live| live.kind() == kind).unwrap_or(&Value::Null)
    }

    /// Whether a key of the ConfigMap is ours to set although the Installation leaves it open.
    fn owns_key(&self, key: &str) -> bool {
        managed::owns_key(self.live("ConfigMap"), key)
    }

    /// The Installation's pools after the run. `None` if it has never listed any, and so has no say in them.
    pub(crate) fn pools_afterwards(&self) -> Option<&[Value]> {
        self.listed.as_deref().or(self.made_pools.then_some(&[]))
    }

    /// The pools that the nodes are set up for, unless that is left to calico-node.
    pub(super) fn pools(&self) -> Option<&[Value]> {
        match self.pools_afterwards() {
            Some(listed) => Some(listed),
            None if self.running.is_empty() => self.other_pools.then_some(&[]),
            None => Some(&self.running),
        }
    }

    pub(super) fn families(&self) -> Families {
        let pools = self.pools().unwrap_or_default();
        let v6 = self.other_families.v6 || pools.iter().any(pools::is_v6);
        Families { v4: !v6 || self.other_families.v4 || !pools.iter().all(pools::is_v6), v6 }
    }

    /// The backend that the ConfigMap is to name, unless that is left as it is.
    fn backend(&self) -> Option<&'static str> {
        let config = self.live("ConfigMap");
        let running = config.at("/data/calico_backend").as_str();
        match self.spec.text_at("/calicoNetwork/bgp") {
            // Policy-only and Canal have no such key. `unsupported` reports a setting that would need it.
            _ if !config.is_null() && running.is_none() => None,
            "Disabled" if running == Some("none") => None,
            "Disabled" => Some("vxlan"),
            "Enabled" => Some("bird"),
            _ => self.owns_key("calico_backend").then_some("bird"),
        }
    }

    fn mtu(&self) -> Option<String> {
        self.spec.at("/calicoNetwork/mtu").as_f64().filter(|&mtu| mtu > 0.0).map(|mtu| mtu.to_string())
    }

    /// Whether the address families are ours to set. Without a list of pools they stay as someone else set them.
    pub(super) fn decides_families(&self) -> bool {
        let node = self.live("DaemonSet");
        node.is_null() || self.pools_afterwards().is_some() || managed::owns_variable(node, "FELIX_IPV6SUPPORT")
    }

    fn configure_map(&self, map: &mut Value) {
        let is_automatic = self.spec.at("/calicoNetwork/mtu") == 0 && !map.at("/data/veth_mtu").is_null();
        if let Some(mtu) = self.mtu().or_else(|| (is_automatic || self.owns_key("veth_mtu")).then(|| "0".to_owned())) {
            map.set_entry("/data", "veth_mtu", Some(&mtu));
        }
        if let Some(backend) = self.backend() {
            map.set_entry("/data", "calico_backend", Some(backend));
        }
        let Families { v4, v6 } = self.families();
        if self.decides_families()
            && let Some(network) = cni::with_families(text(&map["data"][cni::KEY]), v4, v6)
        {
            map.set_entry("/data", cni::KEY, Some(&network));
        }
    }

    fn configure_images(&self, object: &mut Value) {
        let live = self.live.iter().find(|live| live.title() == object.title()).unwrap_or(&Value::Null);
        managed::set_pull_secrets(object, self.spec.list_at("/imagePullSecrets"), live);
        if self.image_source(live) == ImageSource::Local {
            return;
        }
        let location = workload::image(object).stem.rsplit_once('/').map_or("", |(location, _)| location);
        let published = object.annotation(PUBLISHED_ANNOTATION).unwrap_or(location).to_owned();
        let naming = Naming::of_spec(&self.spec);
        for container in workload::containers_mut(object) {
            let image = Image::parse(container.text_at("/image"));
            if workload::CONTAINERS.contains(&container.text_at("/name")) && !image.name.is_empty() {
                let reference = Image { stem: &format!("{published}/"), ..image }.to_string();
                container["image"] = naming.rewrite(&reference, self.version.release()).into();
            }
        }
        // Images that are where the Installation wants them without our doing stay a local setting.
        let is_ours = workload::image(object).stem != workload::image(live).stem
            || live.annotation(PUBLISHED_ANNOTATION).is_some();
        let moved = (naming != Default::default() && is_ours).then_some(published.as_str());
        object.set_annotation(PUBLISHED_ANNOTATION, moved);
    }

    fn configure_node(&self, node: &mut Value) {
        let ranges = self.listed.as_ref().filter(|_| !self.is_foreign).map(|listed| {
            listed.iter().filter_map(pools::range).map(|range| range.to_string()).collect::<Vec<_>>().join(",")
        });
        node.set_annotation(POOLS_ANNOTATION, ranges.as_deref());

        let config = self.live("ConfigMap");
        let was_noted = !self.live("DaemonSet").at("/spec/template/metadata/annotations")[MTU_ANNOTATION].is_null();
        let is_ours =
            |mtu: &String| was_noted || self.owns_key("veth_mtu") || config.at("/data/veth_mtu") != mtu.as_str();
        node.set_entry("/spec/template/metadata/annotations", MTU_ANNOTATION, self.mtu().filter(is_ours).as_deref());

        let Some(container) = workload::main_container_mut(node) else { return };
        self.configure_pools(container);
        self.configure_addresses(container);
        if let Some(backend) = self.backend() {
            workload::PROBES.iter().for_each(|probe| workload::probe_bird(container, probe, backend == "bird"));
        }
    }
}

/// The families that the nodes are set up for, and of which one of `pools` gives pods addresses.
fn families_served(survey: &Survey, pools: &[Value]) -> Families {
    let for_pods = |pool: &&Value| {
        pool["disableNewAllocations"] != true && pool.list_at("/allowedUses").iter().any(|usage| usage == "Workload")
    };
    Families {
        v4: workload::variable(survey.node(), "IP") != Some("none") && !pools.iter().filter(for_pods).all(pools::is_v6),
        v6: survey.is_switched_on("FELIX_IPV6SUPPORT") && pools.iter().filter(for_pods).any(pools::is_v6),
    }
}

/// Whether calico-node made this pool on its first start.
fn is_default_pool(pool: &Value) -> bool {
    matches!(text(&pool["name"]), "default-ipv4-ippool" | "default-ipv6-ippool")
}

/// The IPv4 pool that calico-node is about to make. Unless its variables name a range, any of `listed` will do.
fn first_pool(node: &Value, listed: &[Value]) -> Option<Value> {
    let variable = |name| workload::variable(node, &format!("CALICO_IPV4POOL_{name}"));
    let any_range = || listed.iter().find(|pool| !pools::is_v6(pool))?["cidr"].as_str();

    Some(json!({
        "name": "default-ipv4-ippool",
        "cidr": variable("CIDR").or_else(any_range).filter(|range| *range != "none")?,
        "blockSize": variable("BLOCK_SIZE").and_then(|size| size.parse::<u32>().ok()).unwrap_or(26),
        "encapsulation": Encapsulation::of_modes(variable("IPIP").unwrap_or(""), variable("VXLAN").unwrap_or("")).as_str(),
        "natOutgoing": if variable("NAT_OUTGOING").and_then(switch) == Some(false) { "Disabled" } else { "Enabled" },
    }))
}
