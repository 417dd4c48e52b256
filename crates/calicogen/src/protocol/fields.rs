//! The fields that each operation takes, and what becomes of any other.

use calicogen_core::codes::protocol::UNKNOWN_REQUEST_FIELD;

use super::{Failure, Request};
use crate::Diagnostic;
use crate::wording::{nearest, quoted};

/// Doors send `dry_run` and `secrets` with every request. An operation that writes nothing is its own dry run.
const ALWAYS: &[&str] = &["protocol", "op", "secrets", "dry_run"];
const CHECKS: &[&str] = &["inventory", "release", "ignore", "name", "allow"];
const CLUSTER: &[&str] = &["kubeconfig", "context", "timeout"];
const CONVERGE: &[&str] = &["prune", "wait", "backup", "atomic"];
const FETCH: &[&str] = &["target", "offline", "source"];
/// The Ansible module `nomad` sends these to all three operations.
const NOMAD: &[&str] = &["spec", "host", "program"];

/// The fields of an operation beside [`ALWAYS`], or `None` if there is no such operation.
fn of(op: &str) -> Option<&'static [&'static [&'static str]]> {
    Some(match op {
        "render" | "to_yaml" | "validate" | "import" => &[CHECKS],
        "files" => &[CHECKS, &["format"]],
        "section" => &[CHECKS, &["section", "settings"]],
        "images" => &[CHECKS, &["all", "operator_version"]],
        "schema" => &[&["release", "ignore"]],
        "explain" => &[&["release", "ignore", "topic"]],
        "version" => &[],
        "can_reach" => &[CHECKS, &["staged", "from", "to", "port", "source_port", "ip_version"]],
        "map" => &[CHECKS, &["staged", "namespaces", "format"]],
        "crds_build" => &[FETCH, &["crds"]],
        "crds_diff" => &[FETCH, &["old", "new", "spec"]],
        "crds_apply" => &[FETCH, CLUSTER, &["crds", "create_only", "allow"]],
        "nomad_host" => &[NOMAD, &["inspect", "devices", "has_nomad"]],
        "nomad_up" => &[NOMAD],
        "nomad_plugins" => &[NOMAD, &["plugins", "dest", "arch"]],
        "apply" | "diff" => &[CHECKS, CLUSTER, CONVERGE, &["absent"]],
        "install" => &[CHECKS, CLUSTER, CONVERGE, &["mode", "source", "sha256", "wait_for_node", "default_pool"]],
        "rollback" => &[CLUSTER, &["backup", "allow", "wait"]],
        "status" => &[CLUSTER, &["wait"]],
        "import_live" => &[CLUSTER],
        "calicoctl" => &[&["release", "dest", "arch", "source", "sha256"]],
        _ => return None,
    })
}

/// Refuses a request with a field that nearly spells a known one, and returns a warning for each other unknown field.
pub(super) fn check(request: &Request<'_>) -> Result<Vec<Diagnostic>, Failure> {
    let op = request.op();
    let Some(groups) = of(op) else { return Ok(Vec::new()) };
    let known = [groups, &[ALWAYS]].concat().concat();
    let mut warnings = Vec::new();
    for field in request.field_names().filter(|field| !known.contains(field)) {
        let message = format!("the operation `{op}` has no field {}", quoted(field));
        if let Some(meant) = nearest(field, known.iter().copied()) {
            return Err(format!("{message}; did you mean `{meant}`?").into());
        }
        warnings.push(Diagnostic::new(&UNKNOWN_REQUEST_FIELD, format!("{message}, so it has no effect")));
    }
    let ignored = request.get::<Vec<String>>("ignore").ok().flatten().unwrap_or_default();
    warnings.retain(|warning| !ignored.iter().any(|code| code == warning.code));
    Ok(warnings)
}
