//! Tiers, policies and rules: the one form that every kind of policy is converted to.

use std::fmt;

use calicogen_core::calico::{Action, Direction, Directions};
use calicogen_core::{Origin, Path, Place, Release, Releases};
use compact_str::CompactString;

use super::endpoint::Name;
use super::selection::Selection;
use crate::sets::{Addresses, Families, Traffic};

/// A tier.
#[derive(Debug, Clone, PartialEq)]
pub struct Tier {
    /// Its name.
    pub name: CompactString,
    /// Lower orders come first. A missing one is infinite.
    pub order: f64,
    /// Whether packets that none of its policies decides go on to the next tier, instead of being dropped.
    pub passes: bool,
}

/// The API that a policy was written for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PolicyKind {
    /// A rule that Calico or the configurator adds by itself.
    BuiltIn,
    /// Calico's GlobalNetworkPolicy.
    Global,
    /// Calico's NetworkPolicy.
    Namespaced,
    /// Kubernetes' NetworkPolicy.
    Kubernetes,
    /// Kubernetes' ClusterNetworkPolicy.
    Cluster,
    /// Kubernetes' AdminNetworkPolicy, which ClusterNetworkPolicy replaces.
    Admin,
    /// Kubernetes' BaselineAdminNetworkPolicy, which ClusterNetworkPolicy replaces.
    BaselineAdmin,
}

impl PolicyKind {
    /// The name that Felix knows the kind by. It also breaks ties between policies.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::BuiltIn => "BuiltIn",
            Self::Global => "GlobalNetworkPolicy",
            Self::Namespaced => "NetworkPolicy",
            Self::Kubernetes => "KubernetesNetworkPolicy",
            Self::Cluster => "KubernetesClusterNetworkPolicy",
            Self::Admin => "KubernetesAdminNetworkPolicy",
            Self::BaselineAdmin => "KubernetesBaselineAdminNetworkPolicy",
        }
    }

    /// The Calico releases that enforce it.
    pub(crate) fn releases(self) -> Releases {
        match self {
            Self::BuiltIn | Self::Global | Self::Namespaced | Self::Kubernetes => Releases::ALL,
            Self::Cluster => Releases::since(Release::V3_32),
            Self::Admin => Releases::until(Release::V3_31),
            Self::BaselineAdmin => Releases::between(Release::V3_30, Release::V3_31),
        }
    }

    pub(crate) fn is_calico(self) -> bool {
        matches!(self, Self::Global | Self::Namespaced)
    }
}

/// What tells one policy from every other.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PolicyKey {
    /// Its namespace and name.
    pub name: Name,
    /// Its kind, or for a staged policy the kind that it previews.
    pub kind: PolicyKind,
    /// Whether it is only a preview.
    pub staged: bool,
}

impl fmt::Display for PolicyKey {
    /// `Kind/name`, or `Kind/namespace/name`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}/{}", if self.staged { "Staged" } else { "" }, self.kind.as_str(), self.name)
    }
}

/// When a host meets a policy. Pods meet only the normal ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Untracked,
    PreDnat,
    Normal,
}

/// A policy of any kind, converted as Calico converts it. [`crate::read::Reader`] makes them.
#[derive(Debug, Clone)]
pub struct Policy {
    pub(crate) key: PolicyKey,
    pub(crate) tier: CompactString,
    /// A missing order is infinite.
    pub(crate) order: f64,
    pub(crate) subject: Selection,
    pub(crate) stage: Stage,
    pub(crate) applies_on_forward: bool,
    /// A staged policy that previews the removal of the enforced policy of the same name.
    pub(crate) is_staged_deletion: bool,
    /// The rules of each direction that the policy governs.
    pub(crate) ingress: Option<Vec<Rule>>,
    pub(crate) egress: Option<Vec<Rule>>,
    /// The directions that it governs or not, depending on how it gets into the cluster. They have no rules.
    pub(crate) ambiguous: Directions,
    pub(crate) origin: Origin,
    /// Its place among a project's documents.
    pub(crate) document: Option<usize>,
}

impl Policy {
    /// A policy of the default tier that selects everything and governs no direction.
    pub(crate) fn new(key: PolicyKey, origin: Origin) -> Self {
        Self {
            key,
            tier: CompactString::const_new("default"),
            order: f64::INFINITY,
            subject: Selection::default(),
            stage: Stage::Normal,
            applies_on_forward: false,
            is_staged_deletion: false,
            ingress: None,
            egress: None,
            ambiguous: Directions { ingress: false, egress: false },
            origin,
            document: None,
        }
    }

    /// What tells it from every other policy.
    pub fn key(&self) -> &PolicyKey {
        &self.key
    }

    pub(crate) fn governs(&self, direction: Direction) -> bool {
        if direction == Direction::Ingress { self.ingress.is_some() } else { self.egress.is_some() }
    }

    pub(crate) fn rules(&self, direction: Direction) -> &[Rule] {
        let rules = if direction == Direction::Ingress { &self.ingress } else { &self.egress };
        rules.as_deref().unwrap_or_default()
    }

    /// The sources and destinations of all its rules.
    pub(crate) fn sides(&self) -> impl Iterator<Item = &Side> {
        Direction::BOTH.into_iter().flat_map(|direction| self.rules(direction)).flat_map(Rule::sides)
    }

    pub(crate) fn place(&self, path: &Path) -> Place {
        self.origin.place(path)
    }
}

pub(crate) fn rule_path(direction: Direction, position: usize) -> Path {
    Path::parse("spec").join(direction.key()).join(position)
}

/// One rule. Every part must match.
#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub(crate) action: Action,
    /// Its index in the written list. A Kubernetes rule with several peers becomes several rules with one position.
    pub(crate) position: usize,
    pub(crate) families: Families,
    /// The protocols and ICMP messages, narrowed by the destination's ports as far as they are numbers.
    pub(crate) traffic: Traffic,
    pub(crate) source: Side,
    pub(crate) destination: Side,
    pub(crate) has_http: bool,
    /// Something in it could not be read, so it matches at most what the rest says.
    pub(crate) is_unreadable: bool,
}

impl Rule {
    /// A rule that matches every packet.
    pub(crate) fn new(action: Action, position: usize) -> Self {
        Self {
            action,
            position,
            families: Families::BOTH,
            traffic: Traffic::everything(),
            source: Side::default(),
            destination: Side::default(),
            has_http: false,
            is_unreadable: false,
        }
    }

    /// Stands in for a rule that cannot be read: it may match anything and, without an action, do anything.
    pub(crate) fn unreadable(action: Option<Action>, position: usize) -> Vec<Self> {
        let actions = action.map_or_else(|| vec![Action::Allow, Action::Deny], |action| vec![action]);
        actions.into_iter().map(|action| Self { is_unreadable: true, ..Self::new(action, position) }).collect()
    }

    pub(crate) fn path(&self, direction: Direction) -> Path {
        rule_path(direction, self.position)
    }

    /// Whether it matches a destination port by its number, and not through a name.
    pub(crate) fn matches_port(&self, port: &Traffic) -> bool {
        self.traffic.covers(port) && self.destination.ports.as_ref().is_none_or(|ports| ports.numbers.covers(port))
    }

    pub(crate) fn sides(&self) -> [&Side; 2] {
        [&self.source, &self.destination]
    }

    pub(crate) fn peer(&self, direction: Direction) -> &Side {
        direction.own_and_peer(&self.source, &self.destination).1
    }

    pub(crate) fn peer_mut(&mut self, direction: Direction) -> &mut Side {
        direction.own_and_peer(&mut self.source, &mut self.destination).1
    }
}

/// What a rule asks of the source or of the destination.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Side {
    /// The address belongs to an object that matches.
    pub(crate) selection: Option<Selection>,
    /// The address belongs to no object that matches: a `notSelector` without any positive selector.
    pub(crate) not_selection: Option<Box<Selection>>,
    /// `nets` without `notNets`.
    pub(crate) nets: Option<Box<Addresses>>,
    /// The ports, unless the rule's `traffic` says all about them.
    pub(crate) ports: Option<Box<Ports>>,
    pub(crate) service: Option<Box<Name>>,
}

impl Side {
    pub(crate) fn is_any(&self) -> bool {
        *self == Self::default()
    }
}

/// The port is one of `numbers` or `names`, and none of `not_numbers` or `not_names`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Ports {
    pub(crate) numbers: Traffic,
    pub(crate) names: Vec<CompactString>,
    pub(crate) not_numbers: Traffic,
    pub(crate) not_names: Vec<CompactString>,
}

impl Ports {
    /// These numbers or names, and no exception.
    pub(crate) fn any_of(numbers: Traffic, names: Vec<CompactString>) -> Self {
        Self { numbers, names, not_numbers: Traffic::default(), not_names: Vec::new() }
    }

    /// Narrows a rule to these destination ports. Only names need to be looked up for each destination.
    pub(crate) fn narrow(self, rule: &mut Rule) {
        if !self.not_numbers.is_empty() {
            rule.traffic = rule.traffic.without(&self.not_numbers);
        }
        if self.names.is_empty() {
            rule.traffic = rule.traffic.intersection(&self.numbers);
        }
        if !self.names.is_empty() || !self.not_names.is_empty() {
            rule.destination.ports = Some(Box::new(self));
        }
    }
}
