//! The objects that a run wants on the cluster, each complete enough that applying it twice changes nothing.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use calicogen_core::calico::Directions;
use calicogen_core::{CALICO_API, Document, Kind, Path, Release, STORAGE_API, Version};
use serde_json::{Value, json};

use super::findings::{Findings, Subject};
use crate::compare::{content, make_sendable};
use crate::install::manifest::Settings;
use crate::job::Job;
use crate::object::{Object, text};
use crate::ownership::{INVENTORY_LABEL, is_part_of_calico};
use crate::survey::{Mode, Survey};
use crate::{rules, storage};

/// Why an object is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The input has it.
    Input,
    /// It is part of Calico itself.
    Calico,
    /// It is part of a Calico that runs in manifest mode, and only takes the Installation's settings.
    Configured,
    /// It is a pool of the Installation, in manifest mode.
    Pool,
    /// The run needs it to exist.
    Implied,
}

#[derive(Debug)]
pub(crate) struct Wanted<'a> {
    pub(crate) value: Value,
    pub(crate) role: Role,
    pub(crate) document: Option<&'a Document>,
}

/// All that a run wants.
pub(crate) struct Wishes<'a> {
    pub(crate) objects: Vec<Wanted<'a>>,
    /// The version that the objects are for.
    pub(crate) version: Version,
    pub(crate) mode: Option<Mode>,
    /// In manifest mode, what became of the Installation.
    pub(crate) settings: Option<Settings>,
    pub(crate) installation: Option<&'a Document>,
}

impl<'a> Wanted<'a> {
    pub(crate) fn unwritten(value: Value, role: Role) -> Self {
        Self { value, role, document: None }
    }

    pub(crate) fn subject(&self) -> Subject<'a> {
        self.document
            .map_or_else(|| Subject::Titled(self.value.title()), |document| Subject::Written(document, Path::root()))
    }
}

impl<'a> Wishes<'a> {
    pub(crate) fn new(job: &Job<'a>, survey: &Survey, findings: &mut Findings<'_>) -> Self {
        let named = job.project.settings.version.unwrap_or_else(|| Release::NEWEST.into());
        let mut wishes = Self {
            objects: job.documents.iter().map(|document| from_input(document, job.name())).collect(),
            version: job.upstream.map(|upstream| upstream.version).or(survey.version).unwrap_or(named),
            mode: job.upstream.map(|upstream| upstream.mode).or(survey.mode),
            settings: None,
            installation: job.documents.iter().copied().find(|document| is_the_installation(&document.value)),
        };
        for nameless in wishes.objects.extract_if(.., |wanted| wanted.value.name().is_empty()) {
            let message = format!("this {} has no name, so no later run could find it again", nameless.value.kind());
            let subject = nameless.subject().field("metadata.generateName");
            findings.add(&rules::REFUSED_BY_CLUSTER, &subject, message, "set `metadata.name` instead");
        }
        if job.absent {
            return wishes;
        }
        if wishes.mode == Some(Mode::Manifest) {
            wishes.prepare_for_manifest(job.upstream, survey, findings);
        } else {
            wishes.prepare_for_operator(job.upstream, survey);
        }
        wishes
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Wanted<'a>> {
        self.objects.iter().filter(move |wanted| wanted.value.calico_kind() == Some(kind))
    }
}

/// Whether a run may ever delete an object. Namespaces and CRDs take everything in them along.
pub(crate) fn is_removable(object: &Value) -> bool {
    !is_foundation(object) && object.calico_kind() != Some(Kind::Installation) && !is_part_of_calico(object)
}

/// Whether other objects depend on this one. Several inventories may need the same, so it gets no owner.
pub(crate) fn is_foundation(object: &Value) -> bool {
    matches!(object.kind(), "Namespace" | "CustomResourceDefinition")
}

pub(crate) fn is_namespace(object: &Value, name: &str) -> bool {
    object.kind() == "Namespace" && object.name() == name
}

pub(crate) fn is_the_installation(object: &Value) -> bool {
    object.calico_kind() == Some(Kind::Installation) && object.name() == "default"
}

fn from_input<'a>(document: &'a Document, owner: Option<&str>) -> Wanted<'a> {
    let written = &document.value;
    let mut value =
        if written.api_version() == STORAGE_API { content(&storage::decode(written)) } else { content(written) };
    make_sendable(&mut value);
    if document.kind().is_some() || value.api_version() == CALICO_API {
        value.fill("/spec", json!({}));
    }
    if let Some(kind) = document.kind() {
        if kind.is_namespaced() {
            value.fill("/metadata/namespace", "default");
        } else {
            value.remove("/metadata", "namespace");
        }
    }
    // Left to the server, a policy's directions would stick at their first value, whatever rules it gets later.
    if value.is_policy() && value.list_at("/spec/types").is_empty() && value.at("/spec/stagedAction") != "Delete" {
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
    value.set_entry("/metadata/labels", INVENTORY_LABEL, owner);
    Wanted { value, role: Role::Input, document: Some(document) }
}

/// The server keeps only `data`, and would never remove a key that was dropped from `stringData`.
fn encode_string_data(secret: &mut Value) {
    if secret.entries_at("/stringData").all(|(_, value)| value.is_string()) {
        for (key, value) in secret.remove("", "stringData").unwrap_or_default().entries_at("") {
            secret.set_entry("/data", key, Some(&BASE64_STANDARD.encode(text(value))));
        }
    }
}
