//! Reads documents into [`crate::objects::Object`]s, supplying what the API server and Calico would.

mod automatic;
mod calico;
mod documents;
mod fields;
mod inventory;
mod kubernetes;
mod live;
mod network;
mod project;
mod reader;
mod settings;
mod terms;
mod workloads;

pub(crate) use documents::is_policy;
pub use documents::is_read;
pub(crate) use inventory::{Keys, text_of};
pub use live::LIVE_KINDS;
pub use reader::{Fault, Reader};
pub(crate) use workloads::container_ports;
