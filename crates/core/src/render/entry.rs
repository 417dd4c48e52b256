//! Renders one entry: its metadata, and its `spec` from the written `spec` and the flat keys.

use compact_str::CompactString;
use serde_json::{Map, Value};

use super::convert::{Converter, sorted};
use super::{Defaults, SECTIONS, installation, rules, selectors, spelling};
use crate::check::Report;
use crate::diagnostic::Severity;
use crate::document::{Document, Provenance};
use crate::kind::Kind;
use crate::node::{Data, Entry, Node};
use crate::origin::Origin;
use crate::path::Path;
use crate::release::Version;
use crate::rules::{input, inventory};
use crate::schema::{Schema, Shape, metadata};
use crate::wording::{did_you_mean, listed, nearest, quoted};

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

/// All that rendering an entry depends on, besides what was written in it.
#[derive(Debug, Clone)]
pub(super) struct Job {
    kind: Kind,
    /// The entry's key, in a section that maps names to entries.
    key: Option<CompactString>,
    namespace: CompactString,
    version: Version,
}

impl Job {
    pub(super) fn new(kind: Kind, key: Option<&str>, defaults: Defaults<'_>) -> Self {
        Self { kind, key: key.map(Into::into), namespace: defaults.namespace.into(), version: defaults.version }
    }

    pub(super) fn render(mut self, origin: Origin, report: &mut Report) -> Document {
        if origin.node().get("staged").and_then(Node::as_bool) == Some(true) {
            self.kind = self.kind.twin().unwrap_or(self.kind);
        }
        let earlier = report.count();
        let value = self.document(origin.node(), &mut Converter::new(&origin, report));
        let written = origin.clone();
        let origin = origin.with_moves(move || {
            let mut repeated = Report::default();
            let mut converter = Converter::new(&written, &mut repeated).tracing();
            self.document(written.node(), &mut converter);
            converter.into_moves()
        });
        let document = Document::new(value, origin, Provenance::Rendered);
        report.attribute_since(earlier, &document);
        document
    }

    fn document(&self, entry: &Node, converter: &mut Converter<'_>) -> Value {
        for field in
            ["apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace", "metadata.labels.name", "spec"]
        {
            converter.moved(|| field.into());
        }
        let mut document = Map::with_capacity(4);
        document.insert("apiVersion".into(), self.kind.api_version().into());
        document.insert("kind".into(), self.kind.name().into());
        document.insert("metadata".into(), self.metadata(entry, converter));
        document.insert("spec".into(), self.spec(entry, converter));
        document.into()
    }

    /// The keys of an entry that are no field of its `spec`.
    fn own_keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let optional = [
            ("name", self.key.is_none()),
            ("namespace", self.kind.is_namespaced()),
            ("staged", self.kind.twin().is_some()),
        ];
        ["labels", "annotations", "spec"]
            .into_iter()
            .chain(optional.into_iter().filter_map(|(key, has)| has.then_some(key)))
    }

    fn metadata(&self, entry: &Node, converter: &mut Converter<'_>) -> Value {
        let (namespace, name) = self.identity(entry, converter);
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

    fn identity(&self, entry: &Node, converter: &mut Converter<'_>) -> (Option<String>, String) {
        let Some(key) = self.key.as_deref() else {
            let name = written_text(entry, "name", &["metadata.name", "metadata.labels.name"], converter);
            if name.is_none() && self.kind == Kind::ImageSet {
                let message = "this ImageSet has no `name`, so it is named `default` and the operator ignores it";
                let help = format!(
                    "name it after the release, such as `calico-v{}.{}`",
                    self.version.release(),
                    self.version.patch.unwrap_or(0)
                );
                converter.raise(&inventory::UNNAMED_IMAGESET, message).help(help);
            }
            return (None, name.unwrap_or_else(|| "default".to_owned()));
        };
        if entry.span.line > 0 && key.contains('{') {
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

    /// The shape of `spec` in the release, then in the others: a field that only they have is still rendered, so that
    /// the schema check can say which releases have it.
    fn spec_shapes(&self) -> impl Iterator<Item = &'static Shape> + Clone + use<> {
        Schema::starting_with(self.version.release(), self.kind).map(Schema::spec)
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
        for Entry { key, value, .. } in
            written.iter().filter(|written| flat.iter().all(|(field, _)| *field != written.key))
        {
            let value =
                converter.under("spec", |this| this.under(key.as_str(), |this| self.field(key, value, false, this)));
            spec.insert(key.as_str().to_owned(), value);
        }
        for (field, Entry { key, value, .. }) in flat {
            let value = converter.under(key.as_str(), |this| self.field(&field, value, true, this));
            spec.insert(field.into_string(), value);
        }

        match self.kind {
            Kind::Installation => installation::default_cni_type(&mut spec, entry),
            Kind::Whisker if spec.get("notifications").is_none_or(Value::is_null) => {
                spec.insert("notifications".into(), "Disabled".into());
            }
            _ if self.kind.twin().is_some() => selectors::check_policy_selector(entry, &spec, converter),
            _ => {}
        }
        sorted(spec)
    }

    /// The flat keys that take effect, each with the field that it sets.
    fn flat_keys<'n>(
        &self,
        entry: &'n Node,
        spec: &[Entry],
        converter: &mut Converter<'_>,
    ) -> Vec<(CompactString, &'n Entry)> {
        let mut flat: Vec<(CompactString, &Entry)> = Vec::new();
        for written in entry.as_map().unwrap_or_default() {
            let key = written.key.as_str();
            if self.own_keys().any(|own| own == key) {
                continue;
            }
            let known = self.spec_shapes().find_map(|shape| spelling::field_for(key, shape));
            let Some(field) = known.map(CompactString::new).or_else(|| self.unknown_key(key, entry, converter)) else {
                continue;
            };
            if written.value.is_null() {
                continue;
            }
            let skipped = SKIPPED_WHEN_EMPTY.contains(&field.as_str()) && is_empty(&written.value);
            if spec.iter().any(|other| other.key == field && !other.value.is_null()) {
                let outcome = if skipped { "is empty, so `spec` is rendered" } else { "replaces it whole" };
                let message = format!("`spec.{field}` is set too, and `{key}` {outcome}");
                converter.raise_under(key, &inventory::FIELD_SET_TWICE, message).at_key().help("remove one");
            }
            if let Some((_, other)) = flat.iter().find(|(other, _)| *other == field) {
                let message = format!("{} and {} are the same key", quoted(&other.key), quoted(key));
                converter.raise_under(key, &input::DUPLICATE_KEY, message).at_key().help("remove one");
            } else if !skipped {
                flat.push((field, written));
            }
        }
        flat
    }

    /// Reports a key that sets no field. A release newer than ours may have the field, so there it is still rendered.
    fn unknown_key(&self, key: &str, entry: &Node, converter: &mut Converter<'_>) -> Option<CompactString> {
        // A manifest in an entry's place is one fault, which is reported at `apiVersion`.
        if ["kind", "metadata"].contains(&key) && entry.entry("apiVersion").is_some() {
            return None;
        }
        let help = self.help_for(key);
        let finding =
            converter.raise_under(key, &input::UNKNOWN_KEY, format!("{} has no key {}", self.kind, quoted(key)));
        finding.at_key().help_if(help);
        let field = self.spec_shapes().next().and_then(|spec| nearest(key, spec.property_names()));
        if let Some(meant) = field.map(spelling::snake_case).filter(|meant| entry.entry(meant).is_none()) {
            finding.stands_for(&meant);
        }
        self.version.is_unknown().then(|| {
            finding.severity(Severity::Warning);
            spelling::camel_case(key).into()
        })
    }

    fn help_for(&self, key: &str) -> Option<String> {
        let spec = self.spec_shapes().next()?;
        if spec.property(key).is_some() {
            return Some(format!("write `{}`, or move it under `spec`", spelling::snake_case(key)));
        }
        match key {
            "name" => return Some("the entry's key is its name".to_owned()),
            "namespace" => return Some(format!("a {} belongs to no namespace", self.kind)),
            "metadata" => return Some("write `labels` and `annotations` directly in the entry".to_owned()),
            "apiVersion" | "kind" => {
                return Some("an entry takes `spec` and flat keys; a whole manifest goes under `manifests`".to_owned());
            }
            "enabled" => return Some("to leave it out, write `false` in place of all its keys".to_owned()),
            "encapsulation" if self.kind == Kind::IPPool => {
                return Some("write `vxlan_mode` or `ipip_mode`; only an Installation's pool has this key".to_owned());
            }
            _ => {}
        }
        let keys: Vec<String> =
            spec.property_names().map(spelling::snake_case).chain(self.own_keys().map(Into::into)).collect();
        let nested = || {
            let holds_it = |&(_, shape): &(&str, &Shape)| spelling::field_for(key, shape).is_some();
            let holder =
                spec.properties().filter(|(name, _)| ["cni", "calicoNetwork"].contains(name)).find(holds_it)?;
            Some(format!("it belongs under `{}`", spelling::snake_case(holder.0)))
        };
        let elsewhere = || {
            let has_it = |kind| {
                Schema::of(self.version.release(), kind)
                    .is_some_and(|other| spelling::field_for(key, other.spec()).is_some())
            };
            let sections: Vec<String> =
                SECTIONS.iter().filter(|section| has_it(section.kind)).map(|section| quoted(section.key)).collect();
            (!sections.is_empty()).then(|| format!("it is a key in {}", listed(sections, "and")))
        };
        let manual = || Some(format!("`calicogen explain {}` lists the keys", self.kind));
        nested().or_else(elsewhere).or_else(|| did_you_mean(key, keys.iter().map(String::as_str))).or_else(manual)
    }

    /// The value of one top-level field of `spec`, with the shorthands of its kind expanded.
    fn field(&self, field: &str, node: &Node, flat: bool, converter: &mut Converter<'_>) -> Value {
        converter.moved(|| spec_path(field));
        let shape = self.spec_shapes().find_map(|spec| spec.property(field));
        match (self.kind, field) {
            (Kind::Installation, _) if flat => installation::flat_field(field, node, self.version.release(), converter),
            (kind, _) if kind.is_operator() => converter.value(node, shape),
            (kind, "ingress" | "egress") if kind.twin().is_some() => rules::render(field, node, shape, converter),
            _ if selectors::KEYS.contains(&field) => selectors::render(node, converter),
            _ => converter.value(node, shape),
        }
    }
}

pub(super) fn spec_path(field: &str) -> Path {
    Path::root().join("spec").join(field)
}

pub(super) fn is_empty(node: &Node) -> bool {
    match &node.data {
        Data::List(items) => items.is_empty(),
        Data::Map(entries) => entries.is_empty(),
        Data::Text(text) => text.is_empty(),
        _ => false,
    }
}

fn written_map<'n>(entry: &'n Node, key: &str, converter: &mut Converter<'_>) -> &'n [Entry] {
    let Some(node) = entry.get(key) else { return &[] };
    node.as_map().unwrap_or_else(|| {
        converter.raise_under(
            key,
            &input::INVALID_VALUE,
            format!("`{key}` takes a map, and this is {}", node.describe()),
        );
        &[]
    })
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
