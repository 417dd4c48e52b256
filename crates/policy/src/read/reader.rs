//! What is kept from one document to the next, and the faults of the last one.

use calicogen_core::{Field, Path};

use super::terms::Terms;

/// Something in a Kubernetes policy that cannot work. Calico's own kinds have their own checks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// The field that it is in.
    pub path: Path,
    /// What is wrong with it.
    pub message: String,
    /// The likely fix, if one is known.
    pub help: Option<String>,
    /// Whether the API server stores the policy all the same.
    pub stored: bool,
}

/// Reads documents. Policies that it reads share their selectors.
#[derive(Debug, Default)]
pub struct Reader {
    pub(super) terms: Terms,
    pub(super) faults: Vec<Fault>,
    /// Whether the policy being read is a custom resource. The API server checks one against its CRD only.
    pub(super) custom_resource: bool,
}

impl Reader {
    /// The faults of the document that was read last.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// Notes a fault, and gives the `None` that stands for the field's value.
    pub(super) fn refuse<T>(
        &mut self,
        field: &Field<'_>,
        message: impl Into<String>,
        help: Option<String>,
    ) -> Option<T> {
        self.faults.push(Fault { path: field.path(), message: message.into(), help, stored: false });
        None
    }
}
