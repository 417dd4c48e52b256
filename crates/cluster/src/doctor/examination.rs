//! Reads a cluster, and hands each check its part.

use calicogen_core::calico::bgp::Topology;
use calicogen_core::calico::node::{Node, Nodes};
use calicogen_core::codes::health as rules;
use calicogen_core::operator::Installation;
use calicogen_core::wording::listed;
use calicogen_core::{Diagnostic, Document, Kind, Project, Release, Settings};
use serde_json::Value;

use super::blocks::{self, Block, Limits};
use super::findings::Findings;
use super::usage::{LivePools, PoolUsage};
use super::{addresses, nodes, objects, pods, supply};
use crate::client::{Api, Cluster, Filter, Resource};
use crate::error::{Error, Result};
use crate::install::Layout;
use crate::lister::{Lister, as_nodes};
use crate::object::Object;
use crate::readiness::components;
use crate::references;
use crate::rules::adjusted;
use crate::survey::Survey;

/// What `doctor` has found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Health {
    /// The findings, errors first.
    pub diagnostics: Vec<Diagnostic>,
    /// Each IP pool's use. There are none if the blocks may not be read, or Calico does not hand out the addresses.
    pub pools: Vec<PoolUsage>,
    /// What was left out, and why.
    pub not_checked: Vec<String>,
}

impl Cluster {
    /// Looks for faults in the cluster as it runs, and writes nothing.
    ///
    /// A pool that is more than `fail_above` percent full is an error. The rules in `ignore` are switched off.
    pub fn doctor(&self, fail_above: Option<f64>, ignore: &[String]) -> Result<Health> {
        let checks = ignore.iter().map(|code| (code.clone(), None)).collect();
        self.runtime.block_on(examine(&self.api, fail_above, &Settings { checks, ..Settings::default() }))
    }
}

async fn examine(api: &Api, fail_above: Option<f64>, settings: &Settings) -> Result<Health> {
    let survey = Survey::take(api).await?;
    if survey.origin().layout == Some(Layout::Etcd) {
        return Err(Error::EtcdDatastore);
    } else if survey.mode.is_none() && survey.api.is_none() {
        return Err(Error::NoCalico);
    }
    let (lister, findings) = (&Lister::new(api, survey.api), &mut Findings::default());
    check_components(lister, &survey, findings).await?;

    let blocks = if has_calico_ipam(&survey) { blocks::list(lister).await? } else { None };
    let mut workloads = Vec::new();
    let pods = pods::list(lister, &mut workloads).await?;
    let services = services(lister).await?;
    let node_objects = lister.nodes().await?;
    let nodes: Option<Nodes> = node_objects.as_ref().map(as_nodes);
    let (pods, nodes) = (pods.as_deref(), nodes.as_ref());
    match nodes.zip(pods) {
        Some((nodes, pods)) => nodes::check_calico_node(nodes, pods, findings),
        None => findings.skip("calico-node on each node, which takes the nodes and the pods"),
    }
    if runs_bgp(&survey) {
        nodes::check_sessions(lister, &survey, nodes.unwrap_or(&Nodes::default()), pods.unwrap_or_default(), findings)
            .await?;
    }
    let mut pools = Vec::new();
    match blocks.zip(ip_pools(lister).await?) {
        Some((blocks, ip_pools)) => {
            let mut live = check_supply(lister, (&ip_pools, &blocks), nodes, fail_above, findings).await?;
            if let Some(pods) = pods {
                addresses::check_pods(&live, pods, findings);
            }
            if let Some((nodes, pods)) = nodes.zip(pods) {
                addresses::check(lister, &mut live, &blocks, pods, nodes, services.as_deref(), findings).await?;
            } else {
                findings.skip("leaked addresses, which takes the nodes and the pods");
            }
            pools.extend(live.all.into_iter().map(|pool| pool.usage));
        }
        None if has_calico_ipam(&survey) => findings.skip("pools and addresses, which takes the pools and the blocks"),
        None => findings.skip("pools and addresses, since another IPAM plugin hands them out"),
    }

    let already_read = [node_objects, services, Some(workloads)].into_iter().flatten().flatten().collect();
    let documents = objects::check(lister, &survey, already_read, &settings.checks, findings).await?;
    let objects: Vec<_> = documents.iter().map(|document| &document.value).collect();
    for broken in references::broken(lister, &survey, &objects, nodes, &[]).await? {
        let resource = Some(objects[broken.object].title());
        findings.add(broken.rule, resource, broken.message, &broken.help).path = Some(broken.field);
    }
    let forbidden = lister.forbidden();
    if !forbidden.is_empty() {
        let message = format!("this user may not read {}", listed(forbidden, "or"));
        findings.add(&rules::NOT_READABLE, None, message, "grant `get` and `list` on them for a complete result");
    }

    let Findings { diagnostics, not_checked } = std::mem::take(findings);
    let mut diagnostics: Vec<_> = diagnostics.into_iter().filter_map(|found| adjusted(found, settings)).collect();
    diagnostics.sort_by_key(|found| !found.is_error());
    Ok(Health { diagnostics, pools, not_checked })
}

async fn check_components(lister: &Lister<'_>, survey: &Survey, findings: &mut Findings) -> Result<()> {
    let components = components(lister.api, survey, survey.version).await;
    match lister.allowed("the state of Calico's components", components)? {
        Some(components) if survey.mode.is_some() => {
            for component in components.iter().filter(|component| !component.ready) {
                let message = format!("`{}` is not ready: {}", component.name, component.message);
                findings.add(&rules::COMPONENT_NOT_READY, None, message, "`calicogen status --wait` waits for it");
            }
        }
        _ => findings.skip("Calico's components, since neither an Installation nor calico-node's DaemonSet is visible"),
    }
    Ok(())
}

async fn check_supply<'a>(
    lister: &Lister<'_>,
    (ip_pools, blocks): (&'a [Document], &'a [Block]),
    nodes: Option<&Nodes>,
    fail_above: Option<f64>,
    findings: &mut Findings,
) -> Result<LivePools<'a>> {
    let limits = Limits::read(lister).await?;
    let mut pools = LivePools::new(ip_pools, blocks, &limits.reserved);
    supply::check_pools(&pools, fail_above, findings);
    let nodes: Vec<&Node> = nodes.into_iter().flat_map(|all| all.iter()).filter(|it| nodes::needs_calico(it)).collect();
    supply::check_nodes(&mut pools, &nodes, &limits, findings);
    Ok(pools)
}

/// Why new pods get no address, if that is so on any node. What the user may not read is taken to be in order.
pub(crate) async fn address_shortage(api: &Api, survey: &Survey) -> Result<Option<String>> {
    let (lister, mut findings) = (&Lister::new(api, survey.api), Findings::default());
    let blocks = if has_calico_ipam(survey) { blocks::list(lister).await?.unwrap_or_default() } else { Vec::new() };
    if !blocks.is_empty() {
        let ip_pools: Vec<Document> = survey.pools.iter().cloned().map(Document::unwritten).collect();
        let nodes: Option<Nodes> = lister.nodes().await?.as_ref().map(as_nodes);
        check_supply(lister, (&ip_pools, &blocks), nodes.as_ref(), None, &mut findings).await?;
    }
    Ok(findings.diagnostics.into_iter().find(Diagnostic::is_error).map(|error| error.message))
}

async fn ip_pools(lister: &Lister<'_>) -> Result<Option<Vec<Document>>> {
    Ok(lister.of_kind(Kind::IPPool).await?.map(|pools| pools.into_iter().map(Document::unwritten).collect()))
}

async fn services(lister: &Lister<'_>) -> Result<Option<Vec<Value>>> {
    let trimmed = |mut service: Value| {
        service.remove("/metadata", "managedFields");
        Some(service)
    };
    lister.list(&Resource::known("v1", "Service", "services", true), Filter::default(), trimmed).await
}

fn runs_bgp(survey: &Survey) -> bool {
    let project =
        Project { documents: survey.install_settings().map(Document::unwritten).collect(), ..Project::default() };
    Topology::new(&project, &Nodes::default()).runs_bgp
}

fn has_calico_ipam(survey: &Survey) -> bool {
    if let Some(installation) = survey.installation.clone().map(Document::unwritten) {
        let version = survey.version.unwrap_or_else(|| Release::NEWEST.into());
        return Installation::new(&installation, version, &[]).ipam() == "Calico";
    }
    let cni = survey.config().text_at("/data/cni_network_config");
    cni.is_empty() || cni.contains("calico-ipam")
}
