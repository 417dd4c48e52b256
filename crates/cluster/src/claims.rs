//! The marks by which other tools claim an object.

use calicogen_core::Kind;
use calicogen_core::calico::tiers;
use serde_json::Value;

use crate::labels::{INVENTORY_LABEL, MANAGED_BY};
use crate::object::Object;
use crate::ownership;

const OPERATOR: &str = "the Tigera operator";

/// A label or annotation by which another tool claims an object: its key, its value if only one counts, and the tool.
const MARKS: [(&str, Option<&str>, &str); 11] = [
    ("kustomize.toolkit.fluxcd.io/name", None, "Flux"),
    ("helm.toolkit.fluxcd.io/name", None, "Flux"),
    ("argocd.argoproj.io/tracking-id", None, "Argo CD"),
    ("argocd.argoproj.io/instance", None, "Argo CD"),
    ("meta.helm.sh/release-name", None, "Helm"),
    (MANAGED_BY, Some("Helm"), "Helm"),
    (MANAGED_BY, Some("tigera-operator"), OPERATOR),
    ("projectcalico.org/created-by", None, "Calico's kube-controllers"),
    ("k0s.k0sproject.io/stack", None, "k0s"),
    ("objectset.rio.cattle.io/owner-name", None, "k3s, RKE2 or Rancher"),
    // In its other mode, EnsureExists, the addon manager leaves an object alone once it has made it.
    ("addonmanager.kubernetes.io/mode", Some("Reconcile"), "the addon manager"),
];
const MANAGERS: [(&str, &str); 6] = [
    ("kustomize-controller", "Flux"),
    ("helm-controller", "Flux"),
    ("argocd-controller", "Argo CD"),
    ("argocd-application-controller", "Argo CD"),
    ("helm", "Helm"),
    ("k0s", "k0s"),
];
/// How the labels and annotations begin by which another tool keeps track of its objects. In an inventory they would
/// hide that tool from the `takeover` guard.
const TOOL_METADATA: [&str; 10] = [
    "operator.tigera.io/",
    "meta.helm.sh/",
    "helm.sh/chart",
    "helm.toolkit.fluxcd.io/name",
    "kustomize.toolkit.fluxcd.io/name",
    "argocd.argoproj.io/tracking-id",
    "argocd.argoproj.io/instance",
    "k0s.k0sproject.io/",
    "addonmanager.kubernetes.io/",
    "objectset.rio.cattle.io/",
];

/// The other inventory or tool that claims `live`, in words that follow "belongs to". A mark that `desired` has too is
/// our own.
pub(crate) fn other_owner(live: &Value, desired: &Value, name: Option<&str>) -> Option<String> {
    let mark = |object, key| Value::label(object, key).or_else(|| Value::annotation(object, key));
    for (key, only, tool) in MARKS {
        let found = mark(live, key).filter(|&found| only.is_none_or(|only| only == found));
        if let Some(found) = found.filter(|&found| mark(desired, key) != Some(found)) {
            return Some(format!("{tool} (it is marked `{key}: {found}`)"));
        }
    }
    if let Some(other) = live.label(INVENTORY_LABEL).filter(|&other| Some(other) != name) {
        return Some(format!("the inventory named `{other}`"));
    }
    // Owner references and field managers stay on an object after we take it over, so they count only until then.
    // They never count on a Node, of which each writer sets only a few fields.
    if ownership::is_ours(live) || ownership::is_node(live) {
        return None;
    }
    if live.is(Kind::Tier) && tiers::is_the_operators(live.name()) {
        return Some(format!("{OPERATOR} (it keeps the policies of Calico's own pods there)"));
    }
    if let Some(owner) = live.list_at("/metadata/ownerReferences").iter().find(|owner| owner["controller"] == true) {
        return Some(format!("the controller of {}/{}", owner.kind(), owner.text_at("/name")));
    }
    // Helm never comes back to the CRDs of a chart's `crds` folder, or to what `--create-namespace` made.
    let is_let_go = |manager| manager == "helm" && matches!(live.kind(), "CustomResourceDefinition" | "Namespace");
    let is_claimed_by = |manager| !is_let_go(manager) && ownership::managers(live).any(|own| own == manager);
    let (manager, tool) = MANAGERS.iter().find(|(manager, _)| is_claimed_by(*manager))?;
    Some(format!("{tool} (its field manager is `{manager}`)"))
}

/// Removes the labels and annotations by which other tools keep track of an object.
pub(crate) fn drop_tool_metadata(object: &mut Value) {
    let is_mark = |(key, value): &(&String, &Value)| {
        TOOL_METADATA.iter().any(|start| key.starts_with(start)) || (*key == MANAGED_BY && *value == "Helm")
    };
    for place in ["/metadata/labels", "/metadata/annotations"] {
        let marks: Vec<String> = object.entries_at(place).filter(is_mark).map(|(key, _)| key.clone()).collect();
        marks.iter().for_each(|key| object.set_entry(place, key, None));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_import_drops_every_mark_of_another_tool() {
        for (key, only, _) in
            MARKS.into_iter().filter(|(.., tool)| ![OPERATOR, "Calico's kube-controllers"].contains(tool))
        {
            let mut object = json!({"metadata": {"labels": {key: only.unwrap_or("any")}}});
            drop_tool_metadata(&mut object);
            assert_eq!(object, json!({"metadata": {}}));
        }
    }

    #[test]
    fn a_mark_that_the_input_carries_is_no_claim() {
        let marked = json!({"metadata": {"labels": {"app.kubernetes.io/managed-by": "Helm"}}});
        assert!(other_owner(&marked, &json!({}), None).is_some_and(|owner| owner.starts_with("Helm")));
        assert_eq!(other_owner(&marked, &marked, None), None);
    }
}
