//! A state, resolved: which endpoints exist, and which policies each of them meets in which order.

mod classes;
mod doubt;
mod end;
mod index;
mod order;
mod path;
mod plan;
mod policy_lists;
mod reason;
mod replicas;
mod resolved;
mod selectable;
mod services;
mod shortlist;
mod walk;

pub use doubt::Doubt;
pub(crate) use end::{AddressOwner, End};
pub(crate) use index::{Index, Numbered};
pub(crate) use order::{Order, TierEnd};
pub(crate) use path::{Event, Leg, PacketPath, PathFinder, Query, QueryEnd, invalid_messages};
pub(crate) use plan::{Cause, Chain, Plan};
pub(crate) use reason::POLICIES_NAMED;
pub use reason::{Reason, Source};
pub(crate) use replicas::{Group, ReplicaGrouper};
pub use resolved::Model;
pub(crate) use selectable::Selectable;
pub(crate) use shortlist::Shortlist;
pub(crate) use walk::{Outcome, Packets, Step, Walk};
