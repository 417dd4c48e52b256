//! Makes of values the resources that the chart's templates would, each field with its place in the values.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::keys::{self, KUBELET_PATH, OF_THE_OPERATOR};
use super::values::Values;
use crate::calico::document::{Document, Provenance, Role};
use crate::calico::kind::Kind;
use crate::calico::manifest_install::{ENDPOINT, ENDPOINT_KEYS};
use crate::codes::input::UNRENDERED_TEMPLATE;
use crate::codes::installs::UNUSED_CHART_VALUE;
use crate::codes::{Release, Version};
use crate::inventory::load::passed_over::{Category, PassedOver};
use crate::inventory::load::purpose::Purpose;
use crate::inventory::load::{merge, unfinished};
use crate::schema::Schema;
use crate::text::node::Node;
use crate::text::origin::Origin;
use crate::text::path::Path;
use crate::text::placeholder;
use crate::text::report::Report;
use crate::text::wording::{listed, quoted};

/// The keys whose maps become the `spec` of a resource named `default`.
const SECTIONS: [(&str, Kind); 5] = [
    ("installation", Kind::Installation),
    ("apiServer", Kind::APIServer),
    ("goldmane", Kind::Goldmane),
    ("whisker", Kind::Whisker),
    ("defaultFelixConfiguration", Kind::FelixConfiguration),
];

/// Adds the resources of every set of values to `documents`.
///
/// `version_for` gives the Calico version for a chart of this version, or of an unknown one.
pub(in crate::inventory::load) fn add_resources(
    all: Vec<Values>,
    purpose: Purpose,
    version_for: impl Fn(Option<Version>) -> Version,
    documents: &mut Vec<Document>,
    passed_over: &mut Vec<PassedOver>,
    report: &mut Report,
) {
    let is_in_input = |kind| documents.iter().any(|document| document.calico_kind() == Some(kind));
    let in_input: Vec<Kind> = SECTIONS.iter().map(|&(_, kind)| kind).filter(|&kind| is_in_input(kind)).collect();
    for values in layered(all, purpose).into_iter().filter(|values| !values.are_elsewhere()) {
        let version = version_for(values.version().map(|(version, _)| version));
        keys::report_unused(&values, version.release(), report);
        let mut chart = Rendering { values: &values, version, in_input: &in_input, report };
        let made: Vec<Document> = chart.sections().into_iter().chain(chart.endpoint()).collect();
        for mut document in made {
            if purpose == Purpose::Check {
                document.role = Role::MadeByChart;
                unfinished::tolerate_placeholders(&document, passed_over, report);
                // RKE2 adds the pools of the cluster's ranges.
                if values.is_partial || values.is_rke2() {
                    report.treat_as_partial(&document);
                }
            } else if let Some(path) = unfinished::placeholders(&document).first() {
                let finding = report.raise(&UNRENDERED_TEMPLATE, &document, path, placeholder::UNFILLED);
                finding.help("fill it in first, and import the result");
            }
            documents.push(document);
        }
        if purpose == Purpose::Import {
            passed_over.extend(not_imported(&values));
        }
    }
}

/// Helm lays several files over each other. An import does so too, and a check looks at each as one layer of several.
fn layered(all: Vec<Values>, purpose: Purpose) -> Vec<Values> {
    let (mut files, others): (Vec<Values>, Vec<Values>) = all.into_iter().partition(|values| values.is_file);
    if let [.., _, last] = &files[..]
        && purpose == Purpose::Import
    {
        let merged = merge::deeply(&files.iter().map(|values| values.origin.node()).collect::<Vec<_>>());
        files = vec![Values::file(last.origin.with_node(merged.unwrap_or_default()))];
    }
    let are_several = files.len() > 1;
    files
        .into_iter()
        .map(|values| Values { is_partial: values.is_partial || are_several, ..values })
        .chain(others)
        .collect()
}

/// What an inventory made of these values lacks.
fn not_imported(values: &Values) -> Option<PassedOver> {
    let is_left_out = |key: &str, origin: &Origin| {
        let has_content = origin.node().as_map().is_none_or(|entries| !entries.is_empty());
        has_content && (OF_THE_OPERATOR.contains(&key) || ["imagePullSecrets", "ipamConfig"].contains(&key))
    };
    let left_out = values.origin.entries().filter(|(key, origin)| is_left_out(key, origin));
    let keys = listed(left_out.map(|(key, _)| quoted(key)), "and");
    let lacks_pools = values.is_rke2() && values.origin.written(&"installation.calicoNetwork.ipPools".into()).is_none();
    let parts = [
        (!keys.is_empty()).then(|| format!("what the chart makes of {keys}")),
        lacks_pools.then(|| "the pools that RKE2 makes of the cluster's ranges".to_owned()),
        values.is_partial.then(|| "the values that Helm gets from elsewhere".to_owned()),
    ];
    let parts = listed(parts.into_iter().flatten(), "and");
    let place = values.origin.place(&Path::root());
    let has_note = !parts.is_empty() && place.file.is_some();
    has_note.then(|| PassedOver::at(place, Category::Foreign, format!("the inventory lacks {parts}")))
}

struct Rendering<'a> {
    values: &'a Values,
    version: Version,
    /// The kinds that the input has manifests of. Those stand in for the ones that the chart makes unasked.
    in_input: &'a [Kind],
    report: &'a mut Report,
}

impl Rendering<'_> {
    fn sections(&mut self) -> Vec<Document> {
        let release = self.version.release();
        let of_rke2 = self.values.is_rke2().then_some(("felixConfiguration", Kind::FelixConfiguration));
        let sections = SECTIONS.into_iter().filter(|(key, _)| keys::is_read(key, release)).chain(of_rke2);
        sections.filter_map(|(key, kind)| self.section(key, kind)).collect()
    }

    /// The chart's own values for a section, without those that the operator would fill in or overrides.
    fn defaults(&self, key: &str) -> Value {
        match (key, self.values.is_rke2()) {
            ("installation", false) if self.version.release() <= Release::V3_30 => json!({"enabled": true}),
            ("installation", false) => json!({"enabled": true, KUBELET_PATH: "None"}),
            ("installation", true) => json!({
                "enabled": true, KUBELET_PATH: "None", "calicoNetwork": {"bgp": "Disabled"},
                "imagePath": "rancher", "imagePrefix": "mirrored-calico-",
                "flexVolumePath": "/var/lib/kubelet/volumeplugins/",
            }),
            ("felixConfiguration", _) => json!({
                "enabled": true, "featureDetectOverride": "ChecksumOffloadBroken=true", "healthPort": 9099,
                "logSeveritySys": "Info", "wireguardEnabled": false,
                "xdpEnabled": true,
            }),
            (_, is_rke2) => json!({"enabled": !is_rke2 && key != "defaultFelixConfiguration"}),
        }
    }

    fn section(&mut self, key: &str, kind: Kind) -> Option<Document> {
        let written = self.values.origin.entries().find(|(name, _)| *name == key).map(|(_, origin)| origin);
        match &written {
            None if self.in_input.contains(&kind) => return None,
            Some(origin) if origin.node().as_map().is_none() => return self.not_a_map(key, origin),
            _ => {}
        }
        let defaults = Node::from(&self.defaults(key));
        let layers: Vec<&Node> = [&defaults].into_iter().chain(written.as_ref().map(Origin::node)).collect();
        let Value::Object(mut spec) = merge::deeply(&layers)?.to_value() else { return None };
        let enabled = spec.shift_remove("enabled").unwrap_or_default();
        if let Some(origin) = &written {
            self.check_switch(origin, &enabled, !spec.is_empty());
        }
        if !is_true_in_a_template(&enabled) {
            return None;
        }

        let mut moves = ["", "spec", "apiVersion", "kind", "metadata.name"].map(|from| (from, key)).to_vec();
        let mut spec = Value::Object(spec);
        if kind == Kind::Installation {
            self.complete_installation(&mut spec, written.as_ref(), &mut moves);
        } else if matches!(kind, Kind::Goldmane | Kind::Whisker) && self.version.release() == Release::V3_30 {
            for (inner, origin) in written.iter().flat_map(Origin::entries).filter(|(inner, _)| *inner != "enabled") {
                let message = format!("the chart of Calico 3.30 does not read {} here", quoted(inner));
                keys::unused(&origin, message, Some("it does since Calico 3.31".to_owned()), self.report);
            }
            spec = json!({});
        }
        let value = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": "default"}, "spec": spec});
        let mut document = Document::new(value, self.values.origin.with_fixed_moves(&moves), Provenance::Manifest);
        if let Some(schema) = Schema::of(self.version.release(), kind).filter(|_| !self.version.is_unknown()) {
            schema.prune(&mut document, self.version, self.report);
        }
        Some(document)
    }

    fn not_a_map(&mut self, key: &str, origin: &Origin) -> Option<Document> {
        if !origin.node().as_str().is_some_and(placeholder::is_unfilled) {
            let message = format!("Helm fails unless `{key}` is a map, and this is {}", origin.node().describe());
            let help = format!("write `{key}: {{enabled: {}}}`", origin.node().as_bool().unwrap_or(true));
            self.report.invalid(origin, message).help(help);
        }
        None
    }

    /// Warns where `enabled` does something else than it seems to.
    fn check_switch(&mut self, section: &Origin, enabled: &Value, has_settings: bool) {
        if enabled.as_str().is_some_and(|text| crate::text::scalar::boolean(text) == Some(false)) {
            let message = "to Helm any text that is not empty is true, so this switches nothing off";
            self.report.raise_at(&UNUSED_CHART_VALUE, section, "enabled", message).help("remove the quotes");
        } else if has_settings && *enabled == false && section.get("enabled").is_none() && !self.values.is_partial {
            let message = "the chart makes nothing of these settings unless they are enabled".to_owned();
            keys::unused(section, message, Some("add `enabled: true`".to_owned()), self.report);
        }
    }

    fn complete_installation(&mut self, spec: &mut Value, written: Option<&Origin>, moves: &mut Vec<(&str, &str)>) {
        let origin = &self.values.origin;
        // The key came to the top of the values in 3.27.
        if keys::is_read(KUBELET_PATH, self.version.release()) && self.version.minor >= 27 {
            let default = if self.values.is_rke2() { "None" } else { "/var/lib/kubelet" };
            let at_top = origin.node().get(KUBELET_PATH).map_or_else(|| default.into(), Node::to_value);
            let inner = written.and_then(|written| written.get(KUBELET_PATH));
            if let Some(inner) = inner.filter(|inner| inner.node().to_value() != at_top) {
                let message = format!("the chart of Calico {} overwrites this", self.version.release());
                let help = "until Calico 3.30 it belongs at the top of the values".to_owned();
                keys::unused(&inner, message, Some(help), self.report);
            }
            spec[KUBELET_PATH] = at_top;
            moves.push(("spec.kubeletVolumePluginPath", KUBELET_PATH));
        }
        for (key, inner) in
            written.iter().flat_map(|written| written.entries()).filter(|(key, _)| keys::belongs_at_top(key))
        {
            let message =
                format!("the chart does not read {} here, and an Installation has no such field", quoted(key));
            keys::unused(&inner, message, Some("it belongs at the top of the values".to_owned()), self.report);
            spec.as_object_mut().and_then(|fields| fields.shift_remove(key));
        }
        let secrets = origin.get("imagePullSecrets");
        for name in BTreeSet::from_iter(secrets.iter().flat_map(Origin::entries).map(|(name, _)| name)) {
            match &mut spec["imagePullSecrets"] {
                Value::Array(listed) => listed.push(json!({"name": name})),
                absent @ Value::Null => *absent = json!([{"name": name}]),
                _ => {}
            }
        }
        if let Some(fields) = spec.as_object_mut().filter(|_| self.values.is_rke2()) {
            // They shape the pools that RKE2 adds.
            fields.retain(|key, _| key != "backend" && key != "natOutgoing");
        }
    }

    /// The ConfigMap that tells Calico where the API server is.
    fn endpoint(&self) -> Option<Document> {
        let section = self.values.origin.get("kubernetesServiceEndpoint")?;
        let text = |key| section.node().get(key).and_then(Node::scalar_text);
        let (host, port) = (text("host").filter(|host| !host.is_empty())?, text("port").unwrap_or("6443".into()));
        let [host_key, port_key] = ENDPOINT_KEYS;
        let value = json!({
            "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": ENDPOINT, "namespace": "tigera-operator"},
            "data": {host_key: host, port_key: port},
        });
        let origin = section.with_fixed_moves(&[
            ("data.KUBERNETES_SERVICE_HOST", "host"),
            ("data.KUBERNETES_SERVICE_PORT", "port"),
            ("metadata.namespace", ""),
        ]);
        Some(Document::new(value, origin, Provenance::PassedThrough))
    }
}

/// What `if` makes of a value in a template of Go.
fn is_true_in_a_template(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == 0 || *value == "")
}
