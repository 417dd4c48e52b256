//! Reading and editing the pod template of a Deployment or DaemonSet.

use calicogen_core::calico::manifest_install::switch;
use serde_json::{Value, json};

use super::image::Image;
use crate::object::{Object, text};

pub(super) const POD: &str = "/spec/template/spec";
/// The containers of Calico's manifests, the main ones first.
pub(crate) const CONTAINERS: [&str; 9] = [
    "calico-node",
    "calico-kube-controllers",
    "calico-typha",
    "calico-webhooks",
    "tigera-operator",
    "upgrade-ipam",
    "install-cni",
    "mount-bpffs",
    "ebpf-bootstrap",
];
pub(crate) const PROBES: [&str; 2] = ["livenessProbe", "readinessProbe"];

pub(crate) fn is_workload(object: &Value) -> bool {
    matches!(object.kind(), "Deployment" | "DaemonSet")
}

/// Calico's own container among any sidecars, or else the first.
pub(crate) fn main_container(workload: &Value) -> &Value {
    &workload.at(POD)["containers"][main_index(workload)]
}

pub(crate) fn main_container_mut(workload: &mut Value) -> Option<&mut Value> {
    workload.pointer_mut(&format!("{POD}/containers/{}", main_index(workload)))
}

fn main_index(workload: &Value) -> usize {
    let is_calicos = |container: &Value| CONTAINERS.contains(&container.text_at("/name"));
    workload.at(POD).list_at("/containers").iter().position(is_calicos).unwrap_or(0)
}

/// The containers and the init containers.
pub(crate) fn containers(workload: &Value) -> impl Iterator<Item = &Value> {
    ["/containers", "/initContainers"].into_iter().flat_map(|list| workload.at(POD).list_at(list))
}

pub(crate) fn containers_mut(workload: &mut Value) -> impl Iterator<Item = &mut Value> {
    let pod = workload.pointer_mut(POD).and_then(Value::as_object_mut).into_iter().flatten();
    let lists = pod.filter(|(key, _)| matches!(key.as_str(), "containers" | "initContainers"));
    lists.filter_map(|(_, list)| list.as_array_mut()).flatten()
}

/// The container or init container of this name, or null.
pub(crate) fn container<'a>(workload: &'a Value, name: &str) -> &'a Value {
    containers(workload).find(|container| container["name"] == name).unwrap_or(&Value::Null)
}

pub(crate) fn volumes(workload: &Value) -> &[Value] {
    workload.at(POD).list_at("/volumes")
}

/// The main container's image.
pub(crate) fn image(workload: &Value) -> Image<'_> {
    Image::parse(main_container(workload).text_at("/image"))
}

/// The tag of the main container's image, or an empty text.
pub(crate) fn tag(workload: &Value) -> &str {
    image(workload).tag
}

/// The entry of a variable, or null. Of two with one name the last counts.
pub(crate) fn entry<'a>(container: &'a Value, name: &str) -> &'a Value {
    container.list_at("/env").iter().rfind(|variable| variable["name"] == name).unwrap_or(&Value::Null)
}

/// The value of one of the main container's variables, if the template spells it out.
pub(crate) fn variable<'a>(workload: &'a Value, name: &str) -> Option<&'a str> {
    entry(main_container(workload), name)["value"].as_str()
}

pub(crate) fn has_variable(workload: &Value, name: &str) -> bool {
    !entry(main_container(workload), name).is_null()
}

/// The ConfigMap and key that a variable is read from.
pub(crate) fn source<'a>(container: &'a Value, name: &str) -> Option<(&'a str, &'a str)> {
    let reference = entry(container, name).at("/valueFrom/configMapKeyRef");
    reference["name"].as_str().zip(reference["key"].as_str())
}

/// The value of one of the main container's variables, whether it is spelled out or read from `config`.
pub(crate) fn resolved<'a>(workload: &'a Value, name: &str, config: &'a Value) -> Option<&'a str> {
    match source(main_container(workload), name) {
        Some((map, key)) => config["data"][key].as_str().filter(|_| map == config.name()),
        None => variable(workload, name),
    }
}

/// Whether a variable of calico-node is true, in any spelling that Calico takes.
pub(crate) fn is_on(node: &Value, name: &str, config: &Value) -> bool {
    resolved(node, name, config).and_then(switch) == Some(true)
}

/// Sets a variable where it stands, or else at the end; `None` removes it.
pub(crate) fn set_variable(container: &mut Value, name: &str, value: Option<&str>) {
    let Some(variables) = container.get_mut("env").and_then(Value::as_array_mut) else { return };
    match (variables.iter().rposition(|variable| variable["name"] == name), value) {
        (Some(index), Some(value)) => variables[index] = json!({"name": name, "value": value}),
        (None, Some(value)) => variables.push(json!({"name": name, "value": value})),
        (_, None) => variables.retain(|variable| variable["name"] != name),
    }
}

pub(crate) fn pull_secrets(workload: &Value) -> &[Value] {
    workload.at(POD).list_at("/imagePullSecrets")
}

pub(crate) fn probes_bird(container: &Value, probe: &str) -> bool {
    container[probe].list_at("/exec/command").iter().any(is_bird_flag)
}

/// Has one of calico-node's probes ask for BIRD beside Felix, or not. Without BGP no BIRD runs, and it would never pass.
pub(crate) fn probe_bird(container: &mut Value, probe: &str, asks: bool) {
    if probes_bird(container, probe) == asks {
        return;
    }
    let Some(Value::Array(command)) = container.pointer_mut(&format!("/{probe}/exec/command")) else { return };
    if asks {
        let felix = command.iter().map(text).find(|word| word.starts_with('-') && word.contains("-felix-"));
        command.extend(felix.map(|word| Value::from(word.replace("-felix-", "-bird-"))));
    } else {
        command.retain(|word| !is_bird_flag(word));
    }
}

fn is_bird_flag(word: &Value) -> bool {
    text(word).starts_with('-') && matches!(text(word).trim_start_matches('-'), "bird-live" | "bird-ready")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_is_on_wherever_felix_would_read_it_so() {
        let config = json!({"metadata": {"name": "calico-config"}, "data": {"bpf": "true"}});
        let reference = json!({"configMapKeyRef": {"name": "calico-config", "key": "bpf"}});
        let entries =
            [("value", json!("True")), ("value", json!("1")), ("valueFrom", reference), ("value", json!("no"))];
        let found = entries.map(|(key, value)| {
            let mut node = json!({});
            *node.make(POD) = json!({"containers": [{"env": [{"name": "FELIX_BPFENABLED", key: value}]}]});
            is_on(&node, "FELIX_BPFENABLED", &config)
        });
        assert_eq!(found, [true, true, true, false]);
    }
}
