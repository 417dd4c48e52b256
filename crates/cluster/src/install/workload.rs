//! Reading and editing the pod template of a Deployment or DaemonSet.

use serde_json::{Value, json};

use crate::object::{Object, text};

const POD: &str = "/spec/template/spec";

pub(crate) fn is_workload(object: &Value) -> bool {
    matches!(object.kind(), "Deployment" | "DaemonSet")
}

/// The first container, which in each of Calico's workloads is the only one.
pub(crate) fn main_container(workload: &Value) -> &Value {
    &workload.at(POD)["containers"][0]
}

pub(crate) fn main_container_mut(workload: &mut Value) -> Option<&mut Value> {
    workload.pointer_mut("/spec/template/spec/containers/0")
}

/// The containers and the init containers.
pub(crate) fn containers_mut(workload: &mut Value) -> impl Iterator<Item = &mut Value> {
    let pod = workload.pointer_mut(POD).and_then(Value::as_object_mut).into_iter().flatten();
    let lists = pod.filter(|(key, _)| matches!(key.as_str(), "containers" | "initContainers"));
    lists.filter_map(|(_, list)| list.as_array_mut()).flatten()
}

/// The tag of the main container's image, or an empty text.
pub(crate) fn tag(workload: &Value) -> &str {
    let image = text(&main_container(workload)["image"]);
    let name = image.split('@').next().and_then(|image| image.rsplit('/').next()).unwrap_or_default();
    name.split_once(':').map_or("", |(_, tag)| tag)
}

pub(crate) fn variable<'a>(container: &'a Value, name: &str) -> Option<&'a str> {
    container.list_at("/env").iter().find(|variable| variable["name"] == name)?["value"].as_str()
}

/// Sets a variable where it stands, or else at the end; `None` removes it.
pub(crate) fn set_variable(container: &mut Value, name: &str, value: Option<&str>) {
    let Some(variables) = container.get_mut("env").and_then(Value::as_array_mut) else { return };
    match (variables.iter().position(|variable| variable["name"] == name), value) {
        (Some(index), Some(value)) => variables[index] = json!({"name": name, "value": value}),
        (None, Some(value)) => variables.push(json!({"name": name, "value": value})),
        (Some(index), None) => drop(variables.remove(index)),
        (None, None) => {}
    }
}

pub(crate) fn pull_secrets(workload: &Value) -> &[Value] {
    workload.at(POD).list_at("/imagePullSecrets")
}

pub(crate) fn set_pull_secrets(workload: &mut Value, secrets: &[Value]) {
    if secrets.is_empty() {
        workload.remove(POD, "imagePullSecrets");
    } else {
        workload.make(POD)["imagePullSecrets"] = secrets.into();
    }
}

/// Removes what an older release's manifest had and `published` no longer has.
///
/// Containers merge by name, so whatever `kubectl create` once set outlives an apply: an init container that has since
/// been renamed, or a command that the new image lacks.
pub(crate) fn drop_leftovers(workload: &mut Value, published: &Value) {
    let twin = |container: &Value| {
        let mut all = ["/containers", "/initContainers"].into_iter().flat_map(|list| published.at(POD).list_at(list));
        all.find(|twin| twin["name"] == container["name"])
    };
    if let Some(Value::Array(containers)) = workload.pointer_mut("/spec/template/spec/initContainers") {
        containers.retain(|container| twin(container).is_some());
    }
    for container in containers_mut(workload) {
        let Some(twin) = twin(container) else { continue };
        for key in ["command", "args"].into_iter().filter(|key| twin.get(key).is_none()) {
            container.remove("", key);
        }
    }
}
