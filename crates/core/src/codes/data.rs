//! Hiera data and Ansible variables.

use super::rule::{INPUT_ERROR, INPUT_WARNING, Rule, rules};

rules!(
    pub const MISSING_FACT: Rule = Rule {
        code: "missing-fact",
        summary: "The hierarchy or a value of Hiera names a fact that was not given.",
        explanation: "Without the fact, a level would be skipped or a value cut short, and the result would be that of \
                      no real node. Give it with `--fact NAME=VALUE` or in `--facts FILE`. `--fact NAME=` says that \
                      the node has no such fact. The variables `environment` and `trusted.certname`, and those that \
                      site.pp sets, are given in the same way.",
        ..INPUT_ERROR
    };

    pub const UNKNOWN_PARAMETER: Rule = Rule {
        code: "unknown-parameter",
        summary: "A Hiera key or an Ansible variable is nearly one that the class or the role takes.",
        explanation: "Puppet and Ansible pass over such a key in silence, and the default stays in force: with \
                      `calicogen::install::cdir`, the pool is 172.16.0.0/16.",
        ..INPUT_WARNING
    };

    pub const UNSET_REFERENCE: Rule = Rule {
        code: "unset-reference",
        summary: "A value of Hiera looks up a key that no level has.",
        explanation: "Hiera puts an empty text in the place of such a `lookup` or `alias`. If the key is set in the \
                      global layer or in a module's data, which `--hiera` does not read, the real value differs.",
        ..INPUT_WARNING
    };
);
