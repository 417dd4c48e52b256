//! A rule's `http` match.

use super::{CALICO_ERROR, CRD_ERROR};
use crate::check::{Check, PolicyRule, Report, Resource, Rule};
use crate::diagnostic::Layer;
use crate::field::Field;
use crate::kind::Kind;
use crate::net::Protocol;
use crate::release::Release;
use crate::wording::quoted;

pub(super) const RULES: &[&Rule] = &[&HTTP_WITHOUT_ALLOW, &HTTP_WITHOUT_TCP, &HTTP_IN_EGRESS, &INVALID_HTTP_PATH];

fn with_http<'r, 'a>(resource: &'r Resource<'a>) -> impl Iterator<Item = (&'r PolicyRule<'a>, Field<'a>)> {
    resource.detailed_rules().map(|rule| (rule, rule.field.get("http"))).filter(|(_, http)| http.is_present())
}

const HTTP_WITHOUT_ALLOW: Rule = Rule {
    code: "http-without-allow",
    summary: "A rule with `http` has an action other than Allow.",
    explanation: "Felix cannot see HTTP requests, so it lets the connection through and leaves the request to a \
                  proxy. That works only for Allow. List the requests to allow, and the rest are denied.",
    fires: ingress!("action: Deny", "http: {methods: [DELETE]}"),
    passes: ingress!("action: Allow", "http: {methods: [GET]}"),
    check: Check::Resource(Kind::POLICIES, http_without_allow),
    ..CRD_ERROR
};

fn http_without_allow(resource: &Resource, report: &mut Report) {
    for (rule, http) in with_http(resource) {
        let action = rule.field.get("action");
        if let Some(name) = action.as_str().filter(|&name| name != "Allow") {
            report
                .add(resource.document, &http, format!("`http` works only in an Allow rule, not with {}", quoted(name)))
                .label(resource.document.place(&action), "the action is set here")
                .layer(resource.crd_since(Release::V3_32))
                .help("list the requests to allow instead");
        }
    }
}

const HTTP_WITHOUT_TCP: Rule = Rule {
    code: "http-without-tcp",
    summary: "A rule with `http` has a protocol other than TCP.",
    explanation: "Write `protocol: TCP` or leave the protocol out. The number 6 is accepted from 3.33 on, and never \
                  in quotes.",
    fires: ingress!("action: Allow", "protocol: UDP", "http: {methods: [GET]}"),
    passes: ingress!("action: Allow", "protocol: TCP", "http: {methods: [GET]}"),
    check: Check::Resource(Kind::POLICIES, http_without_tcp),
    ..CRD_ERROR
};

fn http_without_tcp(resource: &Resource, report: &mut Report) {
    for (rule, http) in with_http(resource) {
        let protocol = rule.field.get("protocol");
        let layer = match protocol.as_i64() == Some(Protocol::TCP.number().into()) {
            _ if !protocol.is_present() || protocol.is("TCP") => continue,
            true if resource.release >= Release::V3_33 => continue,
            true => Layer::Calico,
            false => resource.crd_since(Release::V3_32),
        };
        report
            .add(resource.document, &protocol, "a rule with `http` needs `protocol: TCP`, or no protocol")
            .label(resource.document.place(&http), "`http` is set here")
            .layer(layer);
    }
}

const HTTP_IN_EGRESS: Rule = Rule {
    code: "http-in-egress",
    summary: "An egress rule has `http`.",
    explanation: "The proxy that enforces `http` sits in front of the server, so it can judge ingress only.",
    fires: manifest!(
        "NetworkPolicy",
        "web",
        "selector: app == 'web'",
        "egress:",
        "  - {action: Allow, http: {methods: [GET]}}"
    ),
    passes: ingress!("action: Allow", "http: {methods: [GET]}"),
    check: Check::Resource(Kind::POLICIES, http_in_egress),
    ..CALICO_ERROR
};

fn http_in_egress(resource: &Resource, report: &mut Report) {
    for (_, http) in with_http(resource).filter(|(rule, _)| rule.is_egress) {
        report
            .add(resource.document, &http, "`http` is not allowed in an egress rule")
            .help("put the match in an ingress rule of the server's policy");
    }
}

const INVALID_HTTP_PATH: Rule = Rule {
    code: "invalid-http-path",
    summary: "An entry of `http.paths` is not one `exact` or one `prefix` path.",
    explanation: "Each entry has exactly one of the two. The path begins with `/` and has no space, query or \
                  fragment.",
    fires: ingress!("action: Allow", "http: {paths: [{prefix: api}]}"),
    passes: ingress!("action: Allow", "http: {paths: [{prefix: /api}]}"),
    check: Check::Resource(Kind::POLICIES, invalid_http_path),
    ..CALICO_ERROR
};

fn invalid_http_path(resource: &Resource, report: &mut Report) {
    for entry in with_http(resource).flat_map(|(_, http)| http.get("paths").items()) {
        let (exact, prefix) = (entry.get("exact"), entry.get("prefix"));
        if exact.is_set() == prefix.is_set() {
            report.add(resource.document, &entry, "a path needs exactly one of `exact` and `prefix`");
            continue;
        }
        let field = if exact.is_set() { exact } else { prefix };
        let Some(path) = field.as_str() else { continue };
        if !path.starts_with('/') {
            report.add(resource.document, &field, format!("the path {} does not begin with `/`", quoted(path)));
        } else if let Some(start) = path.find([' ', '?', '#']) {
            report
                .add(resource.document, &field, "a path cannot have a space, `?` or `#`")
                .within(path, start..start + 1)
                .help("Calico matches the path alone, without the query");
        }
    }
}
