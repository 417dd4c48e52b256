//! Reading and editing Kubernetes objects as JSON. What is absent or of another type reads as empty.

use calicogen_core::Kind;
use calicogen_core::calico::Class;
use serde_json::{Map, Value, json};

/// The text of a value, or an empty one.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `Kind/name`, or `Kind/namespace/name`.
pub(crate) fn title(kind: &str, namespace: &str, name: &str) -> String {
    if namespace.is_empty() { format!("{kind}/{name}") } else { format!("{kind}/{namespace}/{name}") }
}

/// The present time, as Kubernetes writes one.
pub(crate) fn timestamp() -> String {
    k8s_openapi::jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// An object with a name and nothing else.
pub(crate) fn bare(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}})
}

/// Accessors for an object. A `pointer` is a JSON pointer without escapes, such as `/spec/cidr`.
pub(crate) trait Object {
    fn at(&self, pointer: &str) -> &Value;

    /// The value at `pointer`, after making every missing step before it a map.
    fn make(&mut self, pointer: &str) -> &mut Value;

    /// Removes `key` from the map at `pointer`, and keeps the order of the rest.
    fn remove(&mut self, pointer: &str, key: &str) -> Option<Value>;

    fn text_at(&self, pointer: &str) -> &str {
        text(self.at(pointer))
    }

    fn list_at(&self, pointer: &str) -> &[Value] {
        self.at(pointer).as_array().map_or(&[], Vec::as_slice)
    }

    fn entries_at(&self, pointer: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.at(pointer).as_object().into_iter().flatten()
    }

    /// Sets the value at `pointer` unless there is one.
    fn fill(&mut self, pointer: &str, value: impl Into<Value>) {
        if self.at(pointer).is_null() {
            *self.make(pointer) = value.into();
        }
    }

    /// Sets or removes one entry of the map at `pointer`, such as a label. No empty map is left behind.
    fn set_entry(&mut self, pointer: &str, key: &str, value: Option<&str>) {
        if let Some(value) = value {
            as_object(self.make(pointer))[key] = value.into();
        } else if self.remove(pointer, key).is_some()
            && self.entries_at(pointer).next().is_none()
            && let Some((parent, name)) = pointer.rsplit_once('/')
        {
            self.remove(parent, name);
        }
    }

    fn set_label(&mut self, key: &str, value: Option<&str>) {
        self.set_entry("/metadata/labels", key, value);
    }

    fn set_annotation(&mut self, key: &str, value: Option<&str>) {
        self.set_entry("/metadata/annotations", key, value);
    }

    fn api_version(&self) -> &str {
        self.text_at("/apiVersion")
    }

    fn kind(&self) -> &str {
        self.text_at("/kind")
    }

    fn calico_kind(&self) -> Option<Kind> {
        Kind::of(self.api_version(), self.kind())
    }

    fn is(&self, kind: Kind) -> bool {
        self.calico_kind() == Some(kind)
    }

    fn is_named(&self, kind: Kind, name: &str) -> bool {
        self.name() == name && self.is(kind)
    }

    fn calico_class(&self) -> Option<Class> {
        self.calico_kind().map(|kind| kind.row().class)
    }

    /// Whether this is one of Calico's own policies, enforced or staged.
    fn is_policy(&self) -> bool {
        self.calico_kind().is_some_and(Kind::is_policy)
    }

    fn name(&self) -> &str {
        self.text_at("/metadata/name")
    }

    fn namespace(&self) -> &str {
        self.text_at("/metadata/namespace")
    }

    fn title(&self) -> String {
        title(self.kind(), self.namespace(), self.name())
    }

    /// What tells the object from all others: its `apiVersion` and title.
    fn identity(&self) -> (String, String) {
        (self.api_version().to_owned(), self.title())
    }

    fn uid(&self) -> &str {
        self.text_at("/metadata/uid")
    }

    fn is_being_deleted(&self) -> bool {
        !self.at("/metadata/deletionTimestamp").is_null()
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.at("/metadata/labels")[key].as_str()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.at("/metadata/annotations")[key].as_str()
    }

    /// The status condition of this type, or null.
    fn condition(&self, name: &str) -> &Value {
        self.list_at("/status/conditions").iter().find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
    }
}

impl Object for Value {
    fn at(&self, pointer: &str) -> &Value {
        pointer.split('/').skip(1).fold(self, |value, key| &value[key])
    }

    fn make(&mut self, pointer: &str) -> &mut Value {
        pointer.split('/').skip(1).fold(self, |value, key| &mut as_object(value)[key])
    }

    fn remove(&mut self, pointer: &str, key: &str) -> Option<Value> {
        self.pointer_mut(pointer)?.as_object_mut()?.shift_remove(key)
    }
}

/// Makes `value` a map unless it is one.
pub(crate) fn as_object(value: &mut Value) -> &mut Value {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    value
}
