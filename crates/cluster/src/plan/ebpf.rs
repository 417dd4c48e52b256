//! What a move to the eBPF dataplane needs of the cluster and its nodes.

use calicogen_core::calico::manifest_install::ENDPOINT;
use calicogen_core::codes::health::EBPF_NOT_POSSIBLE;
use calicogen_core::wording::{counted, first_few};
use calicogen_core::{Kind, Rule, Severity, yaml};
use serde_json::Value;

use super::proposal::Proposal;
use super::reporter::{Reporter, Subject};
use crate::client::Resource;
use crate::error::Result;
use crate::install::names::{NAMESPACE, OPERATOR};
use crate::install::workload;
use crate::object::Object;
use crate::survey::Mode;

const KUBE_PROXY: &str = "kube-proxy";
/// The oldest kernel that Felix starts the dataplane on, and the first of Red Hat's that has the backports. See
/// felix/bpf/bpf.go.
const OLDEST_KERNEL: [u32; 2] = [5, 3];
const OLDEST_RED_HAT_KERNEL: [u32; 4] = [4, 18, 0, 193];
const ARCHITECTURES: [&str; 2] = ["amd64", "arm64"];

const EBPF_WARNING: Rule = Rule { severity: Severity::Warning, ..EBPF_NOT_POSSIBLE };

/// The settings of `calicoNetwork` that decide what the dataplane needs.
const SETTINGS: [&str; 3] = ["linuxDataplane", "bpfNetworkBootstrap", "kubeProxyManagement"];

/// A change that turns eBPF on, or alters how it starts.
struct Activation<'a> {
    subject: Subject<'a>,
    /// The [`SETTINGS`] afterwards. Null without the operator.
    network: Value,
}

impl<'a> Activation<'a> {
    fn of(proposal: &Proposal<'a>) -> Option<Self> {
        if proposal.desired_state.mode != Some(Mode::Operator) {
            let change = proposal.change_of(Kind::FelixConfiguration, "default")?;
            let has_bpf = |felix: &Option<Value>| felix.iter().any(|felix| felix.at("/spec/bpfEnabled") == true);
            let is_new = !has_bpf(&change.before) && !proposal.survey.is_switched_on("FELIX_BPFENABLED");
            let subject = change.subject.field("spec.bpfEnabled");
            return (is_new && has_bpf(&change.after)).then_some(Self { subject, network: Value::Null });
        }
        let setting = |key| proposal.effective_setting(key).map(|chosen| chosen.unwrap_or("Disabled"));
        let is_new = SETTINGS.into_iter().map(setting).any(|[before, after]| before != after);
        let network: Value = SETTINGS.into_iter().map(|key| (key, setting(key)[1])).collect();
        let change =
            ["overlay", "default"].into_iter().find_map(|name| proposal.change_of(Kind::Installation, name))?;
        let subject = change.subject.field("spec.calicoNetwork.linuxDataplane");
        (is_new && network["linuxDataplane"] == "BPF").then_some(Self { subject, network })
    }
}

pub(super) async fn check(proposal: &Proposal<'_>, reporter: &mut Reporter<'_>) -> Result<()> {
    let Proposal { survey, desired_state, changes, .. } = *proposal;
    let Some(activation) = Activation::of(proposal) else { return Ok(()) };
    let lister = proposal.lister();
    let mut report = |rule: &Rule, message: String, help: &str| reporter.add(rule, &activation.subject, message, help);
    let nodes = lister.nodes().await?.unwrap_or_default();
    let unfit: Vec<String> = nodes.iter().filter_map(why_unfit).collect();
    if !unfit.is_empty() {
        let message = format!("{} cannot run eBPF: {}", counted(unfit.len(), "node"), first_few(unfit, 5));
        report(&EBPF_NOT_POSSIBLE, message, "it takes Linux 5.3 or Red Hat's 4.18.0-193, on amd64 or arm64");
    }

    // Null if there is none after the run, and `None` if the user may not read it.
    let find = async |resource: Resource, namespace: &str, name: &str| {
        let is_it = |it: &&Value| (it.kind(), it.namespace(), it.name()) == (&*resource.kind, namespace, name);
        match desired_state.values().find(is_it) {
            Some(object) => Ok(Some(object.clone())),
            None if changes.iter().any(|it| it.after.is_none() && is_it(&it.object())) => Ok(Some(Value::Null)),
            None => {
                lister.allowed(name, lister.api.get(&resource, namespace, name).await.map(Option::unwrap_or_default))
            }
        }
    };
    let namespace = match (&survey.operator, &survey.node) {
        (Some(workload), _) => workload.namespace(),
        (None, Some(workload)) if activation.network.is_null() => workload.namespace(),
        _ => OPERATOR,
    };
    let endpoint = find(Resource::CONFIG_MAPS, namespace, ENDPOINT).await?;
    let proxy = find(Resource::DAEMON_SETS, NAMESPACE, KUBE_PROXY).await?.unwrap_or_default();
    let proxy_settings = find(Resource::CONFIG_MAPS, NAMESPACE, KUBE_PROXY).await?.unwrap_or_default();

    let has_own_variable =
        activation.network.is_null() && workload::has_variable(survey.node(), "KUBERNETES_SERVICE_HOST");
    let bootstraps = activation.network["bpfNetworkBootstrap"] == "Enabled";
    match endpoint {
        Some(endpoint) if bootstraps && !endpoint.is_null() => {
            let message =
                format!("the operator refuses `bpfNetworkBootstrap` beside the ConfigMap {namespace}/{ENDPOINT}");
            report(&EBPF_NOT_POSSIBLE, message, "keep one of the two");
        }
        Some(endpoint)
            if !bootstraps && !has_own_variable && endpoint.at("/data/KUBERNETES_SERVICE_HOST").is_null() =>
        {
            let is_off = activation.network["kubeProxyManagement"] == "Enabled"
                || (proxy.at("/status/desiredNumberScheduled") == 0
                    && !proxy.at("/status/observedGeneration").is_null());
            let (rule, when) = if is_off { (&EBPF_NOT_POSSIBLE, "with") } else { (&EBPF_WARNING, "once you turn") };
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
        report(&EBPF_WARNING, message, "move kube-proxy to iptables mode and restart the nodes first");
    }
    Ok(())
}

/// A Linux node's name and what it lacks.
fn why_unfit(node: &Value) -> Option<String> {
    let info = node.at("/status/nodeInfo");
    let (kernel, architecture) = (info.text_at("/kernelVersion"), info.text_at("/architecture"));
    let is_supported = architecture.is_empty() || ARCHITECTURES.contains(&architecture);
    let problem =
        if is_supported { is_too_old(kernel).then(|| format!("Linux {kernel}"))? } else { architecture.into() };
    (info["operatingSystem"] != "windows").then(|| format!("{} ({problem})", node.name()))
}

fn is_too_old(kernel: &str) -> bool {
    let numbers: Vec<u32> = kernel.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect();
    let oldest: &[u32] = if kernel.contains(".el") { &OLDEST_RED_HAT_KERNEL } else { &OLDEST_KERNEL };
    numbers.len() >= 2 && numbers.as_slice() < oldest
}
