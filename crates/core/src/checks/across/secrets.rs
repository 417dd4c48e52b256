//! The Secrets in the input against what names them. One that the input lacks may be in the cluster already.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::bgp as codes;
use crate::text::wording::{listed, quoted};

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::SECRET_NOT_USABLE, secret_not_usable),
    Check::project(&codes::PASSWORD_NOT_READABLE, password_not_readable),
];

/// Where calico-node runs, with the operator and without.
const NODE_NAMESPACES: &[&str] = &["calico-system", "kube-system"];

/// The input's Secrets, by name and then by namespace.
struct Secrets<'a>(FxHashMap<&'a str, FxHashMap<Option<&'a str>, &'a Document>>);

impl<'a> Secrets<'a> {
    fn of(project: &'a Project) -> Self {
        let mut secrets = Self(FxHashMap::default());
        for secret in project.documents.iter().filter(|document| document.is_secret()) {
            secrets.0.entry(secret.name()).or_default().insert(secret.namespace(), secret);
        }
        secrets
    }

    /// The Secret that `name` stands for in one of `namespaces`.
    fn find(&self, name: &Field<'_>, namespaces: &[&'a str]) -> Option<&'a Document> {
        let same_name = self.0.get(name.as_str()?)?;
        // One without a namespace gets it from whatever applies it.
        namespaces.iter().copied().map(Some).chain([None]).find_map(|namespace| same_name.get(&namespace)).copied()
    }

    /// Reports `name` if the input has such a Secret only outside `namespaces`.
    fn check_namespace(&self, user: &Document, name: &Field<'_>, namespaces: &[&'a str], report: &mut ProjectReporter) {
        if name.as_str().is_some_and(|name| self.0.contains_key(name)) && self.find(name, namespaces).is_none() {
            let namespaces = listed(namespaces.iter().copied().map(quoted), "or");
            report.add(
                user,
                name,
                format!("this Secret is read from {namespaces}, and the input has it only elsewhere"),
            );
        }
    }
}

/// Each BGP password's `secretKeyRef`, with the document that has it.
fn passwords(project: &Project) -> impl Iterator<Item = (&Document, Field<'_>)> {
    let peers = project.of_kind(Kind::BGPPeer).map(|peer| (peer, "password.secretKeyRef"));
    let meshes = project.of_kind(Kind::BGPConfiguration).map(|mesh| (mesh, "nodeMeshPassword.secretKeyRef"));
    peers.chain(meshes).map(|(user, keys)| (user, user.spec().dig(keys))).filter(|(_, field)| field.is_present())
}

fn secret_not_usable(project: &Project, report: &mut ProjectReporter) {
    let secrets = Secrets::of(project);
    for installation in project.of_kind(Kind::Installation) {
        for reference in installation.spec().get("imagePullSecrets").items() {
            secrets.check_namespace(installation, &reference.get("name"), &["tigera-operator"], report);
        }
    }
    for (user, reference) in passwords(project) {
        let (name, key) = (reference.get("name"), reference.get("key"));
        secrets.check_namespace(user, &name, NODE_NAMESPACES, report);
        if let Some(secret) = secrets.find(&name, NODE_NAMESPACES)
            && let Some(text) = key.as_str()
            && lacks_key(secret, text)
        {
            report.add(user, key, format!("the Secret {} has no key {}", quoted(secret.name()), quoted(text)));
        }
    }
}

/// A Secret with no data at all is one that something else fills.
fn lacks_key(secret: &Document, key: &str) -> bool {
    let maps = ["data", "stringData"].map(|field| secret.root().get(field).as_map());
    maps.iter().flatten().any(|map| !map.is_empty()) && !maps.iter().flatten().any(|map| map.contains_key(key))
}

fn password_not_readable(project: &Project, report: &mut ProjectReporter) {
    let mut passwords = passwords(project).peekable();
    let Some(mut readable) = passwords.peek().and_then(|_| listable_secrets(project)) else { return };
    let secrets = Secrets::of(project);
    for (user, reference) in passwords {
        let name = reference.get("name");
        // Marking the Secret as readable keeps it from being reported again.
        if let Some(secret) = secrets.find(&name, NODE_NAMESPACES)
            && readable.insert(secret.name())
        {
            report.add(user, name, "no Role in the input lets calico-node read this Secret").help(
                "add a Role with `get`, `list` and `watch` on it, and bind that to the ServiceAccount `calico-node`",
            );
        }
    }
}

/// The names of the Secrets that the input's Roles and ClusterRoles allow to be listed, unless one allows that of all.
fn listable_secrets(project: &Project) -> Option<FxHashSet<&str>> {
    let has = |list: Field<'_>, wanted: &str| list.items().any(|item| item.is(wanted) || item.is("*"));
    let roles = project.documents.iter().filter(|document| matches!(document.kind_name(), "Role" | "ClusterRole"));
    let mut names = FxHashSet::default();
    for rule in roles.flat_map(|role| role.root().get("rules").items()) {
        if has(rule.get("resources"), "secrets") && has(rule.get("verbs"), "list") {
            let named = Some(rule.get("resourceNames")).filter(Field::is_set)?;
            names.extend(named.items().filter_map(|name| name.as_str()));
        }
    }
    Some(names)
}
