//! The operations behind the Puppet class `calicogen::nomad` and the Ansible role `nomad_cni`.

use serde_json::{Value, json};

use super::{Answer, Outcome, Request};
use crate::nomad::render::{self, Program};
use crate::nomad::site::Host;
use crate::nomad::{self, Checked, host};

/// Checks the request's `spec`, and runs `operation` on its `host`, which is this machine unless given.
fn on_host(request: &Request<'_>, operation: impl FnOnce(&Checked, &Host) -> Outcome) -> Outcome {
    let checked = match nomad::from_value(&request.require::<Value>("spec")?) {
        Ok(checked) => checked,
        Err(faults) => return Ok(Answer::refusing(faults)),
    };
    let name = match request.get::<String>("host")? {
        Some(name) => name,
        None => host::own_name(&checked.site)?,
    };
    match checked.host(&name) {
        Ok(host) => operation(&checked, &host),
        Err(faults) => Ok(Answer::refusing(faults)),
    }
}

/// Everything that a door must put on one host. `devices` and `has_nomad` describe it, or `inspect` finds them here.
pub(super) fn host(request: &Request<'_>) -> Outcome {
    let program: Option<Program> = request.get::<String>("program")?.map(|path| path.parse()).transpose()?;
    let inspect = request.flag("inspect")?;
    let facts = if inspect {
        host::Facts::of_this_machine()?
    } else {
        host::Facts { devices: request.get("devices")?.unwrap_or_default(), has_nomad: request.flag("has_nomad")? }
    };
    on_host(request, |checked, host| {
        if let Some(refusal) = facts.refusal(host) {
            return Ok(Answer::refusing(vec![refusal]));
        }
        let blocked = if inspect { host::blocked_by_containers(host)? } else { Vec::new() };
        if !blocked.is_empty() {
            return Ok(Answer::refusing(blocked));
        }
        let files = checked.files(host, &program.unwrap_or_default());
        let result = json!({
            "role": if host.ingress.is_some() { "ingress" } else { "agent" },
            "tools": host.tools(),
            "folders": render::folders(&files),
            "files": files,
            "plugins": host.site.plugins,
            "host_networks": render::host_networks(host),
        });
        Ok(Answer { result, diagnostics: checked.warnings.clone() })
    })
}

/// `calicogen nomad up`.
pub(super) fn up(request: &Request<'_>) -> Outcome {
    let dry_run = request.flag("dry_run")?;
    on_host(request, |_, host| {
        let host::Outcome { changes, diagnostics } = match host::up(host, None, dry_run) {
            // A door's dry run has not installed the packages either.
            Err(missing @ host::Error::NotInstalled { .. }) if dry_run => {
                host::Outcome { changes: vec![missing.to_string()], diagnostics: Vec::new() }
            }
            outcome => outcome?,
        };
        let summary = format!("{}{}", if dry_run || changes.is_empty() { "" } else { "mended: " }, changes.join("; "));
        Ok(Answer { result: json!({"changed": !changes.is_empty(), "summary": summary}), diagnostics })
    })
}

/// `calicogen nomad plugins`, for the `plugins` that [`host`] gave.
#[cfg(feature = "download")]
pub(super) fn plugins(request: &Request<'_>) -> Outcome {
    let spec = json!({"hosts": {}, "networks": {}, "plugins": request.get::<Value>("plugins")?});
    let release = match nomad::from_value(&spec) {
        Ok(checked) => checked.site.plugins,
        Err(faults) => return Ok(Answer::refusing(faults)),
    };
    let folder: std::path::PathBuf = request.get("dest")?.unwrap_or_else(|| nomad::paths::PLUGINS.into());
    let (architecture, dry_run) = (request.get::<String>("arch")?, request.flag("dry_run")?);
    let downloader = crate::download::Downloader::new();
    Ok(Answer::of(json!(nomad::plugins::install(&release, architecture.as_deref(), &folder, dry_run, &downloader)?)))
}
