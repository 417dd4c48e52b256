//! From a spec to a site: defaults, address arithmetic, and every fault in one pass.

mod cni_version;
mod hosts;
mod networks;
mod settings;
mod slots;
mod values;

use calicogen_core::wording::{did_you_mean, first_few, quoted};

use crate::fault::Faults;
use crate::rules;
use crate::site::Site;
use crate::spec::Spec;

pub(crate) use networks::free_vnis;

/// Works out the site. There is none if any fault is an error.
pub(crate) fn resolve(spec: &Spec) -> (Option<Site>, Faults) {
    let mut found = Faults::default();
    let faults = &mut found;
    let agents = hosts::agents(spec, faults);
    let ingress = spec.ingress.as_ref().and_then(|ingress| hosts::ingress(ingress, faults));
    let underlay = hosts::underlay(spec, &agents, ingress.as_ref(), faults);
    let mut site = Site {
        networks: networks::networks(spec, &underlay, faults),
        agents,
        ingress,
        firewall: settings::firewall(spec, faults),
        interface: values::interface(spec.interface.as_deref(), &["interface"], faults),
        mtu: settings::mtu(spec, faults),
        port: settings::port(spec, faults),
        repair_interval: settings::repair_interval(spec, faults),
        plugins: settings::plugins(spec, faults),
    };
    cni_version::fit_to_plugins(spec, &mut site, faults);
    networks::check_connections(&site, faults);
    ((!found.has_errors()).then_some(site), found)
}

/// Reports `name` as unknown unless it is among `known`. Returns whether it is known.
pub(crate) fn is_known<'a>(
    name: &str,
    what: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    at: &[&str],
    faults: &mut Faults,
) -> bool {
    if known.clone().any(|candidate| candidate == name) {
        return true;
    }
    let help = did_you_mean(name, known.clone()).unwrap_or_else(|| format!("the {what}s are: {}", listed(known)));
    faults.add(&rules::UNKNOWN_NAME, at, format!("the spec has no {what} {}", quoted(name)), help);
    false
}

/// Names for a message, cut short when there are many.
pub(crate) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let shown = first_few(names.map(|name| format!("`{name}`")), SHOWN);
    if shown.is_empty() { "none".to_owned() } else { shown }
}
