//! Checks the inputs. The diagnostics are the result, so there is an answer even if they have errors.

use std::collections::{BTreeSet, HashSet};

use calicogen_core::calico::manifest_install::configures_calico;
use serde::{Deserialize, Serialize, Serializer};

use super::common::{CheckedDataFiles, Checks, Context, Input, Result, Used, check_data_files};
use crate::load::{self, Purpose};
use crate::{Checked, Document, Inputs, Overrides, Project, Release};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..checks")]
    pub checks: Checks,
    /// Whether each path among the inputs is a cluster of its own. Only the CLI has paths.
    #[serde(skip)]
    pub each: bool,
    #[cfg(feature = "bundle")]
    #[serde(deserialize_with = "super::common::fields::locations")]
    pub crds: Vec<String>,
    #[cfg(feature = "bundle")]
    pub target: Option<String>,
}

/// What was checked for each cluster. The protocol's `result` is null.
pub struct Answer(pub Vec<Summary>);

pub struct Summary {
    /// The path or the Ansible hosts, where there are several clusters.
    pub path: Option<String>,
    pub resources: usize,
    pub release: Release,
    /// Whether anything that was checked configures Calico: not just workloads and namespaces.
    pub has_calico: bool,
    pub has_findings: bool,
    pub has_errors: bool,
    /// The files that were read as values of the operator's chart, or that hold some.
    pub values_files: BTreeSet<String>,
    /// How many files of Hiera data or Ansible variables were checked each by itself.
    pub data_files: usize,
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_none()
    }
}

pub fn run(mut request: Request, context: &mut Context) -> Result<Answer> {
    request.checks.require()?;
    request.checks.purpose = Purpose::Check;
    let check = checker(&mut request, context)?;
    let Request { mut checks, each, .. } = request;
    let paths = checks.inventory.iter().flat_map(Input::paths).filter(|_| each);
    let mut clusters: Vec<_> = paths.cloned().map(Some).collect();
    if clusters.is_empty() {
        clusters.push(None);
    }
    let (mut summaries, mut noted) = (Vec::new(), HashSet::new());
    for path in clusters {
        let name = path.as_deref().map(load::name_of);
        if let Some(path) = path {
            checks.inventory = Input::of_paths(vec![path]);
        }
        for (hosts, data) in checks.data.by_hosts()? {
            let (mut inputs, reading) = checks.read_after(data, None, &[])?;
            if hosts.is_some() {
                // Hosts share the files of their groups.
                inputs.retain_passed_over(|entry| noted.insert(entry.to_string()));
            }
            context.stage("checking");
            let data_files = check_data_files(&mut inputs, checks.release);
            let checked = check(inputs, &checks.overrides());
            summaries.push(Summary::of(&checked, data_files, hosts.or_else(|| name.clone())));
            context.record(reading, checked, Used::Checked);
        }
    }
    if checks.data.is_given() {
        context.drop_repeated_diagnostics();
    }
    Ok(Answer(summaries))
}

type Checker = Box<dyn Fn(Inputs, &Overrides) -> Checked>;

/// The way to check inputs: against the request's CRDs, which are fetched once, or else the built-in schemas.
#[cfg_attr(not(feature = "bundle"), expect(unused_variables, reason = "only CRDs need them"))]
fn checker(request: &mut Request, context: &Context) -> Result<Checker> {
    #[cfg(feature = "bundle")]
    if !request.crds.is_empty() || request.target.is_some() {
        let fetcher = crate::crds::Fetcher { downloader: context.downloader(), ..Default::default() };
        let crds = fetcher.load(&request.crds, request.target.as_deref())?;
        request.checks.needs_every_kind = true;
        return Ok(Box::new(move |inputs, overrides| crate::crds::check(inputs, overrides, &crds.bundle)));
    }
    Ok(Box::new(crate::check))
}

impl Summary {
    fn of(checked: &Checked, data_files: CheckedDataFiles, path: Option<String>) -> Self {
        let Project { documents, inventory, settings, .. } = &checked.project;
        let is_calicos = |document: &Document| {
            document.is_output() || document.kind_name().ends_with("NetworkPolicy") || configures_calico(document)
        };
        let of_chart = documents.iter().filter(|document| document.is_made_by_chart());
        let holders = documents.iter().filter(|document| document.holds_settings()).count();
        Self {
            path,
            resources: data_files.resources + documents.len() - checked.unchecked_manifests() - holders,
            release: data_files
                .release
                .filter(|_| settings.version.is_none())
                .unwrap_or_else(|| checked.project.release()),
            has_calico: data_files.files > 0 || inventory.is_some() || documents.iter().any(is_calicos),
            has_findings: !checked.diagnostics.is_empty(),
            has_errors: checked.has_errors(),
            values_files: of_chart.filter_map(|document| document.place("").file).collect(),
            data_files: data_files.files,
        }
    }
}
