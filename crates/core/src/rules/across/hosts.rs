//! Host endpoints against the policies that would select them.

use rustc_hash::FxHashSet;

use crate::check::{Check, Report, Rule};
use crate::document::Document;
use crate::kind::Kind;
use crate::project::Project;
use crate::rules::operator::LINT;
use crate::selector::Selector;
use crate::wording::counted;

pub(super) const RULES: &[&Rule] = &[&HOST_ENDPOINT_WITHOUT_POLICY];

/// The search stops after this many selectors have been tried, so that its time is bounded for any input.
const MOST_TRIES: usize = 1_000_000;

const HOST_ENDPOINT_WITHOUT_POLICY: Rule = Rule {
    code: "host-endpoint-without-policy",
    summary: "A HostEndpoint has no profile, and no GlobalNetworkPolicy in the input selects it.",
    explanation: "Unlike a pod, a host endpoint denies by default. From the moment it exists, the node keeps only the \
                  failsafe ports, such as SSH, BGP and the API server's, and loses the kubelet's and all others. Apply \
                  its policies first. This is a warning because the cluster may have them already.",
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
    let Some(selectors) = endpoints.first().and_then(|_| host_selectors(project)) else { return };

    let is_unselected = |endpoint: &&Document| {
        let labels = endpoint.metadata().get("labels").as_map();
        !selectors.iter().any(|selector| selector.matches(&|key| labels?.get(key)?.as_str()))
    };
    let mut unselected = endpoints.into_iter().take(MOST_TRIES / selectors.len().max(1)).filter(is_unselected);
    if let Some(endpoint) = unselected.next() {
        let others = match unselected.count() {
            0 => String::new(),
            count => format!(" (and {})", counted(count, "more HostEndpoint")),
        };
        report
            .add(endpoint, "spec", format!("no policy in the input selects this{others}, so its traffic is denied"))
            .help("add a GlobalNetworkPolicy that selects it, or `profiles: [projectcalico-default-allow]`");
    }
}

/// The distinct selectors of the policies that can apply to hosts, unless one does not parse.
fn host_selectors(project: &Project) -> Option<Vec<Selector>> {
    let is_for_pods = |policy: &Document| {
        let namespaces = policy.spec().get("namespaceSelector");
        (namespaces.is_set() && !namespaces.is("global()")) || policy.spec().get("serviceAccountSelector").is_set()
    };
    let policies = project.of_kind(Kind::GlobalNetworkPolicy).filter(|policy| !is_for_pods(policy));
    let texts: FxHashSet<&str> =
        policies.map(|policy| policy.spec().get("selector").as_str().unwrap_or_default()).collect();
    texts.into_iter().map(|text| Selector::parse(text).ok()).collect()
}
