//! The index of an inventory: a ConfigMap that says which kinds it has written, and in which namespaces.
//!
//! A prune lists those places and no others, and so it can tell a place that it may not list from one that does not
//! matter. The index gains a place before the first object is written there, and loses it after the last has gone.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_core::CALICO_API;
use calicogen_core::calico::tiers::tier_of;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::{Api, Filter, Resource, WriteOptions, concurrently};
use crate::error::{Error, Result, unless};
use crate::object::Object;

/// Holds the inventory's name. It is not the label of the inventory's objects, so no prune takes the index for one.
const LABEL: &str = "calicogen/index-of";
const FORMAT: &str = "1";
const SYSTEM_NAMESPACE: &str = "kube-system";

/// A kind in one namespace, and for a policy in one tier. What does not apply is empty.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scope {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) tier: String,
    pub(crate) namespace: String,
}

impl Scope {
    pub(crate) fn of(object: &Value) -> Self {
        Self {
            api_version: object.api_version().to_owned(),
            kind: object.kind().to_owned(),
            tier: if object.is_policy() { tier_of(object).to_owned() } else { String::new() },
            namespace: object.namespace().to_owned(),
        }
    }
}

/// What the cluster holds of one inventory's index.
#[derive(Debug)]
pub(crate) struct Index {
    inventory: String,
    /// Usually one. Users whose rights do not overlap each make their own.
    stored: Vec<Value>,
    /// The namespaces in which to try making it, in order.
    index_namespaces: Vec<String>,
    pub(crate) scopes: BTreeSet<Scope>,
    /// Whether the inventory has nothing outside `scopes`. That is unknown if it had objects before it had an index.
    pub(crate) is_complete: bool,
}

impl Index {
    /// `desired` are the scopes of the inventory's present objects.
    pub(crate) async fn read(api: &Api, inventory: &str, desired: &BTreeSet<Scope>) -> Result<Self> {
        let index_namespaces = index_namespaces(api, desired);
        let (resource, labels) = (Resource::CONFIG_MAPS, format!("{LABEL}={inventory}"));
        let mut stored = match api.list(&resource, Filter { labels: &labels, ..Filter::default() }).await {
            Err(error) if error.status() == Some(403) => {
                let get = async |namespace: &String| api.get_if_allowed(&resource, namespace, &name(inventory)).await;
                concurrently(index_namespaces.iter().map(get)).await?.into_iter().flatten().collect()
            }
            stored => stored?,
        };
        stored.retain(|map| map.name() == name(inventory));
        let read: Vec<_> = stored.iter().filter_map(|map| Some((scopes_in(map)?, is_complete(map)))).collect();
        let is_complete = read.iter().any(|(_, is_complete)| *is_complete);
        let scopes = read.into_iter().flat_map(|(scopes, _)| scopes).collect();
        Ok(Self { inventory: inventory.to_owned(), stored, index_namespaces, scopes, is_complete })
    }

    pub(crate) fn exists(&self) -> bool {
        !self.stored.is_empty()
    }

    /// The namespaces that the inventory has or had objects in, and that of the kubeconfig's context.
    pub(crate) fn namespaces(&self) -> BTreeSet<String> {
        let written = self.scopes.iter().map(|scope| &scope.namespace).filter(|namespace| !namespace.is_empty());
        written.chain(&self.index_namespaces).cloned().collect()
    }

    /// Makes the index say `scopes`. An index without any is deleted.
    ///
    /// A user who may not create ConfigMaps has no index, and each prune then searches every kind.
    pub(crate) async fn save(&mut self, api: &Api, scopes: BTreeSet<Scope>) -> Result<()> {
        let resource = Resource::CONFIG_MAPS;
        let data = json!({"format": FORMAT, "complete": self.is_complete.to_string(), "scopes": to_text(&scopes)});
        if scopes.is_empty() {
            for map in std::mem::take(&mut self.stored) {
                unless(&[403], api.delete_unchanged(&resource, &map).await)?;
            }
        } else if self.exists() {
            // Every prune lists Calico's kinds. Any other that the index lacks would be forgotten.
            let may_lag = scopes.difference(&self.scopes).all(|scope| scope.api_version == CALICO_API);
            for map in self.stored.iter_mut().filter(|map| map["data"] != data) {
                let mut changed = map.clone();
                changed["data"] = data.clone();
                match api.update(&resource, &changed, WriteOptions::default()).await {
                    Err(error) if error.status() == Some(403) && may_lag => {}
                    updated => *map = updated?,
                }
            }
        } else {
            for namespace in &self.index_namespaces {
                let metadata =
                    json!({"name": name(&self.inventory), "namespace": namespace, "labels": {LABEL: self.inventory}});
                let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
                let created = api.create(&resource, &map, WriteOptions::default()).await;
                if let Some(created) = unless(&[400, 403, 404, 422], created.map(Some).map_err(Error::from))? {
                    self.stored.push(created);
                    break;
                }
            }
        }
        self.scopes = scopes;
        Ok(())
    }
}

/// Whether `object` is the index of the inventory of this name.
pub(crate) fn is_index_of(object: &Value, inventory: Option<&str>) -> bool {
    inventory.is_some() && object.label(LABEL) == inventory
}

/// An inventory that stays inside namespaces keeps its index there, where a user with rights to those alone finds it.
fn index_namespaces(api: &Api, desired: &BTreeSet<Scope>) -> Vec<String> {
    let own: BTreeSet<&str> = desired.iter().map(|scope| scope.namespace.as_str()).collect();
    let mut index_namespaces: Vec<String> = Vec::new();
    for namespace in own.into_iter().chain([api.transport.namespace.as_str(), SYSTEM_NAMESPACE]) {
        let namespace = if namespace.is_empty() { SYSTEM_NAMESPACE } else { namespace };
        if !index_namespaces.iter().any(|known| known == namespace) {
            index_namespaces.push(namespace.to_owned());
        }
    }
    index_namespaces
}

/// A label's value may have capitals and `_`, which an object's name may not. Those become `--` and their code.
fn name(inventory: &str) -> String {
    let spell = |c: char| match c {
        'a'..='z' | '0'..='9' => c.to_string(),
        '-' if !inventory.contains("--") => c.to_string(),
        _ => format!("--{:02x}", u32::from(c)),
    };
    format!("calicogen-index-{}", inventory.chars().map(spell).collect::<String>()).chars().take(253).collect()
}

fn is_complete(map: &Value) -> bool {
    map.text_at("/data/complete") == "true"
}

/// A line for each kind and tier: `apiVersion`, kind, tier and then the namespaces, with `-` for what does not apply.
fn to_text(scopes: &BTreeSet<Scope>) -> String {
    let word = |text: &str| if text.is_empty() { "-".to_owned() } else { text.to_owned() };
    let mut lines: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for Scope { api_version, kind, tier, namespace } in scopes {
        lines.entry(format!("{api_version} {kind} {}", word(tier))).or_default().push(word(namespace));
    }
    lines.iter().map(|(start, namespaces)| format!("{start} {}\n", namespaces.join(" "))).collect()
}

/// `None` if the map is damaged or of a later format. It then counts as no index, which only makes a prune slower.
fn scopes_in(map: &Value) -> Option<BTreeSet<Scope>> {
    let text = map.at("/data/scopes").as_str().filter(|_| map.text_at("/data/format") == FORMAT)?;
    let mut scopes = BTreeSet::new();
    for line in text.lines() {
        let mut words = line.split(' ').map(|word| if word == "-" { String::new() } else { word.to_owned() });
        let (api_version, kind, tier) = (words.next()?, words.next()?, words.next()?);
        let scope =
            |namespace| Scope { api_version: api_version.clone(), kind: kind.clone(), tier: tier.clone(), namespace };
        scopes.extend(words.map(scope));
    }
    Some(scopes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_inventory_gets_a_valid_name_of_its_own() {
        let names = ["site-a", "Site", "a_b", "a--5fb", "a.b"].map(name);
        let expected = ["site-a", "--53ite", "a--5fb", "a--2d--2d5fb", "a--2eb"];
        assert_eq!(names, expected.map(|ending| format!("calicogen-index-{ending}")));
    }

    #[test]
    fn scopes_read_back() {
        let objects = [
            json!({"apiVersion": CALICO_API, "kind": "GlobalNetworkPolicy"}),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "a"}}),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "b"}}),
        ];
        let scopes = objects.iter().map(Scope::of).collect();
        let text = to_text(&scopes);
        assert_eq!(text, "projectcalico.org/v3 GlobalNetworkPolicy default -\nv1 Secret - a b\n");
        assert_eq!(scopes_in(&json!({"data": {"format": "1", "scopes": text}})), Some(scopes));
    }
}
