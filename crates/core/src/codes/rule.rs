//! A rule: the code, severity, releases, words and examples of one kind of finding.

use serde::Serialize;

use super::release::Releases;
use super::upstream::{self, UpstreamFile};

/// Whether a finding stops the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Legal, or dependent on what the input does not show.
    Warning,
    /// Something would refuse it.
    Error,
}

/// The first part of the system to object. Layers order as a manifest meets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Layer {
    /// calicogen's reader and renderer.
    Input,
    /// kube-apiserver on a create: schema, metadata and CEL rules.
    Crd,
    /// The Tigera operator, which would turn Degraded.
    Operator,
    /// Calico's own validator.
    Calico,
    /// Nobody, yet it is almost surely not what was meant.
    Lint,
}

/// One kind of finding. `explain` and the rule reference are generated from it.
#[derive(Debug)]
pub struct Rule {
    /// Names the fault, in lower case with dashes. Users store it in `checks:`, so it never changes.
    pub code: &'static str,
    /// The first to object, in the newest release that the rule holds for.
    pub layer: Layer,
    /// The severity of a finding, unless the check or the user says otherwise.
    pub severity: Severity,
    /// The releases that the rule holds for.
    pub releases: Releases,
    /// The fault in one sentence.
    pub summary: &'static str,
    /// What would happen and what to do, as Markdown.
    pub explanation: &'static str,
    /// An input that has the fault, checked under the newest of `releases` unless it names a `version`. It is empty
    /// only where no text can show the fault.
    pub fires: &'static str,
    /// Nearly the same input, without the fault.
    pub passes: &'static str,
    /// Where Calico, its operator or Kubernetes makes the check that the rule mirrors. calicogen's own rules have none.
    pub check: &'static [UpstreamFile],
}

impl Rule {
    /// What a rule starts from with `..`: it holds for every release, and has no words and mirrors nothing.
    pub const fn base(layer: Layer, severity: Severity) -> Self {
        Self {
            code: "",
            layer,
            severity,
            releases: Releases::ALL,
            summary: "",
            explanation: "",
            fires: "",
            passes: "",
            check: &[],
        }
    }
}

/// calicogen cannot use the input.
pub(super) const INPUT_ERROR: Rule = Rule::base(Layer::Input, Severity::Error);
/// calicogen can use the input, but perhaps not as it was meant.
pub(super) const INPUT_WARNING: Rule = Rule::base(Layer::Input, Severity::Warning);
/// kube-apiserver refuses the object.
pub(super) const CRD_ERROR: Rule = Rule::base(Layer::Crd, Severity::Error);
/// The operator turns Degraded.
pub(super) const DEGRADED: Rule =
    Rule { check: &[upstream::INSTALLATION_VALIDATION], ..Rule::base(Layer::Operator, Severity::Error) };
/// Calico's validator refuses the object.
pub(super) const CALICO_ERROR: Rule =
    Rule { check: &[upstream::VALIDATOR], ..Rule::base(Layer::Calico, Severity::Error) };
/// Nobody objects, yet it is almost surely not what was meant.
pub(super) const LINT: Rule = Rule::base(Layer::Lint, Severity::Warning);

/// Defines rules, and `RULES` as the list of them, so that none can be left out of it.
macro_rules! rules {
    ($(pub const $name:ident: Rule = $rule:expr;)+) => {
        $(pub const $name: Rule = $rule;)+

        /// The rules of this subject.
        pub const RULES: &[&Rule] = &[$(&$name),+];
    };
}

pub(super) use rules;
