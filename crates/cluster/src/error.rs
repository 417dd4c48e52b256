//! The ways in which talking to a cluster fails.

use std::fmt::Display;
use std::time::Duration;

/// The result of anything that talks to a cluster.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call could not start or finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("{0}")]
    Kubeconfig(String),
    #[error("cannot reach the API server at {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("cannot {action}: the API server answered {status} {}: {message}{}", reason(*status), advice(*status))]
    Refused { action: String, status: u16, message: String },
    #[error("cannot {action}: {server} does not answer like a Kubernetes API server")]
    NotKubernetes { action: String, server: String },
    #[error("the cluster does not serve {kind} in {api_version}")]
    NotServed { api_version: String, kind: String },
    #[error("this user may not list {0}")]
    MayNotList(String),
    #[error("Calico is not installed on this cluster")]
    NoCalico,
    #[error("Calico on this cluster keeps its data in etcd, which calicogen does not read; calicoctl can export it")]
    EtcdDatastore,
    #[error("gave up after {} s of waiting for {awaited}", waited.as_secs())]
    TimedOut { awaited: String, waited: Duration },
    #[error("the operator refuses the Installation: {0}")]
    Degraded(String),
    #[error("the run was refused after it had begun to write")]
    Stopped,
    #[error("{0}; the run was rolled back")]
    RolledBack(Box<Error>),
    #[error("{cause}; the rollback failed too: {obstacle}")]
    NotRolledBack { cause: Box<Error>, obstacle: String },
    #[error("cannot save the backup: {0}")]
    Backup(String),
    #[error("the backup is of the cluster at {saved}, and the one at {server} is another")]
    OtherCluster { saved: String, server: String },
}

impl Error {
    /// The HTTP status of the server's refusal, if that is what this is.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }

    pub(crate) fn credentials(cause: impl Display) -> Self {
        Self::Kubeconfig(format!("cannot use the kubeconfig's credentials: {cause}"))
    }
}

fn reason(status: u16) -> &'static str {
    http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or("Error")
}

fn advice(status: u16) -> &'static str {
    match status {
        401 => "; the kubeconfig's credentials are wrong or have expired",
        409 => "; something else keeps changing the object",
        429 => "; it is still overloaded after several tries",
        _ => "",
    }
}

/// `None` if the user may not do what was asked.
pub(crate) fn if_allowed<T>(result: Result<T>) -> Result<Option<T>> {
    unless(&[403], result.map(Some))
}

/// Turns the server's refusal with one of `statuses` into an empty answer.
pub(crate) fn unless<T: Default>(statuses: &[u16], result: Result<T>) -> Result<T> {
    match result {
        Err(error) if error.status().is_some_and(|status| statuses.contains(&status)) => Ok(T::default()),
        result => result,
    }
}
