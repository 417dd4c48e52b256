//! Named sets: the addresses behind a selector, a port name or a Service. Each is worked out once.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::members::{Members, Set};
use super::types::Id;
use crate::model::{Model, Selectable};
use crate::objects::{Name, Selection};
use crate::sets::{Addresses, Traffic};

/// Address ranges, and the pods that have no address yet.
type RangesAndNames = (Vec<(IpAddr, IpAddr)>, Vec<Name>);

/// Collects members by their ports.
#[derive(Default)]
struct MembersByPorts(BTreeMap<Traffic, RangesAndNames>);

impl MembersByPorts {
    fn add_ranges(&mut self, ports: Traffic, addresses: &Addresses) {
        self.0.entry(ports).or_default().0.extend(addresses.ranges());
    }

    fn add(&mut self, ports: Traffic, selectable: Selectable<'_>) {
        let (ranges, unaddressed) = self.0.entry(ports).or_default();
        match selectable {
            Selectable::Set(set) => ranges.extend(set.addresses.ranges()),
            Selectable::Pod(pod) if pod.addresses.is_empty() => unaddressed.push(pod.name.clone()),
            _ => ranges.extend(selectable.own_addresses().iter().map(|&address| (address, address))),
        }
    }

    fn into_members(self) -> Vec<Members> {
        let members = self.0.into_iter().map(|(ports, (ranges, mut unaddressed))| {
            unaddressed.sort();
            Members { ports, addresses: ranges.into_iter().collect(), unaddressed }
        });
        members.filter(|members| !members.is_empty()).collect()
    }
}

/// The sets that have been asked for.
pub(super) struct Sets<'m> {
    model: &'m Model<'m>,
    pub(super) by_id: FxHashMap<Id, Arc<Set>>,
}

impl<'m> Sets<'m> {
    pub(super) fn new(model: &'m Model<'m>) -> Self {
        Self { model, by_id: FxHashMap::default() }
    }

    pub(super) fn get(&self, id: Id) -> &Set {
        &self.by_id[&id]
    }

    pub(super) fn selected(&mut self, selection: &Selection) -> Id {
        self.define(selection.to_string(), false, |model, members| {
            model.select(selection).for_each(|selectable| members.add(Traffic::everything(), selectable));
        })
    }

    /// Each selected endpoint with the ports that it declares under these names.
    pub(super) fn named_ports(&mut self, names: &[CompactString], selection: Option<&Selection>) -> Id {
        let everything = Selection::default();
        let selection = selection.unwrap_or(&everything);
        self.define(format!("ports named {} of {selection}", names.join(", ")), true, |model, members| {
            model.select(selection).for_each(|selectable| members.add(selectable.ports_named(names), selectable));
        })
    }

    /// A Service as a source; `None` if the input does not show its backends.
    pub(super) fn backends(&mut self, service: &Name) -> Option<Id> {
        self.of_service(service, format!("backends of the Service {service}"), false)
    }

    /// A Service as a destination, where the ports that it serves count too.
    pub(super) fn served_ports(&mut self, service: &Name) -> Option<Id> {
        self.of_service(service, format!("ports of the Service {service}"), true)
    }

    fn of_service(&mut self, service: &Name, description: String, has_ports: bool) -> Option<Id> {
        let backends = self.model.backends(service)?;
        let ports = |own: Traffic| if has_ports { own } else { Traffic::everything() };
        Some(self.define(description, has_ports, |_, members| {
            backends.slices.iter().for_each(|slice| members.add_ranges(ports(slice.ports.clone()), &slice.addresses));
            for pod in backends.selected.iter().map(|&(_, pod)| pod).chain(backends.host_network.iter().copied()) {
                members.add(ports(backends.ports_of(pod)), Selectable::Pod(pod));
            }
        }))
    }

    fn define(
        &mut self,
        description: String,
        has_ports: bool,
        gather: impl FnOnce(&Model<'m>, &mut MembersByPorts),
    ) -> Id {
        let id = Id::of(&description);
        self.by_id.entry(id).or_insert_with(|| {
            let mut members = MembersByPorts::default();
            gather(self.model, &mut members);
            Arc::new(Set { description, has_ports, members: members.into_members() })
        });
        id
    }
}
