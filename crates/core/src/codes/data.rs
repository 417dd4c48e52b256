//! Hiera data and Ansible variables.

use super::rule::{INPUT_ERROR, INPUT_WARNING, Rule, rules};

rules!(
    pub const MISSING_FACT: Rule = Rule {
        code: "missing-fact",
        summary: "Hiera's hierarchy, or a value in its data, uses a fact that was not given.",
        explanation: "Without the fact, Hiera would skip a level or leave a gap in a value, and the result would not \
                      be what any real node gets. Give the fact with `--fact NAME=VALUE` or in `--facts FILE`. `--fact \
                      NAME=` says that the node has no such fact. Give the variables `environment` and \
                      `trusted.certname`, and those that site.pp sets, in the same way.",
        ..INPUT_ERROR
    };

    pub const UNKNOWN_PARAMETER: Rule = Rule {
        code: "unknown-parameter",
        summary: "A Hiera key or an Ansible variable looks like a misspelt parameter of the Puppet class or the \
                  Ansible role.",
        explanation: "Puppet and Ansible ignore such a key without a warning, so the parameter keeps its default. For \
                      example, with `calicogen::install::cdir` in place of `cidr`, the pool is 172.16.0.0/16. Correct \
                      the spelling, or remove the key.",
        ..INPUT_WARNING
    };

    pub const UNSET_REFERENCE: Rule = Rule {
        code: "unset-reference",
        summary: "A value in Hiera's data looks up a key that no level of the hierarchy has.",
        explanation: "Hiera replaces such a `lookup` or `alias` with an empty string. Correct the key's name, or \
                      define the key. If it is set in the global layer or in a module's data, Puppet finds it, but \
                      `--hiera` does not read those and so shows another value than the node gets.",
        ..INPUT_WARNING
    };
);
