//! Checks inputs with what the cluster knows of itself: its version, its ranges and its pools.

use calicogen_cluster::Survey;
use calicogen_cluster::rules::{self, guards};
use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::{Path, checks, names};

use super::options::Options;
use super::upstream;
use crate::wording::{did_you_mean, listed, quoted};
use crate::{Checked, Diagnostic, Inputs, Project, Release, Severity, Version};

/// The operator compares pools with the declared range only while the cluster has none.
const FIRST_INSTALL_ONLY: &str = "pool-outside-pod-range";

pub(crate) const PRUNE_NEEDS_NAME: &str = "pruning needs a name, to tell this inventory's objects from everyone else's";
pub(crate) const HOW_TO_NAME: &str = "set `name` in the inventory, or pass --name";

/// Whether a diagnostic is a guard's, which `allow` can lift.
pub fn is_guard(diagnostic: &Diagnostic) -> bool {
    diagnostic.code.starts_with(rules::GUARD_PREFIX)
}

pub(super) fn check(inputs: Inputs, options: &Options, survey: Option<&Survey>) -> Checked {
    let mut overrides = options.overrides.clone();
    let running =
        survey.and_then(|survey| survey.version).filter(|_| options.install.is_none() && overrides.version.is_none());
    overrides.version = overrides.version.or(running);
    if let Some(survey) = survey {
        let given = &mut overrides.cluster;
        for (given, declared) in
            [(&mut given.pod_cidrs, &survey.facts.pod_cidrs), (&mut given.service_cidrs, &survey.facts.service_cidrs)]
        {
            if given.is_empty() {
                given.clone_from(declared);
            }
        }
    }

    let mut checked = crate::check(inputs, &overrides);
    if options.install.is_some() {
        checked.require_supported_release();
    }
    let Checked { project, diagnostics } = &mut checked;
    if survey.is_some_and(Survey::has_pools) && !project.settings.checks.contains_key(FIRST_INSTALL_ONLY) {
        let outside = diagnostics.iter_mut().filter(|diagnostic| diagnostic.code == FIRST_INSTALL_ONLY);
        outside.for_each(|diagnostic| diagnostic.severity = Severity::Warning);
    }
    // The plan runs these over the cluster's own nodes, of which the input may name only a few.
    diagnostics.retain(|diagnostic| survey.is_none() || !checks::depends_on_nodes(diagnostic.code));
    diagnostics.extend(running.and_then(|running| other_version(project, running)));
    diagnostics.extend(invalid_settings(project, options));
    checked
}

fn other_version(project: &Project, running: Version) -> Option<Diagnostic> {
    let named = Version::parse_any(project.section("version")?.node().as_str()?).ok()?;
    let message = format!("the input is for Calico {named}, and is checked against {running}, which the cluster runs");
    let note = Diagnostic::new(&rules::VERSION_NOTE, message).help("`calicogen install` changes the version");
    version_note(project, note).filter(|_| named.minor.max(Release::OLDEST.minor()) != running.minor)
}

/// Places a note at the key `version`, with the severity that `checks:` gives it.
pub(crate) fn version_note(project: &Project, note: Diagnostic) -> Option<Diagnostic> {
    rules::adjusted(at_key(project, "version", note), &project.settings)
}

fn invalid_settings(project: &Project, options: &Options) -> Vec<Diagnostic> {
    let settings = &project.settings;
    let error =
        |key, message: String, help: String| at_key(project, key, Diagnostic::new(&INVALID_VALUE, message).help(help));
    let mut errors = Vec::new();
    for name in settings.allow.iter().filter(|name| !guards().any(|guard| guard == *name)) {
        let help =
            did_you_mean(name, guards()).unwrap_or_else(|| format!("the guards are {}", listed(guards(), "and")));
        errors.push(error("allow", format!("there is no guard {}", quoted(name)), help));
    }
    match settings.name.as_deref() {
        Some(name) if name.is_empty() || names::check_label_value(name).is_err() => {
            let help = "it becomes a label's value: up to 63 letters and digits, with `-`, `_` or `.` between them";
            errors.push(error("name", format!("{} cannot name an inventory", quoted(name)), help.into()));
        }
        None if options.prune => {
            errors.push(error("name", PRUNE_NEEDS_NAME.into(), HOW_TO_NAME.into()));
        }
        _ => {}
    }
    if options.install.is_some() {
        errors.extend(require_exact_version(project).err().map(|refusal| *refusal));
    }
    errors
}

/// The version to install, which needs a patch number.
pub(crate) fn require_exact_version(project: &Project) -> Result<Version, Box<Diagnostic>> {
    let named = project.settings.version;
    named.filter(|version| version.patch.is_some()).ok_or_else(|| {
        let example = upstream::suggested_version(named);
        let help = format!("set `version: \"{example}\"` in the inventory, or pass --release {example}");
        at_key(project, "version", Diagnostic::new(&INVALID_VALUE, "installing needs an exact version").help(help))
            .into()
    })
}

/// Places a diagnostic at a top-level key of the inventory, if that was written.
fn at_key(project: &Project, key: &str, diagnostic: Diagnostic) -> Diagnostic {
    match project.section(key) {
        Some(origin) => diagnostic.at(origin.place(&Path::root())),
        None => diagnostic,
    }
}
