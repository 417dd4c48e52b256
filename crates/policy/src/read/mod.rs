//! Reads documents into [`Object`]s, supplying what the API server and Calico would.

mod calico;
mod inventory;
mod kubernetes;
mod live;
mod settings;
mod terms;
mod workloads;

use calicogen_core::codes::verdicts::{INVALID_KUBERNETES_POLICY, UNENFORCED_POLICY};
use calicogen_core::{Document, Field, Kind, Layer, Path, Project, Release, Report, Severity};
use compact_str::CompactString;
use serde_json::Value;

pub(crate) use inventory::{Keys, text_of};
pub use live::LIVE_KINDS;

use crate::objects::{Labels, Name, Object, PolicyKind, State};
use kubernetes::cluster_policy_kind;
use live::KUBERNETES_POLICY_API;
use terms::Terms;

/// Something in a Kubernetes policy that cannot work. Calico's own kinds have their own checks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// The field.
    pub path: Path,
    /// What is wrong with it.
    pub message: String,
    /// The fix.
    pub help: Option<String>,
    /// Whether the API server stores the policy all the same.
    pub stored: bool,
}

/// Reads documents. Policies that it reads share their selectors.
#[derive(Debug, Default)]
pub struct Reader {
    terms: Terms,
    faults: Vec<Fault>,
    /// Whether the policy being read is a custom resource. The API server checks one against its CRD only.
    custom_resource: bool,
}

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
            Some(kind) if kind.is_policy() => self.calico_policy(document, kind).map(Object::Policy),
            Some(kind) => calico::object(document, kind),
            None if is_kubernetes_policy(document) => self.kubernetes_policy(document).map(Object::Policy),
            None => match cluster_policy_kind(document) {
                Some(kind) => self.cluster_policy(document, kind).map(Object::Policy),
                None => workloads::object(document),
            },
        }
    }

    /// The faults of the document that was read last.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// Notes a fault, and gives the `None` that stands for the field's value.
    fn refuse<T>(&mut self, field: &Field<'_>, message: impl Into<String>, help: Option<String>) -> Option<T> {
        self.faults.push(Fault { path: field.path(), message: message.into(), help, stored: false });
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
        for document in live.iter().filter(|document| unenforced_kind(project, document).is_none()) {
            if let Some(object) = reader.read(document) {
                state.put(object);
            }
        }
        for (number, document) in project.documents.iter().enumerate() {
            let object = reader.read(document);
            report_faults(document, reader.faults(), report);
            if let Some(kind) = unenforced_kind(project, document) {
                report_unenforced(document, kind, project.release(), report);
            } else if let Some(mut object) = object {
                if let Object::Policy(policy) = &mut object {
                    policy.document = Some(number);
                }
                state.put(object);
            }
        }
        if let Some(workloads) = project.section("workloads") {
            inventory::read_workloads(&workloads, &mut state, report);
        }
        state
    }
}

fn report_faults(document: &Document, faults: &[Fault], report: &mut Report) {
    for Fault { path, message, help, stored } in faults {
        let finding = report.raise(&INVALID_KUBERNETES_POLICY, document, path, message).help_if(help.as_deref());
        // What the CRD of a staged policy refuses, the schema check reports.
        if *stored || document.calico_kind().is_some() {
            finding.layer(Layer::Lint).severity(Severity::Warning);
        }
    }
}

/// The kind of a policy that has no effect under the version that the project names.
fn unenforced_kind(project: &Project, document: &Document) -> Option<PolicyKind> {
    let release = project.settings.version?.release();
    cluster_policy_kind(document).filter(|kind| !kind.releases().contains(release))
}

fn report_unenforced(document: &Document, kind: PolicyKind, release: Release, report: &mut Report) {
    let message = format!("Calico {release} does not enforce {}, so the policy has no effect", document.kind_name());
    let help = match kind.releases().first {
        first if release < first => format!("upgrade Calico to {first}, or write a GlobalNetworkPolicy"),
        _ => "write it as a ClusterNetworkPolicy".to_owned(),
    };
    report.raise(&UNENFORCED_POLICY, document, "kind", message).help(help);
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

/// The name of a namespaced object. kubectl puts one that names no namespace in `default`.
fn namespaced_name(document: &Document) -> Name {
    Name::new(document.namespace().unwrap_or("default"), document.name())
}

fn labels(map: &Field<'_>) -> Labels {
    map.as_map().into_iter().flatten().map(|(key, value)| (key.as_str(), label_text(value))).collect()
}

/// The API server stores a null as an empty text, and refuses the other types. Those stand for the text that their
/// author most likely meant.
fn label_text(value: &Value) -> CompactString {
    match value {
        Value::String(text) => text.into(),
        Value::Null => CompactString::default(),
        _ => value.to_string().into(),
    }
}

fn number<T: TryFrom<i64>>(field: &Field<'_>) -> Option<T> {
    field.as_i64()?.try_into().ok()
}
