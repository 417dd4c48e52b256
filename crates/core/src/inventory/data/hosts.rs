//! The hosts and groups that `ansible-inventory --list --export` prints, and the order of their variables.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value};

/// The hosts of an Ansible inventory, with the variables that its own sources set.
#[derive(Debug, Deserialize)]
pub struct Hosts {
    #[serde(rename = "_meta", default)]
    meta: Meta,
    #[serde(flatten)]
    groups: BTreeMap<String, Group>,
}

#[derive(Debug, Default, Deserialize)]
struct Meta {
    #[serde(default)]
    hostvars: BTreeMap<String, Map<String, Value>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Group {
    hosts: BTreeSet<String>,
    children: BTreeSet<String>,
    vars: Map<String, Value>,
}

/// What variables can be set for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Owner<'a> {
    /// A group, which has files under group_vars.
    Group(&'a str),
    /// A host, which has files under host_vars.
    Host(&'a str),
}

impl<'a> Owner<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        let (Self::Group(name) | Self::Host(name)) = self;
        name
    }

    /// The folder that has its files.
    pub fn folder(self) -> &'static str {
        if matches!(self, Self::Group(_)) { "group_vars" } else { "host_vars" }
    }
}

impl Hosts {
    /// The name of each host, in order.
    pub fn names(&self) -> BTreeSet<&str> {
        self.groups.values().flat_map(|group| &group.hosts).map(String::as_str).collect()
    }

    /// `all`, the other groups of a host by depth, priority and name, and then the host. The later one's variables win.
    pub fn owners<'a>(&'a self, host: &'a str) -> Vec<Owner<'a>> {
        let mut groups: Vec<&str> = self.with(|group| group.hosts.contains(host)).collect();
        let mut next = 0;
        while let Some(&child) = groups.get(next) {
            let parents = self.with(|group| group.children.contains(child)).filter(|name| !groups.contains(name));
            groups.extend(parents.collect::<Vec<_>>());
            next += 1;
        }
        // A group's depth is that of its longest way from `all`. Ansible refuses circles.
        let mut depths: BTreeMap<&str, usize> = groups.iter().map(|&name| (name, usize::from(name != "all"))).collect();
        for &parent in groups.iter().cycle().take(groups.len() * groups.len()) {
            let below = depths.get(parent).map_or(0, |depth| depth + 1);
            let is_child = |name: &str| self.groups.get(parent).is_some_and(|group| group.children.contains(name));
            depths.iter_mut().filter(|(name, _)| is_child(name)).for_each(|(_, depth)| *depth = below.max(*depth));
        }
        let priority = |name| self.variables(Owner::Group(name))?.get("ansible_group_priority")?.as_i64();
        groups.sort_by_key(|&name| (depths.get(name).copied(), priority(name).unwrap_or(1), name));
        groups.into_iter().map(Owner::Group).chain([Owner::Host(host)]).collect()
    }

    fn with(&self, wanted: impl Fn(&Group) -> bool) -> impl Iterator<Item = &str> {
        self.groups.iter().filter(move |(_, group)| wanted(group)).map(|(name, _)| name.as_str())
    }

    /// The variables that the inventory's own sources set.
    pub(super) fn variables(&self, owner: Owner<'_>) -> Option<&Map<String, Value>> {
        match owner {
            Owner::Group(name) => self.groups.get(name).map(|group| &group.vars),
            Owner::Host(name) => self.meta.hostvars.get(name),
        }
    }
}
