//! A kustomize base, rendered by `kustomize build`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use calicogen_bundle::{Crd, Fetched, KUSTOMIZATIONS, read_crds};
use calicogen_core::yaml;
use calicogen_host::process::is_installed;
use serde_json::Value;

use super::source::Fetch;
use crate::crds::{Error, Result};

/// What kustomize will read for a base.
#[derive(Default)]
struct Inputs {
    files: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
    names_a_url: bool,
}

impl Fetch<'_> {
    pub(super) fn local_base(&self, written: &str) -> Result<Fetched> {
        let folder = self.folder.join(written);
        if kustomization_in(&folder).is_none() {
            return Err(self.unavailable(format!("{} is no folder with a kustomization.yaml", folder.display())));
        }
        let mut inputs = Inputs::default();
        self.collect_inputs(&folder, &mut inputs)?;
        let tree = self.local_tree(written, &inputs.files)?;
        self.cached_or(|| {
            if inputs.names_a_url {
                self.need_network(&format!("what {} names by URL", folder.display()))?;
            }
            self.finish(self.build_base(&folder)?, None, tree)
        })
    }

    pub(super) fn build_base(&self, folder: &Path) -> Result<Vec<Crd>> {
        let use_kubectl = !is_installed("kustomize") && is_installed("kubectl");
        let (program, verb) = if use_kubectl { ("kubectl", "kustomize") } else { ("kustomize", "build") };
        let mut command = Command::new(program);
        command.arg(verb).arg(std::path::absolute(folder).map_err(|cause| Error::cannot("find", folder, cause))?);
        Ok(read_crds(&format!("<kustomize build of {}>", self.source.name), self.run_tool(command)?.stdout)?)
    }

    /// Paths stand under a dozen keys of a kustomization, so any text that names a file or a base counts as one.
    fn collect_inputs(&self, folder: &Path, inputs: &mut Inputs) -> Result<()> {
        let Some(kustomization) = kustomization_in(folder) else { return Ok(()) };
        if !inputs.add(&kustomization) {
            return Ok(());
        }
        let name = kustomization.display().to_string();
        let documents = yaml::read_values(&name, self.read(&kustomization)?).map_err(|fault| *fault)?;
        for text in documents.iter().flat_map(texts_in).filter(|text| Path::new(text).is_relative()) {
            let path = folder.join(text);
            if path.is_file() {
                inputs.add(&path);
            } else if path.is_dir() {
                self.collect_inputs(&path, inputs)?;
            }
        }
        let lists =
            documents.iter().flat_map(|document| ["resources", "bases", "components"].map(|key| &document[key]));
        inputs.names_a_url |= lists.flat_map(texts_in).any(|entry| !folder.join(entry).exists());
        Ok(())
    }
}

impl Inputs {
    /// Returns whether the file is new.
    fn add(&mut self, file: &Path) -> bool {
        let is_new = self.seen.insert(file.canonicalize().unwrap_or_else(|_| file.to_owned()));
        if is_new {
            self.files.push(file.to_owned());
        }
        is_new
    }
}

pub(super) fn kustomization_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATIONS.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(map) => map.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}
