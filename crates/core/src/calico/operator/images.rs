//! The container images of a release, and the references under which the operator pulls them.

use super::installation::Installation;
use crate::calico::document::Document;
use crate::calico::kind::Kind;
use crate::calico::project::Project;
use crate::calico::releases::{exact_version, is_at_least, operator_version};
use crate::codes::{Release, Releases, Version};

/// What makes the operator ask for an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Every Installation, also one that never runs the image.
    Always,
    /// Calico's CNI plugin, unless `cni.installMode` is CalicoOnly.
    CniPlugins,
    /// The Windows dataplane.
    Windows,
    /// A resource of this kind, such as `Whisker` or `GatewayAPI`.
    Resource(&'static str),
    /// An APIServer on a cluster that serves `projectcalico.org/v3` from CRDs.
    NativeApi,
}

/// An image that the operator can deploy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Image {
    /// The name without registry and path, such as `node`.
    pub name: &'static str,
    /// The releases that have it.
    pub releases: Releases,
    /// What makes the operator ask for it.
    pub need: Need,
}

/// From 3.33 on, most components are in the one image `calico`.
const SEPARATE: Releases = Releases::until(Release::V3_32);
const SEPARATE_SINCE_3_30: Releases = Releases::between(Release::V3_30, Release::V3_32);
const SINCE_3_30: Releases = Releases::since(Release::V3_30);
const SINCE_3_32: Releases = Releases::since(Release::V3_32);
const SINCE_3_33: Releases = Releases::since(Release::V3_33);

const fn image(name: &'static str, releases: Releases, need: Need) -> Image {
    Image { name, releases, need }
}

/// Every image of open source Calico, in any supported release.
pub const IMAGES: &[Image] = &[
    image("calico", SINCE_3_33, Need::Always),
    image("node", Releases::ALL, Need::Always),
    image("third-party-cni-plugins", SINCE_3_33, Need::CniPlugins),
    image("cni", SEPARATE, Need::Always),
    image("typha", SEPARATE, Need::Always),
    image("kube-controllers", SEPARATE, Need::Always),
    image("pod2daemon-flexvol", SEPARATE, Need::Always),
    image("csi", SEPARATE, Need::Always),
    image("node-driver-registrar", SEPARATE, Need::Always),
    image("key-cert-provisioner", SEPARATE, Need::Always),
    image("node-windows", Releases::ALL, Need::Windows),
    image("cni-windows", Releases::ALL, Need::Windows),
    image("apiserver", SEPARATE, Need::Resource("APIServer")),
    image("webhooks", Releases::between(Release::V3_32, Release::V3_32), Need::NativeApi),
    image("goldmane", SEPARATE_SINCE_3_30, Need::Resource("Goldmane")),
    image("whisker", SINCE_3_30, Need::Resource("Whisker")),
    image("whisker-backend", SEPARATE_SINCE_3_30, Need::Resource("Whisker")),
    image("guardian", SEPARATE_SINCE_3_30, Need::Resource("ManagementClusterConnection")),
    image("envoy-gateway", SINCE_3_30, Need::Resource("GatewayAPI")),
    image("envoy-proxy", SINCE_3_30, Need::Resource("GatewayAPI")),
    image("envoy-ratelimit", SINCE_3_30, Need::Resource("GatewayAPI")),
    image("istio-pilot", SINCE_3_32, Need::Resource("Istio")),
    image("istio-install-cni", SINCE_3_32, Need::Resource("Istio")),
    image("istio-ztunnel", SINCE_3_32, Need::Resource("Istio")),
    image("istio-proxyv2", SINCE_3_32, Need::Resource("Istio")),
];

/// The images that come in a second build for `fipsMode: Enabled`.
const WITH_FIPS_BUILD: &[&str] =
    &["node", "cni", "typha", "kube-controllers", "apiserver", "csi", "node-driver-registrar"];

/// The images of one release.
pub fn of_release(release: Release) -> impl Iterator<Item = &'static Image> {
    IMAGES.iter().filter(move |image| image.releases.contains(release))
}

impl Image {
    /// Whether the project makes the operator ask for this image. `None` where that depends on what it does not show.
    pub fn is_needed(&self, project: &Project, installation: Option<&Installation<'_>>) -> Option<bool> {
        let has = |kind: &str| {
            let is_of_operator = |document: &Document| document.api_version().starts_with("operator.tigera.io/");
            project.documents.iter().any(|document| document.kind_name() == kind && is_of_operator(document))
        };
        match self.need {
            Need::Always => Some(true),
            Need::CniPlugins => installation.map(|installation| {
                installation.has_calico_cni() && installation.text_or("cni.installMode", || "All") != "CalicoOnly"
            }),
            Need::Windows => Some(installation.is_some_and(|installation| installation.windows_dataplane() == "HNS")),
            Need::Resource(kind) => Some(has(kind)),
            Need::NativeApi => (!has("APIServer")).then_some(false),
        }
    }
}

/// An Installation's `registry`, `imagePath` and `imagePrefix`. The default is no change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Naming<'a> {
    /// Replaces the registry.
    pub registry: Option<&'a str>,
    /// Replaces what stands between the registry and the name.
    pub path: Option<&'a str>,
    /// Goes before the name.
    pub prefix: Option<&'a str>,
}

impl<'a> Naming<'a> {
    /// The naming that an Installation asks for, with its overlay.
    pub fn of(installation: &Installation<'a>) -> Self {
        Self::of_fields(|key| installation.text_or(key, || ""))
    }

    /// The naming that one Installation's `spec` asks for.
    pub fn of_spec(spec: &'a serde_json::Value) -> Self {
        Self::of_fields(|key| spec[key].as_str().unwrap_or_default())
    }

    fn of_fields(text: impl Fn(&'static str) -> &'a str) -> Self {
        let custom = |key| Some(text(key)).filter(|text| !matches!(*text, "" | "UseDefault"));
        Self { registry: custom("registry"), path: custom("imagePath"), prefix: custom("imagePrefix") }
    }

    /// Moves a published reference, such as `quay.io/tigera/operator:v1.40.2`, as the operator of `release` moves its
    /// own. The tag or digest stays.
    pub fn rewrite(&self, reference: &str, release: Release) -> String {
        let (location, name) = reference.rsplit_once('/').unwrap_or(("", reference));
        let (registry, path) = match location.split_once('/') {
            Some((host, path)) if is_host(host) => (host, path),
            None if is_host(location) => (location, ""),
            _ => ("", location),
        };
        let registry = self.registry.map_or(registry, |custom| custom.strip_suffix('/').unwrap_or(custom));
        let name = format!("{}{name}", self.prefix.unwrap_or_default());
        let parts = [registry, self.path.unwrap_or(path), &name].into_iter().filter(|part| !part.is_empty());
        // From 3.32 on, the operator joins the parts as a file path, which drops doubled slashes.
        if release >= Release::V3_32 {
            parts.flat_map(|part| part.split('/')).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
        } else {
            parts.collect::<Vec<_>>().join("/")
        }
    }
}

/// Whether the first part of a reference names a registry, by the rule that container runtimes use.
fn is_host(part: &str) -> bool {
    part.contains(['.', ':']) || part == "localhost"
}

/// Whether the operator of `version` reads the ImageSet of this name. Without a patch number, any patch may be meant.
pub fn is_set_for(name: &str, version: Version) -> bool {
    let Some(tag) = name.strip_prefix("calico-") else { return false };
    let Ok(named) = Version::parse_any(tag) else {
        // An operator built from a release branch calls its release after the branch.
        return version.patch.is_none() && tag == format!("release-v{version}");
    };
    let is_tag = named.patch.is_some() && tag == format!("v{named}");
    is_tag && named.minor == version.minor && version.patch.is_none_or(|_| named.patch == version.patch)
}

/// One image to mirror.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Reference {
    /// Where the image is published.
    pub source: String,
    /// Where the cluster pulls it from.
    pub image: String,
}

/// What to list.
#[derive(Debug, Clone, Copy, Default)]
pub struct Selection<'a> {
    /// Every image of the release, instead of those that the project needs.
    pub all: bool,
    /// The operator's tag, instead of the one that the Calico version ships.
    pub operator_version: Option<&'a str>,
}

/// Why the images cannot be listed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ImagesError {
    /// The version came out after this build.
    #[error(
        "the operator that Calico {0} ships is not known to this version of calicogen; name its tag, which is in that \
         release's tigera-operator.yaml, as the operator version"
    )]
    UnknownOperator(Version),
    /// The operator's tag is no tag.
    #[error("{} is not an operator version such as v1.40.2", crate::text::wording::quoted(.0))]
    BadOperatorVersion(String),
    /// Calico Enterprise has images and versions of its own.
    #[error("the Installation's variant is Calico Enterprise, whose images calicogen does not know")]
    Enterprise,
}

/// The operator's image and then Calico's, under the project's naming and pinned by its ImageSet. A project without
/// an Installation gets every image of the release.
pub fn list(project: &Project, selection: Selection<'_>) -> Result<Vec<Reference>, ImagesError> {
    // An overlay alone is how a managed cluster's registry is changed, so it counts without the Installation under it.
    let installation = Installation::in_force(project);
    let naming_source = installation.or_else(|| Installation::all(project).next());
    if naming_source.is_some_and(|installation| installation.is_enterprise()) {
        return Err(ImagesError::Enterprise);
    }
    let naming = naming_source.as_ref().map(Naming::of).unwrap_or_default();
    let fips = naming_source.is_some_and(|installation| installation.text_or("fipsMode", || "") == "Enabled");
    let (version, image_set) = version_and_set(project);

    let mut sources = vec![format!("quay.io/tigera/operator:{}", operator_tag(version, selection)?)];
    for image in of_release(version.release()) {
        let is_wanted = installation.is_none() || image.is_needed(project, installation.as_ref()) != Some(false);
        if selection.all || is_wanted {
            sources.push(published(image, version, fips, image_set));
        }
    }
    let moved = |source: String| Reference { image: naming.rewrite(&source, version.release()), source };
    Ok(sources.into_iter().map(moved).collect())
}

/// The exact version, and the ImageSet that its operator reads. Where no patch is named, the newest set tells it.
fn version_and_set(project: &Project) -> (Version, Option<&Document>) {
    let named = project.settings.version_or_newest();
    let version_of = |set: &Document| set.name().strip_prefix("calico-")?.parse::<Version>().ok();
    let set =
        project.of_kind(Kind::ImageSet).filter(|set| is_set_for(set.name(), named)).max_by_key(|set| version_of(set));
    (exact_version(set.and_then(version_of).unwrap_or(named)), set)
}

fn operator_tag(version: Version, selection: Selection<'_>) -> Result<String, ImagesError> {
    let Some(tag) = selection.operator_version else {
        return operator_version(version).map(str::to_owned).ok_or(ImagesError::UnknownOperator(version));
    };
    let is_tag_character = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    match tag.chars().next() {
        _ if !tag.chars().all(is_tag_character) => Err(ImagesError::BadOperatorVersion(tag.to_owned())),
        Some('0'..='9') => Ok(format!("v{tag}")),
        Some('a'..='z' | 'A'..='Z') => Ok(tag.to_owned()),
        _ => Err(ImagesError::BadOperatorVersion(tag.to_owned())),
    }
}

fn published(image: &Image, version: Version, fips: bool, image_set: Option<&Document>) -> String {
    let is_fips = fips && WITH_FIPS_BUILD.contains(&image.name);
    // The operator took the FIPS build of calico/node from quay.io even before the other images moved there.
    let on_quay = is_at_least(version, Release::V3_30, 4) || (is_fips && image.name == "node");
    let (registry, name) = (if on_quay { "quay.io" } else { "docker.io" }, format!("calico/{}", image.name));

    let entry = image_set.and_then(|set| set.spec().get("images").items().find(|entry| entry.get("image").is(&name)));
    match entry.and_then(|entry| entry.get("digest").as_str()) {
        Some(digest) => format!("{registry}/{name}@{digest}"),
        None => format!("{registry}/{name}:v{version}{}", if is_fips { "-fips" } else { "" }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewrites_each_part_by_itself() {
        let operator = "quay.io/tigera/operator:v1.42.3";
        let rewritten = |naming: Naming<'_>| naming.rewrite(operator, Release::V3_32);
        let none = Naming::default();
        assert_eq!(rewritten(none), operator);
        assert_eq!(
            rewritten(Naming { registry: Some("r.test:5000/a"), ..none }),
            "r.test:5000/a/tigera/operator:v1.42.3"
        );
        assert_eq!(rewritten(Naming { path: Some("a/b"), ..none }), "quay.io/a/b/operator:v1.42.3");
        assert_eq!(rewritten(Naming { prefix: Some("x-"), ..none }), "quay.io/tigera/x-operator:v1.42.3");
    }

    #[test]
    fn a_reference_may_lack_its_registry() {
        let naming = Naming { registry: Some("r.test/"), ..Naming::default() };
        assert_eq!(naming.rewrite("calico/node@sha256:ab", Release::V3_29), "r.test/calico/node@sha256:ab");
    }

    #[test]
    fn older_operators_keep_doubled_slashes() {
        let naming = Naming { path: Some("mirror/"), ..Naming::default() };
        assert_eq!(naming.rewrite("quay.io/calico/node:v1", Release::V3_31), "quay.io/mirror//node:v1");
        assert_eq!(naming.rewrite("quay.io/calico/node:v1", Release::V3_32), "quay.io/mirror/node:v1");
    }

    #[test]
    fn a_set_is_named_after_the_exact_tag() {
        let is_for = |name, version: &str| is_set_for(name, version.parse().unwrap());
        assert!(is_for("calico-v3.31.2", "3.31") && is_for("calico-v3.31.2", "3.31.2"));
        assert!(is_for("calico-release-v3.33", "3.33"));
        for name in ["calico-v3.31.3", "calico-3.31.2", "calico-v3.31", "calico-v3.31.02", "v3.31.2"] {
            assert!(!is_for(name, "3.31.2"), "{name}");
        }
    }
}
