//! The image names of Calico Enterprise, which any ImageSet may list.

/// The names under `tigera/` that the operator of any supported release knows.
const NAMES: &str = "\
    alertmanager apiserver calico cni cni-windows cnx-apiserver cnx-manager cnx-node cnx-node-windows \
    cnx-queryserver compliance-benchmarker compliance-controller compliance-reporter compliance-server \
    compliance-snapshotter csi deep-packet-inspection dex dikastes eck-operator egress-gateway elasticsearch \
    elasticsearch-metrics envoy envoy-gateway envoy-proxy envoy-ratelimit es-gateway es-proxy fluent-bit \
    fluent-bit-windows fluentd fluentd-windows gateway-l7-collector guardian intrusion-detection-controller \
    intrusion-detection-job-installer istio-install-cni istio-pilot istio-proxyv2 istio-ztunnel \
    key-cert-provisioner kibana kube-controllers l7-admission-controller l7-collector linseed manager node \
    node-driver-registrar node-windows packetcapture pod2daemon-flexvol policy-recommendation prometheus \
    prometheus-service queryserver third-party-cni-plugins typha ui-apis voltron waf-http-filter webhooks \
    webhooks-processor";

/// Whether `image` is one of Calico Enterprise's, such as `tigera/manager`.
pub(super) fn contains(image: &str) -> bool {
    image.strip_prefix("tigera/").is_some_and(|name| NAMES.split(' ').any(|known| known == name))
}
