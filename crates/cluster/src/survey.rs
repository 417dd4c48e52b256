//! What runs on a cluster: how Calico is installed, in which version, and which API serves its kinds.

use std::fmt;

use calicogen_core::calico::releases::release_of_felix_crd;
use calicogen_core::net::Cidr;
use calicogen_core::{CALICO_API, ClusterFacts, Kind, Release, STORAGE_API, Version, yaml};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::{Api, Cluster, Filter, Progress, Resource};
use crate::error::{Error, Result, unless};
use crate::install::names::{NAMESPACE, NODE, OPERATOR};
use crate::install::{deployed_version, find, workload};
use crate::object::{Object, text};
use crate::route::{CalicoApi, Live, Route};

/// How Calico is installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// By the Tigera operator, from an Installation.
    Operator,
    /// Without the operator: from calico.yaml or one of its siblings, or by another installer.
    Manifest,
}

/// What was found on a cluster. What the user may not read counts as absent.
#[derive(Debug, Clone)]
pub struct Survey {
    /// How Calico is installed, if it is.
    pub mode: Option<Mode>,
    /// The version that is installed, or else the release of its CRDs.
    pub version: Option<Version>,
    /// The way to Calico's kinds, if there is one yet.
    pub api: Option<CalicoApi>,
    /// The ranges that kubeadm or OpenShift declares.
    pub facts: ClusterFacts,
    /// The operator's Deployment.
    pub(crate) operator: Option<Value>,
    /// The DaemonSet of a Calico that no operator runs, and its ConfigMap.
    pub(crate) node: Option<Value>,
    pub(crate) config: Option<Value>,
    /// The Deployments beside that DaemonSet, such as Typha.
    pub(crate) deployments: Vec<Value>,
    /// The Installations named `default` and `overlay`.
    pub(crate) installation: Option<Value>,
    pub(crate) overlay: Option<Value>,
    /// The IPPools, as Calico shows them.
    pub(crate) pools: Vec<Value>,
    /// The version that Calico's own components say they run.
    pub(crate) reported: Option<Version>,
}

impl Cluster {
    /// Finds out what runs on the cluster.
    pub fn survey(&self) -> Result<Survey> {
        self.runtime.block_on(Survey::take(&self.api))
    }
}

impl Survey {
    pub(crate) async fn take(api: &Api) -> Result<Self> {
        api.transport.report(Progress::Reading);
        api.forget_kinds();
        let calico_api = calico_api(api).await?;
        let installations = Resource::of_operator(Kind::Installation);
        let mut operator = api.get_if_allowed(&Resource::DEPLOYMENTS, OPERATOR, OPERATOR).await?;
        let mut node = api.get_if_allowed(&Resource::DAEMON_SETS, NAMESPACE, NODE).await?;
        let installation = api.get_if_allowed(&installations, "", "default").await?;
        if operator.is_none() && installation.is_some() {
            operator = find::operator_elsewhere(api).await?;
        }
        if node.is_none() {
            node = find::node_elsewhere(api).await?;
        }
        let mode = if operator.is_some() || installation.is_some() {
            Some(Mode::Operator)
        } else {
            node.as_ref().map(|_| Mode::Manifest)
        };
        let overlay =
            if mode == Some(Mode::Operator) { api.get_if_allowed(&installations, "", "overlay").await? } else { None };
        let (config, deployments) = match &node {
            Some(node) => find::beside(api, node).await?,
            None => (None, Vec::new()),
        };

        let reported = reported_version(api, calico_api, installation.as_ref()).await?;
        let deployed = operator.as_ref().or(node.as_ref()).and_then(deployed_version);
        let deployed = deployed.map(|version| version.max(Release::OLDEST.into()));
        let version = match (deployed, reported) {
            (Some(deployed), Some(reported)) if deployed.patch.is_none() && deployed.minor == reported.minor => {
                Some(reported)
            }
            (None, None) => release_of_crds(api, calico_api).await?.map(Version::from),
            _ => deployed.or(reported),
        };
        let pools = match Route::to(api, calico_api, CALICO_API, "IPPool").await? {
            Some(route) => unless(&[403, 404], route.list(api, Filter::default()).await)?,
            None => Vec::new(),
        };
        let pools = pools.into_iter().map(Live::into_view).collect();
        let facts = declared_ranges(api).await?;
        Ok(Self {
            mode,
            version,
            api: calico_api,
            facts,
            operator,
            node,
            config,
            deployments,
            installation,
            overlay,
            pools,
            reported,
        })
    }

    /// The DaemonSet of a Calico that no operator runs, or null.
    pub(crate) fn node(&self) -> &Value {
        self.node.as_ref().unwrap_or(&Value::Null)
    }

    /// Its ConfigMap, or null.
    pub(crate) fn config(&self) -> &Value {
        self.config.as_ref().unwrap_or(&Value::Null)
    }

    /// The default Installation, or null.
    pub(crate) fn installation(&self) -> &Value {
        self.installation.as_ref().unwrap_or(&Value::Null)
    }

    /// Whether a variable of that DaemonSet is true.
    pub(crate) fn is_switched_on(&self, variable: &str) -> bool {
        workload::is_on(self.node(), variable, self.config())
    }

    /// The objects that say how Calico is set up, with the operator or without.
    pub(crate) fn install_settings(&self) -> impl Iterator<Item = Value> {
        [&self.installation, &self.overlay, &self.node, &self.config].into_iter().flatten().cloned()
    }

    /// The version that runs. Unlike `version`, it may be older than every supported release.
    pub(crate) fn running_version(&self) -> Option<Version> {
        let deployed = self.operator.as_ref().or(self.node.as_ref()).and_then(deployed_version);
        deployed.filter(|version| version.minor < Release::OLDEST.minor()).or(self.version)
    }

    /// The workloads of a Calico that no operator runs, and their ConfigMap.
    pub(crate) fn manifest_objects(&self) -> impl Iterator<Item = &Value> {
        self.node.iter().chain(&self.config).chain(&self.deployments)
    }

    /// Whether the cluster has any IP pool yet.
    pub fn has_pools(&self) -> bool {
        !self.pools.is_empty()
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Operator => "operator",
            Self::Manifest => "manifest",
        })
    }
}

/// Calico's API server needs working pod networking, so it may be registered and down. The storage is always there.
pub(crate) async fn calico_api(api: &Api) -> Result<Option<CalicoApi>> {
    let service = match api.get(&Resource::API_SERVICES, "", "v3.projectcalico.org").await {
        Err(error) if error.status() == Some(403) => return guess_calico_api(api).await,
        service => service?.unwrap_or_default(),
    };
    if service.at("/spec/service").is_object() {
        if service.condition("Available")["status"] == "True" {
            return Ok(Some(CalicoApi::Aggregated));
        }
    } else if is_served(api, CALICO_API).await? {
        return Ok(Some(CalicoApi::Native));
    }
    if is_served(api, STORAGE_API).await? {
        return Ok(Some(CalicoApi::Storage));
    }
    // A server that has no page at all, such as one behind a wrong path, must not pass for a cluster without Calico.
    if !is_served(api, "v1").await? {
        return Err(Error::NotKubernetes { action: "discover v1".into(), server: api.transport.server.clone() });
    }
    Ok(None)
}

/// For a user who may not read APIServices: only the aggregated server needs the storage group behind it.
async fn guess_calico_api(api: &Api) -> Result<Option<CalicoApi>> {
    Ok(match (is_served(api, CALICO_API).await?, is_served(api, STORAGE_API).await?) {
        (true, true) => Some(CalicoApi::Aggregated),
        (true, false) => Some(CalicoApi::Native),
        (false, stored) => stored.then_some(CalicoApi::Storage),
    })
}

async fn is_served(api: &Api, api_version: &str) -> Result<bool> {
    Ok(!api.resources(api_version).await?.is_empty())
}

/// The group whose CRDs hold Calico's data, whichever server is in front of them.
pub(crate) fn crd_api(calico_api: Option<CalicoApi>) -> &'static str {
    if calico_api == Some(CalicoApi::Native) { CALICO_API } else { STORAGE_API }
}

async fn reported_version(
    api: &Api,
    calico_api: Option<CalicoApi>,
    installation: Option<&Value>,
) -> Result<Option<Version>> {
    if let Some(version) = installation.and_then(|live| live.text_at("/status/calicoVersion").parse().ok()) {
        return Ok(Some(version));
    }
    let resource = Resource::known(crd_api(calico_api), "ClusterInformation", "clusterinformations", false);
    let information = api.get_if_allowed(&resource, "", "default").await?.unwrap_or_default();
    Ok(information.text_at("/spec/calicoVersion").split('-').next().and_then(|version| version.parse().ok()))
}

async fn release_of_crds(api: &Api, calico_api: Option<CalicoApi>) -> Result<Option<Release>> {
    let group = crd_api(calico_api).split('/').next().unwrap_or_default();
    let crd = api.get_if_allowed(&Resource::CRDS, "", &format!("felixconfigurations.{group}")).await?;
    Ok(crd.map(|crd| {
        let fields = crd["spec"]["versions"][0].at("/schema/openAPIV3Schema/properties/spec/properties");
        release_of_felix_crd(|field| fields.get(field).is_some())
    }))
}

async fn declared_ranges(api: &Api) -> Result<ClusterFacts> {
    let parse = |range: &str| Cidr::parse(range.trim()).ok().map(|range| range.masked().net());
    let facts = |pod_cidrs, service_cidrs| Ok(ClusterFacts { pod_cidrs, service_cidrs, node_cidrs: Vec::new() });
    if let Some(kubeadm) = api.get_if_allowed(&Resource::CONFIG_MAPS, NAMESPACE, "kubeadm-config").await? {
        let written = kubeadm.text_at("/data/ClusterConfiguration").into();
        let config = yaml::read_values("kubeadm-config", written).unwrap_or_default().pop().unwrap_or_default();
        let ranges = |key| text(&config["networking"][key]).split(',').filter_map(parse).collect();
        return facts(ranges("podSubnet"), ranges("serviceSubnet"));
    }
    let networks = Resource::known("config.openshift.io/v1", "Network", "networks", false);
    let openshift = api.get_if_allowed(&networks, "", "cluster").await?.unwrap_or_default();
    let pods = openshift.list_at("/spec/clusterNetwork").iter().map(|net| text(&net["cidr"]));
    let services = openshift.list_at("/spec/serviceNetwork").iter().map(text);
    facts(pods.filter_map(parse).collect(), services.filter_map(parse).collect())
}
