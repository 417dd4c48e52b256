//! Names of other objects: tiers and BGP filters.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::lookup::policies;
use crate::calico::project::Project;
use crate::calico::tiers;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::policy_lints as codes;
use crate::text::wording::{counted, did_you_mean, quoted};

pub(super) const CHECKS: &[Check] =
    &[Check::project(&codes::MISSING_TIER, missing_tier), Check::project(&codes::MISSING_FILTER, missing_filter)];

/// Only this many missing names get a suggestion, since each is compared with every name that exists.
const MOST_SUGGESTIONS: usize = 20;

/// Reports each name of an object of `kind` that neither the input nor `built_in` has, once, where it is first used.
fn report_missing<'a>(
    project: &'a Project,
    report: &mut ProjectReporter,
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

fn missing_tier(project: &Project, report: &mut ProjectReporter) {
    let release = project.release();
    let made = tiers::BUILT_IN.iter().chain(tiers::OF_THE_OPERATOR).filter(|tier| tier.releases.contains(release));
    let built_in: Vec<&str> = made.map(|tier| tier.name).collect();
    let uses = policies(project).map(|policy| (policy, policy.spec().get("tier")));
    report_missing(project, report, Kind::Tier, &built_in, uses);
}

fn missing_filter(project: &Project, report: &mut ProjectReporter) {
    let peers = project.of_kind(Kind::BGPPeer);
    let uses = peers.flat_map(|peer| peer.spec().get("filters").items().map(move |name| (peer, name)));
    report_missing(project, report, Kind::BGPFilter, &[], uses);
}
