//! Renders one entry, and makes its `spec` from the written `spec` and the flat keys.

use compact_str::CompactString;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde_json::{Map, Value};

use super::convert::{Converter, sorted};
use super::renderer::{EntryRenderer, spec_path, written_map};
use super::{installation, rules, selectors, spelling};
use crate::calico::document::{Document, Provenance};
use crate::calico::is_selector_key;
use crate::calico::kind::Kind;
use crate::codes::{input, inventory};
use crate::schema::Shape;
use crate::text::node::{Entry, Node};
use crate::text::origin::Origin;
use crate::text::report::Report;
use crate::text::wording::quoted;

/// The fields whose flat key is skipped when it is empty, as the kadet generator does.
pub(crate) const SKIPPED_WHEN_EMPTY: [&str; 7] = [
    "imagePullSecrets",
    "controlPlaneTolerations",
    "controlPlaneNodeSelector",
    "serviceCIDRs",
    "cni",
    "calicoNetwork",
    "images",
];

/// The fields that no key stands for, so that a fault in one is shown at the entry.
const FROM_THE_ENTRY: [&str; 7] =
    ["apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace", "metadata.labels.name", "spec"];

/// The flat keys that take effect, by the field that each sets.
type FlatKeys<'n> = IndexMap<CompactString, &'n Entry, FxBuildHasher>;

impl EntryRenderer {
    pub(super) fn render(mut self, origin: Origin, report: &mut Report) -> Document {
        if origin.node().get("staged").and_then(Node::as_bool) == Some(true) {
            self.kind = self.kind.twin().unwrap_or(self.kind);
        }
        let earlier = report.count();
        let value = self.document(origin.node(), &mut Converter::new(&origin, report));
        let origin = origin.with_moves(move |written| {
            let mut repeated = Report::default();
            let mut converter = Converter::new(written, &mut repeated).tracing();
            self.document(written.node(), &mut converter);
            converter.into_moves()
        });
        let mut document = Document::new(value, origin, Provenance::Rendered);
        document.origin.pack();
        report.name_resource_since(earlier, &document);
        document
    }

    fn document(&self, entry: &Node, converter: &mut Converter<'_>) -> Value {
        for field in FROM_THE_ENTRY {
            converter.moved(|| field.into());
        }
        let mut document = Map::with_capacity(4);
        document.insert("apiVersion".into(), self.kind.api_version().into());
        document.insert("kind".into(), self.kind.name().into());
        document.insert("metadata".into(), self.metadata(entry, converter));
        document.insert("spec".into(), self.spec(entry, converter));
        document.into()
    }

    fn spec(&self, entry: &Node, converter: &mut Converter<'_>) -> Value {
        if converter.is_tracing() {
            for field in self.spec_shapes().flat_map(Shape::property_names) {
                converter.under(spelling::snake_case(field).as_str(), |this| this.moved(|| spec_path(field)));
            }
        }
        if let Some(staged) =
            entry.get("staged").filter(|staged| self.kind.twin().is_some() && staged.as_bool().is_none())
        {
            let message = format!("`staged` takes true or false, and this is {}", staged.describe());
            converter.raise_under("staged", &input::INVALID_VALUE, message);
        }
        let written = written_map(entry, "spec", converter);
        let flat = self.flat_keys(entry, written, converter);

        let mut spec = Map::with_capacity(written.len() + flat.len());
        for Entry { key, value, .. } in written.iter().filter(|written| !flat.contains_key(&written.key)) {
            let value = converter.under("spec", |this| this.under(key.as_str(), |this| self.field(key, value, this)));
            spec.insert(key.as_str().to_owned(), value);
        }
        for (field, Entry { key, value, .. }) in flat {
            let value = converter.under(key.as_str(), |this| match self.kind {
                Kind::Installation => installation::flat_field(&field, value, self.version.release(), this),
                _ => self.field(&field, value, this),
            });
            spec.insert(field.into_string(), value);
        }

        match self.kind {
            Kind::Installation => installation::default_cni_type(&mut spec, entry),
            Kind::Whisker if spec.get("notifications").is_none_or(Value::is_null) => {
                spec.insert("notifications".into(), "Disabled".into());
            }
            // The CRD requires it, even if it is empty.
            Kind::KubeControllersConfiguration => drop(spec.entry("controllers").or_insert_with(|| Map::new().into())),
            _ if self.kind.twin().is_some() => selectors::check_policy_selector(entry, &spec, converter),
            _ => {}
        }
        sorted(spec)
    }

    fn flat_keys<'n>(&self, entry: &'n Node, spec: &[Entry], converter: &mut Converter<'_>) -> FlatKeys<'n> {
        let set_in_spec: FxHashSet<&str> =
            spec.iter().filter(|field| !field.value.is_null()).map(|field| field.key.as_str()).collect();
        let mut flat = FlatKeys::with_capacity_and_hasher(entry.as_map().map_or(0, <[Entry]>::len), FxBuildHasher);
        for written in entry.pairs() {
            let key = written.key.as_str();
            if self.own_keys().any(|own| own == key) {
                continue;
            }
            let known = self.spec_shapes().find_map(|shape| spelling::field_for(key, shape));
            let Some(field) = known.map(CompactString::new).or_else(|| self.unknown_key(key, converter)) else {
                continue;
            };
            if written.value.is_null() {
                continue;
            }
            let skipped = SKIPPED_WHEN_EMPTY.contains(&field.as_str()) && written.value.is_empty();
            if set_in_spec.contains(field.as_str()) {
                let outcome = if skipped { "is empty, so `spec` is rendered" } else { "replaces it whole" };
                let message = format!("`spec.{field}` is set too, and `{key}` {outcome}");
                converter.raise_under(key, &inventory::FIELD_SET_TWICE, message).at_key().help("remove one");
            }
            if let Some(other) = flat.get(&field) {
                let message = format!("{} and {} are the same key", quoted(&other.key), quoted(key));
                converter.raise_under(key, &input::DUPLICATE_KEY, message).at_key().help("remove one");
            } else if !skipped {
                flat.insert(field, written);
            }
        }
        flat
    }

    /// The value of one top-level field of `spec`, with the shorthands of its kind expanded.
    fn field(&self, field: &str, node: &Node, converter: &mut Converter<'_>) -> Value {
        converter.moved(|| spec_path(field));
        let shape = self.spec_shapes().find_map(|spec| spec.property(field));
        match (self.kind, field) {
            (kind, _) if kind.is_operator() => converter.value(node, shape),
            (kind, "ingress" | "egress") if kind.twin().is_some() => rules::render(field, node, shape, converter),
            _ if is_selector_key(field) => selectors::render(node, converter),
            _ => converter.value(node, shape),
        }
    }
}
