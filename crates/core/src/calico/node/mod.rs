//! The nodes of a cluster as Calico sees them: from Kubernetes' Nodes, from calicoctl's, and from the inventory's `nodes`.

mod entry;
mod known;
mod object;
mod settings;

pub(crate) use entry::is_entry;
pub use entry::{ENTRY_KEYS, NodeEntry, SECTION};
pub use known::{Conflict, NodeEntries, Nodes};
pub use object::{Node, NodeForm, Tunnel};
pub use settings::{ANNOTATIONS, NodeSettings, is_kubernetes_label, parse_as_number};
