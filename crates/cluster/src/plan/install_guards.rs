//! The guards on a Calico that already runs: its mode, its version and its layout.

use std::collections::BTreeSet;

use calicogen_core::wording::first_few;
use calicogen_core::{CALICO_API, Diagnostic, Kind, STORAGE_API, Settings, Version};
use serde_json::Value;

use super::change::Change;
use super::proposal::Proposal;
use super::reporter::{Reporter, Subject};
use crate::install::Layout;
use crate::job::{Job, Upstream};
use crate::object::Object;
use crate::route::CalicoApi;
use crate::rules;
use crate::survey::{Mode, Survey};

impl Survey {
    /// The guards that refuse to install `version` in `mode`, whatever its manifests hold.
    pub fn install_guards(&self, settings: &Settings, mode: Mode, version: Version) -> Vec<Diagnostic> {
        let mut reporter = Reporter::new(settings);
        check_install(self, mode, version, &mut reporter);
        reporter.diagnostics
    }
}

pub(super) fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let Proposal { job, survey, changes, .. } = *proposal;
    if let Some(upstream) = job.upstream {
        check_install(survey, upstream.mode, upstream.version, reporter);
        check_manifest(survey, upstream, reporter);
        return;
    }
    let origin = survey.origin();
    let Some(reason) = &origin.foreign else { return };
    let workloads: Vec<String> = survey.manifest_objects().chain(&survey.operator).map(Object::title).collect();
    let has_operator = survey.mode == Some(Mode::Operator);
    let changes_calico =
        |change: &&Change<'_>| workloads.contains(&change.title) || (has_operator && changes_installation(change));
    for change in changes.iter().filter(changes_calico) {
        let message =
            format!("this would change {}, of a Calico that calicogen cannot reproduce: {reason}", change.title);
        let instead =
            "leave `installation` and Calico's workloads out of the input, and change them with their installer";
        reporter.guard(&rules::FOREIGN_INSTALL, &change.subject, message, instead);
    }
    if origin.layout == Some(Layout::Etcd) {
        check_etcd(job, changes, reporter);
    }
}

/// Whether it changes the spec of an Installation, from which the operator makes calico-node.
fn changes_installation(change: &Change<'_>) -> bool {
    let [before, after] = [&change.before, &change.after].map(|object| object.as_ref().map(|object| &object["spec"]));
    change.object().is(Kind::Installation) && before != after
}

fn check_install(survey: &Survey, mode: Mode, version: Version, reporter: &mut Reporter<'_>) {
    let subject = Subject::Resource(format!("Calico {version}"));
    let origin = survey.origin();
    if let Some(reason) = &origin.foreign {
        let message = format!("the cluster runs a Calico that calicogen cannot reproduce: {reason}");
        let instead = match origin.layout {
            Some(Layout::Etcd) => "upgrade it the way it was installed",
            _ => "upgrade it the way it was installed, and use `calicogen apply` for its policies and BGP",
        };
        reporter.guard(&rules::FOREIGN_INSTALL, &subject, message, instead);
    }
    if let Some(running) = survey.mode.filter(|&running| running != mode) {
        let message = format!("the cluster runs Calico in {running} mode, and this would install it in {mode} mode");
        reporter.guard(&rules::INSTALL_MODE, &subject, message, &format!("use the mode `{running}`"));
    }
    // Calico's components report their version even where their workloads are not to be found.
    let deployed = survey.version.filter(|_| survey.mode.is_some());
    if let Some(newer) = deployed.max(survey.reported).filter(|&running| running > version) {
        let message = format!("the cluster runs Calico {newer}, and this would downgrade it to {version}");
        reporter.guard(&rules::DOWNGRADE, &subject, message, &format!("set `version` to {newer} or later"));
    }
}

/// Checks that the manifest at hand is that of the layout which runs, and names what it does not upgrade.
fn check_manifest(survey: &Survey, upstream: &Upstream, reporter: &mut Reporter<'_>) {
    let origin = survey.origin();
    let (Some(running), Some(file)) = (origin.layout, origin.manifest) else { return };
    if (survey.mode, upstream.mode) != (Some(Mode::Manifest), Mode::Manifest) || upstream.objects.is_empty() {
        return;
    }
    let subject = Subject::Resource(format!("Calico {}", upstream.version));
    let given = Layout::of_manifest(&upstream.objects);
    if given != running && !(given == Layout::Plain && running.is_variant_of_plain()) {
        let message = format!("the cluster runs the layout `{running}`, and this manifest has the layout `{given}`");
        reporter.guard(&rules::FOREIGN_INSTALL, &subject, message, &format!("upgrade it with {file}"));
    }
    if survey.api == Some(CalicoApi::Aggregated) && survey.version != Some(upstream.version) {
        let message = format!("Calico's API server is no part of {file}, and stays at its version");
        reporter.add(&rules::VERSION_NOTE, &subject, message, "upgrade it with that release's apiserver.yaml");
    }
}

/// A Calico on etcd reads Kubernetes' own NetworkPolicies from the API server, and none of its own kinds.
fn check_etcd(job: &Job<'_>, changes: &[Change<'_>], reporter: &mut Reporter<'_>) {
    let is_unread = |object: &&Value| [CALICO_API, STORAGE_API].contains(&object.api_version());
    // An object that is stored already counts too, since "no changes" would say that it is in force.
    let written = job.documents.iter().map(|document| &document.value);
    let changed = changes.iter().filter(|change| !change.is_removal).filter_map(|change| change.after.as_ref());
    let titles: BTreeSet<String> = written.chain(changed).filter(is_unread).map(Object::title).collect();
    let Some(first) = titles.first().filter(|_| !job.absent) else { return };
    // `missing-on-cluster` would advise running `install`, which cannot help a Calico on etcd.
    reporter.diagnostics.retain(|found| found.code != rules::MISSING_ON_CLUSTER.code || found.is_error());
    let message =
        format!("Calico on this cluster keeps its data in etcd, and would never read {}", first_few(&titles, 3));
    let instead = "pass the output of `calicogen render` to calicoctl";
    reporter.guard(&rules::FOREIGN_INSTALL, &Subject::Resource(first.clone()), message, instead);
}
