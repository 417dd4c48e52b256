//! The columns of the table of kinds.

/// All that tells one kind from another. No field has a default, so a row that leaves one out does not compile.
#[derive(Debug)]
pub struct Row {
    /// The kinds that it is treated like. It also decides the API group.
    pub class: Class,
    /// The CRD's `scope`.
    pub scope: Scope,
    /// The resource's name in API paths.
    pub plural: &'static str,
    /// What ends an output key.
    pub suffix: &'static str,
    /// Its key in an inventory.
    pub section: SectionKey,
    /// When `apply` writes it. For a policy, a pool or an ImageSet, the plan may choose a neighbouring stage.
    pub stage: ApplyStage,
    /// Whether it can change which connections are allowed.
    pub affects_verdicts: bool,
    /// The fields of `spec` that hold a Calico selector.
    pub selectors: &'static [&'static str],
    /// The lists, at any depth, whose order means nothing.
    pub sets: &'static [&'static str],
}

/// The kinds that are treated alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Of the operator, which deploys something for the one object named `default`.
    Component,
    /// Of the operator, which reads the one named after its Calico version.
    ImageSet,
    /// An enforced Calico policy.
    Policy,
    /// A Calico policy that is only previewed.
    StagedPolicy,
    /// A Kubernetes NetworkPolicy that Calico only previews.
    StagedKubernetesPolicy,
    /// Labelled address ranges.
    NetworkSet,
    /// Settings that Calico's components also write to. The object named `default` holds for the whole cluster.
    Configuration,
    /// Any other kind of projectcalico.org.
    Other,
}

/// Whether the objects of a kind live in a namespace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// They have no namespace.
    Cluster,
    /// Each has a namespace.
    Namespaced,
}

/// The top-level key of an inventory that renders a kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SectionKey {
    /// The section describes one resource.
    Single(&'static str),
    /// The section maps names to entries.
    Named(&'static str),
    /// The kind is written under `manifests`, or as its enforced twin with `staged: true`.
    NoSection,
}

/// The order of writes. The objects of one stage are written together, once all earlier stages are.
///
/// Nothing is atomic across objects, so each stage must leave a cluster that works. Deletions go in reverse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ApplyStage {
    /// Namespaces and CRDs.
    Foundations,
    /// Secrets, ConfigMaps, service accounts and roles.
    Accounts,
    /// Role bindings.
    Bindings,
    /// An ImageSet before an upgrade: a new operator turns Degraded until the one of its version is there.
    NextImageSet,
    /// The operator's Deployment.
    Operator,
    /// An ImageSet whose CRD comes with the operator.
    ImageSet,
    /// IPReservations, before any pool can hand their addresses out.
    Reservations,
    /// IPPools beside an Installation that lists none. It gets a default pool unless the cluster has some already.
    OnlyPools,
    /// The Installation, and the components that need nothing else.
    Installation,
    /// Whisker, which needs Goldmane.
    Whisker,
    /// IPPools beside those that the Installation lists.
    Pools,
    /// The labels and settings of Nodes, before the peers that select them.
    NodeSettings,
    /// BGPFilters, before the peers that name them.
    Filters,
    /// BGPPeers, before the BGPConfiguration, which may turn the mesh off.
    Peers,
    /// Nodes that reflect routes. One leaves the mesh when it gets its cluster ID, so its peers must be there.
    Reflectors,
    /// Whatever has no stage of its own.
    Configuration,
    /// The plain manifest's pods, which make a pool of their own if they find none.
    Nodes,
    /// Policies that allow DNS, and shut nothing.
    DnsPolicies,
    /// Other policies that shut nothing, and staged ones.
    AllowingPolicies,
    /// Policies that allow something, yet shut a direction or end in a Deny for everything.
    ClosingPolicies,
    /// Closing policies that select every pod.
    BroadClosingPolicies,
    /// Policies that allow nothing.
    DenyingPolicies,
    /// HostEndpoints, and the KubeControllersConfiguration that may have them made. One without a matching policy drops
    /// everything but the failsafe ports.
    HostEndpoints,
}
