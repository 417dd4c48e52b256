//! Brings a state's automatic host endpoints in line with its nodes, as calico-kube-controllers will.

use calicogen_core::calico::AutomaticEndpoints;

use super::reader::Reader;
use crate::objects::{Host, Name, Object, State};

pub(super) fn sync(settings: &AutomaticEndpoints<'_>, state: &mut State) {
    let (key, value) = AutomaticEndpoints::LABEL;
    let (mut before, interfaces) = (state.hosts.clone(), &state.network.interfaces);
    // The cluster's own endpoints stay where the input cannot say what takes their place.
    let stays = |host: &Host| match interfaces.get(&host.name).map_or("", |name| name.as_str()) {
        "*" | "" => settings.is_enabled() && state.network.nodes.named(&host.node).is_none(),
        _ => settings.has_patterns() && state.network.nodes.named(&host.node).is_none_or(|it| it.interfaces.is_empty()),
    };
    state.hosts.retain(|_, host| host.labels.get(key) != Some(value) || stays(host));
    let documents: Vec<_> = state.network.nodes.iter().flat_map(|node| settings.of(node)).collect();
    let mut reader = Reader::default();
    for document in &documents {
        let Some(Object::Host(mut host)) = reader.read(document) else { continue };
        // A running node may have reported the addresses of further interfaces.
        let further = before.remove(&Name::global(document.name())).map(|earlier| earlier.addresses);
        for address in further.unwrap_or_default() {
            host.addresses.extend((!host.addresses.contains(&address)).then_some(address));
        }
        state.network.read(document);
        state.put(Object::Host(host));
    }
    state.network.has_automatic_endpoints = settings.covers_every_node();
}
