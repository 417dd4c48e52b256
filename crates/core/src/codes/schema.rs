//! What kube-apiserver refuses from the kind, the metadata and the schema alone.

use super::rule::{CRD_ERROR, Rule, rules};
use super::upstream;

rules!(
    pub const UNKNOWN_KIND: Rule = Rule {
        code: "unknown-kind",
        summary: "The release has no such kind, or not under that `apiVersion`.",
        explanation: "The API server would answer that it has no such resource. Check `kind` and `apiVersion`, and \
                      that your Calico release has the kind. Kinds that only Calico's own components write, such as \
                      IPAMBlock, and those of Calico Enterprise are not checked.",
        fires: "version: \"3.29\"\ngoldmane: {}\n",
        passes: "version: \"3.30\"\ngoldmane: {}\n",
        check: &[upstream::CUSTOM_RESOURCES],
        ..CRD_ERROR
    };

    pub const UNKNOWN_FIELD: Rule = Rule {
        code: "unknown-field",
        summary: "A field is not in the release's schema.",
        explanation: "Under strict validation, kubectl's default, the API server refuses the object. Otherwise it \
                      drops the field, which can widen a policy. Check the field's spelling and indentation, and that \
                      your Calico release has it. For a release newer than calicogen knows, this is a warning.",
        fires: "version: \"3.30\"\ninstallation:\n  cni: {bin_dir: /opt/cni/bin}\n",
        passes: "version: \"3.31\"\ninstallation:\n  cni: {bin_dir: /opt/cni/bin}\n",
        check: &[upstream::PRUNING],
        ..CRD_ERROR
    };

    pub const MISSING_FIELD: Rule = Rule {
        code: "missing-field",
        summary: "A required field is absent or null.",
        explanation: "The API server refuses the object. In a list of rules, a stray `-` often splits one rule in two \
                      and leaves the second without its `action`.",
        fires: "ip_pools:\n  pods: {nat_outgoing: true}\n",
        passes: "ip_pools:\n  pods: {cidr: 10.48.0.0/16, nat_outgoing: true}\n",
        check: &[upstream::CUSTOM_RESOURCES],
        ..CRD_ERROR
    };

    pub const WRONG_TYPE: Rule = Rule {
        code: "wrong-type",
        summary: "A value has the wrong type for its field.",
        explanation: "The API server does not convert types: `\"10\"` is not a number, and `true` is not a string. In \
                      an inventory file, calicogen gives an unquoted value the type of its field. In a manifest, in \
                      Hiera and in Ansible variables the YAML parser decides the type, so quote a string that looks \
                      like a number or a boolean.",
        fires: "tiers:\n  security: {order: \"200\"}\n",
        passes: "tiers:\n  security: {order: 200}\n",
        check: &[upstream::CUSTOM_RESOURCES],
        ..CRD_ERROR
    };

    pub const UNKNOWN_VALUE: Rule = Rule {
        code: "unknown-value",
        summary: "A value is not among those that its field takes.",
        explanation: "The API server refuses the object. Letter case matters.",
        fires: "installation:\n  calico_network: {bgp: enabled}\n",
        passes: "installation:\n  calico_network: {bgp: Enabled}\n",
        check: &[upstream::CUSTOM_RESOURCES],
        ..CRD_ERROR
    };

    pub const OUT_OF_RANGE: Rule = Rule {
        code: "out-of-range",
        summary: "A number, or the length of a text or list, is outside the schema's bounds.",
        explanation: "The API server refuses the object. A list that is too long, such as the ports of one rule, can \
                      usually be spread over several rules.",
        fires: "bgp_configurations:\n  default: {listen_port: 0}\n",
        passes: "bgp_configurations:\n  default: {listen_port: 179}\n",
        check: &[upstream::CUSTOM_RESOURCES],
        ..CRD_ERROR
    };

    pub const MALFORMED_VALUE: Rule = Rule {
        code: "malformed-value",
        summary: "A text does not fit its field's pattern or format.",
        explanation: "The API server refuses the object. Most of Felix's durations take no fraction: write whole \
                      seconds, or milliseconds below one second.",
        fires: "felix_configurations:\n  default: {route_refresh_interval: 1.5s}\n",
        passes: "felix_configurations:\n  default: {route_refresh_interval: 2s}\n",
        check: &[upstream::CUSTOM_RESOURCES],
        ..CRD_ERROR
    };

    pub const DUPLICATE_ITEM: Rule = Rule {
        code: "duplicate-item",
        summary: "An entry appears twice in a list whose entries must be unique.",
        explanation: "The API server refuses the object, so remove one of the two. Entries count as equal only if \
                      their text is exactly the same.",
        fires: "global_network_sets:\n  office: {nets: [192.0.2.0/24, 192.0.2.0/24]}\n",
        passes: "global_network_sets:\n  office: {nets: [192.0.2.0/24, 198.51.100.0/24]}\n",
        check: &[upstream::LIST_TYPES],
        ..CRD_ERROR
    };

    pub const INVALID_NAME: Rule = Rule {
        code: "invalid-name",
        summary: "A name or a namespace is not one that Kubernetes takes.",
        explanation: "A name is at most 253 lower-case letters, digits, `-` and `.`. A namespace is at most 63 and has \
                      no dot. Each starts and ends with a letter or a digit.",
        fires: "global_network_sets:\n  Head_Office: {nets: [192.0.2.0/24]}\n",
        passes: "global_network_sets:\n  head-office: {nets: [192.0.2.0/24]}\n",
        check: &[upstream::OBJECT_META],
        ..CRD_ERROR
    };

    pub const INVALID_LABEL: Rule = Rule {
        code: "invalid-label",
        summary: "A label's key or value is not one that Kubernetes takes.",
        explanation: "A value is at most 63 letters, digits, `-`, `_` and `.`, and starts and ends with a letter or a \
                      digit. A key is the same, with an optional domain and `/` before it.",
        fires: "global_network_sets:\n  office: {labels: {team: net ops}, nets: [192.0.2.0/24]}\n",
        passes: "global_network_sets:\n  office: {labels: {team: net-ops}, nets: [192.0.2.0/24]}\n",
        check: &[upstream::OBJECT_META],
        ..CRD_ERROR
    };

    pub const INVALID_ANNOTATION: Rule = Rule {
        code: "invalid-annotation",
        summary: "An annotation's key is not one that Kubernetes takes, or the annotations are too large.",
        explanation: "A key follows the rules for a label's key, in any letter case. All annotations of an object \
                      together hold at most 256 KiB.",
        fires: "global_network_sets:\n  office: {annotations: {owner/team/name: net}, nets: [192.0.2.0/24]}\n",
        passes: "global_network_sets:\n  office: {annotations: {example.com/owner: net}, nets: [192.0.2.0/24]}\n",
        check: &[upstream::OBJECT_META],
        ..CRD_ERROR
    };
);
