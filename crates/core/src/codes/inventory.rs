//! Keys of an inventory that do not render as they were meant.

use super::rule::{INPUT_ERROR, INPUT_WARNING, LINT, Rule, rules};

rules!(
    pub const NO_INPUT: Rule = Rule {
        code: "no-input",
        summary: "The input holds no inventory and no manifest.",
        explanation: "An empty input usually means that the command before the pipe failed, or that the folder is the \
                      wrong one. Passing it would hide that.",
        fires: "# nothing yet\n",
        passes: "api_server: true\n",
        ..INPUT_ERROR
    };

    pub const AMBIGUOUS_FILE: Rule = Rule {
        code: "ambiguous-file",
        summary: "A file in a folder has only `name` or `namespace`, and reading it would change the result.",
        explanation: "Many tools have such files, so it is not read, and the guard `unread-input` stops every write. \
                      If it is an inventory, add the line `# calicogen` to it, call it `settings.yml`, or name it as \
                      an input. If it is not, move it out of the folder.",
        ..INPUT_WARNING
    };

    pub const EMPTY_MATCH: Rule = Rule {
        code: "empty-match",
        summary: "A selector, `source`, `destination`, `nets` or `ports` is written and left empty.",
        explanation: "To Calico an empty condition is no condition, so an Allow rule whose list of addresses came out \
                      empty allows every address. Leave the key out, or write `all()`, where that is meant.",
        fires: "network_policies:\n  api:\n    selector: {app: api}\n    ingress:\n      - action: Allow\n        \
                source: {nets: []}\n",
        passes: "network_policies:\n  api:\n    selector: {app: api}\n    ingress:\n      - action: Allow\n        \
                 source: {nets: [192.0.2.0/24]}\n",
        ..INPUT_ERROR
    };

    pub const EMPTY_ENTRY: Rule = Rule {
        code: "empty-entry",
        summary: "An entry has a name and no body.",
        explanation: "This is usually a slip in the indentation, and a policy without settings denies all ingress in \
                      its namespace. Write `{}` where that is meant, or `false` to leave the entry out.",
        fires: "network_policies:\n  default-deny:\n",
        passes: "network_policies:\n  default-deny: {}\n",
        ..INPUT_ERROR
    };

    pub const AMBIGUOUS_NUMBER: Rule = Rule {
        code: "ambiguous-number",
        summary: "A number has a leading zero.",
        explanation: "kubectl, Puppet and Ansible read it in base 8, and most people and YAML 1.2 in base 10.",
        fires: "tiers:\n  security: {order: 0200}\n",
        passes: "tiers:\n  security: {order: 200}\n",
        ..INPUT_ERROR
    };

    pub const PORTS_PROTOCOL_CLASH: Rule = Rule {
        code: "ports-protocol-clash",
        summary: "A rule's `ports` name protocols that contradict its `notProtocol` or its `destination.ports`.",
        explanation: "`ports` replaces the rule with one copy for each protocol that it names. With `53/UDP` alone, a \
                      `destination.ports` of 80 would open UDP port 80 and leave TCP port 80 closed.",
        fires: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                destination: {ports: [80]}\n        ports: [53/UDP]\n",
        passes: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                 ports: [80, 53/UDP]\n",
        ..INPUT_ERROR
    };

    pub const FIELD_SET_TWICE: Rule = Rule {
        code: "field-set-twice",
        summary: "A field is set both by its flat key and under `spec`.",
        explanation: "The flat key replaces the whole field: maps are not merged and lists are not joined.",
        fires: "installation:\n  control_plane_replicas: 3\n  spec: {controlPlaneReplicas: 2}\n",
        passes: "installation:\n  control_plane_replicas: 3\n  spec: {typhaMetricsPort: 9093}\n",
        ..INPUT_WARNING
    };

    pub const UNNAMED_IMAGESET: Rule = Rule {
        code: "unnamed-imageset",
        summary: "An `imageset` has no `name`.",
        explanation: "It is named `default`. The operator only reads the ImageSet that is named after its release, so \
                      it deploys images by tag and not by these digests.",
        fires: "imageset: {}\n",
        passes: "imageset:\n  name: calico-v3.33.0\n  images:\n    \
                 - {image: calico/calico, digest: \"sha256:ab\"}\n    \
                 - {image: calico/node, digest: \"sha256:cd\"}\n    \
                 - {image: calico/third-party-cni-plugins, digest: \"sha256:ef\"}\n",
        ..INPUT_WARNING
    };

    pub const NEWER_RELEASE: Rule = Rule {
        code: "newer-release",
        summary: "The Calico version is newer than any that this calicogen knows.",
        explanation: "It is checked as the newest known release, and unknown fields are warnings, so that upgrading \
                      Calico does not fail every catalog. Upgrade calicogen, or check against the new CRDs with \
                      `validate --crds`.",
        fires: "version: \"3.99\"\napi_server: true\n",
        passes: "version: \"3.33\"\napi_server: true\n",
        ..INPUT_WARNING
    };

    pub const OLDER_RELEASE: Rule = Rule {
        code: "older-release",
        summary: "The Calico version is older than any that this calicogen supports.",
        explanation: "It is checked as the oldest supported release. Most checks hold for it too, but a field that came \
                      later passes. `install` and `images` refuse such a version.",
        fires: "version: \"3.26\"\napi_server: true\n",
        passes: "version: \"3.29\"\napi_server: true\n",
        ..INPUT_WARNING
    };

    pub const IMPLIED_INSTALLATION: Rule = Rule {
        code: "implied-installation",
        summary: "An inventory in Kapitan's form has no `installation`, and so renders an empty one.",
        explanation: "The kadet generator always renders an Installation, and `default` is the name of the cluster's \
                      real one. calicogen's `diff` and `apply` skip it; other tools do not.",
        fires: "parameters:\n  generators:\n    calico:\n      api_server: true\n",
        passes: "parameters:\n  generators:\n    calico:\n      installation: false\n      api_server: true\n",
        ..LINT
    };

    pub const NULL_SECTION: Rule = Rule {
        code: "null-section",
        summary: "A section such as `api_server` is written without a value.",
        explanation: "It looks like a request for the component and renders nothing.",
        fires: "installation: true\napi_server:\n",
        passes: "installation: true\napi_server: true\n",
        ..LINT
    };

    pub const PORTS_COPIED: Rule = Rule {
        code: "ports-copied-to-each-protocol",
        summary: "A rule has `destination.ports`, and `ports` that name several protocols.",
        explanation: "Each protocol's copy of the rule keeps `destination.ports`, so those ports are opened for all of \
                      the protocols.",
        fires: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                destination: {ports: [80]}\n        ports: [53/UDP, 53/TCP]\n",
        passes: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                 ports: [80, 53/UDP, 53/TCP]\n",
        ..LINT
    };
);
