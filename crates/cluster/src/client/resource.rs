//! Where the API server serves a kind.

use std::borrow::Cow;

use calicogen_core::{Kind, OPERATOR_API};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde_json::Value;

use crate::object::{Object, text};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// A kind as one API version serves it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Resource {
    pub(crate) api_version: Cow<'static, str>,
    pub(crate) kind: Cow<'static, str>,
    pub(crate) plural: Cow<'static, str>,
    pub(crate) namespaced: bool,
}

impl Resource {
    pub(crate) const API_SERVICES: Self = Self::known("apiregistration.k8s.io/v1", "APIService", "apiservices", false);
    pub(crate) const CONFIG_MAPS: Self = Self::known("v1", "ConfigMap", "configmaps", true);
    pub(crate) const CRDS: Self =
        Self::known("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", false);
    pub(crate) const DAEMON_SETS: Self = Self::known("apps/v1", "DaemonSet", "daemonsets", true);
    pub(crate) const DEPLOYMENTS: Self = Self::known("apps/v1", "Deployment", "deployments", true);
    pub(crate) const NODES: Self = Self::known("v1", "Node", "nodes", false);
    pub(crate) const PODS: Self = Self::known("v1", "Pod", "pods", true);

    /// A kind that needs no discovery, because its place is the same on every cluster that has it.
    pub(crate) const fn known(api: &'static str, kind: &'static str, plural: &'static str, namespaced: bool) -> Self {
        Self { api_version: Cow::Borrowed(api), kind: Cow::Borrowed(kind), plural: Cow::Borrowed(plural), namespaced }
    }

    /// One of the operator's kinds.
    pub(crate) fn of_operator(kind: Kind) -> Self {
        Self::known(OPERATOR_API, kind.name(), kind.plural(), false)
    }

    /// An entry of the discovery document of an API version.
    pub(super) fn discovered(api_version: &str, entry: &Value) -> Self {
        let [api_version, kind, plural] =
            [api_version, entry.kind(), text(&entry["name"])].map(|it| it.to_owned().into());
        Self { api_version, kind, plural, namespaced: entry["namespaced"] == true }
    }

    pub(super) fn collection(&self, namespace: &str) -> String {
        let prefix = prefix(&self.api_version);
        if self.namespaced && !namespace.is_empty() {
            format!("{prefix}/namespaces/{}/{}", escape(namespace), self.plural)
        } else {
            format!("{prefix}/{}", self.plural)
        }
    }

    pub(super) fn item(&self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.collection(namespace), escape(name))
    }
}

pub(super) fn prefix(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escape(group), escape(version)),
        None => format!("/api/{}", escape(api_version)),
    }
}

pub(super) fn escape(part: &str) -> PercentEncode<'_> {
    utf8_percent_encode(part, RESERVED)
}
