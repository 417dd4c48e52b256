//! How a command ends.

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Clean = 0,
    /// Errors in the input, a difference, or a denied connection.
    Findings = 1,
    /// It could not run, and has said why. Where 1 means a difference or a denial, invalid input ends this way too.
    Failed = 2,
}

impl Status {
    pub(crate) fn findings_if(found: bool) -> Self {
        if found { Self::Findings } else { Self::Clean }
    }

    /// For invalid input to a command that exits with 1 on a difference if it `only_compares`.
    pub(crate) fn of_invalid_input(only_compares: bool) -> Self {
        if only_compares { Self::Failed } else { Self::Findings }
    }
}

/// Why a command ends before it has printed an answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Stop {
    /// The diagnostics that have been printed say why.
    #[error("the input has errors")]
    Reported(Status),
    #[error(transparent)]
    Operation(#[from] calicogen::ops::common::Error),
    #[error("there is nothing to read: name an INPUT, or a cluster with --kubeconfig")]
    NoInput,
    #[error(transparent)]
    Output(#[from] std::io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

pub(crate) type Outcome = Result<Status, Stop>;
