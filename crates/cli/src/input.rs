//! The flags that several commands share.

use std::path::PathBuf;

use calicogen::load::Exclusion;
use calicogen::net::Cidr;
use calicogen::ops::common::{Checks, Connection, Input, Run};
use calicogen::{Version, rules};
use clap::{Args, ValueEnum, ValueHint};

use crate::passed_over::Detail;
use crate::reply::{self, Reply};

/// The `--output` of most commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum TextOrJson {
    Text,
    Json,
}

/// Inputs and what overrides them.
#[derive(Debug, Args)]
pub(crate) struct InputArgs {
    /// Inventories and manifests in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) overrides: OverrideArgs,
}

impl InputArgs {
    pub(crate) fn checks(&self) -> Checks {
        self.overrides.checks(&self.paths)
    }
}

/// The flags that override an inventory's settings.
#[derive(Debug, Args)]
pub(crate) struct OverrideArgs {
    /// The Calico version to check against, such as 3.31 or v3.31.2 [default: the inventory's, else the newest]
    #[arg(long, value_name = "VERSION", value_parser = Version::parse_any, help_heading = "Checks")]
    release: Option<Version>,

    /// A pod range as declared to kubeadm or OpenShift; may be repeated
    #[arg(long, value_name = "CIDR", value_parser = Cidr::parse, value_delimiter = ',', help_heading = "Checks")]
    pod_cidr: Vec<Cidr>,

    /// A range of Service addresses; may be repeated
    #[arg(long, value_name = "CIDR", value_parser = Cidr::parse, value_delimiter = ',', help_heading = "Checks")]
    service_cidr: Vec<Cidr>,

    /// A range of node addresses; may be repeated
    #[arg(long, value_name = "CIDR", value_parser = Cidr::parse, value_delimiter = ',', help_heading = "Checks")]
    node_cidr: Vec<Cidr>,

    /// Switch a rule off; may be repeated
    #[arg(long, value_name = "CODE", value_parser = rules::ignorable, value_delimiter = ',', help_heading = "Checks")]
    ignore: Vec<String>,

    /// Leave out of a folder the files and folders that match, such as `archive` or `**/*-old.yaml`; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = "Checks")]
    exclude: Vec<Exclusion>,

    /// How much to say of the files and documents that are passed over
    #[arg(long, value_enum, value_name = "DETAIL", default_value_t = Detail::Summary, help_heading = "Checks")]
    pub(crate) passed_over: Detail,
}

impl OverrideArgs {
    /// The request's fields for the inputs at `paths`.
    pub(crate) fn checks(&self, paths: &[PathBuf]) -> Checks {
        Checks {
            inventory: Input::of_paths(paths.to_vec()),
            exclude: self.exclude.clone(),
            release: self.release,
            pod_cidrs: self.pod_cidr.clone(),
            service_cidrs: self.service_cidr.clone(),
            node_cidrs: self.node_cidr.clone(),
            ignore: self.ignore.clone(),
            ..Checks::default()
        }
    }

    /// Runs an operation, and shows its diagnostics and what it passed over.
    pub(crate) fn ask<R, A>(&self, run: Run<R, A>, request: R) -> Reply<A> {
        reply::execute(run, request, self.passed_over).shown()
    }
}

/// The flags that choose a cluster.
#[derive(Debug, Args)]
pub(crate) struct ConnectionArgs {
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, then the pod's service account]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,

    /// The limit on each wait
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds, help_heading = "Cluster")]
    timeout: u32,
}

impl From<ConnectionArgs> for Connection {
    fn from(ConnectionArgs { kubeconfig, context, timeout }: ConnectionArgs) -> Self {
        Self { kubeconfig, context, timeout: Some(timeout) }
    }
}

/// Takes kubectl's `90s` and `5m` too.
fn seconds(text: &str) -> Result<u32, &'static str> {
    let (number, unit) =
        text.strip_suffix('m').map_or((text.strip_suffix('s').unwrap_or(text), 1), |minutes| (minutes, 60));
    let number: u32 = number.parse().map_err(|_| "expected a number of seconds, such as 300")?;
    Ok(number.saturating_mul(unit))
}
