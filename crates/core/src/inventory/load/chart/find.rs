//! Finds values inside whatever hands them to Helm: Flux, Argo CD, Cluster API, RKE2, kustomize, a parent chart.

use std::sync::Arc;

use super::keys::{Evidence, evidence, has_installation_field};
use super::values::{Chart, Values};
use super::{set, text};
use crate::codes::Version;
use crate::codes::input::{INVALID_VALUE, UNRENDERED_TEMPLATE};
use crate::inventory::load::merge;
use crate::inventory::load::purpose::Purpose;
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Data, Entry, Node};
use crate::text::origin::Origin;
use crate::text::path::{Path, Step};
use crate::text::placeholder;

const CHARTS: [&str; 2] = ["tigera-operator", "rke2-calico"];

/// Where the tools name the chart, and its version beside it.
const CHART_KEYS: [(&str, &str); 9] = [
    ("chart.spec.chart", "chart.spec.version"),
    ("chart.name", "chart.version"),
    ("chart", "targetRevision"),
    ("chart", "version"),
    ("chartName", "chartVersion"),
    ("chartName", "version"),
    ("chart_ref", "chart_version"),
    ("chartRef.name", "version"),
    ("name", "version"),
];

const VALUES_KEYS: [&str; 6] =
    ["values", "valuesObject", "valuesContent", "valuesTemplate", "valuesInline", "release_values"];

/// The keys beside them that bring further values.
const MORE_VALUES_KEYS: [&str; 8] = [
    "valuesFrom",
    "valueFiles",
    "valuesFile",
    "valuesFiles",
    "values_files",
    "valuesSecrets",
    "fileParameters",
    "postRenderers",
];

/// The kinds that install a chart, and so stand for its defaults even without values.
const RELEASE_KINDS: [&str; 3] = ["HelmRelease", "Application", "HelmChartProxy"];

/// Whether a file may hold anything that a search would find.
pub(in crate::inventory::load) fn may_hold_values(text: &str) -> bool {
    ["tigera", "rke2-calico", "installation"].iter().any(|word| text.contains(word))
}

/// The search through one document.
pub(super) struct Finder {
    root: Origin,
    purpose: Purpose,
    pub(super) values: Vec<Values>,
    /// What is wrong in values that stand as text.
    pub(super) faults: Vec<Diagnostic>,
    /// The lines of such texts that are templates, and cannot be read until they are filled in.
    pub(super) templates: Vec<u32>,
}

impl Finder {
    pub(super) fn search(root: Origin, purpose: Purpose) -> Self {
        let node = root.node().clone();
        let mut finder = Self { root, purpose, values: Vec::new(), faults: Vec::new(), templates: Vec::new() };
        let name = at(&node, "metadata.name").and_then(Node::as_str);
        let is_rke2 = finder.kind() == "HelmChartConfig" && name == Some("rke2-calico");
        if finder.kind() != "CustomResourceDefinition" {
            finder.walk(&node, &mut Path::root(), is_rke2.then_some(&Chart { is_rke2, version: None }));
        }
        finder
    }

    fn kind(&self) -> &str {
        self.root.node().get("kind").and_then(Node::as_str).unwrap_or_default()
    }

    fn walk(&mut self, node: &Node, path: &mut Path, around: Option<&Chart>) {
        for (index, item) in node.items().iter().enumerate() {
            path.push(index);
            self.walk(item, path, around);
            path.pop();
        }
        let Some(entries) = node.as_map() else { return };
        let named = if around.is_none() { self.chart_named_in(node, path) } else { None };
        let (chart, earlier) = (around.or(named.as_ref()), self.values.len() + self.templates.len());
        let first_own = self.values.len();
        let has_more = |node: &Node| MORE_VALUES_KEYS.iter().any(|key| node.get(key).is_some());
        // A chart's values.schema.json has `properties`, and Puppet's and Ansible's data have inventories.
        let is_searched = |key: &str| !["metadata", "properties"].contains(&key) && !key.starts_with("calicogen");
        for Entry { key, value, .. } in entries.iter().filter(|entry| is_searched(&entry.key)) {
            path.push(key.as_str());
            let is_values_key = VALUES_KEYS.contains(&key.as_str()) || (key.contains("values") && key.ends_with("ml"));
            if key == "values" && node.get("valuesObject").is_some() {
                // Argo CD reads only the object.
            } else if key == "templateValues" && chart.is_some() {
                // Fleet has a template of its own kind for each key.
                self.templates.extend(self.origin_at(path).key_place(&Path::root()).line);
            } else if is_values_key {
                self.take(self.origin_at(path), chart, has_more(node) || chart.is_none());
            } else if (CHARTS.contains(&key.as_str()) || value.get("installation").is_some_and(has_installation_field))
                && evidence(value, "calico/values") > Evidence::None
            {
                let chart = Chart { is_rke2: key == "rke2-calico", version: None };
                let chart = CHARTS.contains(&key.as_str()).then_some(chart);
                self.values.push(Values { origin: self.origin_at(path), chart, is_partial: false, is_file: false });
            } else {
                self.walk(value, path, chart);
            }
            path.pop();
        }
        let settings = chart.map(|_| set::settings(node)).unwrap_or_default();
        if !settings.is_empty() {
            if self.values.len() == first_own {
                let is_partial = has_more(node) || self.values.len() + self.templates.len() > earlier;
                self.add_empty(path, chart.cloned(), is_partial);
            }
            if let Some(values) = self.values.last_mut() {
                values.is_partial |= settings.iter().any(Option::is_none);
                let all =
                    settings.iter().flatten().fold(values.origin.node().clone(), |all, setting| setting.over(&all));
                values.origin = values.origin.with_node(all);
            }
        }
        if named.is_some() && self.values.len() + self.templates.len() == earlier {
            let is_partial =
                !RELEASE_KINDS.contains(&self.kind()) || has_more(node) || node.get("helm").is_some_and(has_more);
            self.add_empty(path, named, is_partial);
        }
    }

    fn add_empty(&mut self, path: &Path, chart: Option<Chart>, is_partial: bool) {
        let origin = self.origin_at(path).with_node(Data::Map(Arc::default()).into());
        self.values.push(Values { origin, chart, is_partial, is_file: false });
    }

    /// Takes what stands under a key for values: a map, a text, or helmfile's list of maps and file names.
    fn take(&mut self, origin: Origin, chart: Option<&Chart>, is_partial: bool) {
        let node = origin.node();
        if node.as_list().is_some() {
            let maps = origin.items().filter(|item| item.node().as_map().is_some());
            maps.for_each(|item| self.take(item, chart, true));
        } else if let Some(text) = node.as_str().filter(|text| !text.trim().is_empty()) {
            if chart.is_some() || text.contains("calicoNetwork") || text.contains("tigeraOperator") {
                self.take_text(&origin, chart, is_partial);
            }
        } else if let Some(inner) = CHARTS.iter().find_map(|name| origin.get(name)) {
            self.take(inner, chart, is_partial);
        } else if node.as_map().is_some() && (chart.is_some() || evidence(node, "") > Evidence::None) {
            self.values.push(Values { origin, chart: chart.cloned(), is_partial, is_file: false });
        }
    }

    fn take_text(&mut self, origin: &Origin, chart: Option<&Chart>, is_partial: bool) {
        let text::Text { documents, faults, error, is_template } = text::read(origin);
        let place = origin.key_place(&Path::root());
        let node = merge::deeply(&documents.iter().collect::<Vec<_>>()).unwrap_or_default();
        let is_unfilled = is_template || origin.node().as_str().is_some_and(placeholder::is_unfilled);
        let is_readable = error.is_none() && (node.is_null() || node.as_map().is_some());
        if self.purpose == Purpose::Import && is_template {
            let refusal = Diagnostic::new(&UNRENDERED_TEMPLATE, placeholder::UNFILLED).at(place);
            self.faults.push(refusal.help("fill it in for one cluster, and import that"));
        } else if is_readable {
            self.faults.extend(faults);
            self.take(origin.with_node(node), chart, is_partial || is_template);
        } else if is_unfilled {
            self.templates.extend(place.line);
        } else {
            let message = format!("values are a map, and this text holds {}", node.describe());
            self.faults.push(error.unwrap_or_else(|| Diagnostic::new(&INVALID_VALUE, message).at(place)));
        }
    }

    /// The chart that a map names, if it is one of ours. Other charts of the same name count their own versions.
    fn chart_named_in(&self, node: &Node, path: &Path) -> Option<Chart> {
        // Anything may have this name, and a chart stands beside its repository.
        let has_repository = || node.get("repo").or_else(|| node.get("repository")).is_some();
        let ours = |key: &str| {
            let name = at(node, key)?.as_str()?.rsplit('/').next()?;
            CHARTS.into_iter().find(|chart| *chart == name && (key != "name" || has_repository()))
        };
        let is_rke2 = CHART_KEYS.iter().find_map(|(key, _)| ours(key))? == "rke2-calico";
        let mut beside = CHART_KEYS.iter().filter(|(key, _)| ours(key).is_some());
        let Some((key, text)) = beside.find_map(|&(_, key)| Some((key, at(node, key)?.as_str()?))) else {
            return Some(Chart { is_rke2, version: None });
        };
        let text = text.trim_start_matches(['~', '=', 'v']).trim_end_matches(".x").trim_end_matches(".*");
        if text.starts_with(|c: char| c.is_ascii_digit()) && !text.starts_with('3') {
            return None;
        }
        // RKE2 appends two digits of its own to the patch number.
        let version = Version::parse_any(text).ok().map(|Version { minor, patch }| {
            let patch = patch.map(|patch| if is_rke2 { patch / 100 } else { patch });
            (Version { minor, patch }, self.root.place(&path.concat(Path::parse(key).steps())))
        });
        Some(Chart { is_rke2, version })
    }

    fn origin_at(&self, path: &Path) -> Origin {
        let down = |origin: Origin, step: &Step| match origin.node().child(step) {
            Some((key_span, node)) => origin.child(step.clone(), key_span, node),
            None => origin,
        };
        path.steps().iter().fold(self.root.clone(), down)
    }
}

/// The value under several keys with dots between them.
fn at<'n>(node: &'n Node, keys: &str) -> Option<&'n Node> {
    keys.split('.').try_fold(node, Node::get)
}
