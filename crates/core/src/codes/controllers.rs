//! The settings of calico-kube-controllers and of IPAM, and the annotations that ask IPAM for addresses.

use super::examples::manifest;
use super::rule::{CALICO_ERROR, LINT, Rule, rules};
use super::upstream;

/// An example: a pool `batch`, and a Namespace with this annotation.
macro_rules! annotated {
    ($annotation:literal) => {
        concat!(
            "ip_pools:\n  batch: {cidr: 10.53.0.0/16, nat_outgoing: true}\n---\napiVersion: v1\nkind: Namespace\n",
            "metadata:\n  name: jobs\n  annotations:\n    ",
            $annotation,
            "\n"
        )
    };
}

rules!(
    pub const ONLY_DEFAULT_NAME: Rule = Rule {
        code: "only-default-name",
        summary: "A KubeControllersConfiguration or IPAMConfiguration is not named `default`.",
        explanation: "A cluster has one of each. calicoctl and Calico's API server refuse any other name.",
        fires: manifest!("IPAMConfiguration", "main", "strictAffinity: true"),
        passes: manifest!("IPAMConfiguration", "default", "strictAffinity: true"),
        check: &[upstream::CONTROLLERS_CLIENT, upstream::IPAM_CLIENT],
        ..CALICO_ERROR
    };

    pub const INVALID_HOST_ENDPOINT_TEMPLATE: Rule = Rule {
        code: "invalid-host-endpoint-template",
        summary: "A template for automatic host endpoints has no unique `generateName`, or selects no interfaces.",
        explanation: "Give each template a `generateName` that no other has, since the host endpoints are named after \
                      it. Select its interfaces with `interfaceCIDRs` or `interfacePattern`.",
        fires: "kube_controllers:\n  controllers:\n    node:\n      hostEndpoint:\n        \
                templates: [{generateName: storage}]\n",
        passes: "kube_controllers:\n  controllers:\n    node:\n      hostEndpoint:\n        \
                 templates: [{generateName: storage, interfaceCIDRs: [192.0.2.0/24]}]\n",
        check: &[upstream::CONTROLLERS_CLIENT],
        ..CALICO_ERROR
    };

    pub const IPAM_NEEDS_STRICT_AFFINITY: Rule = Rule {
        code: "ipam-needs-strict-affinity",
        summary: "An IPAMConfiguration limits the blocks of a node without `strictAffinity`.",
        explanation: "`maxBlocksPerHost` and `autoAllocateBlocks: false` are meant for nodes that use only their own \
                      address blocks. `calicoctl ipam configure` refuses either without `strictAffinity`, but a \
                      manifest is stored unchecked. Set `strictAffinity: true`, or remove the limit.",
        fires: "ipam: {max_blocks_per_host: 4}\n",
        passes: "ipam: {max_blocks_per_host: 4, strict_affinity: true}\n",
        check: &[upstream::IPAM],
        ..LINT
    };

    pub const INVALID_IPAM_ANNOTATION: Rule = Rule {
        code: "invalid-ipam-annotation",
        summary: "An annotation that asks for IP pools or addresses is malformed, or is in a place where Calico does \
                  not read it.",
        explanation: "The value must be a JSON list of strings, such as `[\"batch\"]`. Otherwise pods stay in \
                      ContainerCreating, and a Service gets no address. Calico ignores a misspelt key. It also ignores \
                      the annotation on a Deployment itself, so put it on the pod template.",
        fires: annotated!("cni.projectcalico.org/ipv4pools: '[batch]'"),
        passes: annotated!("cni.projectcalico.org/ipv4pools: '[\"batch\"]'"),
        check: &[upstream::CNI_PLUGIN, upstream::LOAD_BALANCER_CONTROLLER],
        ..LINT
    };

    pub const ANNOTATED_POOL_UNUSABLE: Rule = Rule {
        code: "annotated-pool-unusable",
        summary: "An annotation asks for a pool or an address that the input's pools cannot give.",
        explanation: "Refer to a pool by its name or by its exact CIDR. The pool must be enabled, have the \
                      annotation's IP family, and list the right use in `allowedUses`: `Workload` for pods, \
                      `LoadBalancer` for Services. calicogen checks this only if the input has pools.",
        fires: annotated!("cni.projectcalico.org/ipv4pools: '[\"bacth\"]'"),
        passes: annotated!("cni.projectcalico.org/ipv4pools: '[\"10.53.0.0/16\"]'"),
        check: &[upstream::CNI_PLUGIN, upstream::IPAM],
        ..LINT
    };
);
