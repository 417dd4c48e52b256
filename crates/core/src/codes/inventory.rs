//! Keys of an inventory that do not render as they were meant.

use super::rule::{INPUT_ERROR, INPUT_WARNING, LINT, Rule, rules};

rules!(
    pub const NO_INPUT: Rule = Rule {
        code: "no-input",
        summary: "The input holds no inventory and no manifest.",
        explanation: "Usually the command before the pipe failed, or the path is wrong. Hiera data and Ansible \
                      variables are not inventories by themselves: read them with `--hiera` or `--ansible-inventory`. \
                      If those find nothing, check the facts and `datadir`, or `--playbook-dir`.",
        fires: "# nothing yet\n",
        passes: "api_server: true\n",
        ..INPUT_ERROR
    };

    pub const AMBIGUOUS_FILE: Rule = Rule {
        code: "ambiguous-file",
        summary: "A file in a folder has only `name` or `namespace`, and reading it would change the result.",
        explanation: "Many other tools have such files, so calicogen does not read it, and the guard `unread-input` \
                      stops every write to a cluster. If it is an inventory, add the line `# calicogen` to it, rename \
                      it to `settings.yml`, or name it as an input. If it is not, move it out of the folder.",
        ..INPUT_WARNING
    };

    pub const EMPTY_MATCH: Rule = Rule {
        code: "empty-match",
        summary: "A selector, `source`, `destination`, `nets` or `ports` is written and left empty.",
        explanation: "Calico treats an empty condition as no condition, so an Allow rule with an empty list of \
                      addresses allows every address. Fill the value in. If you do mean everything, leave the key out, \
                      or write `all()` as the selector.",
        fires: "network_policies:\n  api:\n    selector: {app: api}\n    ingress:\n      - action: Allow\n        \
                source: {nets: []}\n",
        passes: "network_policies:\n  api:\n    selector: {app: api}\n    ingress:\n      - action: Allow\n        \
                 source: {nets: [192.0.2.0/24]}\n",
        ..INPUT_ERROR
    };

    pub const EMPTY_ENTRY: Rule = Rule {
        code: "empty-entry",
        summary: "An entry has a name and no body.",
        explanation: "Usually the entry's keys are not indented far enough. A policy without settings would deny all \
                      ingress in its namespace. Indent the keys below the name. Write `{}` if you want an entry \
                      without settings, or `false` to leave it out.",
        fires: "network_policies:\n  default-deny:\n",
        passes: "network_policies:\n  default-deny: {}\n",
        ..INPUT_ERROR
    };

    pub const AMBIGUOUS_NUMBER: Rule = Rule {
        code: "ambiguous-number",
        summary: "A number has a leading zero.",
        explanation: "kubectl, Puppet and Ansible read such a number as octal, so `0200` is 128, while YAML 1.2 reads \
                      it as 200. Write it without the leading zero.",
        fires: "tiers:\n  security: {order: 0200}\n",
        passes: "tiers:\n  security: {order: 200}\n",
        ..INPUT_ERROR
    };

    pub const PORTS_PROTOCOL_CLASH: Rule = Rule {
        code: "ports-protocol-clash",
        summary: "A rule's `ports` name protocols that contradict its `notProtocol` or its `destination.ports`.",
        explanation: "calicogen renders a rule with `ports` as one rule for each protocol that `ports` names. So with \
                      `ports: [53/UDP]`, a `destination.ports` of 80 would open UDP port 80 and leave TCP port 80 \
                      closed. Move those ports into `ports`, each with its protocol. Remove a `notProtocol` that \
                      excludes a protocol in `ports`, since that rule could never match.",
        fires: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                destination: {ports: [80]}\n        ports: [53/UDP]\n",
        passes: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                 ports: [80, 53/UDP]\n",
        ..INPUT_ERROR
    };

    pub const FIELD_SET_TWICE: Rule = Rule {
        code: "field-set-twice",
        summary: "A field is set twice: by a key directly in the entry, and under the entry's `spec`.",
        explanation: "The key in the entry, such as `control_plane_replicas`, replaces the whole field under `spec`, \
                      unless it is an empty value that calicogen leaves out. Maps are not merged and lists are not \
                      joined. Set the field in one place.",
        fires: "installation:\n  control_plane_replicas: 3\n  spec: {controlPlaneReplicas: 2}\n",
        passes: "installation:\n  control_plane_replicas: 3\n  spec: {typhaMetricsPort: 9093}\n",
        ..INPUT_WARNING
    };

    pub const UNNAMED_IMAGESET: Rule = Rule {
        code: "unnamed-imageset",
        summary: "An `imageset` has no `name`.",
        explanation: "Without a `name` the ImageSet is named `default`, so the operator ignores it and pulls the \
                      images by tag instead of by these digests. Name it after the Calico version, such as \
                      `calico-v3.33.0`.",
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
        explanation: "The input is checked against the newest release that calicogen knows. Unknown fields are only \
                      warnings, so that upgrading Calico does not fail every Puppet or Ansible run. Upgrade calicogen, \
                      or check against the new CRDs with `validate --crds`.",
        fires: "version: \"3.99\"\napi_server: true\n",
        passes: "version: \"3.33\"\napi_server: true\n",
        ..INPUT_WARNING
    };

    pub const OLDER_RELEASE: Rule = Rule {
        code: "older-release",
        summary: "The Calico version is older than any that this calicogen supports.",
        explanation: "The input is checked against the oldest supported release. Most checks still apply, but a field \
                      that your Calico does not have yet is not reported. `install` and `images` refuse such a \
                      version. Upgrade Calico to get exact checks.",
        fires: "version: \"3.26\"\napi_server: true\n",
        passes: "version: \"3.29\"\napi_server: true\n",
        ..INPUT_WARNING
    };

    pub const IMPLIED_INSTALLATION: Rule = Rule {
        code: "implied-installation",
        summary: "An inventory in Kapitan's form has no `installation`, and so renders an empty one.",
        explanation: "Like Kapitan's kadet generator, calicogen renders an empty Installation named `default` for such \
                      an inventory. `calicogen diff` and `apply` skip it, but with `kubectl apply` it would replace \
                      the cluster's real Installation. Write `installation: false` to leave it out.",
        fires: "parameters:\n  generators:\n    calico:\n      api_server: true\n",
        passes: "parameters:\n  generators:\n    calico:\n      installation: false\n      api_server: true\n",
        ..LINT
    };

    pub const NULL_SECTION: Rule = Rule {
        code: "null-section",
        summary: "A section such as `api_server` is written without a value.",
        explanation: "A key without a value is null in YAML, so nothing is rendered for it. Write `true` to render the \
                      component with its defaults, or `false` to leave it out.",
        fires: "installation: true\napi_server:\n",
        passes: "installation: true\napi_server: true\n",
        ..LINT
    };

    pub const PORTS_COPIED: Rule = Rule {
        code: "ports-copied-to-each-protocol",
        summary: "A rule has `destination.ports`, and `ports` that name several protocols.",
        explanation: "calicogen renders one rule for each protocol in `ports`, and each of them keeps \
                      `destination.ports`. So those ports match for all of the protocols. Move them into `ports`, each \
                      with the protocol that you mean.",
        fires: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                destination: {ports: [80]}\n        ports: [53/UDP, 53/TCP]\n",
        passes: "network_policies:\n  dns:\n    selector: {app: dns}\n    ingress:\n      - action: Allow\n        \
                 ports: [80, 53/UDP, 53/TCP]\n",
        ..LINT
    };
);
