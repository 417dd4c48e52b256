//! The whole path of a first packet: its source, the source's node, a Service's translation, tunnel or NAT, the other
//! node, and its destination.
//!
//! The path depends on facts that an input may lack, such as a pod's node. Each is a choice, and a question has one
//! [`PacketPath`] for each way to make the choices. Its verdict is certain if they all agree.
//!
//! The order of the steps is that of netfilter under Felix and kube-proxy. See felix/rules/static.go and Kubernetes'
//! pkg/proxy/iptables/proxier.go.

mod chains;
mod choices;
mod felix;
mod filtering;
mod finder;
mod hooks;
mod kube_proxy;
mod nat;
mod nodes;
mod packet_path;
mod placing;
mod search;
mod traversal;

pub(crate) use chains::invalid_messages;
pub(crate) use finder::{PathFinder, Query, QueryEnd};
pub(crate) use packet_path::{Event, Leg, PacketPath};
