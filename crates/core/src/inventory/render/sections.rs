//! Goes through an inventory's sections, and renders each entry.

use super::renderer::{Defaults, EntryRenderer};
use super::section::{SECTIONS, Section};
use super::{pass_through, spelling};
use crate::calico::document::{Document, Provenance};
use crate::calico::kind::Kind;
use crate::calico::node::is_entry;
use crate::codes::{input, inventory};
use crate::schema::Schema;
use crate::text::node::{Data, Entry, Node};
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::report::Report;
use crate::text::wording::quoted;

/// The documents of a merged inventory, in rendering order. The named entries are moved out of `inventory`.
pub(crate) fn render(inventory: &mut Origin, defaults: Defaults<'_>, report: &mut Report) -> Vec<Document> {
    let mut documents = Vec::new();
    for section in SECTIONS {
        if section.kind.has_single_section() {
            documents.extend(single(inventory, section, defaults, report));
        } else if inventory.get(section.key).is_some_and(|origin| holds_entries(&origin, section, defaults, report)) {
            inventory.drain_entries(section.key, |key, entry| {
                if is_entry(&entry, section.key, section.kind.name(), report) {
                    documents.push(EntryRenderer::new(section.kind, Some(key), defaults).render(entry, report));
                }
            });
        }
    }
    if let Some(manifests) = inventory.get("manifests") {
        pass_through::render(&manifests, defaults.version, report, &mut documents);
    }
    documents
}

/// A section that describes one resource.
fn single(inventory: &Origin, section: &Section, defaults: Defaults<'_>, report: &mut Report) -> Option<Document> {
    let renderer = EntryRenderer::new(section.kind, None, defaults);
    let Some(origin) = inventory.get(section.key) else {
        if section.kind == Kind::Installation && defaults.implies_installation {
            let nothing = inventory.child(section.key, inventory.key_span(), &Data::Null.into());
            let mut document = renderer.render(nothing, report);
            document.provenance = Provenance::Implied;
            let message = "this inventory has no `installation`, so an empty one named `default` is rendered";
            let help = "it would replace the cluster's own under `kubectl apply`; write `installation: false`";
            report.raise(&inventory::IMPLIED_INSTALLATION, &document, Path::root(), message).help(help);
            return Some(document);
        }
        // A door's null is an unset variable. In a file it looks like a request.
        if inventory.node().entry(section.key).is_some_and(|entry| inventory.is_as_written(entry.key_span)) {
            let message = format!("`{}` has no value, so no {} is rendered", section.key, section.kind);
            let help = "write `true` to render it with its defaults, or `false` to leave it out";
            report.raise_at(&inventory::NULL_SECTION, inventory, section.key, message).help(help);
        }
        return None;
    };
    match (origin.node().as_bool(), origin.node().as_map()) {
        (Some(false), _) => None,
        (None, None) => {
            let message =
                format!("`{}` takes a map, true or false, and this is {}", section.key, origin.node().describe());
            report.invalid(&origin, message);
            None
        }
        _ => Some(renderer.render(origin, report)),
    }
}

/// Whether a section that should map names to entries does so. If not, that is reported.
fn holds_entries(origin: &Origin, section: &Section, defaults: Defaults<'_>, report: &mut Report) -> bool {
    if origin.node().as_map().is_none() && origin.node().as_bool() != Some(false) {
        let message = format!("`{}` maps names to entries, and this is {}", section.key, origin.node().describe());
        let help = "write each entry as `NAME:` with its keys below, and without a leading `-`";
        report.invalid(origin, message).help(help);
    }
    if let Some(key) = field_for_a_name(origin.node(), section, defaults) {
        let message =
            format!("{} is a key of one {}, and here it stands where a name belongs", quoted(key), section.kind);
        let help = format!("`{}` maps names to entries: indent the keys below a line `NAME:`", section.key);
        report.raise_at(&input::INVALID_VALUE, origin, Path::root().join(key), message).at_key().help(help);
        return false;
    }
    origin.node().as_map().is_some()
}

/// A key of a section that cannot be an entry and is a field of one, so a name is missing or the indentation is off.
fn field_for_a_name<'n>(entries: &'n Node, section: &Section, defaults: Defaults<'_>) -> Option<&'n str> {
    let may_be_entry = |node: &Node| node.is_null() || node.as_map().is_some() || node.as_bool() == Some(false);
    let is_field = |entry: &&Entry| {
        let schema = Schema::of(defaults.version.release(), section.kind);
        schema.is_some_and(|schema| spelling::field_for(&entry.key, schema.spec()).is_some())
    };
    let stray = entries.as_map()?.iter().filter(|entry| !may_be_entry(&entry.value)).find(is_field)?;
    Some(&stray.key)
}
