//! The guards on installing Calico over one that already runs.

use super::findings::{Findings, Subject};
use crate::job::Upstream;
use crate::rules;
use crate::survey::Survey;

pub(super) fn check(survey: &Survey, upstream: &Upstream, findings: &mut Findings<'_>) {
    let Some(running) = survey.mode else { return };
    let Upstream { mode, version, .. } = *upstream;
    let subject = Subject::Titled(format!("Calico {version}"));
    if running != mode {
        let message = format!("the cluster runs Calico in {running} mode, and this would install it in {mode} mode");
        findings.guard(&rules::INSTALL_MODE, &subject, message, &format!("use the mode `{running}`"));
    }
    if let Some(newer) = survey.version.max(survey.reported).filter(|&running| running > version) {
        let message = format!("the cluster runs Calico {newer}, and this would downgrade it to {version}");
        findings.guard(&rules::DOWNGRADE, &subject, message, &format!("set `version` to {newer} or later"));
    }
}
