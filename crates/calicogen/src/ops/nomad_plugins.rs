//! Installs the CNI plugins.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::common::{Context, Result, Site, Spec};
use crate::nomad::{paths, plugins};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..site")]
    pub site: Site,
    /// In place of `spec`: its `plugins` section alone, as `nomad_host` answers it.
    pub plugins: Option<Value>,
    pub dest: Option<PathBuf>,
    pub arch: Option<String>,
    pub dry_run: bool,
}

pub type Answer = plugins::Installed;

pub fn run(Request { mut site, plugins, dest, arch, dry_run }: Request, context: &mut Context) -> Result<Answer> {
    if plugins.is_some() || site.spec.is_none() {
        site.spec = Some(Spec::Data(json!({"hosts": {}, "networks": {}, "plugins": plugins})));
    }
    let release = site.valid(context)?.site.plugins;
    let dest = dest.unwrap_or_else(|| paths::PLUGINS.into());
    Ok(plugins::install(&release, arch.as_deref(), &dest, dry_run, &context.downloader())?)
}
