//! The desired state of the cluster. Each object is complete enough that applying it twice changes nothing.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use calicogen_core::calico::{Directions, Policy};
use calicogen_core::{CALICO_API, Document, Kind, Path, STORAGE_API, Version};
use serde_json::{Value, json};

use super::reporter::{Reporter, Subject};
use crate::compare::{content, make_sendable};
use crate::install::manifest::ManifestSettings;
use crate::job::Job;
use crate::labels::INVENTORY_LABEL;
use crate::object::{Object, text};
use crate::ownership::is_part_of_calico;
use crate::survey::{Mode, Survey};
use crate::{rules, storage};

/// Why an object is part of the desired state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The input has it.
    Input,
    /// It is part of Calico itself.
    Calico,
    /// It is part of a Calico that runs in manifest mode, and only takes the Installation's settings.
    Configured,
    /// It is a pool of the Installation, in manifest mode.
    Pool,
    /// Nobody asked for it, but other objects need it, as they may need a namespace.
    Implied,
}

#[derive(Debug)]
pub(crate) struct DesiredObject<'a> {
    pub(crate) value: Value,
    pub(crate) purpose: Purpose,
    pub(crate) document: Option<&'a Document>,
}

/// Every object that the cluster should hold after a run.
pub(crate) struct DesiredState<'a> {
    pub(crate) objects: Vec<DesiredObject<'a>>,
    /// The version that the objects are for.
    pub(crate) version: Version,
    pub(crate) mode: Option<Mode>,
    /// In manifest mode, the Installation as settings for calico.yaml's objects.
    pub(crate) settings: Option<ManifestSettings>,
    pub(crate) installation: Option<&'a Document>,
}

impl<'a> DesiredObject<'a> {
    pub(crate) fn generated(value: Value, purpose: Purpose) -> Self {
        Self { value, purpose, document: None }
    }

    pub(crate) fn subject(&self) -> Subject<'a> {
        self.document
            .map_or_else(|| Subject::Resource(self.value.title()), |document| Subject::Input(document, Path::root()))
    }
}

impl<'a> DesiredState<'a> {
    pub(crate) fn new(job: &Job<'a>, survey: &Survey, reporter: &mut Reporter<'_>) -> Self {
        let named = job.project.settings.version_or_newest();
        let mut desired_state = Self {
            objects: job.documents.iter().map(|document| from_input(document, job.name())).collect(),
            version: job.upstream.map(|upstream| upstream.version).or(survey.version).unwrap_or(named),
            mode: job.upstream.map(|upstream| upstream.mode).or(survey.mode),
            settings: None,
            installation: job.documents.iter().copied().find(|document| is_the_installation(&document.value)),
        };
        for nameless in desired_state.objects.extract_if(.., |desired| desired.value.name().is_empty()) {
            let message = format!("this {} has no name, so no later run could find it again", nameless.value.kind());
            let subject = nameless.subject().field("metadata.generateName");
            reporter.add(&rules::REFUSED_BY_CLUSTER, &subject, message, "set `metadata.name` instead");
        }
        if job.absent {
            return desired_state;
        }
        if desired_state.mode == Some(Mode::Manifest) {
            desired_state.prepare_for_manifest(job.upstream, survey, reporter);
        } else {
            desired_state.prepare_for_operator(job.upstream, survey);
        }
        desired_state
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.objects.iter().map(|desired| &desired.value)
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Value> {
        self.values().filter(move |object| object.is(kind))
    }

    pub(crate) fn find(&self, kind: Kind, name: &str) -> Option<&Value> {
        self.values().find(|object| object.is_named(kind, name))
    }

    /// The input's objects that a later run may prune.
    pub(crate) fn removable(&self) -> impl Iterator<Item = &Value> {
        let input = self.objects.iter().filter(|desired| desired.purpose == Purpose::Input);
        input.map(|desired| &desired.value).filter(|object| is_removable(object))
    }

    /// Where the input lists the Installation's pools.
    pub(crate) fn pools_subject(&self) -> Subject<'a> {
        match self.installation {
            Some(document) => Subject::Input(document, Path::parse("spec.calicoNetwork.ipPools")),
            None => Subject::Resource("Installation/default".to_owned()),
        }
    }
}

/// Whether a run may ever delete an object. Namespaces and CRDs take everything in them along.
pub(crate) fn is_removable(object: &Value) -> bool {
    !is_foundation(object) && !object.is(Kind::Installation) && !is_part_of_calico(object)
}

/// Whether this is a namespace or a CRD, which other objects need first. Inventories may share one, so it has no owner.
pub(crate) fn is_foundation(object: &Value) -> bool {
    matches!(object.kind(), "Namespace" | "CustomResourceDefinition")
}

pub(crate) fn is_namespace(object: &Value, name: &str) -> bool {
    object.kind() == "Namespace" && object.name() == name
}

pub(crate) fn is_the_installation(object: &Value) -> bool {
    object.is_named(Kind::Installation, "default")
}

fn from_input<'a>(document: &'a Document, owner: Option<&str>) -> DesiredObject<'a> {
    let written = &document.value;
    let mut value =
        if written.api_version() == STORAGE_API { content(&storage::decode(written)) } else { content(written) };
    make_sendable(&mut value);
    if document.calico_kind().is_some() || value.api_version() == CALICO_API {
        value.fill("/spec", json!({}));
    }
    if let Some(kind) = document.calico_kind() {
        if kind.is_namespaced() {
            value.fill("/metadata/namespace", "default");
        } else {
            value.remove("/metadata", "namespace");
        }
    }
    // Left to the server, a policy's directions would stick at their first value, whatever rules it gets later.
    if value.is_policy() && Policy::of(&value).lacks_types() {
        value["spec"]["types"] = Directions::of(written).to_value();
    }
    if (value.api_version(), value.kind()) == ("networking.k8s.io/v1", "NetworkPolicy")
        && value.list_at("/spec/policyTypes").is_empty()
    {
        *value.make("/spec/policyTypes") = Directions::of(written).to_value();
    }
    if document.is_secret() {
        encode_string_data(&mut value);
    }
    let owner = owner.filter(|_| !is_foundation(&value));
    value.set_label(INVENTORY_LABEL, owner);
    DesiredObject { value, purpose: Purpose::Input, document: Some(document) }
}

/// The server keeps only `data`, and would never remove a key that was dropped from `stringData`.
fn encode_string_data(secret: &mut Value) {
    if secret.entries_at("/stringData").all(|(_, value)| value.is_string()) {
        for (key, value) in secret.remove("", "stringData").unwrap_or_default().entries_at("") {
            secret.set_entry("/data", key, Some(&BASE64_STANDARD.encode(text(value))));
        }
    }
}
