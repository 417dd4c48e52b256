//! Runs the checks over a project, layer by layer.

use super::check::{Check, ProjectReporter, Scope};
use super::{across, calico, ciphertext, manifest_install, operator, schema, topology};
use crate::calico::Resource;
use crate::calico::operator::Installation;
use crate::calico::project::Project;
use crate::codes::Layer;
use crate::text::report::Report;

/// Every check, in the order that those of one layer run in.
pub(super) fn all() -> impl Iterator<Item = &'static Check> {
    let by_subject =
        calico::CHECKS.iter().chain(operator::CHECKS).chain(manifest_install::CHECKS).chain(across::CHECKS).copied();
    [ciphertext::CHECKS, schema::CHECKS].into_iter().chain(by_subject).chain([topology::CHECKS]).flatten()
}

/// Runs the checks of the project's release, up to and including those of the layer `last`.
///
/// Earlier layers go first, so that a field which one of them refuses is not reported again by a later one.
pub fn run(project: &Project, last: Layer, report: &mut Report) {
    run_sharing(project, last, report, |_, _| {});
}

/// Like [`run`], and shows `visit` each parsed resource with its index among the documents, to save parsing it again.
pub fn run_sharing(project: &Project, last: Layer, report: &mut Report, mut visit: impl FnMut(usize, &Resource)) {
    let applies = |check: &&Check| check.rule.layer <= last && check.rule.releases.contains(project.release());
    let mut checks: Vec<&Check> = all().filter(applies).collect();
    checks.sort_by_key(|check| check.rule.layer);

    let installations: Vec<Installation> = Installation::all(project).collect();
    let (of_crd, later) = checks.split_at(checks.partition_point(|check| check.rule.layer <= Layer::Crd));
    of_crd.iter().for_each(|check| run_alone(project, &installations, check, report));
    // Only one parsed resource exists at a time.
    for (index, resource) in Resource::all(project) {
        run_on_resource(&resource, &checks, report);
        visit(index, &resource);
    }
    later.iter().for_each(|check| run_alone(project, &installations, check, report));
}

fn run_alone(project: &Project, installations: &[Installation], check: &Check, report: &mut Report) {
    let report = &mut ProjectReporter { rule: check.rule, report };
    match check.scope {
        Scope::Document(kinds, check) => {
            for document in &project.documents {
                if document.calico_kind().is_some_and(|kind| kinds.contains(&kind)) {
                    check(document, &mut report.about(document));
                }
            }
        }
        Scope::Installation(check) => {
            installations.iter().for_each(|each| check(each, &mut report.about(each.document)))
        }
        Scope::Pool(check) => {
            for installation in installations {
                let report = &mut report.about(installation.document);
                installation.pools().iter().for_each(|pool| check(installation, pool, report));
            }
        }
        Scope::Project(check) => check(project, report),
        Scope::Resource(..) => {}
    }
}

fn run_on_resource(resource: &Resource, checks: &[&Check], report: &mut Report) {
    for &&Check { rule, scope } in checks {
        if let Scope::Resource(kinds, check) = scope
            && kinds.contains(&resource.kind)
        {
            check(resource, &mut ProjectReporter { rule, report }.about(resource.document));
        }
    }
}
