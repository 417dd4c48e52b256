//! The fields of the default FelixConfiguration by which the operator selects the dataplane.
//!
//! The operator notes each `bpfEnabled` that it writes in an annotation. If the two ever differ, or only one is there,
//! it stops rather than overwrite someone's choice. So a run writes and keeps them only as a pair.

use calicogen_core::Kind;
use serde_json::Value;

use super::desired::DesiredState;
use super::snapshot::Snapshot;
use crate::object::Object;
use crate::ownership;
use crate::route::Live;
use crate::survey::{Mode, Survey};

const BPF_ANNOTATION: &str = "operator.tigera.io/bpfEnabled";
const DATAPLANE: &str = "/spec/calicoNetwork/linuxDataplane";

/// Completes the input's default FelixConfiguration, if it has one.
pub(super) fn complete_input(desired_state: &mut DesiredState<'_>, survey: &Survey, snapshot: &Snapshot) {
    let has_bpf = installation_has_bpf(desired_state, survey);
    let is_default = |object: &Value| object.is_named(Kind::FelixConfiguration, "default");
    for desired in desired_state.objects.iter_mut().filter(|desired| is_default(&desired.value)) {
        let live = snapshot.find(&desired.value);
        complete(&mut desired.value, live, has_bpf);
    }
}

/// Whether the Installation asks for eBPF after the run; `None` without the operator.
pub(super) fn installation_has_bpf(desired_state: &DesiredState<'_>, survey: &Survey) -> Option<bool> {
    let chosen = |name: &str, live: &Option<Value>| {
        let written = desired_state.find(Kind::Installation, name);
        written.into_iter().chain(live).find_map(|installation| Some(installation.at(DATAPLANE).as_str()? == "BPF"))
    };
    let has_bpf = chosen("overlay", &survey.overlay).or_else(|| chosen("default", &survey.installation));
    (desired_state.mode == Some(Mode::Operator)).then(|| has_bpf.unwrap_or(false))
}

/// An object without `bpfEnabled` and its annotation, which stay the operator's even when a run sends them.
pub(super) fn without_bpf_enabled(mut object: Value) -> Value {
    if object.annotation(BPF_ANNOTATION).is_some() {
        object.set_annotation(BPF_ANNOTATION, None);
        object.remove("/spec", "bpfEnabled");
    }
    object
}

/// Adds to the desired default FelixConfiguration what the operator needs to find there.
pub(super) fn complete(desired: &mut Value, live: Option<&Live>, has_bpf: Option<bool>) {
    let Some(has_bpf) = has_bpf else { return };
    let view = live.map_or(&Value::Null, Live::view);
    let is_ours = |key| live.is_some_and(|live| !ownership::others_set(live.view(), key));
    let running = view.at("/spec/bpfEnabled").as_bool();
    // In storage the operator updates the stored object's own annotation, and not the copy that Calico shows.
    let annotation = live.and_then(|live| live.raw.annotation(BPF_ANNOTATION)).or(view.annotation(BPF_ANNOTATION));
    let annotated = running.filter(|running| annotation == Some(&running.to_string()));

    let enabled = match desired.at("/spec/bpfEnabled").as_bool() {
        // It contradicts the Installation, which a check or the `dataplane` guard reports.
        Some(written) if written != has_bpf => None,
        // The operator changes a value of its own when the nodes are ready for it.
        Some(written) => annotated.or(Some(written)),
        None => annotated
            .or(running.filter(|&running| running == has_bpf && (annotation.is_some() || is_ours("bpfEnabled")))),
    };
    if let Some(enabled) = enabled {
        *desired.make("/spec/bpfEnabled") = enabled.into();
        desired.set_annotation(BPF_ANNOTATION, Some(&enabled.to_string()));
    }
    // The operator would put this back, but only after every Felix has restarted without it.
    if let Some(mode @ ("Enabled" | "Auto")) =
        view.at("/spec/nftablesMode").as_str().filter(|_| is_ours("nftablesMode"))
    {
        desired.fill("/spec/nftablesMode", mode);
    }
}
