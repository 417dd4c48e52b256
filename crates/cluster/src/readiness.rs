//! Whether each part of Calico runs as configured, and waiting until all do.

use calicogen_core::{Diagnostic, Kind, OPERATOR_API, Version};
use serde::Serialize;
use serde_json::Value;

use crate::client::{Api, Filter, Resource};
use crate::error::{Error, Result, unless};
use crate::install::find;
use crate::install::names::{OPERATOR, WORKLOAD_NAMESPACE};
use crate::lister::Lister;
use crate::object::{Object, text};
use crate::survey::{Mode, Survey};
use crate::{rules, sessions};

/// The TigeraStatuses that report on the Installation.
const OF_THE_INSTALLATION: [&str; 2] = ["calico", "ippools"];
/// The operator ignores a resource of any other name.
const NAMES: [&str; 2] = ["default", "tigera-secure"];
/// Where older operators run Calico's API server.
const API_SERVER_NAMESPACE: &str = "calico-apiserver";
const NO_TIER: &str =
    "the cluster has no APIServer, so the operator cannot create its tier and its own network policies";

/// One part of Calico.
#[derive(Debug, Clone, Serialize)]
pub struct Component {
    /// The name of its TigeraStatus, or of its workload.
    pub name: String,
    /// Whether it runs as configured.
    pub ready: bool,
    /// Why it is not ready. If it is: `ready`, or a note on what it runs without.
    pub message: String,
    #[serde(skip)]
    state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    /// The operator reports it as Degraded for good, and pods are networked all the same.
    Unneeded,
    Pending,
    /// The operator has refused the configuration, so waiting is no use.
    Refused,
}

impl Component {
    fn new(name: &str, state: State, message: impl Into<String>) -> Self {
        let ready = matches!(state, State::Ready | State::Unneeded);
        Self { name: name.to_owned(), ready, message: message.into(), state }
    }

    pub(crate) fn ready_unless(name: &str, problem: Option<String>) -> Self {
        match problem {
            Some(problem) => Self::new(name, State::Pending, problem),
            None => Self::new(name, State::Ready, "ready"),
        }
    }

    pub(crate) fn warning(&self) -> Option<Diagnostic> {
        (self.state == State::Unneeded).then(|| {
            let message = format!("the TigeraStatus `{}` stays Degraded: {}", self.name, self.message);
            Diagnostic::new(&rules::STAYS_DEGRADED, message).help("set `api_server: true`")
        })
    }
}

/// Waits until Calico is ready, in `version` if one is given, and returns the components as they then were.
///
/// A cluster without Calico has nothing to wait for.
pub(crate) async fn wait_until_ready(api: &Api, version: Option<Version>) -> Result<Vec<Component>> {
    let survey = Survey::take(api).await?;
    let version = version.or(survey.version);
    let mut latest = Vec::new();
    let check = async || {
        latest = components_and_sessions(api, &survey, version).await?;
        match latest.iter().find(|component| component.state == State::Refused) {
            Some(component) => Err(Error::Degraded(component.message.clone())),
            None => Ok(pending(&latest).map(|pending| format!("Calico to be ready ({pending})"))),
        }
    };
    api.wait(check).await?;
    Ok(latest)
}

/// The [`components`]. Once those are ready, also `bgp` if a CalicoNodeStatus lacks a session between nodes. A router's
/// outage is not Calico's.
pub(crate) async fn components_and_sessions(
    api: &Api,
    survey: &Survey,
    version: Option<Version>,
) -> Result<Vec<Component>> {
    let mut components = components(api, survey, version).await?;
    if survey.mode.is_some() && components.iter().all(|component| component.ready) {
        let problem = sessions::problem(&Lister::new(api, survey.api), survey, |down| down.peer.is_some()).await?;
        components.extend(problem.map(|problem| Component::new("bgp", State::Pending, problem)));
    }
    Ok(components)
}

/// What keeps Calico from being ready, in one line.
pub(crate) fn pending(components: &[Component]) -> Option<String> {
    let unready = components.iter().filter(|component| !component.ready);
    let lines: Vec<String> = unready.map(|component| format!("{}: {}", component.name, component.message)).collect();
    (!lines.is_empty()).then(|| lines.join("; "))
}

/// The parts of the surveyed Calico, which should run `version`.
pub(crate) async fn components(api: &Api, survey: &Survey, version: Option<Version>) -> Result<Vec<Component>> {
    match survey.mode {
        None => Ok(Vec::new()),
        Some(Mode::Operator) => {
            let mut components = OperatorReport::read(api, survey).await?.components(version);
            if components.iter().all(|component| component.ready) {
                components.extend(unready_workloads(api).await?);
            }
            Ok(components)
        }
        Some(Mode::Manifest) => {
            let component = |(name, workload): &(String, _)| Component::ready_unless(name, rollout_problem(workload));
            Ok(find::manifest_workloads(api).await?.iter().map(component).collect())
        }
    }
}

/// The operator's workloads that have not rolled out. Its report on them can be seconds behind, even for the current
/// generation.
async fn unready_workloads(api: &Api) -> Result<Vec<Component>> {
    let is_operators = |workload: &&Value| {
        workload.list_at("/metadata/ownerReferences").iter().any(|owner| owner.api_version() == OPERATOR_API)
    };
    // Some have no pods by design, such as a DaemonSet for Windows nodes.
    let has_pods =
        |workload: &&Value| workload.at("/spec/replicas") != 0 && workload.at("/status/desiredNumberScheduled") != 0;
    let mut unready = Vec::new();
    for (resource, namespace) in [
        (Resource::DAEMON_SETS, WORKLOAD_NAMESPACE),
        (Resource::DEPLOYMENTS, WORKLOAD_NAMESPACE),
        (Resource::DEPLOYMENTS, API_SERVER_NAMESPACE),
    ] {
        let filter = Filter { namespace, ..Filter::default() };
        let workloads = unless(&[403], api.list(&resource, filter).await)?;
        let running = workloads.iter().filter(is_operators).filter(has_pods);
        unready.extend(running.map(|workload| Component::ready_unless(&workload.title(), rollout_problem(workload))));
    }
    unready.retain(|component| !component.ready);
    Ok(unready)
}

/// Why the pods of a Deployment or a DaemonSet are not all up to date and available.
fn rollout_problem(workload: &Value) -> Option<String> {
    let number = |pointer| workload.at(pointer).as_u64().unwrap_or(0);
    let counts = if workload.kind() == "DaemonSet" {
        ["/status/desiredNumberScheduled", "/status/updatedNumberScheduled", "/status/numberAvailable"]
    } else {
        ["/spec/replicas", "/status/updatedReplicas", "/status/availableReplicas"]
    };
    let [desired, updated, available] = counts.map(number);
    if workload.is_null() {
        Some("it does not exist".to_owned())
    } else if number("/status/observedGeneration") < number("/metadata/generation") {
        Some("its rollout has not begun".to_owned())
    } else if desired == 0 {
        Some("it has no pods".to_owned())
    } else if updated < desired || available < desired {
        Some(format!("of {desired} pods, {updated} are up to date and {available} available"))
    } else {
        // An old pod counts as available while the new one beside it cannot start.
        (number("/status/replicas") > updated).then(|| "pods of its last version still run".to_owned())
    }
}

/// The name of the TigeraStatus that reports on a kind such as APIServer.
fn status_name(kind: Kind) -> &'static str {
    if kind == Kind::ManagementClusterConnection { "management-cluster-connection" } else { kind.suffix() }
}

/// The one resource of a kind such as APIServer that the operator reads, if there is one.
pub(crate) async fn component_resource(api: &Api, kind: Kind) -> Result<Option<Value>> {
    Ok(all(api, Resource::of_operator(kind)).await?.into_iter().find(|object| NAMES.contains(&object.name())))
}

async fn all(api: &Api, resource: Resource) -> Result<Vec<Value>> {
    unless(&[404], api.list(&resource, Filter::default()).await)
}

/// What the operator says, and the resources that it says it of.
struct OperatorReport {
    /// The operator's own, unless the user may not read it.
    deployment: Option<Value>,
    installation: Value,
    /// The other resources that make the operator run something, each after the name of its TigeraStatus.
    others: Vec<(&'static str, Value)>,
    statuses: Vec<Value>,
}

impl OperatorReport {
    async fn read(api: &Api, survey: &Survey) -> Result<Self> {
        let deployment = match &survey.operator {
            Some(known) => api.get(&Resource::DEPLOYMENTS, known.namespace(), known.name()).await?,
            None => None,
        };
        let statuses = all(api, Resource::known(OPERATOR_API, "TigeraStatus", "tigerastatuses", false)).await?;
        // The resources are read after the statuses, so a status is never newer than what it is compared with.
        let installations = all(api, Resource::of_operator(Kind::Installation)).await?;
        let installation = installations.into_iter().find(|found| found.name() == "default").unwrap_or_default();
        let mut others = Vec::new();
        for &kind in Kind::COMPONENTS.iter().filter(|&&kind| kind != Kind::Installation) {
            others.extend(unless(&[403], component_resource(api, kind).await)?.map(|found| (status_name(kind), found)));
        }
        Ok(Self { deployment, installation, others, statuses })
    }

    fn components(&self, version: Option<Version>) -> Vec<Component> {
        let mut components: Vec<Component> = self.statuses.iter().map(|status| self.component(status)).collect();
        for name in ["calico"].into_iter().chain(self.others.iter().map(|(name, _)| *name)) {
            if !self.statuses.iter().any(|status| status.name() == name) {
                components.push(Component::new(name, State::Pending, "the operator has not reported on it yet"));
            }
        }
        // A TigeraStatus keeps its last state when the operator stops.
        if let Some(problem) = self.deployment.as_ref().and_then(rollout_problem) {
            components.push(Component::new(OPERATOR, State::Pending, problem));
        }
        if let Some(running) = self.other_version(version) {
            components.push(Component::new("upgrade", State::Pending, format!("Calico {running} still runs")));
        }
        components
    }

    /// An upgrade changes no generation, so the old operator's last report would pass for the new one's.
    fn other_version(&self, expected: Option<Version>) -> Option<Version> {
        let is_calico = matches!(self.installation.text_at("/status/variant"), "" | "Calico");
        let expected = expected.filter(|_| is_calico)?;
        let running: Version = self.installation.text_at("/status/calicoVersion").parse().ok()?;
        (running.minor != expected.minor || expected.patch.is_some_and(|_| running != expected)).then_some(running)
    }

    /// The resource that a TigeraStatus reports on.
    fn resource_of(&self, name: &str) -> Option<&Value> {
        if OF_THE_INSTALLATION.contains(&name) {
            return Some(&self.installation);
        }
        self.others.iter().find(|(own, _)| *own == name).map(|(_, resource)| resource)
    }

    fn component(&self, status: &Value) -> Component {
        let name = status.name();
        let [available, progressing, degraded] =
            ["Available", "Progressing", "Degraded"].map(|name| status.condition(name));
        let generation = self.resource_of(name).and_then(|resource| resource.at("/metadata/generation").as_u64());
        let is_behind =
            |condition: &Value| condition["observedGeneration"].as_u64().is_some_and(|seen| Some(seen) < generation);
        if degraded["status"] == "True" && !is_behind(degraded) {
            return self.degraded_component(name, degraded);
        }
        let problem = if is_behind(available) || degraded["status"] == "True" {
            Some("the operator has not seen the last change yet".to_owned())
        } else if progressing["status"] == "True" {
            Some(message_of(progressing).to_owned())
        } else {
            (available["status"] != "True").then(|| "not available".to_owned())
        };
        Component::ready_unless(name, problem)
    }

    fn degraded_component(&self, name: &str, degraded: &Value) -> Component {
        let message = message_of(degraded);
        let waits_in_vain = degraded["reason"] == "ResourceNotReady"
            && message.contains("API server")
            && self.resource_of("apiserver").is_none();
        match name {
            "tiers" if waits_in_vain => Component::new(name, State::Unneeded, NO_TIER),
            "ippools" if waits_in_vain => {
                Component::new(name, State::Refused, format!("{message}; set `api_server: true`"))
            }
            _ if degraded["reason"] == "InvalidConfigurationError" => Component::new(name, State::Refused, message),
            _ => Component::new(name, State::Pending, message),
        }
    }
}

/// What a condition says. Older operators end a message that has no cause with a colon.
fn message_of(condition: &Value) -> &str {
    let message = text(&condition["message"]).trim().trim_end_matches(':');
    [message, text(&condition["reason"]), text(&condition["type"])]
        .into_iter()
        .find(|text| !text.is_empty())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn state_of(name: &str, condition: Value) -> State {
        let resource = json!({"metadata": {"generation": 3}});
        let others = vec![("goldmane", resource.clone())];
        let report = OperatorReport { deployment: None, installation: resource, others, statuses: Vec::new() };
        report.component(&json!({"metadata": {"name": name}, "status": {"conditions": [condition]}})).state
    }

    #[test]
    fn a_report_on_an_earlier_generation_counts_for_nothing() {
        let available = |seen| json!({"type": "Available", "status": "True", "observedGeneration": seen});
        let rejection = |seen| json!({"type": "Degraded", "status": "True", "reason": "InvalidConfigurationError", "observedGeneration": seen});
        for name in ["calico", "goldmane"] {
            let states =
                [available(3), available(2), rejection(3), rejection(2)].map(|condition| state_of(name, condition));
            assert_eq!(states, [State::Ready, State::Pending, State::Refused, State::Pending]);
        }
    }

    #[test]
    fn an_old_pod_does_not_stand_in_for_one_that_cannot_start() {
        let deployment = |pods| {
            let status = json!({"replicas": pods, "updatedReplicas": 1, "availableReplicas": 1});
            json!({"kind": "Deployment", "spec": {"replicas": 1}, "status": status})
        };
        assert_eq!(rollout_problem(&deployment(1)), None);
        assert!(rollout_problem(&deployment(2)).is_some());
    }
}
