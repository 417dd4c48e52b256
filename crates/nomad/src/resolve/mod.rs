//! From a spec to a site: defaults, address arithmetic, and every diagnostic in one pass.

mod cni_version;
mod hosts;
mod names;
mod networks;
mod settings;
mod slots;
mod values;

use crate::reporter::Reporter;
use crate::site::Site;
use crate::spec::Spec;

pub(crate) use names::is_known;
pub(crate) use networks::free_vnis;

/// Works out the site. There is none if any diagnostic is an error.
pub(crate) fn resolve(spec: &Spec) -> (Option<Site>, Reporter) {
    let mut found = Reporter::default();
    let reporter = &mut found;
    let agents = hosts::agents(spec, reporter);
    let ingress = spec.ingress.as_ref().and_then(|ingress| hosts::ingress(ingress, reporter));
    let underlay = hosts::underlay(spec, &agents, ingress.as_ref(), reporter);
    let mut site = Site {
        networks: networks::networks(spec, &underlay, reporter),
        agents,
        ingress,
        firewall: settings::firewall(spec, reporter),
        interface: values::interface(spec.interface.as_deref(), &["interface"], reporter),
        mtu: settings::mtu(spec, reporter),
        port: settings::port(spec, reporter),
        repair_interval: settings::repair_interval(spec, reporter),
        plugins: settings::plugins(spec, reporter),
    };
    cni_version::fit_to_plugins(spec, &mut site, reporter);
    networks::check_connections(&site, reporter);
    ((!found.has_errors()).then_some(site), found)
}
