//! The guard on the Linux dataplane. The Installation chooses it, under its overlay, and Felix obeys its own settings.

use calicogen_core::Kind;
use serde_json::Value;

use super::proposal::Proposal;
use super::reporter::{Reporter, Subject};
use crate::rules;
use crate::survey::Mode;

const FIELD: &str = "linuxDataplane";
const DEFAULT: &str = "Iptables";

pub(super) fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) {
    let survey = proposal.survey;
    if survey.installation.is_none() && survey.node.is_none() {
        return;
    }
    // The operator carries a plain manifest's eBPF dataplane over into its first Installation.
    let unchosen =
        if survey.installation.is_none() && survey.is_switched_on("FELIX_BPFENABLED") { "BPF" } else { DEFAULT };
    let [running, desired] = proposal.effective_setting(FIELD).map(|chosen| chosen.unwrap_or(unchosen));
    let [overlay_before, overlay_after] = proposal.network_setting("overlay", FIELD);
    let cause = if overlay_before == overlay_after { "default" } else { "overlay" };

    if let Some(change) = proposal.change_of(Kind::Installation, cause)
        && running != desired
    {
        let subject = change.subject.field("spec.calicoNetwork.linuxDataplane");
        report(&subject, running, desired, &format!("to keep it, set `linux_dataplane: {running}`"), reporter);
    }
    if let Some(change) = proposal.change_of(Kind::FelixConfiguration, "default") {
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

fn run_by_felix(configuration: &Option<Value>) -> &'static str {
    match configuration.as_ref().map(|configuration| &configuration["spec"]) {
        Some(spec) if spec["bpfEnabled"] == true => "BPF",
        Some(spec) if spec["nftablesMode"] == "Enabled" => "Nftables",
        _ => DEFAULT,
    }
}
