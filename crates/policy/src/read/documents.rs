//! Hands each document to the reader of its kind.

use calicogen_core::calico::Resource;
use calicogen_core::{Document, Kind, Release};

use super::kubernetes::cluster_policy_kind;
use super::live::{KUBERNETES_POLICY_API, LIVE_KINDS};
use super::reader::Reader;
use super::{calico, workloads};
use crate::objects::Object;

impl Reader {
    /// The object in a document, or `None` if verdicts do not depend on it.
    ///
    /// A policy whose own selector cannot be read gives `None`, as Felix ignores it. A rule that cannot be read makes
    /// the verdicts that reach it undecided.
    pub fn read(&mut self, document: &Document) -> Option<Object> {
        self.faults.clear();
        self.custom_resource = !is_kubernetes_policy(document);
        match document.calico_kind() {
            Some(Kind::StagedKubernetesNetworkPolicy) => self.kubernetes_policy(document).map(Object::Policy),
            Some(kind) => calico::object(&Resource::new(document, kind, Release::NEWEST), &mut self.terms),
            None if is_kubernetes_policy(document) => self.kubernetes_policy(document).map(Object::Policy),
            None => match cluster_policy_kind(document) {
                Some(kind) => self.cluster_policy(document, kind).map(Object::Policy),
                None => workloads::object(document),
            },
        }
    }
}

/// Whether verdicts depend on documents of this kind.
pub fn is_read(document: &Document) -> bool {
    match document.calico_kind() {
        Some(kind) => kind.row().affects_verdicts,
        None => {
            LIVE_KINDS.contains(&(document.api_version(), document.kind_name()))
                || is_policy(document)
                || workloads::template_path(document).is_some()
        }
    }
}

/// Whether a document is a policy of any kind.
pub(crate) fn is_policy(document: &Document) -> bool {
    match document.calico_kind() {
        Some(kind) => kind.is_staged() || kind.is_policy(),
        None => is_kubernetes_policy(document) || cluster_policy_kind(document).is_some(),
    }
}

fn is_kubernetes_policy(document: &Document) -> bool {
    document.kind_name() == "NetworkPolicy" && document.api_version() == KUBERNETES_POLICY_API
}
