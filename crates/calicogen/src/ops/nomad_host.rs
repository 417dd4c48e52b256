//! Everything that Puppet or Ansible must put on one Nomad host.

use serde::Deserialize;
use serde_json::{Value, json};

use super::common::{Context, Error, Result, Site, Spec};
use crate::nomad::host::{self, Facts};
use crate::nomad::parameters::Parameters;
use crate::nomad::render;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..site")]
    pub site: Site,
    /// The hosts, networks and virtual IPs of the Puppet class `calicogen::nomad`, which are merged over `spec`.
    pub class_parameters: Option<Parameters>,
    /// Whether the host is this machine, which is then examined. Otherwise `devices` and `has_nomad` describe it.
    pub inspect: bool,
    pub devices: Vec<String>,
    pub has_nomad: bool,
}

pub type Answer = Value;

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    let Request { mut site, class_parameters, inspect, devices, has_nomad } = request;
    if let (Some(parameters), Some(Spec::Data(spec))) = (class_parameters, &mut site.spec) {
        *spec = parameters.merged_over(spec.take()).map_err(Error::Invalid)?;
    }
    let facts = if inspect { Facts::of_this_machine()? } else { Facts { devices, has_nomad } };
    let checked = site.valid(context)?;
    let host = site.host(&checked)?;
    context.diagnostics.extend(facts.refusal(&host));
    context.require_valid()?;
    if inspect {
        context.diagnostics.extend(host::blocked_by_containers(&host)?);
        context.require_valid()?;
    }
    let files = checked.files(&host, &site.program);
    Ok(json!({
        "role": if host.ingress.is_some() { "ingress" } else { "agent" },
        "tools": host.tools(),
        "folders": render::folders(&files),
        "files": files,
        "plugins": host.site.plugins,
        "host_networks": render::host_networks(&host),
    }))
}
