//! Where the policies and pods of a question come from.

use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use calicogen::Document;
use calicogen::cluster::{self, Target};
use calicogen::policy::{self, State};
use clap::{Args, ValueHint};

use crate::input::OverrideArgs;
use crate::{progress, terminal};

/// Freeing every pod of a large cluster would take a good part of the run, just before the process ends.
pub(super) type Loaded = ManuallyDrop<State>;

#[derive(Debug, Args)]
pub(super) struct SourceArgs {
    /// Inventories and manifests in YAML or JSON: files, folders, or `-` for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub(super) paths: Vec<PathBuf>,

    /// Count staged policies as if they were enforced, each in place of its twin
    #[arg(long)]
    staged: bool,

    /// Read pods and policies from this cluster too; the inputs replace its objects of the same name
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context. Without --kubeconfig, it is looked up in $KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,

    #[command(flatten)]
    overrides: OverrideArgs,
}

impl SourceArgs {
    /// The state, or `None` once errors in the input have been shown.
    pub(super) fn load(&self) -> Result<Option<Loaded>, Box<dyn Error>> {
        if self.paths.is_empty() && !self.uses_cluster() {
            return Err("there is nothing to read: name an INPUT, or a cluster with --kubeconfig".into());
        }
        self.load_with(&[], &self.live()?)
    }

    /// The same, with `more` inputs after the others.
    pub(super) fn load_with(&self, more: &[PathBuf], live: &[Document]) -> Result<Option<Loaded>, Box<dyn Error>> {
        let (inputs, passed_over) = self.overrides.read(&[&self.paths, more].concat())?;
        let (checked, state) =
            progress::working("reading", || policy::load(inputs, &self.overrides.to_overrides(), live, self.staged));
        let checked = ManuallyDrop::new(checked);
        terminal::diagnostics(&checked.diagnostics);
        passed_over.of_kinds(&checked, policy::irrelevant_manifests(&checked)).show();
        Ok((!checked.has_errors()).then(|| ManuallyDrop::new(state)))
    }

    fn uses_cluster(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }

    /// The objects of the cluster, if one was named. A question about files never reaches one by itself.
    pub(super) fn live(&self) -> Result<Vec<Document>, Box<dyn Error>> {
        if !self.uses_cluster() {
            return Ok(Vec::new());
        }
        let target = Target { kubeconfig: self.kubeconfig.clone(), context: self.context.clone(), ..Target::default() };
        let cluster = cluster::connect(&target, None)?;
        Ok(progress::working("reading the cluster", || policy::fetch(&cluster))?)
    }
}

pub(super) fn note_no_workloads() {
    terminal::note("there are no pods: add `workloads`, Pods or Deployments to the input, or use --kubeconfig");
}
