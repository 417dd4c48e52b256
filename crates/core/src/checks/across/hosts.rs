//! Host endpoints against the policies that would select them.

use crate::codes::hosts as codes;
use rustc_hash::FxHashSet;

use crate::calico::Directions;
use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::project::Project;
use crate::calico::selector::Selector;
use crate::checks::calico::policies::pod_scope;
use crate::checks::check::{Check, Reporter};
use crate::text::wording::counted;

pub(super) const CHECKS: &[Check] =
    &[Check::project(&codes::HOST_ENDPOINT_WITHOUT_POLICY, host_endpoint_without_policy)];

/// The search stops after this many selectors have been tried, so that its time is bounded for any input.
const MOST_TRIES: usize = 1_000_000;

fn host_endpoint_without_policy(project: &Project, report: &mut Reporter) {
    let has_no_profile = |endpoint: &&Document| !endpoint.spec().get("profiles").is_set();
    let endpoints: Vec<_> = project.of_kind(Kind::HostEndpoint).filter(has_no_profile).collect();
    if endpoints.is_empty() {
        return;
    }
    let Some((ingress, egress)) =
        host_selectors(project, |way| way.ingress).zip(host_selectors(project, |way| way.egress))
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
fn host_selectors(project: &Project, governs: fn(Directions) -> bool) -> Option<Vec<Selector>> {
    let specs = project.of_kind(Kind::GlobalNetworkPolicy).filter(|policy| governs(Directions::of(&policy.value)));
    let specs = specs.map(Document::spec).filter(|spec| pod_scope(spec).is_none());
    let texts: FxHashSet<&str> = specs.map(|spec| spec.get("selector").as_str().unwrap_or_default()).collect();
    texts.into_iter().map(|text| Selector::parse(text).ok()).collect()
}
