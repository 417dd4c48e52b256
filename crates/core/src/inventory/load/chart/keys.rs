//! The keys that the chart reads: they tell its values from an inventory, and a setting from one that has no effect.

use super::values::Values;
use crate::calico::kind::Kind;
use crate::codes::installs::UNUSED_CHART_VALUE;
use crate::codes::{Release, Releases};
use crate::inventory::load::settings::is_inventory_key;
use crate::schema::{Schema, Shape};
use crate::text::node::{Entry, Node};
use crate::text::origin::Origin;
use crate::text::report::Report;
use crate::text::wording::{did_you_mean, listed, nearest, quoted};

/// Up to 3.30 the chart reads this at the top of its values, and overwrites the one under `installation`.
pub(super) const KUBELET_PATH: &str = "kubeletVolumePluginPath";

/// The keys that shape Calico's resources, and the releases whose chart reads each.
const OF_RESOURCES: [(&str, Releases); 8] = [
    ("installation", Releases::ALL),
    ("apiServer", Releases::ALL),
    ("goldmane", Releases::since(Release::V3_30)),
    ("whisker", Releases::since(Release::V3_30)),
    ("defaultFelixConfiguration", Releases::ALL),
    ("kubernetesServiceEndpoint", Releases::ALL),
    ("imagePullSecrets", Releases::ALL),
    (KUBELET_PATH, Releases::until(Release::V3_30)),
];

/// The keys that shape the operator's own Deployment and Secrets.
#[rustfmt::skip]
pub(super) const OF_THE_OPERATOR: [&str; 16] = [
    "tigeraOperator", "calicoctl", "certs", "manageCRDs", "zapDevel", "resources", "additionalLabels", "tolerations",
    "nodeSelector", "affinity", "priorityClassName", "podAnnotations", "podLabels", "dnsConfig", "dnsPolicy", "global",
];

const OF_RKE2: [&str; 2] = ["felixConfiguration", "ipamConfig"];

/// The keys that no other chart is likely to have.
const UNIQUE_TO_CHART: [&str; 3] = ["tigeraOperator", "defaultFelixConfiguration", "kubernetesServiceEndpoint"];

/// The maps whose keys the chart picks by name.
const PICKED: [(&str, &[&str]); 2] = [
    ("kubernetesServiceEndpoint", &["host", "port"]),
    ("tigeraOperator", &["image", "version", "registry", "env", "imagePullPolicy"]),
];

fn all_keys() -> impl Iterator<Item = &'static str> + Clone {
    OF_RESOURCES.into_iter().map(|(key, _)| key).chain(OF_THE_OPERATOR).chain(OF_RKE2)
}

fn installation_spec() -> &'static Shape {
    Schema::of(Release::NEWEST, Kind::Installation).map_or(Shape::anything(), Schema::spec)
}

/// Whether a map has a field of an Installation's `spec`, spelt as no inventory and few other charts would.
pub(super) fn has_installation_field(node: &Node) -> bool {
    let is_camel_case = |key: &&str| key.contains(char::is_uppercase) && *key != "imagePullSecrets";
    let mut keys = node.pairs().iter().map(|entry| entry.key.as_str()).filter(is_camel_case);
    keys.any(|key| installation_spec().property(key).is_some() || nearest(key, ["calicoNetwork"]).is_some())
}

/// How sure it is that a map holds values of the chart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    None,
    /// It may as well be an inventory whose author wrote the CRD's spelling.
    Spelling,
    /// It has `enabled`, as the chart's sections do.
    Switch,
    /// It has a top-level key of the chart that no inventory has, or its file is called values.
    Certain,
}

/// `file` is the path of the file that the map is the whole of.
pub(super) fn evidence(node: &Node, file: &str) -> Evidence {
    let keys = || node.pairs().iter().map(|entry| entry.key.as_str());
    let is_only_an_inventorys = |key: &str| {
        (key.contains('_') && is_inventory_key(key))
            || ["tiers", "imageset", "manifests", "workloads", "expect", "parameters", "checks", "allow"].contains(&key)
            || (key == "version" && !keys().any(|key| UNIQUE_TO_CHART.contains(&key)))
    };
    let is_installation = |entry: &&Entry| strsim::osa_distance(&entry.key.to_lowercase(), "installation") <= 2;
    let installation = node.pairs().iter().find(is_installation).map(|entry| &entry.value);
    let fields = || installation.into_iter().flat_map(Node::pairs).map(|entry| entry.key.as_str());
    if keys().any(is_only_an_inventorys) || fields().any(|key| key.contains('_')) {
        return Evidence::None;
    }

    let path = file.to_lowercase();
    let is_called_values = path.rsplit(['/', '\\']).next().is_some_and(|name| name.contains("values"));
    let is_charts = |key: &str| all_keys().any(|known| known == key);
    // `apiServer: true` is a typo for an inventory's `api_server`.
    let is_own =
        |entry: &Entry| is_charts(&entry.key) && !is_inventory_key(&entry.key) && entry.value.as_bool().is_none();
    let has_own_key = node.pairs().iter().any(is_own);
    let has_switch = |key| node.get(key).is_some_and(|section| section.entry("enabled").is_some());
    let is_field = |key: &str| ["enabled", "spec"].contains(&key) || installation_spec().property(key).is_some();
    let is_about_calico = path.contains("calico") || path.contains("tigera");
    let has_nothing_else = || keys().all(is_charts) && fields().all(is_field);

    let is_spelt_so = installation.is_some_and(has_installation_field);
    let is_switched = has_switch("goldmane")
        || has_switch("whisker")
        || (fields().any(|key| key == "enabled") && (is_spelt_so || is_about_calico || has_nothing_else()));
    let is_certain = keys().any(|key| UNIQUE_TO_CHART.contains(&key))
        || ((is_spelt_so || is_switched) && (has_own_key || is_called_values))
        || (is_called_values && node.get("calicoNetwork").is_some())
        || (has_own_key && (installation.is_some() || (is_called_values && is_about_calico)) && has_nothing_else());
    let found = [(is_certain, Evidence::Certain), (is_switched, Evidence::Switch), (is_spelt_so, Evidence::Spelling)];
    found.into_iter().find(|(holds, _)| *holds).map_or(Evidence::None, |(_, evidence)| evidence)
}

/// Whether a key under `installation` is one of the chart's own, and so is indented too far.
pub(super) fn belongs_at_top(key: &str) -> bool {
    all_keys().any(|known| known == key) && installation_spec().property(key).is_none()
}

/// Whether the chart of `release` reads a top-level key.
pub(super) fn is_read(key: &str, release: Release) -> bool {
    OF_RESOURCES.iter().any(|(known, releases)| *known == key && releases.contains(release))
}

pub(super) fn unused(origin: &Origin, message: String, help: Option<String>, report: &mut Report) {
    report.raise_on(&UNUSED_CHART_VALUE, origin, message).at_key().help_if(help);
}

/// Warns of the keys that Helm accepts and the chart never looks at.
pub(super) fn report_unused(values: &Values, release: Release, report: &mut Report) {
    let is_rke2 = values.is_rke2();
    for (key, origin) in values.origin.entries().filter(|(_, origin)| !origin.node().is_null()) {
        let picked = PICKED.iter().filter(|(holder, _)| *holder == key);
        for ((inner, origin), known) in picked.flat_map(|(_, known)| origin.entries().zip(std::iter::repeat(*known))) {
            if !known.contains(&inner) {
                let help = did_you_mean(inner, known.iter().copied())
                    .unwrap_or_else(|| format!("it reads {}", listed(known.iter().map(|key| quoted(key)), "and")));
                unused(&origin, format!("the chart does not read {} here", quoted(inner)), Some(help), report);
            }
        }
        // A parent chart's `condition` reads `enabled`, and the others are where people keep anchors.
        let is_for_others = key == "enabled" || key.starts_with("x-") || key.starts_with(['.', '_']);
        if is_read(key, release)
            || OF_THE_OPERATOR.contains(&key)
            || (is_rke2 && OF_RKE2.contains(&key))
            || is_for_others
        {
            continue;
        }
        let help = advice_on(key, release);
        // Where nothing names the chart, the file may serve a chart around it too.
        if help.is_some() || values.chart.is_some() {
            let message = format!("the chart of Calico {release} does not read {}, so it has no effect", quoted(key));
            unused(&origin, message, help, report);
        }
    }
}

fn advice_on(key: &str, release: Release) -> Option<String> {
    let spec = installation_spec();
    let is_under = |holder| spec.property(holder).is_some_and(|shape: &Shape| shape.property(key).is_some());
    Some(if key == KUBELET_PATH {
        "since Calico 3.31 it belongs under `installation`".to_owned()
    } else if let Some((_, releases)) = OF_RESOURCES.iter().find(|(known, _)| *known == key) {
        format!("the chart has it since Calico {}", releases.first)
    } else if key == "felixConfiguration" {
        "that is RKE2's key; this chart has `defaultFelixConfiguration`, with `enabled: true`".to_owned()
    } else if spec.property(key).is_some() {
        "it belongs under `installation`".to_owned()
    } else if is_under("calicoNetwork") {
        "it belongs under `installation.calicoNetwork`".to_owned()
    } else {
        let is_known_now = |known: &&str| is_read(known, release) || OF_THE_OPERATOR.contains(known);
        return did_you_mean(key, all_keys().filter(is_known_now));
    })
}
