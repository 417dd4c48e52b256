//! Turns a rule into the entries of a chain.

use super::members::Members;
use super::sets::Sets;
use super::types::{Entry, Filter, Id};
use crate::model::Doubt;
use crate::objects::{Name, Rule, Side};
use crate::sets::Traffic;

/// The entries that together match what `rule` matches; none if no packet can.
pub(super) fn entries(rule: &Rule, sets: &mut Sets<'_>) -> Vec<Entry> {
    let mut doubt = rule.doubt();
    let sources = alternatives(&rule.source, Sets::backends, sets, &mut doubt);
    let destinations = alternatives(&rule.destination, Sets::served_ports, sets, &mut doubt);
    let mut entries = Vec::new();
    for (source, source_ports) in &sources {
        for (destination, ports) in &destinations {
            let entry = Entry {
                action: rule.action,
                families: rule.families,
                traffic: rule.traffic.intersection(ports),
                source_ports: Some(source_ports.clone()),
                source: source.clone(),
                destination: destination.clone(),
                doubt,
                rules: vec![rule.position],
            };
            entries.extend(tidy(entry, sets));
        }
    }
    entries
}

/// One filter for the side's port numbers and one for its port names, each with the numbers that it allows.
fn alternatives<'m>(
    side: &Side,
    set_of_service: fn(&mut Sets<'m>, &Name) -> Option<Id>,
    sets: &mut Sets<'m>,
    doubt: &mut Option<Doubt>,
) -> Vec<(Filter, Traffic)> {
    let mut common = Filter { nets: side.nets.as_deref().cloned(), ..Filter::default() };
    common.not_sets.extend(side.not_selection.as_ref().map(|selection| sets.selected(selection)));
    if let Some(service) = &side.service {
        match set_of_service(sets, service) {
            Some(backends) => common.sets.push(backends),
            None => *doubt = doubt.or(Some(Doubt::Service)),
        }
    }
    let selection = side.selection.as_ref();
    let mut alternatives = Vec::new();
    let mut numbers = Traffic::everything();
    if let Some(ports) = &side.ports {
        numbers = ports.numbers.without(&ports.not_numbers);
        if !ports.not_names.is_empty() {
            common.not_sets.push(sets.named_ports(&ports.not_names, selection));
        }
        if !ports.names.is_empty() {
            // The set of a port name holds only selected endpoints, so it stands for the selector too.
            let mut named = common.clone();
            named.sets.push(sets.named_ports(&ports.names, selection));
            alternatives.push((named, Traffic::everything().without(&ports.not_numbers)));
        }
    }
    if !numbers.is_empty() {
        common.sets.extend(selection.map(|selection| sets.selected(selection)));
        alternatives.insert(0, (common, numbers));
    }
    alternatives
}

/// Drops the conditions that always hold, and gives `None` if one never does.
fn tidy(mut entry: Entry, sets: &Sets<'_>) -> Option<Entry> {
    if let Some(ports) = entry.source_ports.take().filter(|ports| !ports.is_everything()) {
        entry.traffic = entry.traffic.intersection(&ports.whole_protocols(|_| true));
        let protocols = entry.traffic.whole_protocols(|_| true);
        entry.source_ports = (!ports.covers(&protocols)).then(|| ports.intersection(&protocols));
    }
    let possible = entry.families.addresses();
    let ports = [entry.source_ports.clone().unwrap_or_else(Traffic::everything), entry.traffic.clone()];
    for (filter, ports) in [&mut entry.source, &mut entry.destination].into_iter().zip(ports) {
        let nets = filter.nets.take().map_or_else(|| possible.clone(), |nets| nets.intersection(&possible));
        let can_match = |members: &Members| {
            members.ports.overlaps(&ports) && (members.addresses.overlaps(&nets) || !members.unaddressed.is_empty())
        };
        let has_a_match = |id: &Id| sets.get(*id).members.iter().any(can_match);
        if nets.is_empty() || !filter.sets.iter().all(has_a_match) {
            return None;
        }
        filter.not_sets.retain(has_a_match);
        filter.nets = Some(nets).filter(|nets| *nets != possible);
    }
    (!entry.traffic.is_empty()).then_some(entry)
}
