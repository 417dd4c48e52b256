//! An `apply` that changes nothing, beside `kubectl apply --server-side` on the same kube-apiserver.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use calicogen::yaml;
use serde_json::json;

use calicogen_host::process::is_installed;

use super::context::Bench;
use super::measure;
use super::table::{ratio, time};
use crate::process;
use crate::task::{Result, read_documents, root};

const WORK: &str = "unchanged `apply`, 1,000 policies (wall time)";
const PEER: &str = "`kubectl apply --server-side`";
const TARGET: &str = "10 times faster";
const KINDS: [&str; 3] = ["Installation", "NetworkPolicy", "FelixConfiguration"];

/// A server of the benchmark's own on loopback, stopped when it is dropped.
struct Server(PathBuf);

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    let crds = match ["etcd", "kube-apiserver", "kubectl"].into_iter().find(|program| !is_installed(program)) {
        Some(program) => Err(format!("{program} is not on PATH")),
        None => bench.crds().ok_or_else(|| "no --upstream".to_owned()),
    };
    let crds = match crds {
        Ok(crds) => crds,
        Err(reason) => {
            bench.table.add(WORK, format!("left out, {reason}"), PEER.to_owned(), String::new(), TARGET);
            return Ok(());
        }
    };
    let inventory = bench.generate("apply.yml", "make_inventory.py", &["1000"])?;
    let manifests = bench.write("applied.yml", &process::output(bench.calicogen().arg("render").arg(&inventory))?)?;
    let server = Server::start(bench.scratch.path().join("apiserver"))?;
    process::output(&mut server.kubectl_apply(&bench.write("prerequisites.yml", &prerequisites(&crds, &manifests)?)?))?;
    process::output(server.kubectl().args(["wait", "--for=condition=Established", "crd", "--all"]))?;

    let mut ours = bench.calicogen();
    ours.arg("apply").arg(&inventory).arg("--kubeconfig").arg(server.kubeconfig());
    let mut peer = server.kubectl_apply(&manifests);

    // Each is timed on what it has just applied itself, with warm caches.
    measure::once(&mut ours)?;
    let printed = process::output(&mut ours)?;
    if !printed.starts_with("no changes") {
        return Err(format!("the second apply should have changed nothing, but printed:\n{printed}").into());
    }
    let ours = measure::median(&mut ours, 5)?.wall;
    measure::once(&mut peer)?;
    let peer = measure::median(&mut peer, 3)?.wall;
    let result = format!("{} times faster", ratio(peer, ours));
    bench.table.add(WORK, time(ours), format!("{PEER}: {}", time(peer)), result, TARGET);
    Ok(())
}

impl Server {
    fn start(folder: PathBuf) -> Result<Self> {
        let server = Self(folder);
        process::output(&mut server.tool("up"))?;
        Ok(server)
    }

    fn tool(&self, action: &str) -> Command {
        let mut command = Command::new(root().join("tests/tools/apiserver"));
        command.arg(action).arg(&self.0);
        command
    }

    fn kubeconfig(&self) -> PathBuf {
        self.0.join("kubeconfig")
    }

    fn kubectl(&self) -> Command {
        let mut command = Command::new("kubectl");
        command.arg("--kubeconfig").arg(self.kubeconfig()).arg("--cache-dir").arg(self.0.join("kubectl"));
        command
    }

    fn kubectl_apply(&self, manifests: &Path) -> Command {
        let mut command = self.kubectl();
        command.args(["apply", "--server-side", "--force-conflicts", "--filename"]).arg(manifests);
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = process::output(&mut self.tool("down")) {
            eprintln!("the benchmark's API server may still run: {error}");
        }
    }
}

/// The CRDs and the namespaces that the manifests need, as one stream.
fn prerequisites(crds: &Path, manifests: &Path) -> Result<String> {
    let mut objects = read_documents(crds)?;
    objects.retain(|crd| KINDS.iter().any(|kind| crd["spec"]["names"]["kind"] == *kind));
    let manifests = read_documents(manifests)?;
    let names: BTreeSet<&str> =
        manifests.iter().filter_map(|object| object["metadata"]["namespace"].as_str()).collect();
    objects
        .extend(names.iter().map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})));
    Ok(yaml::write_stream(&objects))
}
