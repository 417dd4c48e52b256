//! Which operator belongs to which Calico version.

use crate::codes::{Release, Version};

/// The operator that each patch release of Calico ships in `manifests/tigera-operator.yaml`, from patch 0 on.
fn operators(release: Release) -> &'static [&'static str] {
    match release {
        Release::V3_29 => &["v1.36.0", "v1.36.2", "v1.36.5", "v1.36.7", "v1.36.9", "v1.36.12", "v1.36.14", "v1.36.16"],
        Release::V3_30 => &["v1.38.0", "v1.38.1", "v1.38.3", "v1.38.6", "v1.38.7", "v1.38.9", "v1.38.11", "v1.38.13"],
        Release::V3_31 => &["v1.40.0", "v1.40.1", "v1.40.2", "v1.40.3", "v1.40.7", "v1.40.8", "v1.40.13", "v1.40.15"],
        Release::V3_32 => &["v1.42.0", "v1.42.3"],
        // Read from the release branches: every first release so far has shipped its operator branch's first tag.
        Release::V3_33 => &["v1.44.0"],
        _ => &[],
    }
}

/// `version` with a patch number: its own, or the newest that is known of its release.
pub fn exact_version(version: Version) -> Version {
    let known = if version.is_unknown() { 0 } else { operators(version.release()).len() };
    let newest = u32::try_from(known.saturating_sub(1)).unwrap_or_default();
    Version { minor: version.minor, patch: version.patch.or(Some(newest)) }
}

/// The tag of the operator that Calico `version` ships, such as `v1.40.2`. `None` for a version that came out after
/// this build.
pub fn operator_version(version: Version) -> Option<&'static str> {
    let patch = exact_version(version).patch.filter(|_| !version.is_unknown())?;
    operators(version.release()).get(usize::try_from(patch).ok()?).copied()
}

/// Whether `version` is this patch of `release`, or anything later.
pub(super) fn is_at_least(version: Version, release: Release, patch: u32) -> bool {
    exact_version(version) >= Version { minor: release.minor(), patch: Some(patch) }
}

/// Whether `version` has a change that was made in a later release and carried back to this patch of `release`.
pub(super) fn has_backport(version: Version, release: Release, patch: u32) -> bool {
    version.release() == release && is_at_least(version, release, patch)
}

/// Whether the operator of `version` refuses `nonPrivileged: Enabled` outright.
pub(crate) fn refuses_non_privileged(version: Version) -> bool {
    is_at_least(version, Release::V3_31, 5) || has_backport(version, Release::V3_30, 7)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn operator_of(version: &str) -> Option<&'static str> {
        operator_version(version.parse().unwrap())
    }

    #[test]
    fn a_patch_release_has_its_own_operator() {
        assert_eq!(operator_of("3.29.2"), Some("v1.36.5"));
        assert_eq!(operator_of("v3.30.3"), Some("v1.38.6"));
    }

    #[test]
    fn a_release_stands_for_its_newest_patch() {
        assert_eq!(operator_of("3.31"), Some("v1.40.15"));
        assert_eq!(exact_version(Release::V3_32.into()).to_string(), "3.32.1");
    }

    #[test]
    fn every_supported_release_has_an_operator() {
        for release in Release::ALL {
            assert!(operator_version(release.into()).is_some(), "{release}");
        }
    }

    #[test]
    fn nothing_is_guessed_for_later_versions() {
        assert_eq!(operator_of("3.31.99"), None);
        assert_eq!(operator_of("3.99"), None);
    }
}
