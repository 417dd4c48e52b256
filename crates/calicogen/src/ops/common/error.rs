//! Why an operation has no answer, or only a part of one.

use crate::policy::map::MapError;
use crate::policy::reach::ReachError;
use crate::{Diagnostic, explain, files, images, load, nomad};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input has errors: these, and those that the context has already. Every other variant is "could not run".
    #[error("the input has errors")]
    Invalid(Vec<Diagnostic>),
    #[error("the request has no `{0}`")]
    Missing(&'static str),
    /// Fields of the request contradict each other, or name something that does not exist.
    #[error("{0}")]
    Usage(String),
    #[error("this operation changes the host and has no dry run")]
    NoDryRun,
    #[error("there are no pods: add `workloads`, Pods or Deployments to the input, or use --kubeconfig")]
    NoWorkloads,
    #[error("{}{}", .0, .0.help().map(|help| format!("; {help}")).unwrap_or_default())]
    Reach(#[from] ReachError),
    #[error(transparent)]
    Map(#[from] MapError),
    #[error(transparent)]
    Flows(#[from] crate::policy::flows::FlowsError),
    #[error(transparent)]
    Topic(#[from] explain::UnknownTopic),
    #[error(transparent)]
    Images(#[from] images::ImagesError),
    #[error(transparent)]
    Read(#[from] load::ReadError),
    #[error(transparent)]
    Data(#[from] crate::data::Error),
    #[error(transparent)]
    Write(#[from] files::WriteError),
    #[error(transparent)]
    NomadHost(#[from] nomad::host::Error),
    #[cfg(feature = "download")]
    #[error(transparent)]
    NomadPlugins(#[from] nomad::plugins::Error),
    #[cfg(feature = "download")]
    #[error(transparent)]
    Download(#[from] crate::download::Error),
    #[cfg(feature = "bundle")]
    #[error(transparent)]
    Crds(crate::crds::Error),
    #[cfg(feature = "cluster")]
    #[error(transparent)]
    Cluster(#[from] crate::cluster::Error),
    #[cfg(feature = "cluster")]
    #[error(transparent)]
    Rollback(#[from] crate::cluster::RollbackError),
    #[cfg(feature = "cluster")]
    #[error(transparent)]
    Calicoctl(#[from] crate::cluster::calicoctl::Error),
    #[cfg(feature = "cluster")]
    #[error(transparent)]
    Mirror(#[from] crate::cluster::mirror::Error),
    /// The `error` of a [`crate::cluster::Run`], which may tell of a failed write and of its rollback together.
    #[cfg(feature = "cluster")]
    #[error("{0}")]
    Reconcile(String),
}

impl Error {
    /// The diagnostics that say all that this error says, if there are any.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Invalid(diagnostics) => diagnostics,
            #[cfg(feature = "bundle")]
            Self::Crds(crate::crds::Error::Findings(diagnostics)) => diagnostics,
            _ => &[],
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}

#[cfg(feature = "bundle")]
impl From<crate::crds::Error> for Error {
    fn from(error: crate::crds::Error) -> Self {
        let could_not_run = error.could_not_run();
        match error {
            crate::crds::Error::Findings(diagnostics) if !could_not_run => Self::Invalid(diagnostics),
            error => Self::Crds(error),
        }
    }
}
