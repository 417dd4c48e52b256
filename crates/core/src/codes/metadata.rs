//! The names, labels and annotations of Calico's resources.

use super::examples::{ingress, manifest};
use super::release::{Release, Releases};
use super::rule::{CALICO_ERROR, LINT, Layer, Rule, Severity, rules};
use super::upstream;

rules!(
    pub const INVALID_CALICO_NAME: Rule = Rule {
        code: "invalid-calico-name",
        summary: "A policy's name has more than one dot, or a tier's name has a dot or is too long.",
        explanation: "Calico reads a dot in a policy's name as the end of a tier's name. So a policy's name has at \
                      most one, and a tier's name has none and at most 63 characters. Use dashes instead. Up to 3.31 \
                      the name of a StagedNetworkPolicy may not begin with `knp.default.` either.",
        fires: manifest!("GlobalNetworkPolicy", "allow.example.com", "selector: has(edge)"),
        passes: manifest!("GlobalNetworkPolicy", "allow-example-com", "selector: has(edge)"),
        ..CALICO_ERROR
    };

    pub const NAME_WITHOUT_TIER: Rule = Rule {
        code: "name-without-tier",
        releases: Releases::until(Release::V3_31),
        summary: "A policy's name does not begin with the name of its tier.",
        explanation: "Up to 3.31 a policy must be named `TIER.NAME`. Only in the default tier may the prefix be left \
                      out. From 3.32 on, no prefix is needed.",
        fires: manifest!("GlobalNetworkPolicy", "edge", "tier: security", "selector: has(edge)"),
        passes: manifest!("GlobalNetworkPolicy", "security.edge", "tier: security", "selector: has(edge)"),
        check: &[upstream::POLICY_NAMES],
        ..CALICO_ERROR
    };

    pub const RESERVED_LABEL: Rule = Rule {
        code: "reserved-label",
        summary: "A network set has the label `projectcalico.org/namespace`.",
        explanation: "Calico sets this label itself, and rules rely on it to keep to one namespace. A set that chose \
                      its own value could pose as part of another namespace. Remove the label.",
        fires: "apiVersion: projectcalico.org/v3\nkind: GlobalNetworkSet\nmetadata:\n  name: office\n  \
                labels: {projectcalico.org/namespace: shop}\nspec:\n  nets: [192.0.2.0/24]\n",
        passes: "apiVersion: projectcalico.org/v3\nkind: GlobalNetworkSet\nmetadata:\n  name: office\n  \
                 labels: {team: shop}\nspec:\n  nets: [192.0.2.0/24]\n",
        ..CALICO_ERROR
    };

    pub const INVALID_RULE_ANNOTATION: Rule = Rule {
        code: "invalid-rule-annotation",
        summary: "A policy rule's `metadata.annotations` has an invalid key, or is too large.",
        explanation: "A key is a name of up to 63 letters, digits, `-`, `_` and `.`, with an optional DNS name and a \
                      slash before it. Keys and values together have at most 256 KiB.",
        fires: ingress!("action: Allow", "metadata: {annotations: {asked by: billing}}"),
        passes: ingress!("action: Allow", "metadata: {annotations: {asked-by: billing}}"),
        ..CALICO_ERROR
    };

    pub const CONFIG_NEVER_READ: Rule = Rule {
        code: "config-never-read",
        summary: "A BGPConfiguration or FelixConfiguration has a name under which Calico does not look for one.",
        explanation: "Calico reads the one named `default` for the cluster and the one named `node.NODE` for a node. \
                      Any other is stored and has no effect, except a FelixConfiguration with a `nodeSelector` from \
                      3.32 on.",
        fires: manifest!("BGPConfiguration", "main", "logSeverityScreen: Debug"),
        passes: manifest!("BGPConfiguration", "default", "logSeverityScreen: Debug"),
        ..LINT
    };

    pub const INTERNAL_API_GROUP: Rule = Rule {
        code: "internal-api-group",
        summary: "A manifest is written for `crd.projectcalico.org/v1`, Calico's storage.",
        explanation: "An object in this API group is stored without Calico's defaults and validation. So a policy \
                      without `types`, or up to 3.31 one without its tier in its name, does not behave as documented. \
                      Write `apiVersion: projectcalico.org/v3`. If the cluster does not serve that group, apply the \
                      object with `calicogen apply` or calicoctl.",
        fires: "apiVersion: crd.projectcalico.org/v1\nkind: Tier\nmetadata:\n  name: security\nspec:\n  order: 200\n",
        passes: manifest!("Tier", "security", "order: 200"),
        ..LINT
    };

    pub const DUPLICATE_RESOURCE: Rule = Rule {
        code: "duplicate-resource",
        summary: "Two documents describe the same object.",
        explanation: "They have the same kind, namespace and name, so `kubectl create` refuses the second, and \
                      `kubectl apply` lets it replace the first. Remove or rename one. If the files are for different \
                      clusters, check each cluster's files by themselves, with `calicogen validate --each`. \
                      `projectcalico.org/v3` and `crd.projectcalico.org/v1` hold the same objects, and up to 3.31 the \
                      policies `x` and `default.x` are the same policy. An exact copy is only a warning, and so is a \
                      manifest without a namespace that may yet be applied to another one.",
        fires: "tiers:\n  platform: {order: 100}\n---\napiVersion: projectcalico.org/v3\nkind: Tier\n\
                metadata: {name: platform}\nspec: {order: 200}\n",
        passes: "tiers:\n  platform: {order: 100}\n---\napiVersion: projectcalico.org/v3\nkind: Tier\n\
                 metadata: {name: security}\nspec: {order: 200}\n",
        ..Rule::base(Layer::Input, Severity::Error)
    };
);
