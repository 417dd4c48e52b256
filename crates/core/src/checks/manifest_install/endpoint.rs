//! The ConfigMap that tells Calico where the API server is.

use std::net::IpAddr;

use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::manifest_install::{CalicoNode, ENDPOINT, ENDPOINT_KEYS, is_endpoint, is_operator_deployment};
use crate::calico::names;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter, Reporter};
use crate::codes::installs::INVALID_API_ENDPOINT;
use crate::text::placeholder;
use crate::text::wording::{nearest, quoted};

pub(super) const CHECKS: &[Check] = &[Check::project(&INVALID_API_ENDPOINT, check)];

fn check(project: &Project, report: &mut ProjectReporter) {
    let endpoints: Vec<&Document> = project.documents.iter().filter(|document| is_endpoint(document)).collect();
    for &document in &endpoints {
        if document.name() != ENDPOINT {
            report.add(document, "metadata.name", format!("Calico reads only the ConfigMap named `{ENDPOINT}`"));
        }
        check_data(document, &mut report.about(document));
    }
    if let [only] = endpoints[..]
        && let Some((written, wanted)) = only.namespace().zip(namespace_of_reader(project))
        && written != wanted
        && ["kube-system", "calico-system", "tigera-operator", "default"].contains(&written)
    {
        report.add(only, "metadata.namespace", format!("this Calico reads the ConfigMap in `{wanted}`"));
    }
}

/// Where the ConfigMap must be, if the input has either the operator's Installation or calico-node's manifest.
fn namespace_of_reader(project: &Project) -> Option<&str> {
    let operator = project.documents.iter().find(|document| is_operator_deployment(document));
    match (project.of_kind(Kind::Installation).next(), &CalicoNode::all(&project.documents)[..]) {
        (Some(_), []) => operator.map_or(Some("tigera-operator"), Document::namespace),
        (None, [node]) => node.document.namespace().filter(|namespace| *namespace != "calico-system"),
        _ => None,
    }
}

fn check_data(document: &Document, report: &mut Reporter) {
    let data = document.root().get("data");
    for key in ENDPOINT_KEYS.into_iter().filter(|key| !data.get(key).is_set()) {
        let mut unknown = data.entries().filter(|(written, _)| !ENDPOINT_KEYS.contains(written));
        let message = format!("without {key}, Calico does not use this address");
        match unknown.find(|(written, _)| nearest(written, ENDPOINT_KEYS) == Some(key)) {
            Some((_, field)) => report.add(field, message).at_key().help(format!("did you mean `{key}`?")),
            None => report.add(data.get(key), message),
        };
    }
    let [host, port] = ENDPOINT_KEYS.map(|key| data.get(key));
    let is_known = |text: &&str| !text.is_empty() && !placeholder::is_unfilled(text);
    let is_host = |text: &str| {
        text.parse::<IpAddr>().is_ok() || names::check_subdomain(text.to_lowercase().trim_end_matches('.')).is_ok()
    };
    if let Some(text) = host.as_str().filter(is_known).filter(|text| !is_host(text)) {
        let finding = report.add(&host, "this is neither a host's name nor an address");
        finding.help_if(text.contains([':', '/']).then_some("leave out the scheme, the brackets and the port"));
    }
    if let Some(text) = port.as_str().filter(is_known).filter(|text| !matches!(text.parse::<u16>(), Ok(1..))) {
        report.add(&port, format!("{} is not a port number", quoted(text)));
    }
}
