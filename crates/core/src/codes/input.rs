//! Files that cannot be read as they are written.

use super::data::MISSING_FACT;
use super::rule::{INPUT_ERROR, Rule, rules};

/// Whether `checks:` and `--ignore` may change a code. They may not where the input was not read to its end.
pub fn is_adjustable(code: &str) -> bool {
    ![BAD_ENCODING.code, LIMIT_EXCEEDED.code, YAML_SYNTAX.code, INVALID_VALUE.code, MISSING_FACT.code].contains(&code)
}

rules!(
    pub const BAD_ENCODING: Rule = Rule {
        code: "bad-encoding",
        summary: "A file is neither UTF-8 nor UTF-16 with a byte order mark.",
        explanation: "The encoding of such a file can only be guessed, and a wrong guess changes names and labels. \
                      Save it as UTF-8.",
        ..INPUT_ERROR
    };

    pub const LIMIT_EXCEEDED: Rule = Rule {
        code: "limit-exceeded",
        summary: "An input is too large, too deeply nested, or grows too much through aliases.",
        explanation: "A file may have at most 1 GiB and 128 levels of nesting. The files of one run may hold at most \
                      10 million values, of which YAML aliases may add 1 million. Without these limits a small file \
                      could use up the memory of a Puppet Server. Split the input, and check each part in its own run.",
        ..INPUT_ERROR
    };

    pub const YAML_SYNTAX: Rule = Rule {
        code: "yaml-syntax",
        summary: "A file is not valid YAML or JSON.",
        explanation: "Nothing after the syntax error is read, so fix it and run again. Where the cause is a common \
                      one, such as a tab, a curly quote or a non-breaking space, the message names it.",
        fires: "global_network_sets:\n  everyone:\n    nets: [10.0.0.0/8\n",
        passes: "global_network_sets:\n  everyone:\n    nets: [10.0.0.0/8]\n",
        ..INPUT_ERROR
    };

    pub const DUPLICATE_KEY: Rule = Rule {
        code: "duplicate-key",
        summary: "A key appears twice in one map.",
        explanation: "Most YAML parsers silently keep only the last one. Remove or rename one of the two. Both \
                      spellings of one field, such as `bin_dir` and `binDir`, count as the same key. To use one name \
                      in two namespaces, key the entries `NAMESPACE/NAME`.",
        fires: "network_sets:\n  banks: {namespace: shop, nets: [192.0.2.0/24]}\n  \
                banks: {namespace: billing, nets: [192.0.2.0/24]}\n",
        passes: "network_sets:\n  shop/banks: {nets: [192.0.2.0/24]}\n  billing/banks: {nets: [192.0.2.0/24]}\n",
        ..INPUT_ERROR
    };

    pub const YAML_TAG: Rule = Rule {
        code: "yaml-tag",
        summary: "A value starts with `!`, which YAML reads as a tag.",
        explanation: "The word after the `!` is not part of the value, so the selector `!has(x)` becomes an empty one \
                      and matches everything. In a manifest this is a warning, because kubectl sends what is left. Put \
                      the value in quotes. A tag on a list or a map is always an error: `ports: !not [22]` would mean \
                      port 22.",
        fires: "ip_pools:\n  edge:\n    cidr: 10.48.0.0/16\n    node_selector: !has(edge)\n",
        passes: "ip_pools:\n  edge:\n    cidr: 10.48.0.0/16\n    node_selector: \"!has(edge)\"\n",
        ..INPUT_ERROR
    };

    pub const UNRENDERED_TEMPLATE: Rule = Rule {
        code: "unrendered-template",
        summary: "A file still holds a placeholder of Kapitan, Helm, Jinja, ERB or Hiera.",
        explanation: "calicogen does not fill in templates. Run the tool that does, and pipe its output in: for \
                      example `kapitan inventory -t TARGET | calicogen render -`. In an inventory file, `\\${` stands \
                      for a literal `${`, as it does for Kapitan.",
        fires: "network_sets:\n  banks:\n    namespace: ${namespace}\n    nets: [192.0.2.0/24]\n",
        passes: "network_sets:\n  banks:\n    namespace: billing\n    nets: [192.0.2.0/24]\n",
        ..INPUT_ERROR
    };

    pub const ENCRYPTED_VALUE: Rule = Rule {
        code: "encrypted-value",
        summary: "A value is still encrypted with eyaml, sops or Ansible Vault.",
        explanation: "calicogen decrypts nothing, so the ciphertext itself would become the password. Pass the \
                      inventory through Puppet or Ansible, or pipe the decrypted file in: `sops decrypt FILE | \
                      calicogen render -`.",
        fires: "manifests:\n  - apiVersion: v1\n    kind: Secret\n    \
                metadata: {name: bgp, namespace: calico-system}\n    stringData:\n      \
                router: ENC[PKCS7,MIIBeQYJKoZIhvcNAQcD]\n",
        passes: "manifests:\n  - apiVersion: v1\n    kind: Secret\n    \
                 metadata: {name: bgp, namespace: calico-system}\n    stringData:\n      router: correct-horse\n",
        ..INPUT_ERROR
    };

    pub const UNKNOWN_KEY: Rule = Rule {
        code: "unknown-key",
        summary: "An inventory, a bundle spec or a Nomad spec has a key that calicogen does not know in that place.",
        explanation: "Check the key's spelling and indentation. calicogen does not ignore unknown keys, because that \
                      could change the meaning: a policy whose `selector` is misspelt would cover every pod in its \
                      namespace.",
        fires: "network_sets:\n  banks:\n    net: [192.0.2.0/24]\n",
        passes: "network_sets:\n  banks:\n    nets: [192.0.2.0/24]\n",
        ..INPUT_ERROR
    };

    pub const INVALID_VALUE: Rule = Rule {
        code: "invalid-value",
        summary: "A key of an inventory or a spec has a value of the wrong type or form.",
        explanation: "calicogen does not guess what was meant. The message says what the key takes.",
        fires: "network_sets:\n  - banks:\n      nets: [192.0.2.0/24]\n",
        passes: "network_sets:\n  banks:\n    nets: [192.0.2.0/24]\n",
        ..INPUT_ERROR
    };
);
