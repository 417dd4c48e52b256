//! The service that runs `up`, and the timer that repeats it.

use super::file::{File, HEADER, Reader};
use crate::paths;
use crate::site::Host;

pub(super) fn files(host: &Host, up: &str) -> [File; 2] {
    // There is no stop action: stopping or restarting a unit must never take a container's network away.
    let service = format!(
        "{HEADER}\
[Unit]
Description=Container networks for Nomad
Wants=network-online.target
After=network-online.target nftables.service iptables.service netfilter-persistent.service
Before=nomad.service
StartLimitIntervalSec=0

[Service]
Type=oneshot
ExecStart={up}
TimeoutStartSec=2min

[Install]
WantedBy=multi-user.target
"
    );
    let timer = format!(
        "{HEADER}\
[Unit]
Description=Repair the container networks for Nomad

[Timer]
OnBootSec=2min
OnUnitInactiveSec={interval}
AccuracySec=1s

[Install]
WantedBy=timers.target
",
        interval = host.site.repair_interval
    );
    [File::new(paths::SERVICE, service, Reader::Systemd), File::new(paths::TIMER, timer, Reader::Systemd)]
}
