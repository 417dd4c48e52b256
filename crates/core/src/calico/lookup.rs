//! Finds the resources that several checks and models compare.

use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::calico::{Pool, PoolSource};

/// The pools of the Installation in force, then the IPPools, without those whose range does not parse.
pub(crate) fn pools(project: &Project) -> Vec<Pool<'_>> {
    let mut pools = Installation::in_force(project).map(|installation| installation.pools()).unwrap_or_default();
    let has_listed_pools = !pools.is_empty();
    let ip_pools =
        project.of_kind(Kind::IPPool).filter(|document| !(has_listed_pools && is_made_by_operator(document)));
    pools.extend(ip_pools.map(Pool::of_ip_pool));
    pools.retain(|pool| pool.cidr.is_some());
    pools
}

/// Splits what [`pools`] gives into the Installation's pools and the IPPools.
pub(crate) fn split_by_source<'p, 'a>(pools: &'p [Pool<'a>]) -> (&'p [Pool<'a>], &'p [Pool<'a>]) {
    pools.split_at(pools.partition_point(|pool| pool.source != PoolSource::IpPool))
}

/// The IPPools that someone other than the operator made.
pub(crate) fn own_pools(project: &Project) -> impl Iterator<Item = Pool<'_>> {
    project.of_kind(Kind::IPPool).filter(|document| !is_made_by_operator(document)).map(Pool::of_ip_pool)
}

/// Whether the operator made this object. In a cluster's dump such an IPPool repeats a pool of the Installation.
pub(crate) fn is_made_by_operator(document: &Document) -> bool {
    document.metadata().get("labels").get("app.kubernetes.io/managed-by").is("tigera-operator")
}

/// The FelixConfiguration or BGPConfiguration that holds for the whole cluster.
pub(crate) fn cluster_wide(project: &Project, kind: Kind) -> Option<&Document> {
    project.of_kind(kind).find(|document| document.name() == "default")
}

/// A field of the FelixConfiguration that holds for the whole cluster, if the input has that.
pub(crate) fn felix_setting<'a>(project: &'a Project, key: &'a str) -> Option<Field<'a>> {
    cluster_wide(project, Kind::FelixConfiguration).map(|felix| felix.spec().get(key))
}

/// Calico's own policies, enforced or staged.
pub(crate) fn policies(project: &Project) -> impl Iterator<Item = &Document> {
    project.documents.iter().filter(|document| document.calico_kind().is_some_and(Kind::is_policy))
}
