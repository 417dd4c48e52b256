//! The Calico version that inputs without an inventory name: in a chart, or in the tag of an image.

use super::chart::Values;
use super::purpose::Purpose;
use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::manifest_install::{CalicoNode, image_tag, is_operator_deployment};
use crate::calico::releases::version_of_operator;
use crate::codes::Version;
use crate::text::diagnostic::Place;

/// The newest of them, and where it stands.
pub(super) fn version(charts: &[Values], documents: &[Document], purpose: Purpose) -> Option<(Version, Place)> {
    if purpose == Purpose::Write {
        return None;
    }
    let operators = documents.iter().filter(|_| purpose == Purpose::Check).filter_map(of_operator);
    // Beside the operator's files, calico-node's manifest is what the cluster ran before.
    let has_operator = !charts.is_empty() || documents.iter().any(|it| it.calico_kind() == Some(Kind::Installation));
    let nodes = if has_operator { Vec::new() } else { CalicoNode::all(documents) };
    let nodes =
        nodes.iter().filter_map(|node| Some((node.version()?, node.document.place(node.container.get("image")))));
    charts.iter().filter_map(Values::version).chain(operators).chain(nodes).max_by_key(|(version, _)| *version)
}

fn of_operator(document: &Document) -> Option<(Version, Place)> {
    let containers = is_operator_deployment(document).then(|| document.spec().dig("template.spec.containers"));
    let container = containers?.item(0);
    Some((version_of_operator(image_tag(&container)?)?, document.place(container.get("image"))))
}
