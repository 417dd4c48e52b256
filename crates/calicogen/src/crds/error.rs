//! The ways in which work on a bundle fails.

use calicogen_bundle::rules;
use calicogen_core::Diagnostic;

/// The result of work on a bundle.
pub type Result<T> = std::result::Result<T, Error>;

/// Why work on a bundle stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Faults in the spec, the lock, a source or an upgrade.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Findings(Vec<Diagnostic>),
    /// Something outside the input failed, such as a disk or the cluster.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// Whether the input may be fine, and the work just could not be done.
    pub fn could_not_run(&self) -> bool {
        let outside = [rules::SOURCE_UNAVAILABLE.code, rules::DAMAGED_CACHE.code];
        match self {
            Self::Findings(findings) => findings.iter().all(|finding| outside.contains(&finding.code)),
            Self::Failed(_) => true,
        }
    }

    /// The values of all `results`, or the findings of all.
    pub(super) fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let (mut values, mut findings) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(Self::Findings(more)) => findings.extend(more),
                Err(failure) => return Err(failure),
            }
        }
        if findings.is_empty() { Ok(values) } else { Err(Self::Findings(findings)) }
    }

    pub(super) fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(super) fn cannot(verb: &str, path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

impl From<crate::files::WriteError> for Error {
    fn from(error: crate::files::WriteError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(findings: Vec<Diagnostic>) -> Self {
        Self::Findings(findings)
    }
}

impl From<Diagnostic> for Error {
    fn from(finding: Diagnostic) -> Self {
        vec![finding].into()
    }
}
