//! Renders an entry's `metadata`.

use serde_json::{Map, Value};

use super::convert::{Converter, sorted};
use super::renderer::{EntryRenderer, written_map};
use crate::calico::kind::Kind;
use crate::codes::{input, inventory};
use crate::schema::metadata;
use crate::text::node::Node;
use crate::text::path::Path;
use crate::text::wording::quoted;

impl EntryRenderer {
    pub(super) fn metadata(&self, entry: &Node, converter: &mut Converter<'_>) -> Value {
        let (namespace, name) = match self.key.as_deref() {
            Some(key) => self.identity_in_key(key, entry, converter),
            None => (None, self.single_name(entry, converter)),
        };
        let mut metadata = Map::with_capacity(4);
        let annotations = text_map(entry, "annotations", converter);
        if !annotations.is_empty() {
            metadata.insert("annotations".into(), annotations.into());
        }
        let mut labels = text_map(entry, "labels", converter);
        if labels.contains_key("name") {
            converter.under("labels", |this| this.under("name", |this| this.moved(|| "metadata.labels.name".into())));
        } else {
            labels.insert("name".into(), name.as_str().into());
        }
        metadata.insert("labels".into(), sorted(labels));
        metadata.insert("name".into(), name.into());
        if let Some(namespace) = namespace {
            metadata.insert("namespace".into(), namespace.into());
        }
        metadata.into()
    }

    /// The name in a section that describes one resource.
    fn single_name(&self, entry: &Node, converter: &mut Converter<'_>) -> String {
        let name = written_text(entry, "name", &["metadata.name", "metadata.labels.name"], converter);
        if name.is_none() && self.kind == Kind::ImageSet {
            let message = "this ImageSet has no `name`, so it is named `default` and the operator ignores it";
            let (release, patch) = (self.version.release(), self.version.patch.unwrap_or(0));
            let help = format!("name it after the release, such as `calico-v{release}.{patch}`");
            converter.raise(&inventory::UNNAMED_IMAGESET, message).help(help);
        }
        name.unwrap_or_else(|| "default".to_owned())
    }

    /// The namespace and the name of the entry under `key`.
    fn identity_in_key(&self, key: &str, entry: &Node, converter: &mut Converter<'_>) -> (Option<String>, String) {
        if key.contains('{') && converter.is_as_written(entry.span) {
            converter.placeholder(key);
        }
        if !self.kind.is_namespaced() {
            return (None, key.to_owned());
        }
        let written =
            written_text(entry, "namespace", &["metadata.namespace"], converter).filter(|text| !text.is_empty());
        let Some((keyed, name)) = key.split_once('/').filter(|(namespace, _)| !namespace.is_empty()) else {
            return (written.or_else(|| Some(self.namespace.to_string())), key.to_owned());
        };
        if let Some(written) = written.filter(|written| written != keyed) {
            let message = format!("the entry's key says {}, and `namespace` says {}", quoted(keyed), quoted(&written));
            converter.raise_under("namespace", &input::INVALID_VALUE, message).help("remove one");
        }
        (Some(keyed.to_owned()), name.to_owned())
    }
}

/// `labels` or `annotations`.
fn text_map(entry: &Node, key: &str, converter: &mut Converter<'_>) -> Map<String, Value> {
    let is_map = !written_map(entry, key, converter).is_empty();
    let Some(node) = entry.get(key).filter(|_| is_map) else { return Map::new() };
    converter.under(key, |this| {
        this.moved(|| Path::root().join("metadata").join(key));
        match this.value(node, metadata::shape().property(key)) {
            Value::Object(map) => map,
            _ => Map::new(),
        }
    })
}

/// `name` or `namespace`, which is rendered at the paths `to`.
fn written_text(entry: &Node, key: &str, to: &[&str], converter: &mut Converter<'_>) -> Option<String> {
    let node = entry.get(key)?;
    converter.under(key, |this| {
        to.iter().for_each(|&path| this.moved(|| path.into()));
        let text = node.as_str().map(|text| this.text(text, node));
        if text.is_none() {
            this.raise(&input::INVALID_VALUE, format!("`{key}` takes text, and this is {}", node.describe()));
        }
        text
    })
}
