//! Reads a cluster's objects back as a user would have written them.

use calicogen_core::calico::tiers::{self, DEFAULT_TIER, TIER_LABEL, tier_of};
use calicogen_core::calico::{Class, fill_client_defaults};
use calicogen_core::operator::without_defaults;
use calicogen_core::schema::Schema;
use calicogen_core::{Kind, Release, Version};

use serde_json::{Value, json};

use crate::claims::drop_tool_metadata;
use crate::client::{Cluster, Resource};
use crate::compare::content;
use crate::error::{Error, Result};
use crate::install::{Layout, manifest, names};
use crate::labels::{INVENTORY_LABEL, MANAGED_BY};
use crate::lister::list_live;
use crate::object::Object;
use crate::survey::{Mode, Survey};
use crate::{ownership, pools};

/// What the operator and calico-node write into the default FelixConfiguration by themselves.
const FELIX_BY_CALICO: [&str; 4] = ["bpfEnabled", "nftablesMode", "programClusterRoutes", "bpfKubeProxyHealthzPort"];

impl Cluster {
    /// The Calico objects that someone configured, without what Calico and the operator add by themselves. In manifest
    /// mode the first is an Installation that says what the manifest does, unless the install is foreign.
    pub fn configuration(&self, survey: &Survey) -> Result<Vec<Value>> {
        let origin = survey.origin();
        if origin.layout == Some(Layout::Etcd) {
            return Err(Error::EtcdDatastore);
        }
        let version = survey.version.unwrap_or_else(|| Release::NEWEST.into());
        let kinds: Vec<_> = Kind::ALL.iter().map(|kind| (kind.api_version(), kind.name())).collect();
        let mut live = self.runtime.block_on(list_live(&self.api, survey.api, &kinds))?;
        live.retain(|object| !is_calicos_own(object));
        let mut installation = survey.installation.clone().unwrap_or_default();
        if survey.mode == Some(Mode::Manifest) && origin.foreign.is_none() {
            if survey.config.is_none() {
                // The survey passes over what it may not read, and the MTU and the backend would be lost in silence.
                self.runtime.block_on(self.api.get(&Resource::CONFIG_MAPS, names::NAMESPACE, names::CONFIG))?;
            }
            installation = manifest::running_installation(survey, version);
            live.insert(0, installation.clone());
        }
        live.retain(|object| !pools::is_listed(object, installation.list_at(pools::POOLS)));
        Ok(live.iter().filter_map(|object| as_written(object, version)).collect())
    }
}

pub(crate) fn is_calicos_own(object: &Value) -> bool {
    let is_tier = object.is(Kind::Tier);
    !object.list_at("/metadata/ownerReferences").is_empty()
        || object.label(MANAGED_BY) == Some("tigera-operator")
        || object.label("projectcalico.org/created-by").is_some()
        || tiers::is_the_operators(if is_tier { object.name() } else { tier_of(object) })
        || (is_tier && tiers::is_built_in(object.name()))
}

/// `None` for a cluster-wide configuration in which nobody has set anything.
pub(crate) fn as_written(live: &Value, version: Version) -> Option<Value> {
    let mut object = content(live);
    for label in [INVENTORY_LABEL, TIER_LABEL] {
        object.set_label(label, None);
    }
    drop_tool_metadata(&mut object);
    let kind = live.calico_kind()?;
    if let Some(schema) = Schema::of(version.release(), kind).filter(|_| !kind.is_operator()) {
        let default = |key: &str| schema.spec().property(key)?.default.as_ref();
        if let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut) {
            spec.retain(|key, value| default(key) != Some(value));
        }
    }
    let is_default = live.name() == "default";
    match kind.row().class {
        // The overlay gets no defaults, so all that it says counts.
        Class::Component if kind == Kind::Installation && is_default => {
            let mut shortest = without_defaults(&object["spec"], version);
            keep_own_fields(&mut shortest, live);
            object["spec"] = shortest;
        }
        Class::Configuration if kind == Kind::FelixConfiguration && is_default => {
            object.make("/spec").as_object_mut()?.retain(|key, value| !is_felix_default(live, key, value));
            object.entries_at("/spec").next()?;
        }
        Class::Configuration if matches!(kind, Kind::KubeControllersConfiguration | Kind::IPAMConfiguration) => {
            drop_initial(object.make("/spec"), &initial_settings());
            keep_own_fields(object.make("/spec"), live);
            object.entries_at("/spec").next()?;
            if kind == Kind::KubeControllersConfiguration {
                object.fill("/spec/controllers", json!({}));
            }
        }
        Class::Configuration if is_default && live.label(INVENTORY_LABEL).is_none() => {
            object.entries_at("/spec").next()?;
        }
        Class::Policy | Class::StagedPolicy if tier_of(live) == DEFAULT_TIER => drop(object.remove("/spec", "tier")),
        _ => {}
    }
    Some(object)
}

/// What calico-kube-controllers and IPAM write when they make their own configuration.
fn initial_settings() -> Value {
    let controller = json!({"reconcilerPeriod": "5m0s"});
    json!({
        "strictAffinity": false, "autoAllocateBlocks": true, "maxBlocksPerHost": 0,
        "kubeVirtVMAddressPersistence": "Enabled",
        "logSeverityScreen": "Info", "healthChecks": "Enabled", "etcdV3CompactionPeriod": "10m0s",
        "prometheusMetricsPort": 9094,
        "controllers": {
            "policy": controller, "workloadEndpoint": controller, "serviceAccount": controller, "namespace": controller,
            "loadBalancer": {"assignIPs": "AllServices"}, "migration": {"policyNameMigrator": "Enabled"},
            "node": {
                "reconcilerPeriod": "5m0s", "syncLabels": "Enabled", "leakGracePeriod": "15m0s",
                "hostEndpoint": {"autoCreate": "Disabled", "createDefaultHostEndpoint": "Enabled"},
            },
        },
    })
}

/// Removes from `settings`, at any depth, what `initial` has too.
fn drop_initial(settings: &mut Value, initial: &Value) {
    let Some(map) = settings.as_object_mut().filter(|_| initial.is_object()) else { return };
    map.retain(|key, value| {
        drop_initial(value, &initial[key]);
        *value != initial[key] && !(*value == json!({}) && initial[key].is_object())
    });
}

/// Puts back the defaults that an inventory spelled out, since leaving them out now would be a change. The pools are
/// always sent complete, so theirs tell nothing.
fn keep_own_fields(spec: &mut Value, live: &Value) {
    for keys in ownership::stale(live, &json!({"spec": spec})) {
        let pointer = format!("/{}", keys[1..].join("/"));
        if keys[0] == "spec" && !live["spec"].at(&pointer).is_null() {
            *spec.make(&pointer) = live["spec"].at(&pointer).clone();
        }
    }
}

fn is_felix_default(live: &Value, key: &str, value: &Value) -> bool {
    let at_start = json!({
        "bpfLogLevel": "", "logSeverityScreen": "Info", "reportingInterval": "0s",
        "healthPort": 9099, "vxlanVNI": 4096, "vxlanPort": 4789,
    });
    let is_calicos =
        at_start[key] == *value || (FELIX_BY_CALICO.contains(&key) && ownership::is_shared_with_calico(live));
    let mut empty = json!({"kind": live.kind(), "spec": {}});
    fill_client_defaults(&mut empty, Release::NEWEST);
    empty["spec"][key] == *value || (is_calicos && ownership::others_set(live, key))
}
