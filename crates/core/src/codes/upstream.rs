//! The source files whose checks the rules mirror. For a new release, read what changed in each.

use std::fmt;

/// A source file of Calico, its operator or Kubernetes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct UpstreamFile {
    /// The repository on GitHub, as `owner/name`.
    pub repository: &'static str,
    /// The path in it.
    pub path: &'static str,
}

impl fmt::Display for UpstreamFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` in {}", self.path, self.repository)
    }
}

const fn calico(path: &'static str) -> UpstreamFile {
    UpstreamFile { repository: "projectcalico/calico", path }
}

pub(super) const VALIDATOR: UpstreamFile = calico("libcalico-go/lib/validator/v3/validator.go");
pub(super) const SELECTOR_PARSER: UpstreamFile = calico("libcalico-go/lib/selector/parser/parser.go");
pub(super) const POLICY_NAMES: UpstreamFile = calico("libcalico-go/lib/names/policy.go");
pub(super) const POOL_CLIENT: UpstreamFile = calico("libcalico-go/lib/clientv3/ippool.go");
pub(super) const BGP_CONFIGURATION_CLIENT: UpstreamFile = calico("libcalico-go/lib/clientv3/bgpconfig.go");
pub(super) const CONTROLLERS_CLIENT: UpstreamFile = calico("libcalico-go/lib/clientv3/kubecontrollersconfig.go");
pub(super) const IPAM_CLIENT: UpstreamFile = calico("libcalico-go/lib/clientv3/ipamconfig.go");
pub(super) const IPAM: UpstreamFile = calico("libcalico-go/lib/ipam/ipam.go");
pub(super) const CNI_PLUGIN: UpstreamFile = calico("cni-plugin/pkg/k8s/k8s.go");
pub(super) const LOAD_BALANCER_CONTROLLER: UpstreamFile =
    calico("kube-controllers/pkg/controllers/loadbalancer/loadbalancer_controller.go");
pub(super) const CONFD_PEERS: UpstreamFile = calico("confd/pkg/backends/calico/client.go");
pub(super) const CONFD_SESSIONS: UpstreamFile = calico("confd/pkg/backends/calico/bgp_processor.go");
pub(super) const PORT: UpstreamFile = calico("api/pkg/lib/numorstring/port.go");
pub(super) const FELIX_PARAMETERS: UpstreamFile = calico("felix/config/param_types.go");
pub(super) const NODE_STARTUP: UpstreamFile = calico("node/pkg/lifecycle/startup/startup.go");
pub(super) const CNI_INSTALLER: UpstreamFile = calico("cni-plugin/pkg/install/install.go");
pub(super) const CNI_CONFIGURATION: UpstreamFile = calico("cni-plugin/pkg/types/types.go");
pub(super) const CHART_RESOURCES: UpstreamFile = calico("charts/tigera-operator/templates/crs/custom-resources.yaml");
pub(super) const BGP_CONFIGURATION_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/bgpconfig.go");
pub(super) const BGP_FILTER_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/bgpfilter.go");
pub(super) const BGP_PEER_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/bgppeer.go");
pub(super) const FELIX_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/felixconfig.go");
pub(super) const GLOBAL_POLICY_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/globalnetworkpolicy.go");
pub(super) const HOST_ENDPOINT_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/hostendpoint.go");
pub(super) const POOL_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/ippool.go");
pub(super) const POLICY_RULE_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/policy_common.go");
pub(super) const TIER_CRD: UpstreamFile = calico("api/pkg/apis/projectcalico/v3/tier.go");

const fn operator(path: &'static str) -> UpstreamFile {
    UpstreamFile { repository: "tigera/operator", path }
}

pub(super) const INSTALLATION_CRD: UpstreamFile = operator("api/v1/installation_types.go");
pub(super) const DISRUPTION_BUDGET_CRD: UpstreamFile = operator("api/v1/poddisruptionbudget_types.go");
pub(super) const INSTALLATION_VALIDATION: UpstreamFile = operator("pkg/controller/installation/validation.go");
pub(super) const INSTALLATION_BPF: UpstreamFile = operator("pkg/controller/installation/bpf.go");
pub(super) const BPF_BOOTSTRAP: UpstreamFile = operator("pkg/controller/utils/bpf.go");
pub(super) const OPERATOR_LOOKUPS: UpstreamFile = operator("pkg/controller/utils/utils.go");
pub(super) const POOL_VALIDATION: UpstreamFile = operator("pkg/controller/ippool/validation.go");
pub(super) const POOL_DEFAULTS: UpstreamFile = operator("pkg/controller/ippool/defaults.go");
pub(super) const POOL_CONTROLLER: UpstreamFile = operator("pkg/controller/ippool/pool_controller.go");
pub(super) const IMAGE_SET: UpstreamFile = operator("pkg/controller/utils/imageset/imageset.go");
pub(super) const IMAGE_REFERENCES: UpstreamFile = operator("pkg/components/references.go");
pub(super) const OVERRIDES: UpstreamFile = operator("pkg/common/validation/overrides.go");
pub(super) const API_SERVER_OVERRIDES: UpstreamFile = operator("pkg/common/validation/apiserver/validation.go");
pub(super) const WHISKER_CONTROLLER: UpstreamFile = operator("pkg/controller/whisker/controller.go");

const fn kubernetes(path: &'static str) -> UpstreamFile {
    UpstreamFile { repository: "kubernetes/kubernetes", path }
}

pub(super) const CUSTOM_RESOURCES: UpstreamFile =
    kubernetes("staging/src/k8s.io/apiextensions-apiserver/pkg/registry/customresource/validator.go");
pub(super) const PRUNING: UpstreamFile =
    kubernetes("staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning/algorithm.go");
pub(super) const LIST_TYPES: UpstreamFile =
    kubernetes("staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype/validation.go");
pub(super) const OBJECT_META: UpstreamFile =
    kubernetes("staging/src/k8s.io/apimachinery/pkg/api/validation/objectmeta.go");
pub(super) const NETWORK_POLICY: UpstreamFile = kubernetes("pkg/apis/networking/validation/validation.go");
