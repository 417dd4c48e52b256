//! What a move to the eBPF dataplane needs of the cluster and its nodes.

use calicogen_core::codes::health::EBPF_NOT_POSSIBLE;
use calicogen_core::wording::{counted, first_few};
use calicogen_core::{Kind, Rule, Severity, yaml};
use serde_json::{Value, json};

use super::change::Change;
use super::dataplane_guard::{change_of, runs_bpf};
use super::desired::DesiredState;
use super::reporter::{Reporter, Subject};
use crate::client::Resource;
use crate::error::Result;
use crate::install::names::{NAMESPACE, OPERATOR};
use crate::install::workload;
use crate::lister::Lister;
use crate::object::Object;
use crate::survey::{Mode, Survey};

/// Tells Calico's pods the API server's own address, which they need where no kube-proxy serves its Service.
const ENDPOINT: &str = "kubernetes-services-endpoint";
const KUBE_PROXY: &str = "kube-proxy";
/// The oldest kernel that Felix starts the dataplane on, and the first of Red Hat's that has the backports. See
/// felix/bpf/bpf.go.
const OLDEST_KERNEL: [u32; 2] = [5, 3];
const OLDEST_RED_HAT_KERNEL: [u32; 4] = [4, 18, 0, 193];
const ARCHITECTURES: [&str; 2] = ["amd64", "arm64"];

const DOUBTFUL: Rule = Rule { severity: Severity::Warning, ..EBPF_NOT_POSSIBLE };

/// The settings of `calicoNetwork` that decide what the dataplane needs.
const SETTINGS: [&str; 3] = ["linuxDataplane", "bpfNetworkBootstrap", "kubeProxyManagement"];

/// A change that turns eBPF on, or alters how it starts.
struct Switch<'a> {
    subject: Subject<'a>,
    /// The [`SETTINGS`] afterwards. Null without the operator.
    network: Value,
}

impl<'a> Switch<'a> {
    fn among(changes: &[Change<'a>], survey: &Survey, mode: Option<Mode>) -> Option<Self> {
        if mode != Some(Mode::Operator) {
            let change = change_of(changes, Kind::FelixConfiguration, "default")?;
            let has_bpf = |felix: &Option<Value>| felix.iter().any(|felix| felix.at("/spec/bpfEnabled") == true);
            let is_new = !has_bpf(&change.before) && !survey.node.as_ref().is_some_and(runs_bpf);
            let subject = change.subject.field("spec.bpfEnabled");
            return (is_new && has_bpf(&change.after)).then_some(Self { subject, network: Value::Null });
        }
        let settings = |installations: [&Option<Value>; 2]| -> Value {
            let networks = || installations.into_iter().flatten().map(|it| it.at("/spec/calicoNetwork"));
            let chosen = |key| networks().find_map(|network| network[key].as_str()).unwrap_or("Disabled");
            SETTINGS.into_iter().map(|key| (key, json!(chosen(key)))).collect()
        };
        let [overlay, base] = ["overlay", "default"].map(|name| change_of(changes, Kind::Installation, name));
        let network = settings([
            overlay.map_or(&survey.overlay, |change| &change.after),
            base.map_or(&survey.installation, |change| &change.after),
        ]);
        let is_new = network != settings([&survey.overlay, &survey.installation]);
        let subject = overlay.or(base)?.subject.field("spec.calicoNetwork.linuxDataplane");
        (is_new && network["linuxDataplane"] == "BPF").then_some(Self { subject, network })
    }
}

pub(super) async fn check(
    lister: &Lister<'_>,
    survey: &Survey,
    desired_state: &DesiredState<'_>,
    changes: &[Change<'_>],
    reporter: &mut Reporter<'_>,
) -> Result<()> {
    let Some(switch) = Switch::among(changes, survey, desired_state.mode) else { return Ok(()) };
    let mut report = |rule: &Rule, message: String, help: &str| reporter.add(rule, &switch.subject, message, help);
    let nodes = lister.nodes().await?.unwrap_or_default();
    let unfit: Vec<String> = nodes.iter().filter_map(why_unfit).collect();
    if !unfit.is_empty() {
        let message = format!("{} cannot run eBPF: {}", counted(unfit.len(), "node"), first_few(unfit, 5));
        report(&EBPF_NOT_POSSIBLE, message, "it takes Linux 5.3 or Red Hat's 4.18.0-193, on amd64 or arm64");
    }

    // Null if there is none after the run, and `None` if the user may not read it.
    let find = async |resource: Resource, namespace: &str, name: &str| {
        let is_it = |it: &&Value| (it.kind(), it.namespace(), it.name()) == (resource.kind.as_str(), namespace, name);
        match desired_state.objects.iter().map(|desired| &desired.value).find(is_it) {
            Some(object) => Ok(Some(object.clone())),
            None if changes.iter().any(|it| it.after.is_none() && is_it(&it.object())) => Ok(Some(Value::Null)),
            None => {
                lister.allowed(name, lister.api.get(&resource, namespace, name).await.map(Option::unwrap_or_default))
            }
        }
    };
    let namespace = match (&survey.operator, &survey.node) {
        (Some(workload), _) => workload.namespace(),
        (None, Some(workload)) if switch.network.is_null() => workload.namespace(),
        _ => OPERATOR,
    };
    let endpoint = find(Resource::config_maps(), namespace, ENDPOINT).await?;
    let proxy = find(Resource::daemon_sets(), NAMESPACE, KUBE_PROXY).await?.unwrap_or_default();
    let proxy_settings = find(Resource::config_maps(), NAMESPACE, KUBE_PROXY).await?.unwrap_or_default();

    let has_own_variable = survey.node.as_ref().is_some_and(|node| {
        !workload::entry(workload::main_container(node), "KUBERNETES_SERVICE_HOST").is_null()
            && switch.network.is_null()
    });
    let bootstraps = switch.network["bpfNetworkBootstrap"] == "Enabled";
    match endpoint {
        Some(endpoint) if bootstraps && !endpoint.is_null() => {
            let message =
                format!("the operator refuses `bpfNetworkBootstrap` beside the ConfigMap {namespace}/{ENDPOINT}");
            report(&EBPF_NOT_POSSIBLE, message, "keep one of the two");
        }
        Some(endpoint)
            if !bootstraps && !has_own_variable && endpoint.at("/data/KUBERNETES_SERVICE_HOST").is_null() =>
        {
            let is_off = switch.network["kubeProxyManagement"] == "Enabled"
                || (proxy.at("/status/desiredNumberScheduled") == 0
                    && !proxy.at("/status/observedGeneration").is_null());
            let (rule, when) = if is_off { (&EBPF_NOT_POSSIBLE, "with") } else { (&DOUBTFUL, "once you turn") };
            let message = format!("calico-node cannot reach the API server's Service {when} kube-proxy off");
            let help = format!(
                "give it the server's own address: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT in the ConfigMap \
                 {namespace}/{ENDPOINT}"
            );
            report(rule, message, &help);
        }
        _ => {}
    }
    let settings =
        yaml::read_values(KUBE_PROXY, proxy_settings.at("/data")["config.conf"].as_str().unwrap_or("").into());
    if !proxy.is_null() && settings.unwrap_or_default().iter().any(|settings| settings["mode"] == "ipvs") {
        let message = "kube-proxy runs in IPVS mode, whose Service addresses stay on each node".to_owned();
        report(&DOUBTFUL, message, "move kube-proxy to iptables mode and restart the nodes first");
    }
    Ok(())
}

/// A Linux node's name and what it lacks.
fn why_unfit(node: &Value) -> Option<String> {
    let info = node.at("/status/nodeInfo");
    let (kernel, architecture) = (info.text_at("/kernelVersion"), info.text_at("/architecture"));
    let lack = match () {
        () if info["operatingSystem"] == "windows" => return None,
        () if !architecture.is_empty() && !ARCHITECTURES.contains(&architecture) => architecture.to_owned(),
        () if is_too_old(kernel) => format!("Linux {kernel}"),
        () => return None,
    };
    Some(format!("{} ({lack})", node.name()))
}

fn is_too_old(kernel: &str) -> bool {
    let numbers: Vec<u32> = kernel.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect();
    let oldest: &[u32] = if kernel.contains(".el") { &OLDEST_RED_HAT_KERNEL } else { &OLDEST_KERNEL };
    numbers.len() >= 2 && numbers.as_slice() < oldest
}
