//! Files in a folder that another tool must finish first: templates, kustomize's patches, and placeholders.

use std::path::{Component, Path as FilePath, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::passed_over::{Category, PassedOver, folder_name};
use super::purpose::Purpose;
use super::resemblance;
use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::codes::input::{LIMIT_EXCEEDED, UNRENDERED_TEMPLATE};
use crate::text::diagnostic::Diagnostic;
use crate::text::node::{Entry, Node};
use crate::text::path::Path;
use crate::text::placeholder;
use crate::text::report::Report;
use crate::text::source::Source;
use crate::text::wording::shell_word;
use crate::text::yaml::Parsed;

const TEMPLATE: &str = "it is a template";

/// The charts and kustomizations among the inputs.
#[derive(Default)]
pub(super) struct ChartsAndPatches {
    /// The folders that have a Chart.yaml.
    charts: FxHashSet<PathBuf>,
    /// Each patch's file, and the folder of the kustomization that lays it over something.
    patches: FxHashMap<PathBuf, PathBuf>,
    /// The kustomizations that patch Calico's objects, or bring them from elsewhere.
    about_calico: FxHashSet<PathBuf>,
}

impl ChartsAndPatches {
    pub(super) fn among(sources: &[Source]) -> Self {
        let mut found = Self::default();
        for source in sources {
            let file = FilePath::new(source.name());
            match file.file_name().and_then(|name| name.to_str()) {
                Some("Chart.yaml") => drop(found.charts.insert(folder_of(file).to_owned())),
                Some("kustomization.yaml" | "kustomization.yml") => found.add_kustomization(source),
                _ => {}
            }
        }
        found
    }

    fn add_kustomization(&mut self, source: &Source) {
        if !source.text().contains("patch") && !mentions_calico(source.text()) {
            return;
        }
        let file = FilePath::new(source.name());
        // A patch that is commented out is still no whole manifest.
        let uncommented = Source::new("", source.text().replace("\n# -", "\n  -").replace(" # - ", " - "));
        for source in [&uncommented, source] {
            Parsed::of(source, 0).trees.iter().for_each(|tree| self.add_patches(file, &tree.root));
        }
    }

    fn add_patches(&mut self, file: &FilePath, kustomization: &Node) {
        let items = |key| kustomization.get(key).and_then(Node::as_list).unwrap_or_default();
        let is_remote = |text: &str| text.contains("://") || text.starts_with("github.com/");
        let mut bases = ["resources", "bases"].into_iter().flat_map(items).filter_map(Node::as_str);
        let mut is_about_calico = bases.any(|base| is_remote(base) && mentions_calico(base));
        for patch in ["patches", "patchesStrategicMerge", "patchesJson6902"].into_iter().flat_map(items) {
            if let Some(path) = patch.get("path").unwrap_or(patch).as_str() {
                self.patches.insert(normalised(&folder_of(file).join(path)), folder_of(file).to_owned());
            }
            let names_ours = |entry: &Entry| {
                let text = entry.value.as_str().unwrap_or_default();
                let is_only_ours = Kind::from_name(text).is_some_and(|kind| kind != Kind::NetworkPolicy);
                mentions_calico(text) || (entry.key == "kind" && is_only_ours)
            };
            is_about_calico |= resemblance::find_pair(patch, &names_ours).is_some();
        }
        if is_about_calico {
            self.about_calico.insert(file.to_owned());
        }
    }

    /// Why none of a file is read, if it is a chart's template, a patch, or a kustomization that makes Calico's objects.
    pub(super) fn reason_to_skip(&self, source: &Source, purpose: Purpose) -> Option<PassedOver> {
        let (name, text) = (source.name(), source.text());
        let file = FilePath::new(name);
        if let Some(entry) = chart_template(name, text, is_relevant(text), |chart| self.charts.contains(chart)) {
            return Some(entry);
        }
        // A patch among what is written is a duplicate or lacks fields, and rightly stops the run.
        if purpose == Purpose::Write {
            return None;
        }
        if purpose == Purpose::Check && text.contains("\nsops:") && resemblance::text_declares_ours(text) {
            let entry = PassedOver::file(name, Category::Unread, "it is encrypted");
            return Some(entry.advise("encrypted file", shown(folder_of(file)), piped("sops decrypt", file)));
        }
        let advised =
            |entry: PassedOver, folder| entry.advise("kustomize file", shown(folder), piped("kustomize build", folder));
        if self.about_calico.contains(file) && !text.contains("helmCharts") {
            return Some(advised(PassedOver::file(name, Category::Foreign, "it is a kustomization"), folder_of(file)));
        }
        // A patch of a HelmRelease is one more layer of values.
        if text.contains(" installation:") {
            return None;
        }
        let entry = PassedOver::file(name, Category::Foreign, "it is a patch");
        let Some(folder) = self.patches.get(&normalised(file)) else {
            let how = "pipe the patched object into `calicogen validate -`";
            return (purpose == Purpose::Check && is_loose_patch(file, text))
                .then(|| entry.advise("patch file", shown(folder_of(file)), how.to_owned()));
        };
        let is_for_ours = is_relevant(text) || self.about_calico.iter().any(|other| folder_of(other) == folder);
        Some(if is_for_ours { advised(entry, folder) } else { entry })
    }
}

/// The entry for a template in a chart's folder `templates`. `is_chart` is asked where its text does not show that.
pub(super) fn chart_template(
    name: &str,
    text: &str,
    is_relevant: bool,
    is_chart: impl Fn(&FilePath) -> bool,
) -> Option<PassedOver> {
    let mut folders = FilePath::new(name).ancestors().skip(1).filter(|_| name.contains("templates"));
    let templates = folders.find(|folder| folder.ends_with("templates")).filter(|_| text.contains("{{"))?;
    let chart = folder_of(templates);
    if !is_chart(chart) && ![".Values", ".Release", ".Chart"].iter().any(|name| text.contains(name)) {
        return None;
    }
    let entry = PassedOver::file(name, Category::Unread, TEMPLATE);
    let mut entry = entry.advise("template", shown(templates), piped("helm template", chart));
    entry.advice.iter_mut().for_each(|advice| advice.is_unrelated = !is_relevant);
    Some(entry)
}

/// The entry for a file that the reader stopped in because it is a template, unless that is an error for `purpose`.
pub(super) fn template(source: &Source, error: &Diagnostic, purpose: Purpose) -> Option<PassedOver> {
    let text = source.text();
    let starts_action =
        |line: &str| ["{{", "{%", "{#", "<%", "%{"].iter().any(|mark| line.trim_start().starts_with(mark));
    let is_template = error.code == UNRENDERED_TEMPLATE.code
        || (error.code != LIMIT_EXCEEDED.code && text.lines().any(starts_action));
    if !is_template || (purpose != Purpose::Check && resemblance::text_declares_ours(text)) {
        return None;
    }
    let entry = PassedOver::file(source.name(), Category::Unread, TEMPLATE);
    Some(if is_relevant(text) { entry.to_be_filled_in("template") } else { entry })
}

/// The entry for the first of Calico's manifests that stands inside another tool's document, as in an Ansible task.
pub(super) fn embedded_manifest(source: &Source) -> Option<PassedOver> {
    static MANIFEST: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let group = r#"apiVersion: ["']?((crd\.)?projectcalico\.org|operator\.tigera\.io)/"#;
        Regex::new(&format!(r"(?m)^ [ -]*{group}.*\n( +kind: .*\n)? +metadata:")).ok()
    });
    let start = MANIFEST.as_ref()?.find(source.text())?.start();
    let line = u32::try_from(source.text()[..start].matches('\n').count() + 1).ok();
    let entry =
        PassedOver::file(source.name(), Category::Foreign, "a manifest of Calico's stands inside this document");
    let how = "pipe the manifest by itself into `calicogen validate -`";
    Some(PassedOver { line, ..entry }.advise("embedded manifest", source.name().to_owned(), how.to_owned()))
}

/// Drops the findings about the values of a document that are placeholders, and records each as passed over.
pub(super) fn tolerate_placeholders(document: &Document, passed_over: &mut Vec<PassedOver>, report: &mut Report) {
    report.tolerate_placeholders(document);
    for place in placeholders(document).into_iter().map(|path| document.place(path)) {
        let reason = format!("`{}` is a placeholder", place.path);
        passed_over.push(PassedOver::at(place, Category::Unread, reason).to_be_filled_in("placeholder"));
    }
}

/// The fields of a document's name, `spec` and `data` that another tool has yet to fill in.
pub(super) fn placeholders(document: &Document) -> Vec<Path> {
    fn collect(field: &Field<'_>, found: &mut Vec<Path>) {
        found.extend(field.as_str().is_some_and(placeholder::is_unfilled).then(|| field.path()));
        field.items().chain(field.entries().map(|(_, inner)| inner)).for_each(|inner| collect(&inner, found));
    }
    let mut found = Vec::new();
    for keys in ["metadata.name", "metadata.namespace", "spec", "data"] {
        collect(&document.root().dig(keys), &mut found);
    }
    found
}

/// Whether a manifest of Calico's is called a patch, as for `kubectl patch`. A policy may be about a patch server.
fn is_loose_patch(file: &FilePath, text: &str) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem.split(['-', '_', '.']).any(|word| word == "patch")
        && ["projectcalico.org/", "tigera.io/"].iter().any(|group| text.contains(group))
        && ["NetworkPolicy", "NetworkSet", "manifests:"].iter().all(|word| !text.contains(word))
        && text.lines().any(|line| line.starts_with("kind:"))
}

fn mentions_calico(text: &str) -> bool {
    text.contains("calico") || text.contains("tigera")
}

/// Whether a template or a patch may produce something that calicogen checks.
fn is_relevant(text: &str) -> bool {
    mentions_calico(text) || text.contains("NetworkPolicy") || resemblance::text_declares_ours(text)
}

fn folder_of(file: &FilePath) -> &FilePath {
    file.parent().unwrap_or(file)
}

fn shown(folder: &FilePath) -> String {
    folder_name(Some(folder))
}

fn piped(command: &str, folder: &FilePath) -> String {
    format!("run `{command} {} | calicogen validate -`", shell_word(&shown(folder)))
}

/// A path without `.`, and with each `..` resolved by name.
fn normalised(path: &FilePath) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
