//! A rule's `http` match.

use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::net::Protocol;
use crate::calico::{Direction, PolicyRule, Resource};
use crate::checks::check::{Check, Reporter};
use crate::codes::{Layer, Release, policies as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::HTTP_WITHOUT_ALLOW, Kind::POLICIES, http_without_allow),
    Check::resource(&codes::HTTP_WITHOUT_TCP, Kind::POLICIES, http_without_tcp),
    Check::resource(&codes::HTTP_IN_EGRESS, Kind::POLICIES, http_in_egress),
    Check::resource(&codes::INVALID_HTTP_PATH, Kind::POLICIES, invalid_http_path),
];

fn with_http<'r, 'a>(resource: &'r Resource<'a>) -> impl Iterator<Item = (&'r PolicyRule<'a>, Field<'a>)> {
    resource.detailed_rules().map(|rule| (rule, rule.field.get("http"))).filter(|(_, http)| http.is_present())
}

fn http_without_allow(resource: &Resource, report: &mut Reporter) {
    for (rule, http) in with_http(resource) {
        let action = rule.field.get("action");
        if let Some(name) = action.as_str().filter(|&name| name != "Allow") {
            report
                .add(&http, format!("`http` works only in an Allow rule, not with {}", quoted(name)))
                .label_field(&action, "the action is set here")
                .layer(resource.crd_since(Release::V3_32))
                .help("list the requests to allow instead");
        }
    }
}

fn http_without_tcp(resource: &Resource, report: &mut Reporter) {
    for (rule, http) in with_http(resource) {
        let protocol = rule.field.get("protocol");
        let layer = match protocol.as_i64() == Some(Protocol::TCP.number().into()) {
            _ if !protocol.is_present() || protocol.is("TCP") => continue,
            true if resource.release >= Release::V3_33 => continue,
            true => Layer::Calico,
            false => resource.crd_since(Release::V3_32),
        };
        report
            .add(&protocol, "a rule with `http` needs `protocol: TCP`, or no protocol")
            .label_field(&http, "`http` is set here")
            .layer(layer);
    }
}

fn http_in_egress(resource: &Resource, report: &mut Reporter) {
    for (_, http) in with_http(resource).filter(|(rule, _)| rule.direction == Direction::Egress) {
        report
            .add(&http, "`http` is not allowed in an egress rule")
            .help("put the match in an ingress rule of the server's policy");
    }
}

fn invalid_http_path(resource: &Resource, report: &mut Reporter) {
    for entry in with_http(resource).flat_map(|(_, http)| http.get("paths").items()) {
        let (exact, prefix) = (entry.get("exact"), entry.get("prefix"));
        if exact.is_set() == prefix.is_set() {
            report.add(&entry, "a path needs exactly one of `exact` and `prefix`");
            continue;
        }
        let field = if exact.is_set() { exact } else { prefix };
        let Some(path) = field.as_str() else { continue };
        if !path.starts_with('/') {
            report.add(&field, format!("the path {} does not begin with `/`", quoted(path)));
        } else if let Some(start) = path.find([' ', '?', '#']) {
            report
                .add(&field, "a path cannot have a space, `?` or `#`")
                .within(path, start..start + 1)
                .help("Calico matches the path alone, without the query");
        }
    }
}
