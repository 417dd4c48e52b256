//! The guard on the Linux dataplane. The Installation chooses it, under its overlay, and Felix obeys its own settings.

use calicogen_core::Kind;
use serde_json::Value;

use super::change::Change;
use super::reporter::{Reporter, Subject};
use crate::install::workload;
use crate::object::Object;
use crate::rules;
use crate::survey::{Mode, Survey};

const DEFAULT: &str = "Iptables";

pub(super) fn check(survey: &Survey, changes: &[Change<'_>], reporter: &mut Reporter<'_>) {
    if survey.installation.is_none() && survey.node.is_none() {
        return;
    }
    let base = change_of(changes, Kind::Installation, "default");
    let overlay = change_of(changes, Kind::Installation, "overlay");
    let (base_before, overlay_before) = (chosen_by(&survey.installation), chosen_by(&survey.overlay));
    let base_after = base.map_or(base_before, |change| chosen_by(&change.after));
    let overlay_after = overlay.map_or(overlay_before, |change| chosen_by(&change.after));
    // The operator carries a plain manifest's eBPF dataplane over into its first Installation.
    let unchosen =
        if survey.installation.is_none() && survey.node.as_ref().is_some_and(runs_bpf) { "BPF" } else { DEFAULT };
    let running = overlay_before.or(base_before).unwrap_or(unchosen);
    let desired = overlay_after.or(base_after).unwrap_or(unchosen);

    if let Some(change) = overlay.filter(|_| overlay_before != overlay_after).or(base)
        && running != desired
    {
        let subject = change.subject.field("spec.calicoNetwork.linuxDataplane");
        report(&subject, running, desired, &format!("to keep it, set `linux_dataplane: {running}`"), reporter);
    }
    if let Some(change) = change_of(changes, Kind::FelixConfiguration, "default") {
        let (before, after) = (run_by_felix(&change.before), run_by_felix(&change.after));
        // While the Installation does not change, the FelixConfiguration decides which dataplane runs.
        let had_no_choice = running != desired || before == DEFAULT;
        let follows_the_installation = survey.mode == Some(Mode::Operator) && after == desired && had_no_choice;
        if before != after && !follows_the_installation {
            let instead = "keep `bpf_enabled` and `nftables_mode` as they are";
            report(&change.subject.field("spec"), before, after, instead, reporter);
        }
    }
}

fn report(subject: &Subject<'_>, running: &str, desired: &str, instead: &str, reporter: &mut Reporter<'_>) {
    let message = format!("the cluster runs the {running} dataplane, and this would change it to {desired}");
    reporter.guard(&rules::DATAPLANE, subject, message, instead);
}

pub(super) fn change_of<'c, 'a>(changes: &'c [Change<'a>], kind: Kind, name: &str) -> Option<&'c Change<'a>> {
    let is_it = |object: &Value| object.calico_kind() == Some(kind) && object.name() == name;
    changes.iter().find(|change| change.after.iter().chain(&change.before).any(is_it))
}

pub(super) fn runs_bpf(node: &Value) -> bool {
    workload::variable(workload::main_container(node), "FELIX_BPFENABLED") == Some("true")
}

fn chosen_by(installation: &Option<Value>) -> Option<&str> {
    installation.as_ref()?.at("/spec/calicoNetwork/linuxDataplane").as_str()
}

fn run_by_felix(configuration: &Option<Value>) -> &'static str {
    match configuration.as_ref().map(|configuration| &configuration["spec"]) {
        Some(spec) if spec["bpfEnabled"] == true => "BPF",
        Some(spec) if spec["nftablesMode"] == "Enabled" => "Nftables",
        _ => DEFAULT,
    }
}
