//! Annotations that keep deployment tools from deleting a CRD, and with it all its objects.

use serde::Deserialize;

use crate::crd::Crd;

/// A tool that is told never to delete the bundle's CRDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protection {
    /// Flux's kustomize-controller.
    Flux,
    /// Argo CD. It is also told to apply server-side, since large CRDs do not fit a client-side apply.
    Argocd,
    /// Helm, which keeps such a CRD when a release is uninstalled.
    Helm,
}

impl Protection {
    /// All of them, which is the default.
    pub(crate) const ALL: [Self; 3] = [Self::Flux, Self::Argocd, Self::Helm];

    /// The annotation's key and value.
    pub(crate) fn annotation(self) -> (&'static str, &'static str) {
        match self {
            Self::Flux => ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
            Self::Argocd => ("argocd.argoproj.io/sync-options", "Prune=false,Delete=false,ServerSideApply=true"),
            Self::Helm => ("helm.sh/resource-policy", "keep"),
        }
    }

    /// Annotates `crd`.
    pub(crate) fn add_to(self, crd: &mut Crd) {
        let (key, ours) = self.annotation();
        let theirs = crd.metadata("annotations").find(|&(name, _)| name == key).map_or("", |(_, value)| value);
        let value = if self == Self::Argocd { with_other_options(ours, theirs) } else { ours.to_owned() };
        crd.set_metadata("annotations", key, &value);
    }
}

/// Keeps a source's own sync options, but for those that ours settle. `Replace` overrides server-side apply.
fn with_other_options(ours: &str, theirs: &str) -> String {
    let is_settled = |option: &str| {
        let name = option.split('=').next().unwrap_or_default();
        matches!(name, "" | "Prune" | "Delete" | "ServerSideApply" | "Replace")
    };
    let others = theirs.split(',').map(str::trim).filter(|option| !is_settled(option));
    std::iter::once(ours).chain(others).collect::<Vec<_>>().join(",")
}
