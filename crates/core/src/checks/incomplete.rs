//! Checks objects of which only a part is known: one level of Hiera data, or an object with an unknown value.
//!
//! All checks run, and a finding is kept only if it would be the same whatever the missing parts are.

use std::collections::BTreeMap;

use super::engine;
use crate::calico::document::Document;
use crate::codes::{
    Layer, Release, Rule, Severity, Version, bgp, hosts, input, installation, installation_pools, inventory, metadata,
    policies, policy_lints, pools, schema, values,
};
use crate::inventory::data::Parts;
use crate::inventory::load::Overrides;
use crate::inventory::unknown;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::Node;
use crate::text::path::Step;
use crate::text::report::Report;

/// The rules that judge one written value by itself, except for those of [`ABOUT_AN_ITEM`].
const ABOUT_A_VALUE: [&[&Rule]; 4] = [
    input::RULES,
    schema::RULES,
    values::RULES,
    &[
        &inventory::EMPTY_MATCH,
        &metadata::RESERVED_LABEL,
        &metadata::INVALID_RULE_ANNOTATION,
        &pools::POOL_LINK_LOCAL,
        &pools::POOL_BLOCK_SIZE,
        &bgp::INVALID_PEER_ADDRESS,
        &hosts::INVALID_FELIX_SETTING,
        &hosts::NEGATIVE_MTU,
        &installation::NAME_NOT_DEFAULT,
        &installation::NUMBER_NOT_DECODABLE,
        &installation::INVALID_AUTODETECTION_CIDR,
        &installation_pools::INVALID_CIDR,
        &installation_pools::INVALID_SELECTOR,
        &installation_pools::HOST_BITS,
    ],
];

/// The rules that need all of one item of a list, such as a policy's rule or a pool. No layer adds to an item.
const ABOUT_AN_ITEM: [&[&Rule]; 2] = [
    policies::RULES,
    &[
        &inventory::PORTS_PROTOCOL_CLASH,
        &schema::MISSING_FIELD,
        &values::PORTS_WITHOUT_PROTOCOL,
        &values::PROTOCOL_HAS_NO_PORTS,
        &values::INCOMPLETE_ENTRY,
        &policy_lints::BLANK_MATCH,
        &policy_lints::RULE_NEVER_MATCHES,
        &bgp::FILTER_INCOMPLETE_MATCH,
        &bgp::FILTER_OPERATIONS_ON_REJECT,
        &installation_pools::REPEATED_POOL,
        &installation_pools::INVALID_BLOCK_SIZE,
        &installation_pools::SMALLER_THAN_BLOCK,
        &installation_pools::IPIP_FOR_IPV6,
        &installation_pools::NOT_AN_IP_POOL,
    ],
];

/// What the incomplete objects of some data show.
#[derive(Debug, Default)]
pub struct Incomplete {
    /// The findings that are kept.
    pub diagnostics: Vec<Diagnostic>,
    /// How many objects there are.
    pub resources: usize,
    /// The data's own `checks`, which the findings have not been through.
    pub checks: BTreeMap<String, Option<Severity>>,
}

impl Incomplete {
    /// Checks against `version`, else the data's. Without either, a finding is kept only if both the oldest and the
    /// newest release have it.
    pub fn check(parts: &Parts, version: Option<Version>, rules: &[&Rule]) -> Self {
        if let Some(version) = version.or(parts.version) {
            return Self::against(parts, version, rules);
        }
        let mut newest = Self::against(parts, Release::NEWEST.into(), rules);
        if !newest.diagnostics.is_empty() {
            let oldest = Self::against(parts, Release::OLDEST.into(), rules).diagnostics;
            // The oldest release may refuse all of a field that the fault lies in.
            let covers = |old: &Diagnostic, found: &Diagnostic| {
                let paths = old.path.as_ref().zip(found.path.as_ref());
                paths.is_some_and(|(around, path)| path.starts_with(around))
            };
            newest
                .diagnostics
                .retain(|found| found.layer == Layer::Input || oldest.iter().any(|old| covers(old, found)));
        }
        newest
    }

    fn against(parts: &Parts, version: Version, rules: &[&Rule]) -> Self {
        let Some(inputs) = parts.incomplete() else { return Self::default() };
        let mut report = Report::default();
        let project = inputs.load(&Overrides { version: Some(version), ..Overrides::default() }, rules, &mut report);
        engine::run(&project, Layer::Lint, &mut report);
        report.retain(|found, root, path| found.file.is_some() && is_certain(found.code, root, path.steps()));
        let is_written = |document: &&Document| document.origin.key_span().line > 0;
        Self {
            diagnostics: report.finish(&BTreeMap::new()),
            resources: project.documents.iter().filter(is_written).count(),
            checks: project.settings.checks,
        }
    }
}

/// Whether a finding at the written `path` under `root` holds whatever the missing parts are.
fn is_certain(code: &str, root: &Node, path: &[Step]) -> bool {
    let is_among = |lists: &[&[&Rule]]| lists.iter().copied().flatten().any(|rule| rule.code == code);
    let is_known = |path: &[Step]| root.at(path).is_some_and(|node| !unknown::is_within(node));
    if [input::UNKNOWN_KEY.code, schema::UNKNOWN_FIELD.code].contains(&code) {
        root.at(path).is_some()
    } else if is_among(&ABOUT_AN_ITEM) {
        path.iter().position(|step| matches!(step, Step::Index(_))).is_some_and(|item| is_known(&path[..=item]))
    } else {
        is_among(&ABOUT_A_VALUE) && is_known(path)
    }
}
