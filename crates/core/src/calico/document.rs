//! One Kubernetes object, rendered from an inventory or read from a manifest.

use serde_json::Value;

use crate::calico::field::{Field, lookup};
use crate::calico::kind::Kind;
use crate::calico::released_kind;
use crate::text::diagnostic::Place;
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::report::Object;

/// How a document came to be in the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    /// Rendered from a section of an inventory.
    Rendered,
    /// The empty Installation that Kapitan's form gets without asking. `diff` and `apply` skip it.
    Implied,
    /// Listed under an inventory's `manifests`, and so rendered and applied whatever its kind.
    PassedThrough,
    /// Read from a manifest, or from a cluster.
    Manifest,
}

/// How a manifest differs from an object that is deployed as it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Ordinary,
    /// It was found in a folder that is only checked, and whatever deploys that folder may give it a namespace.
    InRepository,
    /// It is of another kind, and other documents were made of the settings in it.
    HoldsSettings,
    /// The operator's chart would make it. Other values may be for another cluster, or be laid over these.
    MadeByChart,
}

/// An object as JSON, so that every release's fields survive, and where it was written.
#[derive(Debug, Clone)]
pub struct Document {
    /// The object as it would be sent.
    pub value: Value,
    /// Where each of its values was written.
    pub origin: Origin,
    /// How it came to be in the input.
    pub provenance: Provenance,
    kind: Option<Kind>,
    pub(crate) role: Role,
}

impl Document {
    /// A document of any kind.
    pub fn new(value: Value, origin: Origin, provenance: Provenance) -> Self {
        let kind = Kind::of(text(&value, "apiVersion"), text(&value, "kind"));
        Self { value, origin, provenance, kind, role: Role::Ordinary }
    }

    /// A document that nobody wrote, such as an object from a cluster.
    pub fn unwritten(value: Value) -> Self {
        Self::new(value, Origin::unwritten(), Provenance::Manifest)
    }

    /// The Calico kind; `None` for everything else, such as a Pod or Kubernetes' own NetworkPolicy.
    pub fn calico_kind(&self) -> Option<Kind> {
        self.kind
    }

    /// The Calico kind, if it is one of those of calicogen 0.1.0. [`Document::kind_name`] tells the later ones apart.
    pub fn kind(&self) -> Option<released_kind::Kind> {
        released_kind::Kind::of_current(self.kind)
    }

    /// The text of `apiVersion`, or an empty one.
    pub fn api_version(&self) -> &str {
        text(&self.value, "apiVersion")
    }

    /// The text of `kind`, or an empty one.
    pub fn kind_name(&self) -> &str {
        text(&self.value, "kind")
    }

    /// The text of `metadata.name`, or an empty one.
    pub fn name(&self) -> &str {
        lookup(&self.value, "metadata").map_or("", |metadata| text(metadata, "name"))
    }

    /// The written namespace. A Calico kind that has no namespace ignores one, as the API server does.
    pub fn namespace(&self) -> Option<&str> {
        let written = text(lookup(&self.value, "metadata")?, "namespace");
        (!written.is_empty() && self.kind.is_none_or(Kind::is_namespaced)).then_some(written)
    }

    /// `Kind/name`, or `Kind/namespace/name`.
    pub fn resource(&self) -> String {
        match self.namespace() {
            Some(namespace) => format!("{}/{namespace}/{}", self.kind_name(), self.name()),
            None => format!("{}/{}", self.kind_name(), self.name()),
        }
    }

    /// The output key, such as `shop/api-np`: the document's file under `--out-dir`, without the extension.
    pub fn key(&self) -> String {
        let suffix = match self.kind {
            Some(kind) => kind.suffix().to_owned(),
            None => self.kind_name().to_lowercase(),
        };
        match self.namespace() {
            Some(namespace) => format!("{namespace}/{}-{suffix}", self.name()),
            None => format!("{}-{suffix}", self.name()),
        }
    }

    /// Whether it has this `apiVersion` and `kind`.
    pub fn is(&self, api_version: &str, kind: &str) -> bool {
        self.kind_name() == kind && self.api_version() == api_version
    }

    /// Whether it is checked without `--crds`: it is of one of Calico's kinds, or a network policy of any API.
    pub fn has_built_in_checks(&self) -> bool {
        self.kind.is_some() || self.kind_name().ends_with("NetworkPolicy")
    }

    /// Whether `render` writes it: all that an inventory holds, and the Calico resources among the manifests.
    pub fn is_output(&self) -> bool {
        self.provenance != Provenance::Manifest || self.calico_kind().is_some()
    }

    /// Whether it is of another kind than Calico's, and Calico's settings were read from it, as from a HelmRelease.
    pub fn holds_settings(&self) -> bool {
        self.role == Role::HoldsSettings
    }

    /// Whether it was made of values of the operator's chart, to check them.
    pub fn is_made_by_chart(&self) -> bool {
        self.role == Role::MadeByChart
    }

    /// Whether this is a Kubernetes Secret, whose values must stay out of messages.
    pub fn is_secret(&self) -> bool {
        self.kind.is_none() && self.kind_name() == "Secret"
    }

    /// The cursor at the top of the document.
    pub fn root(&self) -> Field<'_> {
        Field::root(&self.value)
    }

    /// The cursor at `metadata`.
    pub fn metadata(&self) -> Field<'_> {
        self.root().get("metadata")
    }

    /// The cursor at `spec`.
    pub fn spec(&self) -> Field<'_> {
        self.root().get("spec")
    }

    /// Where the value at a path or [`Field`] was written.
    pub fn place(&self, at: impl Into<Path>) -> Place {
        self.origin.place(&at.into())
    }
}

impl Object for Document {
    fn value(&self) -> &Value {
        &self.value
    }

    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn title(&self) -> Option<String> {
        (!self.kind_name().is_empty()).then(|| self.resource())
    }
}

fn text<'a>(map: &'a Value, key: &str) -> &'a str {
    lookup(map, key).and_then(Value::as_str).unwrap_or_default()
}
