//! The conflists' `cniVersion`, which every plugin in them must support.

use calicogen_core::wording::quoted;

use super::names::listed;
use crate::reporter::Reporter;
use crate::rules::CNI_VERSION;
use crate::site::Site;
use crate::spec::Spec;

/// The versions of the CNI specification that have chained plugins, oldest first.
const KNOWN: [&str; 5] = ["0.3.0", "0.3.1", "0.4.0", "1.0.0", "1.1.0"];
const DEFAULT: &str = "1.0.0";
/// No release of the firewall plugin speaks an earlier one.
const OLDEST: &str = "0.4.0";

/// What a network asks for.
pub(super) fn written(network: &str, version: Option<&str>, reporter: &mut Reporter) -> String {
    let version = version.unwrap_or(DEFAULT);
    if !KNOWN.contains(&version) {
        reporter.invalid(
            &["networks", network, "cni_proto_version"],
            format!("{} is not a version of the CNI specification", quoted(version)),
            format!("use one of {}; the plugins' release is `plugins.version`", listed(KNOWN[2..].iter().copied())),
        );
    }
    version.to_owned()
}

/// Gives each network the nearest version that the site's plugins speak. With any other, no container would start.
pub(super) fn fit_to_plugins(spec: &Spec, site: &mut Site, reporter: &mut Reporter) {
    let release = &site.plugins.version;
    let Some(newest) = newest_spoken(release) else { return };
    for network in &mut site.networks {
        let asked = network.cni_proto_version.as_str();
        // The known versions sort as text.
        let nearest = asked.clamp(OLDEST, newest).to_owned();
        let is_written = spec.networks.get(&network.name).is_some_and(|written| written.cni_proto_version.is_some());
        if nearest != asked && is_written && KNOWN.contains(&asked) {
            let message = format!("the CNI plugins {release} do not all speak {asked}, so the conflist has {nearest}");
            let help = match asked {
                "1.1.0" => "leave `cni_proto_version` out, or set `plugins.version` to 1.6.0 or later",
                "1.0.0" => "leave `cni_proto_version` out, or set `plugins.version` to 1.0.1 or later",
                _ => "leave `cni_proto_version` out, or set it to 0.4.0",
            };
            reporter.add(&CNI_VERSION, &["networks", &network.name, "cni_proto_version"], message, help);
        }
        network.cni_proto_version = nearest;
    }
}

/// The three numbers of a release of the plugins, such as `1.4.0`.
pub(super) fn release_numbers(release: &str) -> Option<[u16; 3]> {
    release.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The newest version that all plugins of a release speak. In the release 1.0.0, the firewall plugin lagged behind.
fn newest_spoken(release: &str) -> Option<&'static str> {
    Some(match release_numbers(release)? {
        release if release >= [1, 6, 0] => "1.1.0",
        release if release >= [1, 0, 1] => "1.0.0",
        _ => OLDEST,
    })
}
