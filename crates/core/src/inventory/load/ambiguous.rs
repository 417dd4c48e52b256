//! Files in a folder that set only `name` or `namespace`, and may be ours as well as another tool's.

use std::path::Path as FilePath;

use super::passed_over::{Category, PassedOver};
use crate::codes::inventory::AMBIGUOUS_FILE;
use crate::inventory::render::{self, Defaults};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::Node;
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::report::Report;
use crate::text::source::Source;
use crate::text::wording::{listed, quoted};

/// No entry can name this namespace itself.
const UNSET: &str = "\0";

/// One such document.
pub(super) struct Ambiguous {
    pub(super) file: String,
    pub(super) node: Node,
}

/// The inventory as it is when those documents are not read.
pub(super) struct WithoutThem<'a> {
    pub(super) sources: &'a [Source],
    pub(super) has_name: bool,
    pub(super) inventory: Option<(&'a Origin, Defaults<'a>)>,
}

/// Warns of each document that would change the outcome, and marks its file as one that stops every write.
pub(super) fn report(
    all: &[Ambiguous],
    without_them: &WithoutThem<'_>,
    passed_over: &mut Vec<PassedOver>,
    report: &mut Report,
) {
    let mut uses_default = None;
    for Ambiguous { file, node } in all.iter().filter(|each| !is_claimed(&each.file, without_them.sources)) {
        let value = |key| node.get(key).and_then(Node::scalar_text).map(|text| text.to_string());
        let name = value("name").filter(|_| !without_them.has_name);
        let namespace = value("namespace").filter(|namespace| {
            without_them.would_take_namespace(file, namespace)
                && *uses_default.get_or_insert_with(|| without_them.uses_default_namespace())
        });
        let effects = [
            name.map(|name| format!("name the inventory {}", quoted(&name))),
            namespace.map(|namespace| format!("put the entries without a namespace into {}", quoted(&namespace))),
        ];
        let effects = listed(effects.into_iter().flatten(), "and");
        if effects.is_empty() {
            continue;
        }
        let message = format!("this file may be another tool's and is not read; as an inventory it would {effects}");
        let help = "if it is an inventory, add the line `# calicogen` to it or name it as an input; \
                    if not, move it out of the folder";
        let diagnostic = Diagnostic::new(&AMBIGUOUS_FILE, message).in_file(file).help(help);
        report.push(Diagnostic { line: Some(node.span.line), column: Some(1), ..diagnostic });

        passed_over.retain(|entry| entry.file != *file || entry.category != Category::Foreign);
        let reason = format!("it may be another tool's, or an inventory that would {effects}");
        passed_over.push(PassedOver { stops_writes: true, ..PassedOver::file(file, Category::Unread, reason) });
    }
}

impl WithoutThem<'_> {
    /// Whether this namespace differs from the one in force, and no later input overrides it.
    fn would_take_namespace(&self, file: &str, namespace: &str) -> bool {
        let Some((inventory, defaults)) = self.inventory else { return false };
        let position = |file: &str| self.sources.iter().position(|source| source.name() == file);
        let set_in = inventory.get("namespace").and_then(|origin| origin.place(&Path::root()).file);
        !namespace.is_empty()
            && namespace != defaults.namespace
            && set_in.is_none_or(|other| position(&other) < position(file))
    }

    fn uses_default_namespace(&self) -> bool {
        self.inventory.is_some_and(|(inventory, defaults)| {
            let documents = render::render(
                &mut inventory.clone(),
                Defaults { namespace: UNSET, ..defaults },
                &mut Report::default(),
            );
            documents.iter().any(|document| document.namespace() == Some(UNSET))
        })
    }
}

/// Whether the file lies in a chart, or beside a kustomization that names it.
fn is_claimed(file: &str, sources: &[Source]) -> bool {
    let file = FilePath::new(file);
    let is_named = |word: &str| FilePath::new(word).file_name() == file.file_name();
    sources.iter().any(|source| {
        let other = FilePath::new(source.name());
        match other.file_name().and_then(|name| name.to_str()) {
            Some("Chart.yaml") => other.parent().is_some_and(|chart| file.starts_with(chart)),
            Some("kustomization.yaml" | "kustomization.yml") if other.parent() == file.parent() => {
                let mut lines = source.text().lines().filter_map(|line| line.split('#').next());
                lines.any(|line| line.split(|c: char| c.is_whitespace() || "[]{},=\"'".contains(c)).any(is_named))
            }
            _ => false,
        }
    })
}
