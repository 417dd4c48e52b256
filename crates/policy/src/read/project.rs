//! Reads all of a project, on top of a live cluster's objects.

use calicogen_core::calico::{AutomaticEndpoints, Resource};
use calicogen_core::codes::verdicts::{INVALID_KUBERNETES_POLICY, UNENFORCED_POLICY};
use calicogen_core::{Document, Kind, Layer, Project, Release, Report, Severity, checks};

use super::kubernetes::cluster_policy_kind;
use super::reader::{Fault, Reader};
use super::{automatic, calico, inventory, settings};
use crate::objects::{Object, PolicyKind, State};

impl State {
    /// The objects of a project on top of those of a `live` cluster, which they replace where the names are the same.
    ///
    /// Faults in the project's Kubernetes policies and in its `workloads` go to `report`.
    pub fn read(project: &Project, live: &[Document], report: &mut Report) -> Self {
        let mut builder = StateBuilder::new(project, live);
        Resource::all(project).for_each(|(index, resource)| builder.add_resource(index, &resource));
        builder.finish(project, live, report)
    }

    /// Runs the checks up to the layer `last`, and then does as [`State::read`]. Each resource is parsed once for both.
    #[doc(hidden)]
    pub fn check_and_read(project: &Project, last: Layer, live: &[Document], report: &mut Report) -> Self {
        let mut builder = StateBuilder::new(project, live);
        checks::run_sharing(project, last, report, |index, resource| builder.add_resource(index, resource));
        builder.finish(project, live, report)
    }
}

struct StateBuilder {
    state: State,
    reader: Reader,
}

impl StateBuilder {
    fn new(project: &Project, live: &[Document]) -> Self {
        let (settings, network) = settings::read(project, live);
        let mut state =
            State { settings, network, names_release: project.settings.version.is_some(), ..State::default() };
        let mut reader = Reader::default();
        let enforced = live.iter().filter(|document| unenforced_kind(project, document).is_none());
        enforced.filter_map(|document| reader.read(document)).for_each(|object| state.put(object));
        Self { state, reader }
    }

    fn add_resource(&mut self, index: usize, resource: &Resource<'_>) {
        let object = calico::object(resource, &mut self.reader.terms);
        self.put(index, object);
    }

    fn put(&mut self, index: usize, object: Option<Object>) {
        let Some(mut object) = object else { return };
        if let Object::Policy(policy) = &mut object {
            policy.document = Some(index);
        }
        self.state.put(object);
    }

    /// Adds what is written in Kubernetes' terms, and the inventory's `workloads`.
    fn finish(mut self, project: &Project, live: &[Document], report: &mut Report) -> State {
        for (index, document) in project.documents.iter().enumerate() {
            if document.calico_kind().is_some_and(|kind| kind != Kind::StagedKubernetesNetworkPolicy) {
                continue;
            }
            let object = self.reader.read(document);
            report_faults(document, self.reader.faults(), report);
            match unenforced_kind(project, document) {
                Some(kind) => report_unenforced(document, kind, project.release(), report),
                None => self.put(index, object),
            }
        }
        if let Some(workloads) = project.section("workloads") {
            inventory::read_workloads(&workloads, &mut self.state, report);
        }
        if let Some(settings) = AutomaticEndpoints::among(live.iter().chain(&project.documents)) {
            automatic::sync(&settings, &mut self.state);
        }
        self.state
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
