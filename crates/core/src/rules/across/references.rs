//! Names of other objects: tiers and BGP filters.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::policies;
use crate::calico::tiers;
use crate::check::{Check, Report, Rule};
use crate::document::Document;
use crate::field::Field;
use crate::kind::Kind;
use crate::project::Project;
use crate::rules::base::LINT;
use crate::wording::{counted, did_you_mean, quoted};

pub(super) const RULES: &[&Rule] = &[&MISSING_TIER, &MISSING_FILTER];

/// Only this many missing names get a suggestion, since each is compared with every name that exists.
const MOST_SUGGESTIONS: usize = 20;

/// Reports each name of an object of `kind` that neither the input nor `built_in` has, once, where it is first used.
fn report_missing<'a>(
    project: &'a Project,
    report: &mut Report,
    kind: Kind,
    built_in: &[&'a str],
    uses: impl Iterator<Item = (&'a Document, Field<'a>)>,
) {
    let defined = || project.of_kind(kind).map(Document::name).chain(built_in.iter().copied());
    let known: FxHashSet<&str> = defined().collect();
    let mut missing = IndexMap::new();
    for (document, field) in uses {
        if let Some(name) = field.as_str().filter(|name| !name.is_empty() && !known.contains(name)) {
            missing.entry(name).or_insert((document, field, 0)).2 += 1;
        }
    }

    for (position, (name, (document, field, count))) in missing.into_iter().enumerate() {
        let others =
            if count > 1 { format!(", and is named in {}", counted(count - 1, "more place")) } else { String::new() };
        let suggestion = (position < MOST_SUGGESTIONS).then(|| did_you_mean(name, defined())).flatten();
        report
            .add(document, field, format!("the {kind} {} is not in the input{others}", quoted(name)))
            .help(suggestion.unwrap_or_else(|| "define it, unless the cluster has it already".to_owned()));
    }
}

const MISSING_TIER: Rule = Rule {
    code: "missing-tier",
    summary: "A policy names a tier that is neither in the input nor built in.",
    explanation: "Calico's API server refuses a policy whose tier does not exist. Native CRDs store it, and it does \
                  not take the place in the order that was meant. This is a warning because the cluster may have the \
                  tier already.",
    fires: "global_network_policies:\n  platform.ssh: {tier: platform, selector: has(bastion), ingress: [{action: Allow}]}\n",
    passes: "tiers:\n  platform: {order: 100}\n\
             global_network_policies:\n  platform.ssh: {tier: platform, selector: has(bastion), ingress: [{action: Allow}]}\n",
    check: Check::Project(missing_tier),
    ..LINT
};

fn missing_tier(project: &Project, report: &mut Report) {
    let release = project.release();
    let made = tiers::BUILT_IN.iter().chain(tiers::OF_THE_OPERATOR).filter(|tier| tier.releases.contains(release));
    let built_in: Vec<&str> = made.map(|tier| tier.name).collect();
    let uses = policies(project).map(|policy| (policy, policy.spec().get("tier")));
    report_missing(project, report, Kind::Tier, &built_in, uses);
}

const MISSING_FILTER: Rule = Rule {
    code: "missing-filter",
    summary: "A BGPPeer names a BGPFilter that is not in the input.",
    explanation: "Calico's API server refuses the peer. Where it is stored anyway, the session runs without that \
                  filter. This is a warning because the cluster may have the filter already.",
    fires: "bgp_peers:\n  spine: {peer_ip: 192.0.2.1, as_number: 64601, filters: [exports]}\n",
    passes: "bgp_filters:\n  exports: {export_v4: [{action: Reject, interface: eth1}]}\n\
             bgp_peers:\n  spine: {peer_ip: 192.0.2.1, as_number: 64601, filters: [exports]}\n",
    check: Check::Project(missing_filter),
    ..LINT
};

fn missing_filter(project: &Project, report: &mut Report) {
    let peers = project.of_kind(Kind::BGPPeer);
    let uses = peers.flat_map(|peer| peer.spec().get("filters").items().map(move |name| (peer, name)));
    report_missing(project, report, Kind::BGPFilter, &[], uses);
}
