//! The commands that talk to a cluster, and what they share.

pub(super) mod calicoctl;
pub(super) mod converge;
pub(super) mod rollback;
pub(super) mod status;

use std::path::PathBuf;
use std::time::Duration;

use calicogen::cluster::{self, Target};
use clap::ValueHint;

use crate::{Outcome, Status, progress, terminal};

/// The flags that choose a cluster.
#[derive(Debug, clap::Args)]
pub(crate) struct Connection {
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, then the pod's service account]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Cluster")]
    pub(crate) kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    pub(crate) context: Option<String>,

    /// The limit on each wait
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds, help_heading = "Cluster")]
    timeout: Duration,
}

impl Connection {
    pub(crate) fn target(&self) -> Target {
        Target { kubeconfig: self.kubeconfig.clone(), context: self.context.clone(), timeout: self.timeout }
    }
}

/// Takes kubectl's `90s` and `5m` too.
fn seconds(text: &str) -> Result<Duration, String> {
    let (number, unit) =
        text.strip_suffix('m').map_or((text.strip_suffix('s').unwrap_or(text), 1), |minutes| (minutes, 60));
    let number: u32 = number.parse().map_err(|_| "expected a number of seconds, such as 300")?;
    Ok(Duration::from_secs(u64::from(number) * unit))
}

/// `calicogen import --live`.
pub(super) fn import(connection: &Connection) -> Outcome {
    let inventory = progress::during(|observer| cluster::import(&cluster::connect(&connection.target(), observer)?))?;
    terminal::print(&calicogen::inventory_to_yaml(&inventory))?;
    Ok(Status::Clean)
}
