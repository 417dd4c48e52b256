//! A failed request, and what the API server's `Status` says about it.
//!
//! The code, the reason and the details decide wherever they tell two cases apart. The message is searched only for the
//! cases that the server reports in no other way.

use serde_json::Value;

use crate::error::Error;
use crate::object::Object;

/// etcd's errors reach the client as a 500 with no reason, and so do an apply's unknown fields and wrong types.
const STORAGE_ERRORS: [&str; 7] =
    ["etcd", "rpc error", "deadline exceeded", "timed out", "timeout", "connection re", "try again"];

/// Why a request failed.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) error: Error,
    /// The `Status` object that the server answered with, or null.
    answer: Box<Value>,
}

impl Failure {
    pub(super) fn new(error: Error, answer: Value) -> Self {
        Self { error, answer: Box::new(answer) }
    }

    /// The HTTP status, if the server answered.
    pub(crate) fn status(&self) -> Option<u16> {
        self.error.status()
    }

    /// Whether a 404 is about the object's namespace.
    pub(crate) fn is_missing_namespace(&self) -> bool {
        self.answer["reason"] == "NotFound" && self.answer.at("/details/kind") == "namespaces"
    }

    /// Whether a 403 comes from RBAC. One from admission has the same reason and details.
    pub(crate) fn is_unauthorized(&self) -> bool {
        self.mentions(&["is forbidden: User ", "is forbidden: user "])
    }

    /// Whether the CRD lacks a field or an enum value that the object has. Only the value is reported with a cause.
    pub(crate) fn is_unknown_to_schema(&self) -> bool {
        self.answer.list_at("/details/causes").iter().any(|cause| cause["reason"] == "FieldValueNotSupported")
            || self.mentions(&["not declared in schema", "unknown field"])
    }

    /// Whether a 500 is the object's fault: server-side apply could not fit it to the schema.
    pub(crate) fn is_invalid_apply(&self) -> bool {
        self.is_unknown_to_schema() || self.mentions(&["typed patch"])
    }

    /// Whether a 500 comes from an outage behind the server, so that the same request may succeed later.
    pub(super) fn is_storage_outage(&self) -> bool {
        self.answer["reason"] == "ServerTimeout" || self.mentions(&STORAGE_ERRORS)
    }

    fn mentions(&self, phrases: &[&str]) -> bool {
        matches!(&self.error, Error::Refused { message, .. } if phrases.iter().any(|phrase| message.contains(phrase)))
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}
