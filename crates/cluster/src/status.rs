//! Whether Calico is ready.

use calicogen_core::{OPERATOR_API, Version};
use serde::Serialize;
use serde_json::Value;

use crate::client::{Api, Cluster, Filter, Resource};
use crate::error::{Error, Result, unless};
use crate::install::find;
use crate::install::manifest::{NAMESPACE, NODE};
use crate::object::{Object, text};
use crate::survey::{CalicoApi, Mode, Survey};

/// The components that the operator reports on with the Installation's generation.
const OF_THE_INSTALLATION: [&str; 2] = ["calico", "ippools"];
/// The other components that a resource of the user's brings: its kind, its plural and the component's name.
const OPTIONAL: [(&str, &str, &str); 3] = [
    ("APIServer", "apiservers", "apiserver"),
    ("Goldmane", "goldmanes", "goldmane"),
    ("Whisker", "whiskers", "whisker"),
];

/// One part of Calico.
#[derive(Debug, Clone, Serialize)]
pub struct Component {
    /// The name of its TigeraStatus, or in manifest mode of its workload.
    pub name: String,
    /// Whether it runs as configured.
    pub ready: bool,
    /// Why not, or `ready`.
    pub message: String,
    /// Whether the operator has refused the configuration, so that waiting is no use.
    #[serde(skip)]
    refused: bool,
}

/// How Calico is doing.
#[derive(Debug, Clone, Serialize)]
pub struct Status {
    /// Whether it is installed and every component is ready.
    pub ready: bool,
    /// How it is installed, if it is.
    pub mode: Option<Mode>,
    /// Its version, or the release of its CRDs.
    pub version: Option<String>,
    /// The way to its kinds.
    pub api: Option<CalicoApi>,
    /// Its parts.
    pub components: Vec<Component>,
    /// All of this in one line.
    pub summary: String,
}

impl Cluster {
    /// How Calico is doing. With `wait`, once it is ready, refused or out of time.
    pub fn status(&self, wait: bool) -> Result<Status> {
        self.runtime.block_on(async {
            if wait {
                match wait_until_ready(&self.api, None).await {
                    Ok(()) | Err(Error::TimedOut { .. } | Error::Degraded(_)) => {}
                    Err(error) => return Err(error),
                }
            }
            let survey = Survey::take(&self.api).await?;
            let components = components(&self.api, survey.mode, None).await?;
            if survey.mode.is_none() {
                // The survey takes what it may not read for absent, and that must not read as "not installed".
                self.api.get(&Resource::daemon_sets(), NAMESPACE, NODE).await?;
            }
            Ok(Status::new(&survey, components))
        })
    }

    /// Waits until the node is registered, and until then also for the API server to come up.
    pub fn wait_for_node(&self, name: &str) -> Result<()> {
        let nodes = Resource::known("v1", "Node", "nodes", false);
        let pending = async || match self.api.get(&nodes, "", name).await {
            Err(Error::Unreachable { server, cause }) => Ok(Some(format!("the API server at {server}: {cause}"))),
            node => Ok(node?.is_none().then(|| format!("the node `{name}` to be registered"))),
        };
        self.runtime.block_on(self.api.wait(pending))
    }
}

impl Status {
    fn new(survey: &Survey, components: Vec<Component>) -> Self {
        let version = survey.running_version().map(|version| version.to_string());
        let summary = match (survey.mode, pending(&components)) {
            (None, _) => "Calico is not installed".to_owned(),
            (Some(mode), pending) => {
                let state = pending.map_or_else(|| "ready".to_owned(), |pending| format!("not ready ({pending})"));
                format!("Calico {} in {mode} mode is {state}", version.as_deref().unwrap_or("of an unknown version"))
            }
        };
        let ready = survey.mode.is_some() && components.iter().all(|component| component.ready);
        Self { ready, mode: survey.mode, version, api: survey.api, components, summary }
    }
}

impl Component {
    fn new(name: &str, fault: Option<String>) -> Self {
        Self {
            name: name.to_owned(),
            ready: fault.is_none(),
            message: fault.unwrap_or_else(|| "ready".into()),
            refused: false,
        }
    }
}

/// Waits until Calico is ready, in `version` if one is given. A cluster without Calico has nothing to wait for.
pub(crate) async fn wait_until_ready(api: &Api, version: Option<Version>) -> Result<()> {
    let mode = Survey::take(api).await?.mode;
    let check = async || {
        let components = components(api, mode, version).await?;
        match components.iter().find(|component| component.refused) {
            Some(component) => Err(Error::Degraded(component.message.clone())),
            None => Ok(pending(&components).map(|pending| format!("Calico to be ready ({pending})"))),
        }
    };
    api.wait(check).await
}

fn pending(components: &[Component]) -> Option<String> {
    let unready = components.iter().filter(|component| !component.ready);
    let lines: Vec<String> = unready.map(|component| format!("{}: {}", component.name, component.message)).collect();
    (!lines.is_empty()).then(|| lines.join("; "))
}

async fn components(api: &Api, mode: Option<Mode>, version: Option<Version>) -> Result<Vec<Component>> {
    match mode {
        None => Ok(Vec::new()),
        Some(Mode::Operator) => operator_components(api, version).await,
        Some(Mode::Manifest) => {
            let node_counts =
                ["/status/desiredNumberScheduled", "/status/updatedNumberScheduled", "/status/numberAvailable"];
            let controller_counts = ["/spec/replicas", "/status/updatedReplicas", "/status/availableReplicas"];
            let judge = |(name, workload): &(String, Value)| {
                let counts = if workload.kind() == "DaemonSet" { node_counts } else { controller_counts };
                Component::new(name, rollout_fault(workload, counts))
            };
            Ok(find::manifest_workloads(api).await?.iter().map(judge).collect())
        }
    }
}

/// `counts` point at how many pods are desired, up to date and available.
fn rollout_fault(workload: &Value, counts: [&str; 3]) -> Option<String> {
    let number = |pointer| workload.at(pointer).as_u64().unwrap_or(0);
    let [desired, updated, available] = counts.map(number);
    if workload.is_null() {
        Some("it does not exist".to_owned())
    } else if number("/status/observedGeneration") < number("/metadata/generation") {
        Some("its rollout has not begun".to_owned())
    } else if desired == 0 {
        Some("it has no pods".to_owned())
    } else {
        (updated < desired || available < desired)
            .then(|| format!("of {desired} pods, {updated} are up to date and {available} available"))
    }
}

async fn operator_components(api: &Api, version: Option<Version>) -> Result<Vec<Component>> {
    let all = async |kind, plural| {
        unless(&[404], api.list(&Resource::known(OPERATOR_API, kind, plural, false), Filter::default()).await)
    };
    let installations = all("Installation", "installations").await?;
    let installation =
        installations.iter().find(|installation| installation.name() == "default").unwrap_or(&Value::Null);
    let statuses = all("TigeraStatus", "tigerastatuses").await?;
    let mut components: Vec<Component> = statuses.iter().map(|status| judge(status, installation)).collect();

    let mut expected = vec![OF_THE_INSTALLATION[0]];
    for (kind, plural, name) in OPTIONAL {
        expected.extend((!all(kind, plural).await?.is_empty()).then_some(name));
    }
    for name in expected.into_iter().filter(|name| !statuses.iter().any(|status| status.name() == *name)) {
        components.push(Component::new(name, Some("the operator has not reported on it yet".to_owned())));
    }
    // An upgrade changes no generation, so the old operator's last word would pass for the new one's.
    let running = installation.text_at("/status/calicoVersion").parse::<Version>().ok();
    if let Some(running) = running.filter(|&running| version.is_some_and(|version| version != running)) {
        components.push(Component::new("upgrade", Some(format!("Calico {running} still runs"))));
    }
    Ok(components)
}

fn judge(status: &Value, installation: &Value) -> Component {
    let [available, progressing, degraded] =
        ["Available", "Progressing", "Degraded"].map(|name| status.condition(name));
    let generation = installation.at("/metadata/generation").as_u64().unwrap_or(0);
    let is_behind = |condition: &Value| {
        OF_THE_INSTALLATION.contains(&status.name())
            && condition["observedGeneration"].as_u64().is_some_and(|seen| seen < generation)
    };
    let said = |condition: &Value, otherwise: &str| {
        let words = [text(&condition["message"]).trim(), text(&condition["reason"]), otherwise];
        words.into_iter().find(|words| !words.is_empty()).map(str::to_owned)
    };
    let is_degraded = degraded["status"] == "True" && !is_behind(degraded);
    let fault = if is_degraded {
        said(degraded, "degraded")
    } else if is_behind(available) || degraded["status"] == "True" {
        Some("the operator has not seen the last change yet".to_owned())
    } else if progressing["status"] == "True" {
        said(progressing, "progressing")
    } else {
        (available["status"] != "True").then(|| "not available".to_owned())
    };
    Component {
        refused: is_degraded && degraded["reason"] == "InvalidConfigurationError",
        ..Component::new(status.name(), fault)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn judged(conditions: Value) -> Component {
        let status = json!({"metadata": {"name": "calico"}, "status": {"conditions": conditions}});
        judge(&status, &json!({"metadata": {"generation": 3}}))
    }

    #[test]
    fn a_verdict_on_an_earlier_generation_counts_for_nothing() {
        assert!(judged(json!([{"type": "Available", "status": "True", "observedGeneration": 3}])).ready);
        assert!(!judged(json!([{"type": "Available", "status": "True", "observedGeneration": 2}])).ready);
        let refusal = |seen| json!([{"type": "Degraded", "status": "True", "reason": "InvalidConfigurationError", "observedGeneration": seen}]);
        assert!(judged(refusal(3)).refused);
        assert!(!judged(refusal(2)).refused);
    }
}
