//! Host endpoints against the policies that would select them.

use rustc_hash::FxHashSet;

use crate::calico::Directions;
use crate::check::{Check, Report, Rule};
use crate::document::Document;
use crate::kind::Kind;
use crate::project::Project;
use crate::rules::base::LINT;
use crate::rules::calico::policies::pod_scope;
use crate::selector::Selector;
use crate::wording::counted;

pub(super) const RULES: &[&Rule] = &[&HOST_ENDPOINT_WITHOUT_POLICY];

/// The search stops after this many selectors have been tried, so that its time is bounded for any input.
const MOST_TRIES: usize = 1_000_000;

const HOST_ENDPOINT_WITHOUT_POLICY: Rule = Rule {
    code: "host-endpoint-without-policy",
    summary: "A HostEndpoint has no profile, and no GlobalNetworkPolicy in the input covers its ingress or its egress.",
    explanation: "Unlike a pod, a host endpoint denies by default, in both directions. From the moment it exists, the \
                  node keeps only the failsafe ports, such as SSH, BGP and the API server's. It loses the kubelet's \
                  port, and cannot pull images. Apply its policies first. This is a warning because the cluster may \
                  have them already.",
    fires: "host_endpoints:\n  worker-1: {labels: {role: worker}, node: worker-1, interface_name: eth0}\n",
    passes: "host_endpoints:\n  worker-1: {labels: {role: worker}, node: worker-1, interface_name: eth0}\n\
             global_network_policies:\n  workers:\n    selector: {role: worker}\n    \
             ingress: [{action: Allow}]\n    egress: [{action: Allow}]\n",
    check: Check::Project(host_endpoint_without_policy),
    ..LINT
};

fn host_endpoint_without_policy(project: &Project, report: &mut Report) {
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
