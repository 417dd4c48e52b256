//! The flags that several commands share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use calicogen::load::Exclusion;
use calicogen::net::Cidr;
use calicogen::ops::common::{Checks, Connection, DataSource, Input, Run};
use calicogen::{Version, rules};
use clap::{Args, ValueEnum, ValueHint};

use crate::passed_over::Detail;
use crate::reply::{self, Reply};
use crate::terminal;

/// The group of the flags that stand in place of inputs.
pub(crate) const DATA: &str = "data-source";
const DATA_HEADING: &str = "Hiera data and Ansible variables";

/// The `--output` of most commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum TextOrJson {
    Text,
    Json,
}

impl TextOrJson {
    /// Prints an answer as JSON, or else its `text`.
    pub(crate) fn print(self, answer: &impl Serialize, text: impl Display) -> io::Result<()> {
        if self == Self::Json { terminal::print_json(answer) } else { terminal::stream(|out| write!(out, "{text}")) }
    }
}

/// The parser of a flag that takes one of `names`. Each means what it does in the request's field of this type.
pub(crate) fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

/// Inputs and what overrides them.
#[derive(Debug, Args)]
pub(crate) struct InputArgs {
    /// Inventories and manifests in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", required_unless_present = DATA, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) overrides: OverrideArgs,
}

impl InputArgs {
    pub(crate) fn checks(&self) -> Checks {
        self.overrides.checks(&self.paths)
    }

    /// The first path that the inputs come from.
    pub(crate) fn first_name(&self) -> String {
        let DataArgs { hiera, ansible_inventory, .. } = &self.overrides.data;
        let first = self.paths.iter().chain(hiera).chain(ansible_inventory).next();
        first.map(|path| path.display().to_string()).unwrap_or_default()
    }
}

/// The flags that override an inventory's settings.
#[derive(Debug, Args)]
pub(crate) struct OverrideArgs {
    /// The Calico version to check against or to install, such as 3.31 or v3.31.2 [default: for diff and apply the
    /// cluster's; else the inventory's; else the newest]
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

    #[command(flatten)]
    data: DataArgs,
}

/// The flags that take the inputs from where Puppet or Ansible would.
#[derive(Debug, Args)]
struct DataArgs {
    /// In place of inputs: what Puppet would give `calicogen::install` from this hierarchy
    #[arg(long, value_name = "HIERA.yaml", group = DATA, value_hint = ValueHint::FilePath, help_heading = DATA_HEADING)]
    hiera: Option<PathBuf>,

    /// A fact of the node, such as os.family=Debian or trusted.certname=cp1; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = fact, requires = DATA, help_heading = DATA_HEADING)]
    fact: Vec<(String, String)>,

    /// The node's facts in YAML or JSON, as `puppet facts` prints them
    #[arg(long, value_name = "FILE", requires = DATA, value_hint = ValueHint::FilePath, help_heading = DATA_HEADING)]
    facts: Option<PathBuf>,

    /// Add what `calicogen::lookup` gives for this key [default: the class's `lookup_key`]
    #[arg(long, value_name = "KEY", requires = DATA, conflicts_with = "ansible_inventory", help_heading = DATA_HEADING)]
    lookup_key: Option<String>,

    /// In place of inputs: what Ansible would give the role `install` from this inventory; may be repeated
    #[arg(long, value_name = "PATH", group = DATA, value_hint = ValueHint::AnyPath, help_heading = DATA_HEADING)]
    ansible_inventory: Vec<PathBuf>,

    /// The host of the Ansible inventory [default: each that has the role's variables]
    #[arg(long, value_name = "NAME", requires = DATA, conflicts_with = "hiera", help_heading = DATA_HEADING)]
    host: Option<String>,

    /// The playbook's folder, whose group_vars and host_vars count too [default: the current one]
    #[arg(long, value_name = "DIR", requires = DATA, conflicts_with = "hiera", help_heading = DATA_HEADING)]
    #[arg(value_hint = ValueHint::DirPath)]
    playbook_dir: Option<PathBuf>,
}

impl DataArgs {
    fn source(&self) -> DataSource {
        DataSource {
            hiera: self.hiera.clone(),
            fact: self.fact.iter().cloned().collect(),
            facts: self.facts.clone(),
            lookup_key: self.lookup_key.clone(),
            ansible_inventory: self.ansible_inventory.clone(),
            host: self.host.clone(),
            playbook_dir: self.playbook_dir.clone(),
            ..DataSource::default()
        }
    }
}

fn fact(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl OverrideArgs {
    /// The request's fields for the inputs at `paths`.
    pub(crate) fn checks(&self, paths: &[PathBuf]) -> Checks {
        Checks {
            inventory: Input::of_paths(paths.to_vec()),
            exclude: self.exclude.clone(),
            data: self.data.source(),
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
