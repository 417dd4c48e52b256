//! The arguments that name inputs and override an inventory.

use std::path::PathBuf;

use calicogen::load::{self, ReadError};
use calicogen::net::{Cidr, CidrError};
use calicogen::{Checked, ClusterFacts, Inputs, Overrides, Version, rules};
use clap::{Args, ValueHint};

use crate::passed_over::{Detail, Reporter};
use crate::progress;

/// Inputs and what overrides them.
#[derive(Debug, Args)]
pub(crate) struct InputArgs {
    /// Inventories and manifests in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub(crate) paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) overrides: OverrideArgs,
}

impl InputArgs {
    /// Reads, renders and checks the inputs.
    pub(crate) fn check(&self) -> Result<(Checked, Reporter), ReadError> {
        self.overrides.check(&self.paths)
    }
}

/// The flags that override an inventory's settings.
#[derive(Debug, Args)]
pub(crate) struct OverrideArgs {
    /// The Calico version to check against, such as 3.31 or v3.31.2 [default: the inventory's, else the newest]
    #[arg(long, value_name = "VERSION", help_heading = "Checks")]
    pub(crate) release: Option<Version>,

    /// A pod range as declared to kubeadm or OpenShift; may be repeated
    #[arg(long, value_name = "CIDR", value_parser = cidr, value_delimiter = ',', help_heading = "Checks")]
    pod_cidr: Vec<Cidr>,

    /// A range of Service addresses; may be repeated
    #[arg(long, value_name = "CIDR", value_parser = cidr, value_delimiter = ',', help_heading = "Checks")]
    service_cidr: Vec<Cidr>,

    /// A range of node addresses; may be repeated
    #[arg(long, value_name = "CIDR", value_parser = cidr, value_delimiter = ',', help_heading = "Checks")]
    node_cidr: Vec<Cidr>,

    /// Switch a rule off; may be repeated
    #[arg(long, value_name = "CODE", value_parser = rules::ignorable, value_delimiter = ',', help_heading = "Checks")]
    ignore: Vec<String>,

    /// How much to say of the files and documents that are passed over
    #[arg(long, value_enum, value_name = "DETAIL", default_value_t = Detail::Summary, help_heading = "Checks")]
    passed_over: Detail,
}

fn cidr(text: &str) -> Result<Cidr, CidrError> {
    Cidr::parse(text).map(Cidr::masked)
}

impl OverrideArgs {
    pub(crate) fn to_overrides(&self) -> Overrides {
        let nets = |cidrs: &[Cidr]| cidrs.iter().map(|cidr| cidr.net()).collect();
        let cluster = ClusterFacts {
            pod_cidrs: nets(&self.pod_cidr),
            service_cidrs: nets(&self.service_cidr),
            node_cidrs: nets(&self.node_cidr),
        };
        Overrides { version: self.release, cluster, ignore: self.ignore.clone(), ..Overrides::default() }
    }

    /// Collects the inputs at `paths`, with what will report on those that are passed over.
    pub(crate) fn read(&self, paths: &[PathBuf]) -> Result<(Inputs, Reporter), ReadError> {
        let inputs = load::paths(paths)?;
        let reads_folder = paths.iter().any(|path| path.is_dir());
        let reporter = Reporter { log: inputs.passed_over(), detail: self.passed_over, reads_folder };
        Ok((inputs, reporter))
    }

    /// Reads, renders and checks `paths`.
    pub(crate) fn check(&self, paths: &[PathBuf]) -> Result<(Checked, Reporter), ReadError> {
        let (inputs, reporter) = self.read(paths)?;
        Ok((progress::working("checking", || calicogen::check(inputs, &self.to_overrides())), reporter))
    }
}
