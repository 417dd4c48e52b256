//! The Service ranges against policies and BGP advertisements.

use super::ranges::Ranges;
use crate::calico::Policy;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::lookup::{cluster_wide, felix_setting, policies, pools};
use crate::calico::net::Cidr;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::hosts as codes;
use crate::text::wording::listed;

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::RULE_NAMES_SERVICE_ADDRESS, rule_names_service_address),
    Check::project(&codes::NOT_THE_SERVICE_RANGE, not_the_service_range),
    Check::project(&codes::LOAD_BALANCERS_NOT_ADVERTISED, load_balancers_not_advertised),
    Check::project(&codes::SERVICE_NOT_ADVERTISED, service_not_advertised),
];

/// Every Service range that the input names.
pub(super) fn ranges(project: &Project) -> Ranges {
    let declared = project.settings.cluster.service_cidrs.iter().map(|&range| Cidr::from(range));
    let installation = Installation::in_force(project).map(|installation| installation.overlaid("serviceCIDRs").1);
    let written =
        installation.into_iter().flat_map(|list| list.items()).chain(advertised(project, "serviceClusterIPs"));
    declared.chain(written.filter_map(|field| cidr_in(&field))).collect()
}

/// The `cidr` fields of one of the default BGPConfiguration's lists.
fn advertised<'a>(project: &'a Project, key: &'static str) -> impl Iterator<Item = Field<'a>> {
    let list = cluster_wide(project, Kind::BGPConfiguration).map(|configuration| configuration.spec().get(key));
    list.into_iter().flat_map(|list| list.items()).map(|entry| entry.get("cidr"))
}

fn cidr_in(field: &Field<'_>) -> Option<Cidr> {
    Cidr::parse_or_address(field.as_str()?).ok()
}

fn rule_names_service_address(project: &Project, report: &mut ProjectReporter) {
    let services = ranges(project);
    if services.is_empty() {
        return;
    }
    for policy in policies(project) {
        let spec = policy.spec();
        if Policy::of(&policy.value).host_option().is_some() {
            continue;
        }
        let rules = spec.get("ingress").items().chain(spec.get("egress").items());
        for net in rules.flat_map(|rule| rule.get("destination").get("nets").items()) {
            if let Some(range) = cidr_in(&net).and_then(|net| services.containing(net)) {
                report
                    .add(
                        policy,
                        net,
                        format!("this lies in the Service range {range}, whose addresses policy never sees"),
                    )
                    .help("name the Service under `destination.services`, or select the pods behind it");
            }
        }
    }
}

fn not_the_service_range(project: &Project, report: &mut ProjectReporter) {
    let declared: Ranges = project.settings.cluster.service_cidrs.iter().copied().collect();
    if declared.is_empty() {
        return;
    }
    let installations = project.of_kind(Kind::Installation);
    let in_installations = installations
        .flat_map(|document| document.spec().get("serviceCIDRs").items().map(move |field| (document, field)));
    let in_bgp = cluster_wide(project, Kind::BGPConfiguration)
        .into_iter()
        .flat_map(|document| advertised(project, "serviceClusterIPs").map(move |field| (document, field)));

    for (document, field) in in_installations.chain(in_bgp) {
        let Some(cidr) = cidr_in(&field).filter(|&cidr| declared.overlapping(cidr).is_none()) else { continue };
        if !declared.like(cidr).is_empty() {
            let message =
                format!("the cluster's Services are in {}, not in {cidr}", listed(declared.like(cidr), "and"));
            report.add(document, field, message);
        }
    }
}

fn load_balancers_not_advertised(project: &Project, report: &mut ProjectReporter) {
    let Some(configuration) = cluster_wide(project, Kind::BGPConfiguration) else { return };
    if felix_setting(project, "localSubnetL2Reachability").is_some_and(|field| field.is("PodsAndLoadBalancers")) {
        return;
    }
    let advertised: Ranges =
        advertised(project, "serviceLoadBalancerIPs").filter_map(|field| cidr_in(&field)).collect();
    for pool in pools(project).into_iter().filter(|pool| pool.allows("LoadBalancer") && !pool.is_disabled()) {
        if let Some(cidr) = pool.cidr.filter(|&cidr| advertised.overlapping(cidr).is_none()) {
            report
                .add(
                    configuration,
                    "spec.serviceLoadBalancerIPs",
                    format!("{pool} is for load balancers, and is not advertised"),
                )
                .label(pool.document.place(pool.path("cidr")), "the pool")
                .help(format!("add `{{cidr: {}}}` to `serviceLoadBalancerIPs`", cidr.masked()));
        }
    }
}

fn service_not_advertised(project: &Project, report: &mut ProjectReporter) {
    let Some(configuration) = cluster_wide(project, Kind::BGPConfiguration) else { return };
    let listed = |key| advertised(project, key).filter_map(|field| cidr_in(&field));
    let outside: Ranges = listed("serviceExternalIPs").chain(listed("serviceLoadBalancerIPs")).collect();
    let nodes: Ranges = project.settings.cluster.node_cidrs.iter().copied().collect();
    for service in project.documents.iter().filter(|document| document.is("v1", "Service")) {
        let spec = service.spec();
        let mut addresses: Vec<_> =
            spec.get("externalIPs").items().map(|field| (cidr_in(&field), field, "serviceExternalIPs")).collect();
        // Another class is another controller's, which has its own way to announce an address.
        if spec.get("type").is("LoadBalancer")
            && spec.get("loadBalancerClass").as_str().is_none_or(|class| class == "calico")
        {
            let assigned = service.root().dig("status.loadBalancer.ingress").items().map(|entry| entry.get("ip"));
            let fields = assigned.chain([spec.get("loadBalancerIP")]);
            addresses.extend(fields.map(|field| (cidr_in(&field), field, "serviceLoadBalancerIPs")));
            let annotation = service.metadata().get("annotations").get("projectcalico.org/loadBalancerIPs");
            let asked: Vec<String> =
                annotation.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
            let parsed = asked.iter().map(|text| Cidr::parse_or_address(text).ok());
            addresses.extend(parsed.map(|address| (address, annotation.clone(), "serviceLoadBalancerIPs")));
        }
        for (address, field, key) in addresses {
            let Some(address) = address.filter(|&address| !outside.like(address).is_empty()) else { continue };
            if outside.containing(address).or(nodes.containing(address)).is_none() {
                report
                    .add(service, field, format!("no node advertises {}", address.address()))
                    .label(configuration.place(configuration.spec().get(key)), "the ranges that are advertised")
                    .help(format!("add a range that holds it to `{key}`"));
            }
        }
    }
}
