//! Reads one data file without its hierarchy or its inventory.

use std::collections::BTreeSet;

use super::files::Files;
use super::given::Given;
use super::variables::Variables;
use super::{hiera, keys};
use crate::inventory::load::{DataFile, role_scopes};
use crate::inventory::parameters::Door;
use crate::inventory::unknown;
use crate::text::node::{Node, Span};
use crate::text::source::Dialect;

/// What a `file` shows by itself: once, or in a playbook or an inventory once for each map of variables.
///
/// `beside` are all the data files of the run.
pub fn alone(file: &DataFile, beside: &[DataFile]) -> Vec<Given> {
    let mut files = Files::new(if file.door == Door::Puppet { Dialect::Psych } else { Dialect::PyYaml });
    let root = match files.parse(file.source.clone()) {
        Ok(root) => root,
        Err(error) => return vec![Given::refused(vec![*error])],
    };
    let mut all = Vec::new();
    if file.door == Door::Puppet {
        match files.require_keys(root) {
            Ok(root) => all.push(hiera::alone(files, root, beside)),
            Err(error) => all.push(Given::refused(vec![*error])),
        }
    } else {
        let scopes = role_scopes(&root);
        if scopes.is_empty() {
            all.extend(files.require_keys(root.clone()).err().map(|error| Given::refused(vec![*error])));
        }
        for scope in scopes {
            for pair in scope.pairs() {
                let misspelt = keys::misspelt_variable(&files, pair, beside.iter().map(|file| file.source.text()));
                files.diagnostics.extend(misspelt);
            }
            let (layers, defaults, asked) = (std::slice::from_ref(scope), &Node::default(), &mut BTreeSet::new());
            let (parameters, inventories) =
                Variables { files: &mut files, layers, defaults, merges_maps: &|| false, asked }.of_role();
            all.push(Given::new(Door::Ansible, &mut files, parameters, inventories));
        }
        if !files.diagnostics.is_empty() {
            all.push(Given::refused(files.diagnostics));
        }
    }
    for given in &mut all {
        // Another file may set these, so their defaults must not be taken for their values.
        for name in ["version", "operator", "cidr", "block_size", "encapsulation", "nat_outgoing"] {
            if given.parameter(name).is_none() {
                given.parameters.push((file.door.key(name), unknown::quiet(Span::default())));
            }
        }
    }
    all
}
