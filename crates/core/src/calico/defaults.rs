//! The value that Calico assumes for a field that is absent. See libcalico-go/lib/clientv3 and the CRDs' defaults.

use serde_json::Value;

use super::tiers::{DEFAULT_ORDER, DEFAULT_TIER, TIER_LABEL, tier_of};
use crate::calico::kind::Kind;
use crate::calico::net::{Cidr, Family};
use crate::codes::{Release, Releases};

/// The `allowedUses` of a pool that lists none.
pub const DEFAULT_POOL_USES: [&str; 2] = ["Workload", "Tunnel"];
/// The `nodeSelector` of a pool that has none.
pub const DEFAULT_NODE_SELECTOR: &str = "all()";

/// The prefix length of the blocks of a pool that sets no `blockSize`.
pub const fn default_block_size(family: Family) -> i64 {
    match family {
        Family::V4 => 26,
        Family::V6 => 122,
    }
}

/// Who writes a default into the stored object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Writer {
    /// Calico's client library, which is in calicoctl and in the aggregated API server alike.
    Client,
    /// The CRD's schema, or nobody.
    Other,
}

/// The default of one field of `spec`.
pub(super) struct FieldDefault {
    kinds: &'static [&'static str],
    /// The keys from `spec` down to the field, with `/` between them.
    pub(super) path: &'static str,
    /// Gives the default for a `spec`.
    pub(super) value: fn(&Value) -> Value,
    releases: Releases,
    writer: Writer,
}

impl FieldDefault {
    const fn new(kinds: &'static [&'static str], path: &'static str, value: fn(&Value) -> Value) -> Self {
        Self { kinds, path, value, releases: Releases::ALL, writer: Writer::Other }
    }

    const fn since(self, release: Release) -> Self {
        Self { releases: Releases::since(release), ..self }
    }

    const fn written_by_client(self) -> Self {
        Self { writer: Writer::Client, ..self }
    }
}

const POOL: &[&str] = &["IPPool"];
const TIER: &[&str] = &["Tier"];
const FELIX: &[&str] = &["FelixConfiguration"];
const BGP: &[&str] = &["BGPConfiguration"];
const CONTROLLERS: &[&str] = &["KubeControllersConfiguration"];
const IPAM: &[&str] = &["IPAMConfiguration"];
const POLICIES: &[&str] = &["NetworkPolicy", "GlobalNetworkPolicy", "StagedNetworkPolicy", "StagedGlobalNetworkPolicy"];
const STAGED: &[&str] = &["StagedNetworkPolicy", "StagedGlobalNetworkPolicy", "StagedKubernetesNetworkPolicy"];

const DEFAULTS: &[FieldDefault] = &[
    FieldDefault::new(POOL, "blockSize", block_size).written_by_client(),
    FieldDefault::new(POOL, "allowedUses", |_| DEFAULT_POOL_USES.into()).written_by_client(),
    FieldDefault::new(POOL, "ipipMode", |_| "Never".into()).written_by_client(),
    FieldDefault::new(POOL, "vxlanMode", |_| "Never".into()).written_by_client(),
    FieldDefault::new(POOL, "nodeSelector", |_| DEFAULT_NODE_SELECTOR.into()).written_by_client(),
    FieldDefault::new(POOL, "assignmentMode", |_| "Automatic".into()).since(Release::V3_30).written_by_client(),
    FieldDefault::new(TIER, "order", |_| (DEFAULT_ORDER as i64).into()).written_by_client(),
    FieldDefault::new(TIER, "defaultAction", |_| "Deny".into()).written_by_client(),
    FieldDefault::new(POLICIES, "tier", |_| DEFAULT_TIER.into()),
    FieldDefault::new(STAGED, "stagedAction", |_| "Set".into()),
    FieldDefault::new(FELIX, "floatingIPs", |_| "Disabled".into()).written_by_client(),
    FieldDefault::new(FELIX, "bpfConnectTimeLoadBalancing", |_| "TCP".into()).written_by_client(),
    FieldDefault::new(FELIX, "bpfHostNetworkedNATWithoutCTLB", |_| "Enabled".into()).written_by_client(),
    FieldDefault::new(FELIX, "nftablesMode", |_| "Auto".into()).since(Release::V3_32),
    FieldDefault::new(FELIX, "nftablesFlowTableOffload", |_| "Disabled".into()).since(Release::V3_33),
    FieldDefault::new(BGP, "logSeverityScreen", |_| "Info".into()).since(Release::V3_32),
    FieldDefault::new(BGP, "serviceLoadBalancerAggregation", |_| "Enabled".into()).since(Release::V3_31),
    FieldDefault::new(CONTROLLERS, "prometheusMetricsPort", |_| 9094.into()),
    FieldDefault::new(CONTROLLERS, "healthChecks", |_| "Enabled".into()),
    FieldDefault::new(CONTROLLERS, "controllers/node/leakGracePeriod", |_| "15m".into()),
    FieldDefault::new(CONTROLLERS, "controllers/loadBalancer/assignIPs", |_| "AllServices".into()),
    FieldDefault::new(CONTROLLERS, "controllers/migration/policyNameMigrator", |_| "Enabled".into()),
    FieldDefault::new(CONTROLLERS, "controllers", |_| Value::Object(Default::default())).written_by_client(),
    FieldDefault::new(IPAM, "strictAffinity", |_| false.into()).written_by_client(),
    FieldDefault::new(IPAM, "autoAllocateBlocks", |_| true.into()).written_by_client(),
];

fn block_size(pool: &Value) -> Value {
    let is_v6 = pool["cidr"].as_str().is_some_and(|cidr| cidr.contains(':'));
    default_block_size(if is_v6 { Family::V6 } else { Family::V4 }).into()
}

pub(super) fn defaults_of(kind: &str, release: Release) -> impl Iterator<Item = &'static FieldDefault> {
    DEFAULTS.iter().filter(move |default| default.kinds.contains(&kind) && default.releases.contains(release))
}

/// Makes of an object of `projectcalico.org/v3` what the client library of `release` would store.
pub fn fill_client_defaults(object: &mut Value, release: Release) {
    let kind = object["kind"].as_str().unwrap_or_default().to_owned();
    if Kind::from_name(&kind).is_some_and(Kind::is_policy) {
        let tier = tier_of(object).to_owned();
        if tier != DEFAULT_TIER || release >= Release::V3_32 {
            object["metadata"]["labels"][TIER_LABEL] = tier.into();
        }
    }
    let Some(spec) = object.get_mut("spec").filter(|spec| spec.is_object()) else { return };
    for default in defaults_of(&kind, release).filter(|default| default.writer == Writer::Client) {
        let written = &spec[default.path];
        // Only a tier's order tells zero from absent.
        let is_zero = *written == "" || *written == Value::Array(Vec::new()) || (*written == 0 && kind != "Tier");
        if written.is_null() || is_zero {
            spec[default.path] = (default.value)(spec);
        }
    }
    if let Some(range) = spec["cidr"].as_str().and_then(|cidr| Cidr::parse(cidr).ok()) {
        spec["cidr"] = range.to_string().into();
    }
    derive_load_balancing(spec);
}

/// Felix's deprecated switch overrules the two fields that replaced it.
pub(super) fn derive_load_balancing(spec: &mut Value) {
    if let Some(is_enabled) = spec["bpfConnectTimeLoadBalancingEnabled"].as_bool() {
        spec["bpfConnectTimeLoadBalancing"] = if is_enabled { "Enabled" } else { "Disabled" }.into();
        spec["bpfHostNetworkedNATWithoutCTLB"] = "Disabled".into();
    }
}
