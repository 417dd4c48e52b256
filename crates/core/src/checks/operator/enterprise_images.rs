//! The image names of Calico Enterprise, which any ImageSet may list.

use crate::codes::{Release, Releases};

/// The names under `tigera/`, by the releases of Calico whose operator knows them.
const NAMES: &[(Releases, &str)] = &[
    (Releases::between(Release::V3_29, Release::V3_29), "es-proxy"),
    (
        Releases::between(Release::V3_29, Release::V3_30),
        "cnx-apiserver cnx-manager cnx-node cnx-node-windows cnx-queryserver",
    ),
    (
        Releases::between(Release::V3_29, Release::V3_32),
        "cni compliance-benchmarker compliance-controller compliance-reporter compliance-server \
         compliance-snapshotter csi elasticsearch-metrics es-gateway fluentd fluentd-windows guardian \
         key-cert-provisioner kube-controllers l7-admission-controller l7-collector linseed node-driver-registrar \
         packetcapture pod2daemon-flexvol policy-recommendation prometheus-service typha voltron \
         webhooks-processor",
    ),
    (
        Releases::between(Release::V3_29, Release::V3_33),
        "alertmanager cni-windows deep-packet-inspection dex dikastes eck-operator egress-gateway elasticsearch \
         envoy intrusion-detection-controller intrusion-detection-job-installer kibana prometheus",
    ),
    (Releases::between(Release::V3_30, Release::V3_32), "ui-apis"),
    (Releases::between(Release::V3_30, Release::V3_33), "envoy-gateway envoy-proxy envoy-ratelimit"),
    (Releases::between(Release::V3_31, Release::V3_32), "apiserver queryserver waf-http-filter"),
    (
        Releases::between(Release::V3_31, Release::V3_33),
        "gateway-l7-collector istio-install-cni istio-pilot istio-proxyv2 istio-ztunnel manager node node-windows",
    ),
    (Releases::between(Release::V3_32, Release::V3_32), "webhooks"),
    (Releases::between(Release::V3_33, Release::V3_33), "calico fluent-bit fluent-bit-windows third-party-cni-plugins"),
];

/// Whether the operator of `release` knows `image` as one of Calico Enterprise's, such as `tigera/manager`.
pub(super) fn contains(release: Release, image: &str) -> bool {
    let of_release = NAMES.iter().filter(|(releases, _)| releases.contains(release));
    let mut names = of_release.flat_map(|(_, names)| names.split(' '));
    image.strip_prefix("tigera/").is_some_and(|name| names.any(|known| known == name))
}
