//! Read, render, check: the one path that every door takes.

use std::collections::HashSet;

use calicogen_core::calico::manifest_install::configures_calico;
use calicogen_core::calico::node::{NodeEntries, NodeForm};
use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::codes::inventory::OLDER_RELEASE;
use calicogen_core::load::{Inputs, Overrides};
use calicogen_core::{Diagnostic, Document, Kind, Project, Release, Report, import, render, yaml};
use serde::{Deserialize, Serialize};

use crate::files::File;
use crate::rules;

/// How manifests are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// YAML.
    #[default]
    Yaml,
    /// JSON.
    Json,
}

/// The inputs of a run, and all that is wrong with them.
#[derive(Debug)]
pub struct Checked {
    /// What was read and rendered. With errors it may be incomplete, and must not be written or applied.
    pub project: Project,
    /// The findings, by file and line.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads and renders the inputs, and runs every rule over them.
pub fn check(inputs: Inputs, overrides: &Overrides) -> Checked {
    check_after(inputs, overrides, |_, _| {})
}

/// Like [`check`], with one more check that goes before the rules.
pub(crate) fn check_after(inputs: Inputs, overrides: &Overrides, first: impl FnOnce(&Project, &mut Report)) -> Checked {
    let mut report = Report::default();
    let project = inputs.load(overrides, rules::all(), &mut report);
    first(&project, &mut report);
    calicogen_policy::check_all(&project, &mut report);
    Checked { diagnostics: report.finish(&project.settings.checks), project }
}

/// The JSON Schema of an inventory for one release.
pub fn inventory_schema(release: Release) -> serde_json::Value {
    render::json_schema(release, rules::all(), calicogen_policy::inventory_schema())
}

impl Checked {
    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Adds an error if the version is too old, where checking it as the oldest release will not do.
    pub(crate) fn require_supported_release(&mut self) {
        let Some(Err(error)) = self.project.settings.version.map(crate::Version::supported) else { return };
        let warning = self.diagnostics.iter().position(|diagnostic| diagnostic.code == OLDER_RELEASE.code);
        let refusal = Diagnostic::new(&INVALID_VALUE, error.to_string());
        match warning.map(|at| &mut self.diagnostics[at]) {
            Some(warning) => {
                let Diagnostic { path, file, line, column, excerpt, .. } = warning.clone();
                *warning = Diagnostic { path, file, line, column, excerpt, ..refusal };
            }
            None => self.diagnostics.push(refusal),
        }
    }

    /// What `render` writes: all that the inventories hold, and the Calico resources among the manifests.
    pub fn outputs(&self) -> impl Iterator<Item = &Document> {
        self.project.documents.iter().filter(|document| document.is_output())
    }

    /// How many manifests are of other kinds than Calico's.
    pub fn foreign_manifests(&self) -> usize {
        self.other_kinds().count()
    }

    /// The manifests of other kinds than Calico's.
    pub fn other_kinds(&self) -> impl Iterator<Item = &Document> {
        self.project.documents.iter().filter(|document| !document.is_output() && !document.holds_settings())
    }

    /// How many of those no check reads either.
    pub fn unchecked_manifests(&self) -> usize {
        self.unchecked().count()
    }

    /// The manifests that no check reads. Kubernetes' own policies, workloads and Nodes are read, as is a manifest install.
    pub fn unchecked(&self) -> impl Iterator<Item = &Document> {
        let is_read = |document: &Document| {
            calicogen_policy::read::is_read(document)
                || configures_calico(document)
                || NodeForm::of(&document.value).is_some()
        };
        self.other_kinds().filter(move |document| !is_read(document))
    }

    /// The outputs as one YAML stream.
    pub fn to_yaml(&self) -> String {
        yaml::write_stream(self.outputs().map(|document| &document.value))
    }

    /// The outputs as a `v1` List in JSON.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct List<'a> {
            api_version: &'a str,
            kind: &'a str,
            items: Vec<&'a serde_json::Value>,
        }
        let items = self.outputs().map(|document| &document.value).collect();
        pretty_json(&List { api_version: "v1", kind: "List", items })
    }

    /// The shortest inventory that renders the outputs.
    pub fn to_inventory(&self) -> serde_json::Value {
        let mut inventory = import::inventory(self.outputs(), self.project.settings.version);
        let NodeEntries { named, selecting, .. } = NodeEntries::of(&self.project);
        import::add_nodes(&mut inventory, named.values().chain(&selecting));
        inventory
    }

    /// The outputs as one file each, named by output key.
    pub fn files(&self, format: Format) -> Vec<File> {
        // A staged policy takes its enforced twin's file, so that promoting it leaves no stale file behind.
        let is_staged = |document: &Document| document.calico_kind().is_some_and(Kind::is_staged);
        let taken: HashSet<String> =
            self.outputs().filter(|document| !is_staged(document)).map(Document::key).collect();
        let file = |document: &Document| {
            let key = document.key();
            let key = if is_staged(document) && taken.contains(&key) { key + "-staged" } else { key };
            let (path, content) = match format {
                Format::Yaml => (key + ".yml", yaml::write(&document.value)),
                Format::Json => (key + ".json", pretty_json(&document.value)),
            };
            File { path, content, secret: document.is_secret() }
        };
        self.outputs().map(file).collect()
    }
}

/// Indented JSON with a final newline.
pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    // Serialising fails only for a map whose keys are not text, and none of ours is one.
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
