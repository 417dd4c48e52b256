//! One CustomResourceDefinition, in canonical form.

use calicogen_core::names;
use serde_json::{Map, Value};

/// The kind of every object in a bundle.
pub const KIND: &str = "CustomResourceDefinition";
/// The only API that current clusters serve CRDs through.
pub const API_VERSION: &str = "apiextensions.k8s.io/v1";

/// Annotations that record how one tool once applied an object. They would mislead the next one:
/// Argo CD, for one, treats a CRD with a Helm hook as disposable.
const BOOKKEEPING: [&str; 3] = ["kubectl.kubernetes.io/last-applied-configuration", "meta.helm.sh/", "helm.sh/hook"];
pub(crate) const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

/// A well-formed CRD with its keys sorted, and without status or anything else that a server or a tool added.
#[derive(Clone, Debug, PartialEq)]
pub struct Crd {
    value: Value,
    once_stored: Vec<String>,
}

/// Why a document is no usable CRD.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Malformed {
    /// The keys that lead to the fault.
    pub keys: &'static [&'static str],
    /// What is wrong there.
    pub message: String,
}

impl Crd {
    /// Checks the shape of `document`, which may come from a file or from a cluster.
    pub fn new(mut document: Value) -> Result<Self, Malformed> {
        check_identity(&document)?;
        check_versions(&document)?;
        let once_stored = texts(&document["status"]["storedVersions"]).map(str::to_owned).collect();
        let mut value = Map::new();
        value.insert("apiVersion".into(), API_VERSION.into());
        value.insert("kind".into(), KIND.into());
        value.insert("metadata".into(), own_metadata(&document["metadata"]));
        value.insert("spec".into(), document["spec"].take());
        let mut value = Value::Object(value);
        value.sort_all_objects();
        Ok(Self { value, once_stored })
    }

    /// `PLURAL.GROUP`. It is a DNS name, and so safe as a file name.
    pub fn name(&self) -> &str {
        text(&self.value["metadata"]["name"])
    }

    /// The API group of its objects.
    pub fn group(&self) -> &str {
        text(&self.spec()["group"])
    }

    /// The kind of its objects.
    pub fn kind(&self) -> &str {
        text(&self.spec()["names"]["kind"])
    }

    /// Whether its objects live in namespaces.
    pub fn is_namespaced(&self) -> bool {
        self.spec()["scope"] == "Namespaced"
    }

    /// Its `spec`.
    pub fn spec(&self) -> &Value {
        &self.value["spec"]
    }

    /// The whole document.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Its versions, served or not.
    pub fn versions(&self) -> impl Iterator<Item = CrdVersion<'_>> {
        items(&self.spec()["versions"]).iter().map(CrdVersion)
    }

    /// The version of this name.
    pub fn version(&self, name: &str) -> Option<CrdVersion<'_>> {
        self.versions().find(|version| version.name() == name)
    }

    /// The names of the versions that clients can use.
    pub fn served_versions(&self) -> Vec<&str> {
        self.versions().filter(|version| version.is_served()).map(CrdVersion::name).collect()
    }

    /// The version that objects are written in.
    pub fn storage_version(&self) -> &str {
        self.versions().find(|version| version.0["storage"] == true).map_or("", CrdVersion::name)
    }

    /// Whether objects may be stored in `version`. Only a CRD read from a cluster knows of earlier storage versions.
    pub fn may_store(&self, version: &str) -> bool {
        self.storage_version() == version || self.once_stored.iter().any(|stored| stored == version)
    }

    /// The canonical form: compact JSON with sorted keys. A lock file holds its digest.
    pub fn canonical(&self) -> String {
        self.value.to_string()
    }

    /// The `spec` with the API server's defaults filled in, so that two spellings of one CRD are equal.
    pub fn defaulted_spec(&self) -> Value {
        let mut spec = self.spec().clone();
        spec["names"] = self.defaulted_names();
        if spec["conversion"].is_null() {
            spec["conversion"] = serde_json::json!({"strategy": "None"});
        }
        if spec["preserveUnknownFields"].is_null() {
            spec["preserveUnknownFields"] = false.into();
        }
        spec
    }

    pub(crate) fn defaulted_names(&self) -> Value {
        let mut names = self.spec()["names"].clone();
        for (key, default) in [("singular", self.kind().to_lowercase()), ("listKind", format!("{}List", self.kind()))] {
            if names[key].is_null() {
                names[key] = default.into();
            }
        }
        names
    }

    /// Its `labels` or its `annotations`.
    pub fn metadata(&self, section: &str) -> impl Iterator<Item = (&str, &str)> {
        entries(&self.value["metadata"][section]).map(|(key, value)| (key.as_str(), text(value)))
    }

    /// Sets one of its `labels` or `annotations`.
    pub(crate) fn set_metadata(&mut self, section: &str, key: &str, value: &str) {
        self.value["metadata"][section][key] = value.into();
        self.value["metadata"].sort_all_objects();
    }
}

/// One entry of a CRD's `spec.versions`.
#[derive(Clone, Copy, Debug)]
pub struct CrdVersion<'a>(pub &'a Value);

impl<'a> CrdVersion<'a> {
    /// The version's name, such as `v1beta1`.
    pub fn name(self) -> &'a str {
        text(&self.0["name"])
    }

    /// Whether clients can use it.
    pub fn is_served(self) -> bool {
        self.0["served"] == true
    }

    /// Its `openAPIV3Schema`.
    pub fn schema(self) -> &'a Value {
        &self.0["schema"]["openAPIV3Schema"]
    }

    /// Whether it has the subresource `status` or `scale`.
    pub fn has_subresource(self, name: &str) -> bool {
        self.0["subresources"][name].is_object()
    }
}

fn fault(keys: &'static [&'static str], message: impl Into<String>) -> Result<(), Malformed> {
    Err(Malformed { keys, message: message.into() })
}

fn check_identity(document: &Value) -> Result<(), Malformed> {
    const REQUIRED: [&[&str]; 4] =
        [&["metadata", "name"], &["spec", "group"], &["spec", "names", "plural"], &["spec", "names", "kind"]];
    if document["apiVersion"] != API_VERSION {
        return fault(&["apiVersion"], format!("clusters take CRDs only as {API_VERSION}, since Kubernetes 1.22"));
    }
    if document["kind"] != KIND {
        return fault(&["kind"], format!("the only kind in {API_VERSION} is `{KIND}`"));
    }
    for keys in REQUIRED {
        if text(keys.iter().fold(document, |value, key| &value[key])).is_empty() {
            return fault(keys, format!("a CRD needs `{}`, as text", keys.join(".")));
        }
    }
    let (metadata, spec) = (&document["metadata"], &document["spec"]);
    let (name, group) = (text(&metadata["name"]), text(&spec["group"]));
    let proper_name = format!("{}.{group}", text(&spec["names"]["plural"]));
    if name != proper_name {
        return fault(&["metadata", "name"], format!("a CRD is named after its plural and group: `{proper_name}`"));
    }
    if names::check_subdomain(name).is_err() {
        return fault(&["metadata", "name"], format!("`{name}` is not a lower-case DNS name"));
    }
    if !group.contains('.') {
        return fault(&["spec", "group"], format!("the group `{group}` must be a domain, with a dot in it"));
    }
    if !matches!(text(&spec["scope"]), "Namespaced" | "Cluster") {
        return fault(&["spec", "scope"], "`spec.scope` must be `Namespaced` or `Cluster`");
    }
    let reserved = [".k8s.io", ".kubernetes.io"].iter().any(|domain| format!(".{group}").ends_with(domain));
    if reserved && metadata["annotations"]["api-approved.kubernetes.io"].is_null() {
        let message = format!("the group `{group}` is Kubernetes' own, so it needs `api-approved.kubernetes.io`");
        return fault(&["metadata", "annotations"], message);
    }
    let mut marks = entries(&metadata["labels"]).chain(entries(&metadata["annotations"]));
    match marks.find(|(_, value)| !value.is_string() && !value.is_null()) {
        Some((key, value)) => fault(&["metadata"], format!("`{key}: {value}` must be text; put the value in quotes")),
        None => Ok(()),
    }
}

fn check_versions(document: &Value) -> Result<(), Malformed> {
    const KEYS: &[&str] = &["spec", "versions"];
    let versions = items(&document["spec"]["versions"]);
    for (index, version) in versions.iter().map(CrdVersion).enumerate() {
        let name = version.name();
        if names::check_label(name).is_err() {
            return fault(KEYS, format!("version number {} needs a `name` such as `v1`", index + 1));
        }
        if versions[..index].iter().any(|earlier| earlier["name"] == name) {
            return fault(KEYS, format!("the version `{name}` is listed twice"));
        }
        if !version.schema().is_object() {
            return fault(KEYS, format!("the version `{name}` needs a `schema.openAPIV3Schema`"));
        }
    }
    match versions.iter().filter(|version| version["storage"] == true).count() {
        1 => Ok(()),
        count => fault(KEYS, format!("exactly one version must have `storage: true`, and {count} do")),
    }
}

fn own_metadata(metadata: &Value) -> Value {
    let is_bookkeeping = |key: &str, value: &Value| {
        BOOKKEEPING.iter().any(|prefix| key.starts_with(prefix)) || (key == MANAGED_BY && value == "Helm")
    };
    let mut own = serde_json::json!({"name": metadata["name"]});
    for section in ["labels", "annotations"] {
        for (key, value) in entries(&metadata[section]).filter(|(key, value)| !is_bookkeeping(key, value)) {
            own[section][key] = text(value).into();
        }
    }
    own
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub(crate) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
