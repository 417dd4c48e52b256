//! Each node's BGP sessions as confd writes them, and who learns whose pod routes as BIRD passes them on.
//!
//! Nodes that every BGPPeer and pool treats alike form a [`Group`], and all the work is done between groups. So a full
//! mesh of any size is one group, and a site with reflectors has a few for each rack.

mod change;
mod filter;
mod group;
mod objects;
mod peering;
pub(crate) mod pools;
mod routes;
mod selection;
mod topology;

pub use change::{Loss, lost_routes, resets_every_session};
pub use filter::Rejection;
pub use group::{End, Group};
pub use objects::{KINDS, laid_over};
pub(crate) use peering::{PeerFault, parse_peer};
pub use peering::{Peering, Remote, Router};
pub use pools::PodPool;
pub use routes::{Gap, Routes};
pub(crate) use selection::Selection;
pub use topology::{Link, LinkState, Topology};
