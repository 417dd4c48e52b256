//! The guards on Calico's install, its dataplane, and other owners' objects. Those on pools are in `pool_guards`.

use calicogen_core::Kind;
use serde_json::Value;

use super::Change;
use super::findings::{Findings, Subject};
use super::wanted::{Role, Wishes, is_removable, is_the_installation};
use crate::job::{Job, Upstream};
use crate::object::Object;
use crate::survey::{Mode, Survey};
use crate::{ownership, rules};

const DEFAULT_DATAPLANE: &str = "Iptables";

pub(crate) fn check(
    job: &Job<'_>,
    survey: &Survey,
    wishes: &Wishes<'_>,
    changes: &[Change<'_>],
    findings: &mut Findings<'_>,
) {
    if let Some(upstream) = job.upstream {
        check_install(survey, upstream, findings);
    }
    for change in changes {
        check_dataplane(survey, change, findings);
        let wanted = change.wanted.map_or(&Value::Null, |index| &wishes.objects[index].value);
        if let Some(owner) = change.before.as_ref().and_then(|live| ownership::other_owner(live, wanted, job.name())) {
            let message = format!("{} belongs to {owner}", change.title);
            findings.guard(&rules::TAKEOVER, &change.subject, message, "release it there, or leave it out here");
        }
    }
    if job.prune && !job.absent {
        check_prune_all(job.name().unwrap_or_default(), wishes, changes, findings);
    }
}

fn check_install(survey: &Survey, upstream: &Upstream, findings: &mut Findings<'_>) {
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

/// The Installation chooses the dataplane, or without the operator the default FelixConfiguration does.
fn check_dataplane(survey: &Survey, change: &Change<'_>, findings: &mut Findings<'_>) {
    let Some(object) = change.after.as_ref().or(change.before.as_ref()) else { return };
    let is_felix = object.calico_kind() == Some(Kind::FelixConfiguration) && object.name() == "default";
    let (running, wanted, field) = if is_the_installation(object) && (change.before.is_some() || survey.node.is_some())
    {
        let field = "spec.calicoNetwork.linuxDataplane";
        (installation_dataplane(change.before.as_ref()), installation_dataplane(change.after.as_ref()), field)
    } else if is_felix && survey.mode == Some(Mode::Manifest) {
        (felix_dataplane(change.before.as_ref()), felix_dataplane(change.after.as_ref()), "spec")
    } else {
        return;
    };
    if running != wanted {
        let message = format!("the cluster runs the {running} dataplane, and this would change it to {wanted}");
        let instead = if is_felix {
            "keep `bpf_enabled` and `nftables_mode` as they are".to_owned()
        } else {
            format!("to keep it, set `linux_dataplane: {running}`")
        };
        findings.guard(&rules::DATAPLANE, &change.subject.field(field), message, &instead);
    }
}

fn installation_dataplane(installation: Option<&Value>) -> &str {
    installation.and_then(|live| live.at("/spec/calicoNetwork/linuxDataplane").as_str()).unwrap_or(DEFAULT_DATAPLANE)
}

fn felix_dataplane(configuration: Option<&Value>) -> &'static str {
    match configuration.map(|configuration| &configuration["spec"]) {
        Some(spec) if spec["bpfEnabled"] == true => "BPF",
        Some(spec) if spec["nftablesMode"] == "Enabled" => "Nftables",
        _ => DEFAULT_DATAPLANE,
    }
}

fn check_prune_all(name: &str, wishes: &Wishes<'_>, changes: &[Change<'_>], findings: &mut Findings<'_>) {
    let keeps_some = wishes.installation.is_some()
        || wishes.objects.iter().any(|wanted| wanted.role == Role::Input && is_removable(&wanted.value));
    let removed = changes.iter().filter(|change| change.is_removal).count();
    if !keeps_some && removed > 0 {
        let message = format!("the input holds no objects, so this would prune all {removed} that `{name}` applied");
        findings.guard(&rules::PRUNE_ALL, &Subject::Titled(name.to_owned()), message, "check the inputs");
    }
}
