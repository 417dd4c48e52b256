//! What sets each supported release of Calico apart: one row for each.

use crate::codes::{Release, Version};

/// One release. Its fields and their types are in `schemas/`.
struct Row {
    release: Release,
    /// The operator that each patch ships in `manifests/tigera-operator.yaml`, from patch 0 on.
    operators: &'static [&'static str],
    /// A field of FelixConfiguration that no earlier release has. It tells the release of a cluster's CRDs.
    new_felix_field: Option<&'static str>,
    /// The images of Calico Enterprise, under `tigera/`, that its operator is the first to know.
    enterprise_images_added: &'static str,
    /// Those that its operator no longer knows.
    enterprise_images_removed: &'static str,
}

/// Oldest first. The length makes a release without a row an error at compile time.
static ROWS: [Row; (Release::NEWEST.minor() - Release::OLDEST.minor() + 1) as usize] = [
    Row {
        release: Release::V3_29,
        operators: &["v1.36.0", "v1.36.2", "v1.36.5", "v1.36.7", "v1.36.9", "v1.36.12", "v1.36.14", "v1.36.16"],
        new_felix_field: None,
        enterprise_images_added: "\
            alertmanager cni cni-windows cnx-apiserver cnx-manager cnx-node cnx-node-windows cnx-queryserver \
            compliance-benchmarker compliance-controller compliance-reporter compliance-server compliance-snapshotter \
            csi deep-packet-inspection dex dikastes eck-operator egress-gateway elasticsearch elasticsearch-metrics \
            envoy es-gateway es-proxy fluentd fluentd-windows guardian intrusion-detection-controller \
            intrusion-detection-job-installer key-cert-provisioner kibana kube-controllers l7-admission-controller \
            l7-collector linseed node-driver-registrar packetcapture pod2daemon-flexvol policy-recommendation \
            prometheus prometheus-service typha voltron webhooks-processor",
        enterprise_images_removed: "",
    },
    Row {
        release: Release::V3_30,
        operators: &["v1.38.0", "v1.38.1", "v1.38.3", "v1.38.6", "v1.38.7", "v1.38.9", "v1.38.11", "v1.38.13"],
        new_felix_field: Some("flowLogsFlushInterval"),
        enterprise_images_added: "envoy-gateway envoy-proxy envoy-ratelimit ui-apis",
        enterprise_images_removed: "es-proxy",
    },
    Row {
        release: Release::V3_31,
        operators: &["v1.40.0", "v1.40.1", "v1.40.2", "v1.40.3", "v1.40.7", "v1.40.8", "v1.40.13", "v1.40.15"],
        new_felix_field: Some("bpfAttachType"),
        enterprise_images_added: "\
            apiserver gateway-l7-collector istio-install-cni istio-pilot istio-proxyv2 istio-ztunnel manager node \
            node-windows queryserver waf-http-filter",
        enterprise_images_removed: "cnx-apiserver cnx-manager cnx-node cnx-node-windows cnx-queryserver",
    },
    Row {
        release: Release::V3_32,
        operators: &["v1.42.0", "v1.42.3"],
        new_felix_field: Some("istioAmbientMode"),
        enterprise_images_added: "webhooks",
        enterprise_images_removed: "",
    },
    Row {
        release: Release::V3_33,
        // Read from the release branches: every first release so far has shipped its operator branch's first tag.
        operators: &["v1.44.0"],
        new_felix_field: Some("bpfOverlayHostSourceIP"),
        enterprise_images_added: "calico fluent-bit fluent-bit-windows third-party-cni-plugins",
        enterprise_images_removed: "\
            apiserver cni compliance-benchmarker compliance-controller compliance-reporter compliance-server \
            compliance-snapshotter csi elasticsearch-metrics es-gateway fluentd fluentd-windows guardian \
            key-cert-provisioner kube-controllers l7-admission-controller l7-collector linseed node-driver-registrar \
            packetcapture pod2daemon-flexvol policy-recommendation prometheus-service queryserver typha ui-apis \
            voltron waf-http-filter webhooks webhooks-processor",
    },
];

/// The minor numbers of the operator and of its Calico, from before the two rose in step.
const IRREGULAR_OPERATORS: [(u32, u32); 7] = [(15, 18), (17, 19), (20, 20), (23, 21), (25, 22), (27, 23), (28, 24)];

/// The operators of a version's release; none for a release that is not supported.
fn operators(version: Version) -> &'static [&'static str] {
    ROWS.iter().find(|row| row.release.minor() == version.minor).map_or(&[], |row| row.operators)
}

/// `version` with a patch number: its own, or the newest that is known of its release.
pub fn exact_version(version: Version) -> Version {
    let newest = u32::try_from(operators(version).len().saturating_sub(1)).unwrap_or_default();
    Version { minor: version.minor, patch: version.patch.or(Some(newest)) }
}

/// The tag of the operator that Calico `version` ships, such as `v1.40.2`. `None` for a version that came out after
/// this build.
pub fn operator_version(version: Version) -> Option<&'static str> {
    operators(version).get(usize::try_from(exact_version(version).patch?).ok()?).copied()
}

/// The Calico version that ships the operator with this tag, such as `v1.40.2`. A tag that no row has gives no patch.
pub fn version_of_operator(tag: &str) -> Option<Version> {
    let minor_of = |tag: &str| tag.trim_start_matches('v').strip_prefix("1.")?.split('.').next()?.parse::<u32>().ok();
    let operator_minor = minor_of(tag)?;
    if let Some(&(_, minor)) = IRREGULAR_OPERATORS.iter().find(|(last, _)| operator_minor <= *last) {
        return Some(Version { minor, patch: None });
    }
    let first_operator = |row: &Row| minor_of(row.operators.first()?);
    let row = ROWS.iter().rfind(|row| first_operator(row) <= Some(operator_minor)).unwrap_or(&ROWS[0]);
    let patch = row.operators.iter().position(|known| *known == tag).and_then(|patch| patch.try_into().ok());
    // Before and after the table, the operator's minor number is taken to rise by two with each release of Calico.
    let minor = (row.release.minor() + operator_minor / 2).checked_sub(first_operator(row)? / 2)?;
    Some(Version { minor, patch })
}

/// The newest release whose new field a FelixConfiguration CRD has, or else the oldest.
pub fn release_of_felix_crd(has_field: impl Fn(&str) -> bool) -> Release {
    ROWS.iter().rfind(|row| row.new_felix_field.is_some_and(&has_field)).map_or(Release::OLDEST, |row| row.release)
}

/// Whether the operator of `release` knows `image` as one of Calico Enterprise's, such as `tigera/manager`.
pub(crate) fn is_enterprise_image(release: Release, image: &str) -> bool {
    let Some(name) = image.strip_prefix("tigera/") else { return false };
    let lists = |names: &str| names.split_whitespace().any(|listed| listed == name);
    let mentions = |row: &&Row| lists(row.enterprise_images_added) || lists(row.enterprise_images_removed);
    let latest = ROWS.iter().filter(|row| row.release <= release).rfind(mentions);
    latest.is_some_and(|row| lists(row.enterprise_images_added))
}

/// Whether `version` is this patch of `release`, or anything later. Without a patch it stands for the newest.
pub fn is_at_least(version: Version, release: Release, patch: u32) -> bool {
    exact_version(version) >= Version { minor: release.minor(), patch: Some(patch) }
}

/// Whether `version` has a change that was made in a later release and carried back to this patch of `release`.
pub(crate) fn has_backport(version: Version, release: Release, patch: u32) -> bool {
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
    fn each_release_has_its_row_and_each_operator_tells_its_patch() {
        assert!(ROWS.iter().map(|row| row.release).eq(Release::supported()));
        for row in &ROWS {
            assert!(!row.operators.is_empty(), "{}", row.release);
            for &tag in row.operators {
                assert_eq!(version_of_operator(tag).and_then(operator_version), Some(tag));
            }
        }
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
    fn nothing_is_guessed_for_later_versions() {
        assert_eq!(operator_of("3.31.99"), None);
        assert_eq!(operator_of("3.99"), None);
    }

    #[test]
    fn an_enterprise_image_is_known_until_a_release_removes_it() {
        let minors = |image| -> Vec<u32> {
            Release::supported().filter(|&release| is_enterprise_image(release, image)).map(Release::minor).collect()
        };
        assert_eq!(minors("tigera/ui-apis"), [30, 31, 32]);
        assert_eq!(minors("tigera/dex").len(), ROWS.len());
        assert!(minors("calico/dex").is_empty() && minors("tigera/").is_empty());
    }
}
