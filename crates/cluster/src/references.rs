//! What Calico's objects name and only a cluster can show: the Secrets of BGP passwords, and the nodes of host endpoints.

use std::collections::HashMap;

use calicogen_core::calico::node::Nodes;
use calicogen_core::codes::health as rules;
use calicogen_core::wording::{did_you_mean, listed, quoted};
use calicogen_core::{Kind, Rule};
use serde_json::Value;

use crate::client::Resource;
use crate::error::{Result, unless};
use crate::install::names::{NAMESPACE, WORKLOAD_NAMESPACE};
use crate::lister::Lister;
use crate::object::{Object, text};
use crate::survey::{Mode, Survey};

/// Only this many unknown nodes get a suggestion, since each is compared with every node's name.
const MOST_SUGGESTIONS: usize = 20;

/// A reference to a Secret, a key or a node that the cluster does not have.
pub(crate) struct BrokenReference {
    pub(crate) rule: &'static Rule,
    /// The index of the object that has it.
    pub(crate) object: usize,
    pub(crate) field: String,
    pub(crate) message: String,
    pub(crate) help: String,
}

/// `planned` are the Secrets that a run would write or delete, each with whether it exists afterwards.
pub(crate) async fn broken(
    lister: &Lister<'_>,
    survey: &Survey,
    objects: &[&Value],
    nodes: Option<&Nodes>,
    planned: &[(&Value, bool)],
) -> Result<Vec<BrokenReference>> {
    let mut broken = missing_secrets(lister, survey, objects, planned).await?;
    broken.extend(nodes.filter(|nodes| !nodes.is_empty()).into_iter().flat_map(|nodes| unknown_nodes(objects, nodes)));
    Ok(broken)
}

/// The field of an object's BGP password and its `secretKeyRef`, if it has one.
pub(crate) fn password(object: &Value) -> Option<(&'static str, &Value)> {
    let key = match object.calico_kind()? {
        Kind::BGPPeer => "password",
        Kind::BGPConfiguration => "nodeMeshPassword",
        _ => return None,
    };
    Some((key, object["spec"][key].get("secretKeyRef").filter(|reference| reference["name"].is_string())?))
}

async fn missing_secrets(
    lister: &Lister<'_>,
    survey: &Survey,
    objects: &[&Value],
    planned: &[(&Value, bool)],
) -> Result<Vec<BrokenReference>> {
    // calico-node reads them from its own namespace. A move to the operator changes which that is.
    let namespaces = match (survey.mode, &survey.node) {
        (Some(Mode::Operator), None) => vec![WORKLOAD_NAMESPACE],
        (Some(Mode::Manifest), Some(node)) => vec![node.namespace()],
        _ => vec![WORKLOAD_NAMESPACE, NAMESPACE],
    };
    let mut found: HashMap<&str, Option<Vec<Value>>> = HashMap::new();
    let mut broken = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let Some((field, reference)) = password(object) else { continue };
        let (name, key) = (text(&reference["name"]), text(&reference["key"]));
        if !found.contains_key(name) {
            found.insert(name, secrets(lister, name, &namespaces, planned).await?);
        }
        let has_key = |secret: &Value| ["data", "stringData"].iter().any(|map| !secret[*map][key].is_null());
        let (part, message) = match &found[name] {
            Some(secrets) if secrets.is_empty() => {
                let place = listed(namespaces.iter().copied().map(quoted), "or");
                ("name", format!("there is no Secret {} in {place}", quoted(name)))
            }
            Some(secrets) if !secrets.iter().any(has_key) => {
                ("key", format!("the Secret {} has no key {}", quoted(name), quoted(key)))
            }
            _ => continue,
        };
        broken.push(BrokenReference {
            rule: &rules::MISSING_PASSWORD,
            object: index,
            field: format!("spec.{field}.secretKeyRef.{part}"),
            message: format!("{message}, so calico-node offers these BGP sessions no password"),
            help: "create it, or list it under `manifests`, with a Role that lets calico-node read it".to_owned(),
        });
    }
    Ok(broken)
}

/// The Secrets of one name in any of `namespaces`, unless the user may not read one.
async fn secrets(
    lister: &Lister<'_>,
    name: &str,
    namespaces: &[&str],
    planned: &[(&Value, bool)],
) -> Result<Option<Vec<Value>>> {
    let mut secrets = Vec::new();
    for &namespace in namespaces {
        match planned.iter().find(|(secret, _)| (secret.namespace(), secret.name()) == (namespace, name)) {
            Some(&(secret, exists)) => secrets.extend(exists.then(|| secret.clone())),
            None => {
                let live = lister.api.get(&Resource::known("v1", "Secret", "secrets", true), namespace, name).await;
                // The server answers 400 to a name that no Secret can have.
                let live = unless(&[400], live);
                let Some(live) = lister.allowed("the Secrets of BGP passwords", live)? else { return Ok(None) };
                secrets.extend(live);
            }
        }
    }
    Ok(Some(secrets))
}

fn unknown_nodes(objects: &[&Value], nodes: &Nodes) -> Vec<BrokenReference> {
    let endpoints = objects.iter().enumerate().filter(|(_, object)| object.is(Kind::HostEndpoint));
    let named = endpoints.map(|(index, endpoint)| (index, endpoint.text_at("/spec/node")));
    let unknown = named.filter(|(_, name)| !name.is_empty() && nodes.named(name).is_none());
    let broken = |(position, (object, name)): (usize, (usize, &str))| {
        let names = || nodes.iter().map(|node| node.name.as_str());
        let with_other_domain = || names().find(|other| other.split('.').next() == name.split('.').next());
        let suggestion = || {
            with_other_domain().map(|other| format!("did you mean `{other}`?")).or_else(|| did_you_mean(name, names()))
        };
        let otherwise = || "that is right only for a host outside Kubernetes that runs Felix".to_owned();
        BrokenReference {
            rule: &rules::HOST_ENDPOINT_WITHOUT_NODE,
            object,
            field: "spec.node".to_owned(),
            message: format!("the cluster has no node {}, so no calico-node enforces this endpoint", quoted(name)),
            help: (position < MOST_SUGGESTIONS).then(suggestion).flatten().unwrap_or_else(otherwise),
        }
    };
    unknown.enumerate().map(broken).collect()
}
