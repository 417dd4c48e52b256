//! Hosts that must not be touched.

use std::path::Path;

use calicogen_core::Diagnostic;

use super::state::{self, State};
use super::system::Error;
use crate::rules::{AGENT_AS_INGRESS, HOST_CONFLICT, OLD_TIMERS, OLDEST_LAYOUT};
use crate::site::Host;

/// What decides whether a machine may be set up, before any file is written.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    /// The names of its network devices.
    pub devices: Vec<String>,
    /// Whether Nomad is installed.
    pub has_nomad: bool,
}

impl Facts {
    /// This machine's. No tool is needed, since none may be installed yet.
    pub fn of_this_machine() -> Result<Self, Error> {
        let table = std::fs::read_to_string("/proc/net/dev").map_err(Error::io("list the network devices"))?;
        let devices = table.lines().filter_map(|line| Some(line.split_once(':')?.0.trim().to_owned())).collect();
        Ok(Self { devices, has_nomad: calicogen_host::process::is_installed("nomad") })
    }

    /// Why this machine cannot be `host`, if it cannot.
    pub fn refusal(&self, host: &Host) -> Option<Diagnostic> {
        let nomad_on_ingress = || {
            Diagnostic::new(&AGENT_AS_INGRESS, format!("the ingress host `{}` has Nomad installed", host.name))
                .help("remove Nomad from it, or pick a host that runs no containers")
        };
        refuse_oldest_layout(self.devices.iter().map(String::as_str))
            .or_else(|| (self.has_nomad && host.ingress.is_some()).then(nomad_on_ingress))
    }
}

fn refuse_oldest_layout<'a>(devices: impl IntoIterator<Item = &'a str>) -> Option<Diagnostic> {
    let is_oldest = |name: &&str| name.strip_prefix("vxbr").is_some_and(|id| id.parse::<u32>().is_ok());
    devices.into_iter().find(is_oldest).map(|device| oldest_layout(&format!("the device {device}")))
}

pub(crate) fn oldest_layout(evidence: &str) -> Diagnostic {
    Diagnostic::new(&OLDEST_LAYOUT, format!("{evidence} belongs to the layout of nomad_cni 0.9.1 or earlier")).help(
        "drain the host, run `systemctl disable --now cni-up.timer cni-purge.timer` and `systemctl stop 'cni-id@*'`, \
         remove each vxbr device and its VXLAN device with `ip link delete`, and run again",
    )
}

pub(super) fn refusal(host: &Host, state: &State) -> Option<Diagnostic> {
    let address = host.own.address;
    let is_another_host = || {
        Diagnostic::new(&HOST_CONFLICT, format!("no device here has {address}, the address of `{}`", host.name))
            .help("check `--host`, and the host's `address` in the spec")
    };
    refuse_oldest_layout(state.links.iter().map(|link| link.ifname.as_str()))
        .or_else(|| state.holder(address).is_none().then(is_another_host))
}

pub(super) fn old_timers() -> Vec<Diagnostic> {
    let folders = state::files_in(Path::new("/etc/systemd/system"));
    let wants = || folders.iter().filter(|folder| folder.extension().is_some_and(|ending| ending == "wants"));
    let is_enabled = |timer: &&str| wants().any(|folder| folder.join(timer).is_symlink());
    let warning = |timer| {
        Diagnostic::new(
            &OLD_TIMERS,
            format!("nomad_cni's {timer} is still enabled, and will undo this host's networks"),
        )
        .help(format!("run `systemctl disable --now {timer}`"))
    };
    ["cni-up.timer", "cni-purge.timer"].into_iter().filter(is_enabled).map(warning).collect()
}
