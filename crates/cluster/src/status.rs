//! Whether Calico is ready.

use serde::Serialize;

use crate::client::{Cluster, Resource};
use crate::doctor::address_shortage;
use crate::error::{Error, Result};
use crate::install::names::{NAMESPACE, NODE};
use crate::readiness::{Component, components_and_sessions, pending, wait_until_ready};
use crate::route::CalicoApi;
use crate::survey::{Mode, Survey};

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
    /// The readiness of each part of Calico. While new pods get no address, `ipam` is among them and says why.
    pub components: Vec<Component>,
    /// All of this in one line.
    pub summary: String,
}

impl Cluster {
    /// How Calico is doing. With `wait`, once it is ready, refused or out of time.
    pub fn status(&self, wait: bool) -> Result<Status> {
        self.runtime.block_on(async {
            let mut components = Vec::new();
            if wait {
                match wait_until_ready(&self.api, None).await {
                    // A second look could catch a brief change, and say "not ready" long before the timeout.
                    Ok(ready) => components = ready,
                    Err(Error::TimedOut { .. } | Error::Degraded(_)) => {}
                    Err(error) => return Err(error),
                }
            }
            let survey = Survey::take(&self.api).await?;
            if components.is_empty() {
                components = components_and_sessions(&self.api, &survey, survey.version).await?;
            }
            if survey.mode.is_none() {
                // The survey takes what it may not read for absent, and that must not read as "not installed".
                self.api.get(&Resource::DAEMON_SETS, NAMESPACE, NODE).await?;
            } else if let Some(shortage) = address_shortage(&self.api, &survey).await? {
                components.push(Component::ready_unless("ipam", Some(shortage)));
            }
            Ok(Status::new(&survey, components))
        })
    }

    /// Waits until the node is registered, and until then also for the API server to come up.
    pub fn wait_for_node(&self, name: &str) -> Result<()> {
        let pending = async || match self.api.get(&Resource::NODES, "", name).await {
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
