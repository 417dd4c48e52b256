//! The objects that a cluster's BGP depends on.

use rustc_hash::FxHashSet;

use crate::calico::document::{Document, Provenance};
use crate::calico::kind::Kind;
use crate::calico::manifest_install::configures_calico;
use crate::calico::node::NodeForm;
use crate::calico::project::Project;

/// The kinds that a topology depends on, besides the nodes.
pub const KINDS: [Kind; 6] = [
    Kind::BGPPeer,
    Kind::BGPFilter,
    Kind::BGPConfiguration,
    Kind::IPPool,
    Kind::Installation,
    Kind::FelixConfiguration,
];

/// The project's Nodes, manifest install and objects of those kinds, and the `live` ones that it has none in place of.
pub fn laid_over(project: &Project, live: &[Document]) -> Project {
    let counts = |document: &&Document| match document.calico_kind() {
        Some(kind) => KINDS.contains(&kind) && document.provenance != Provenance::Implied,
        None => NodeForm::of(&document.value).is_some() || configures_calico(document),
    };
    let mut seen = FxHashSet::default();
    let documents =
        project.documents.iter().chain(live).filter(counts).filter(|document| seen.insert(document.resource()));
    Project {
        documents: documents.cloned().collect(),
        settings: project.settings.clone(),
        inventory: project.inventory.clone(),
        ..Project::default()
    }
}
