//! A reference to one of Calico's images, taken apart.

use std::fmt;

use calicogen_core::calico::releases::version_of_operator;
use calicogen_core::{Release, Version};

/// The names of the images in Calico's manifests.
const NAMES: [&str; 7] = ["kube-controllers", "node", "cni", "typha", "webhooks", "calico", "operator"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Image<'a> {
    /// The registry, the path and any prefix of the name, such as `registry.example.com/mirror/calico-`.
    pub(crate) stem: &'a str,
    /// Which of Calico's images it is, such as `node`. Empty for any other image.
    pub(crate) name: &'a str,
    pub(crate) tag: &'a str,
    pub(crate) digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub(crate) fn parse(reference: &'a str) -> Self {
        let (tagged, digest) =
            reference.split_once('@').map_or((reference, None), |(rest, digest)| (rest, Some(digest)));
        // A colon before the last slash belongs to the registry's port.
        let (repository, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
        let name = NAMES.into_iter().find(|name| repository.ends_with(name)).unwrap_or_default();
        Self { stem: &repository[..repository.len() - name.len()], name, tag, digest }
    }

    /// Whether the image comes from where the manifests of `version` have it.
    pub(crate) fn is_published(self, version: Version) -> bool {
        match self.name {
            "operator" => self.stem == "quay.io/tigera/",
            _ if version.release() >= Release::V3_31 => self.stem == "quay.io/calico/",
            _ => matches!(self.stem, "docker.io/calico/" | "calico/"),
        }
    }

    /// Whether the tag is that of a branch, and so names another build every day.
    pub(crate) fn is_moving(self) -> bool {
        self.digest.is_none() && (self.tag == "master" || self.tag.starts_with("release-v"))
    }

    /// Whether the reference has a tag such as Calico publishes, with no suffix and no digest.
    pub(crate) fn is_plain(self) -> bool {
        let is_version =
            self.tag.strip_prefix('v').is_some_and(|rest| rest.chars().all(|c| matches!(c, '0'..='9' | '.')));
        self.is_moving() || (is_version && self.digest.is_none())
    }

    /// The version of Calico that the tag stands for, also if it is too old to be supported or has a suffix.
    pub(crate) fn version(self) -> Option<Version> {
        let tag = self.tag.split(['-', '+']).next()?;
        match tag.strip_prefix('v').unwrap_or(tag).split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().ok()?[..]
        {
            [3, minor, patch] => Some(Version { minor, patch: Some(patch) }),
            [1, _, _] if self.name == "operator" => version_of_operator(tag),
            _ => None,
        }
    }
}

impl fmt::Display for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}{}", self.stem, self.name, if self.tag.is_empty() { "" } else { ":" }, self.tag)?;
        self.digest.map_or(Ok(()), |digest| write!(f, "@{digest}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_tells_the_version() {
        let version = |reference| Image::parse(reference).version().map(|version| version.to_string());
        assert_eq!(version("tigera/operator:v1.36.5").as_deref(), Some("3.29.2"));
        assert_eq!(version("tigera/operator:v1.42.99").as_deref(), Some("3.32"));
        assert_eq!(version("tigera/operator:v1.34.0").as_deref(), Some("3.28"));
        assert_eq!(version("r.test:5000/calico-node:v3.26.3-gke.4@sha256:ab").as_deref(), Some("3.26.3"));
        assert_eq!((version("tigera/operator:master"), version("r.test:5000/node")), (None, None));
    }

    #[test]
    fn a_reference_is_written_as_it_was_read() {
        for reference in
            ["r.test:5000/a/calico-node:v3.31.7", "calico/cni@sha256:ab", "busybox", "a/typha:v1@sha256:ab"]
        {
            assert_eq!(Image::parse(reference).to_string(), reference);
        }
    }
}
