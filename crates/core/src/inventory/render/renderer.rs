//! What all the parts of rendering one entry share.

use compact_str::CompactString;

use super::convert::Converter;
use crate::calico::kind::Kind;
use crate::codes::{Version, input};
use crate::schema::{Schema, Shape};
use crate::text::node::{Entry, Node};
use crate::text::path::Path;

/// What the renderer needs to know besides the sections.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Defaults<'a> {
    pub(crate) version: Version,
    /// For the namespaced entries that name none.
    pub(crate) namespace: &'a str,
    /// Whether there is an Installation even without that section, as in Kapitan's form.
    pub(crate) implies_installation: bool,
}

/// Renders one entry. It holds all that this depends on, besides what was written in the entry.
#[derive(Debug, Clone)]
pub(super) struct EntryRenderer {
    pub(super) kind: Kind,
    /// The entry's key, in a section that maps names to entries.
    pub(super) key: Option<CompactString>,
    pub(super) namespace: CompactString,
    pub(super) version: Version,
}

impl EntryRenderer {
    pub(super) fn new(kind: Kind, key: Option<&str>, defaults: Defaults<'_>) -> Self {
        Self { kind, key: key.map(Into::into), namespace: defaults.namespace.into(), version: defaults.version }
    }

    /// The keys of an entry that are no field of its `spec`.
    pub(super) fn own_keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let optional = [
            ("name", self.key.is_none()),
            ("namespace", self.kind.is_namespaced()),
            ("staged", self.kind.twin().is_some()),
        ];
        ["labels", "annotations", "spec"]
            .into_iter()
            .chain(optional.into_iter().filter_map(|(key, has)| has.then_some(key)))
    }

    /// The shape of `spec` in the release, then in the others: a field that only they have is still rendered, so that
    /// the schema check can say which releases have it.
    pub(super) fn spec_shapes(&self) -> impl Iterator<Item = &'static Shape> + Clone + use<> {
        Schema::starting_with(self.version.release(), self.kind).map(Schema::spec)
    }
}

pub(super) fn spec_path(field: &str) -> Path {
    Path::root().join("spec").join(field)
}

/// The pairs under a key that takes a map.
pub(super) fn written_map<'n>(entry: &'n Node, key: &str, converter: &mut Converter<'_>) -> &'n [Entry] {
    let Some(node) = entry.get(key) else { return &[] };
    node.as_map().unwrap_or_else(|| {
        let message = format!("`{key}` takes a map, and this is {}", node.describe());
        converter.raise_under(key, &input::INVALID_VALUE, message);
        &[]
    })
}
