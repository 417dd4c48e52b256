//! Reads documents into [`Object`]s, supplying what the API server and Calico would.

mod calico;
mod cluster_policy;
mod inventory;
mod kubernetes;
mod live;
mod settings;
mod terms;
mod workloads;

use calicogen_core::check::Report;
use calicogen_core::{Document, Field, Kind, Layer, Path, Project, Severity};
use compact_str::CompactString;

pub(crate) use inventory::{Keys, text_of};
pub use live::{LIVE_KINDS, LiveKind};

use crate::objects::{Labels, Name, Object, State};
use crate::rules::INVALID_KUBERNETES_POLICY;
use terms::Terms;

const KUBERNETES_POLICY_API: &str = "networking.k8s.io/v1";
const CLUSTER_POLICY_GROUP: &str = "policy.networking.k8s.io/";

/// Something in a Kubernetes policy that its API server would refuse. Calico's own kinds have their own checks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// The field.
    pub path: Path,
    /// What is wrong with it.
    pub message: String,
    /// The fix.
    pub help: Option<String>,
}

/// Reads documents. Policies that it reads share their selectors.
#[derive(Debug, Default)]
pub struct Reader {
    terms: Terms,
    faults: Vec<Fault>,
}

impl Reader {
    /// The object in a document, or `None` if verdicts do not depend on it.
    ///
    /// A policy whose own selector cannot be read gives `None`, as Felix ignores it. A rule that cannot be read makes
    /// the verdicts that reach it undecided.
    pub fn read(&mut self, document: &Document) -> Option<Object> {
        self.faults.clear();
        match document.kind() {
            Some(Kind::StagedKubernetesNetworkPolicy) => self.kubernetes_policy(document).map(Object::Policy),
            Some(kind) if Kind::POLICIES.contains(&kind) => self.calico_policy(document, kind).map(Object::Policy),
            Some(kind) => calico::object(document, kind),
            None if is_kubernetes_policy(document) => self.kubernetes_policy(document).map(Object::Policy),
            None if is_cluster_policy(document) => self.cluster_policy(document).map(Object::Policy),
            None => workloads::object(document),
        }
    }

    /// The faults of the document that was read last.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// Notes a fault, and gives the `None` that stands for the field's value.
    fn refuse<T>(&mut self, field: &Field<'_>, message: impl Into<String>, help: Option<String>) -> Option<T> {
        self.faults.push(Fault { path: field.path(), message: message.into(), help });
        None
    }
}

impl State {
    /// The objects of a project on top of those of a `live` cluster, which they replace where the names are the same.
    ///
    /// Faults in the project's Kubernetes policies and in its `workloads` go to `report`.
    pub fn read(project: &Project, live: &[Document], report: &mut Report) -> Self {
        let mut state = Self { settings: settings::read(project, live), ..Self::default() };
        let mut reader = Reader::default();
        live.iter().filter_map(|document| reader.read(document)).for_each(|object| state.put(object));
        for (number, document) in project.documents.iter().enumerate() {
            if let Some(mut object) = reader.read(document) {
                if let Object::Policy(policy) = &mut object {
                    policy.document = Some(number);
                }
                state.put(object);
            }
            for Fault { path, message, help } in reader.faults() {
                let finding =
                    report.raise(&INVALID_KUBERNETES_POLICY, document, path, message).help_if(help.as_deref());
                // A staged policy is a custom resource, which the API server checks against its CRD only.
                if document.kind().is_some() {
                    finding.layer(Layer::Lint).severity(Severity::Warning);
                }
            }
        }
        if let Some(workloads) = project.section("workloads") {
            inventory::read_workloads(&workloads, &mut state, report);
        }
        state
    }
}

/// Whether a document is a policy of any kind.
pub(crate) fn is_policy(document: &Document) -> bool {
    match document.kind() {
        Some(kind) => kind.is_staged() || Kind::POLICIES.contains(&kind),
        None => is_kubernetes_policy(document) || is_cluster_policy(document),
    }
}

fn is_kubernetes_policy(document: &Document) -> bool {
    document.kind_name() == "NetworkPolicy" && document.api_version() == KUBERNETES_POLICY_API
}

fn is_cluster_policy(document: &Document) -> bool {
    document.api_version().starts_with(CLUSTER_POLICY_GROUP) && cluster_policy::kind_of(document).is_some()
}

/// The name of a namespaced object. kubectl puts one that names no namespace in `default`.
fn namespaced_name(document: &Document) -> Name {
    Name::new(document.namespace().unwrap_or("default"), document.name())
}

fn labels(map: &Field<'_>) -> Labels {
    map.entries().map(|(key, value)| (key, label_value(&value))).collect()
}

/// The API server takes only text. Anything else stands for the text that its author most likely meant.
fn label_value(field: &Field<'_>) -> CompactString {
    match (field.as_str(), field.value()) {
        (Some(text), _) => text.into(),
        (None, value) => value.map(ToString::to_string).unwrap_or_default().into(),
    }
}

fn number<T: TryFrom<i64>>(field: &Field<'_>) -> Option<T> {
    field.as_i64()?.try_into().ok()
}
