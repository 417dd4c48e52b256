//! The objects that verdicts depend on, as they were read: nothing here is resolved against anything else.

mod endpoint;
mod labels;
mod network;
mod policy;
mod selection;
mod state;

pub use calicogen_core::calico::{Action, Direction};
pub use endpoint::{EndpointSlice, Host, Labelled, Name, NamedPort, NetworkSet, Pod, PodNetwork, Profiles};
pub use labels::Labels;
pub(crate) use labels::{Identity, Label, LabelKey, keys, label_key};
pub(crate) use network::{
    API_SERVER_PORT, IpPool, Network, PodDetails, ReadyBackends, Scheduling, Service, ServicePort, TargetPort,
};
pub use policy::{Policy, PolicyKey, PolicyKind, Tier};
pub(crate) use policy::{Ports, Rule, Side, Stage, rule_path};
pub(crate) use selection::{
    Conjuncts, Selection, Term, all_of, conjuncts, equals, reads, required_values, selector_has,
};
pub use state::{Object, ObjectKey, Settings, State};
