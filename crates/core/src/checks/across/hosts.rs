//! Host endpoints against the policies that would select them.

use rustc_hash::FxHashSet;

use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::project::Project;
use crate::calico::selector::Selector;
use crate::calico::{Direction, HostEndpoint, Owner, ParsedSelector, Policy, pod_scope};
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::hosts as codes;
use crate::text::wording::counted;

pub(super) const CHECKS: &[Check] =
    &[Check::project(&codes::HOST_ENDPOINT_WITHOUT_POLICY, host_endpoint_without_policy)];

/// The search stops after this many selectors have been tried, so that its time is bounded for any input.
const MOST_TRIES: usize = 1_000_000;

fn host_endpoint_without_policy(project: &Project, report: &mut ProjectReporter) {
    let has_no_profile = |endpoint: &&Document| HostEndpoint::of(endpoint).first_profile().is_none();
    let endpoints: Vec<_> = project.of_kind(Kind::HostEndpoint).filter(has_no_profile).collect();
    if endpoints.is_empty() {
        return;
    }
    let Some((ingress, egress)) =
        host_selectors(project, Direction::Ingress).zip(host_selectors(project, Direction::Egress))
    else {
        return;
    };

    let searched = endpoints.into_iter().take(MOST_TRIES / (ingress.len() + egress.len()).max(1));
    let mut uncovered = searched.filter_map(|endpoint| match [&ingress, &egress].map(|all| selects(all, endpoint)) {
        [false, false] => Some((endpoint, "traffic")),
        [false, true] => Some((endpoint, "ingress")),
        [true, false] => Some((endpoint, "egress")),
        [true, true] => None,
    });
    if let Some((endpoint, denied)) = uncovered.next() {
        let others = match uncovered.count() {
            0 => String::new(),
            count => format!(" (and {})", counted(count, "more HostEndpoint")),
        };
        report
            .add(
                endpoint,
                "spec",
                format!("no policy in the input covers the {denied} of this{others}, so it is denied"),
            )
            .help("add a GlobalNetworkPolicy for it, or `profiles: [projectcalico-default-allow]`");
    }
}

fn selects(selectors: &[Selector], endpoint: &Document) -> bool {
    let labels = endpoint.metadata().get("labels").as_map();
    selectors.iter().any(|selector| selector.matches(&|key| labels?.get(key)?.as_str()))
}

/// The distinct selectors of the policies that can apply to hosts in one direction, unless one does not parse.
fn host_selectors(project: &Project, direction: Direction) -> Option<Vec<Selector>> {
    let kind = Kind::GlobalNetworkPolicy;
    let mut distinct = FxHashSet::default();
    for policy in project.of_kind(kind).filter(|policy| Policy::of(&policy.value).directions().contains(direction)) {
        let parse = |key: &&'static str| ParsedSelector::of(policy.spec().get(key), Owner::Spec);
        let selectors: Vec<_> = kind.row().selectors.iter().filter_map(parse).collect();
        if pod_scope(&selectors).is_none() {
            let own = selectors.into_iter().find(|selector| selector.field.name() == "selector");
            distinct.insert(own.map_or(Ok(Selector::All), |selector| selector.parsed).ok()?);
        }
    }
    Some(distinct.into_iter().collect())
}
