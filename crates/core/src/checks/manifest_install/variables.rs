//! Each variable of calico-node by itself: its name and its value.

use rustc_hash::FxHashMap;

use crate::calico::block_sizes;
use crate::calico::go::check_regex;
use crate::calico::kind::Kind;
use crate::calico::manifest_install::{BACKEND, CalicoNode, Variable, pool_variable, switch, tunnel_mode};
use crate::calico::net::{Cidr, Family};
use crate::calico::project::Project;
use crate::calico::selector::Selector;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::{Release, installs as codes};
use crate::schema::{Schema, Shape, Type};
use crate::text::scalar;
use crate::text::wording::{listed, quoted};

pub(super) const CHECKS: &[Check] =
    &[Check::project(&codes::INVALID_NODE_VARIABLE, invalid), Check::project(&codes::UNUSED_NODE_VARIABLE, unused)];

/// What follows `CALICO_IPV4POOL_` and, but for the last, `CALICO_IPV6POOL_`.
const POOL_PARTS: [&str; 7] =
    ["CIDR", "VXLAN", "BLOCK_SIZE", "NAT_OUTGOING", "NODE_SELECTOR", "DISABLE_BGP_EXPORT", "IPIP"];

/// Each family's variables for the node's address and for the way to detect it.
const ADDRESSES: [(Family, &str, &str); 2] =
    [(Family::V4, "IP", "IP_AUTODETECTION_METHOD"), (Family::V6, "IP6", "IP6_AUTODETECTION_METHOD")];

const METHODS: &str = "`first-found`, `kubernetes-internal-ip`, `interface=REGEX`, `skip-interface=REGEX`, \
                       `can-reach=HOST` or `cidr=RANGE`";

fn invalid(project: &Project, report: &mut ProjectReporter) {
    for node in CalicoNode::all(&project.documents) {
        for Variable { name, entry, document, field, text } in node.variables() {
            let is_optional = entry.dig("valueFrom.configMapKeyRef.optional").is_true();
            if document.kind_name() == "ConfigMap" && !field.is_present() && !is_optional {
                let message = format!("{} has no such key, so calico-node cannot start", document.resource());
                report.add(node.document, entry.dig("valueFrom.configMapKeyRef.key"), message);
            }
            let Some(text) = text.filter(|text| !text.is_empty()) else { continue };
            if let Some(wanted) = wanted_instead(name, text) {
                report.add(document, field, format!("{name} takes {wanted}, and this is {}", quoted(text)));
            }
        }
    }
}

/// What a variable takes, if this is not that.
fn wanted_instead(name: &str, text: &str) -> Option<String> {
    let unless = |is_fine: bool, wanted: &str| (!is_fine).then(|| wanted.to_owned());
    if let Some(parameter) = name.strip_prefix("FELIX_") {
        return wanted_by_felix(parameter, text);
    }
    for (family, address, method) in ADDRESSES {
        let (version, is_of_family) = (family.version(), |cidr: Cidr| cidr.family() == family);
        if name == address {
            let is_fine =
                ["autodetect", "none"].contains(&text) || Cidr::parse_or_address(text).is_ok_and(is_of_family);
            return unless(is_fine, &format!("`autodetect`, `none` or an IPv{version} address"));
        }
        if name == method {
            return unless(is_method(text), METHODS);
        }
        let Some(part) = name.strip_prefix(&pool_variable(family, "")) else { continue };
        let sizes = block_sizes(family);
        return match part {
            "CIDR" => unless(
                text == "none" || Cidr::parse(text).is_ok_and(is_of_family),
                &format!("`none` or an IPv{version} range with its prefix length"),
            ),
            "IPIP" | "VXLAN" => unless(tunnel_mode(text).is_some(), "`Always`, `CrossSubnet` or `Never`"),
            "BLOCK_SIZE" => unless(
                text.parse().is_ok_and(|size| sizes.contains(&size)),
                &format!("a number from {} to {}", sizes.start(), sizes.end()),
            ),
            "NODE_SELECTOR" => unless(Selector::parse(text).is_ok(), "a selector such as `rack == 'a'`"),
            // Any other word counts as true, `Disabled` and `off` too.
            "NAT_OUTGOING" | "DISABLE_BGP_EXPORT" => {
                unless(switch(text).is_some() || text.eq_ignore_ascii_case("enabled"), "`true` or `false`")
            }
            _ => None,
        };
    }
    // Any other word starts BIRD.
    let is_backend = ["bird", "vxlan", "none"].contains(&text) || text.starts_with("windows");
    unless(name != BACKEND || is_backend, "`bird`, `vxlan` or `none`")
}

fn is_method(text: &str) -> bool {
    match text.split_once('=') {
        Some(("interface" | "skip-interface", list)) => list.split(',').all(|each| check_regex(each.trim()).is_ok()),
        Some(("cidr", list)) => list.split(',').all(|each| Cidr::parse(each.trim()).is_ok()),
        Some(("can-reach", host)) => !host.is_empty(),
        _ => text == "first-found" || text.starts_with("kubernetes-internal-ip"),
    }
}

/// The fields of a FelixConfiguration in every release. Nearly all have a variable of their name.
fn felix_specs() -> impl Iterator<Item = &'static Shape> {
    Schema::starting_with(Release::NEWEST, Kind::FelixConfiguration).map(Schema::spec)
}

/// What Felix takes for a parameter, if no release takes this.
fn wanted_by_felix(parameter: &str, text: &str) -> Option<String> {
    let shape_in =
        |spec: &'static Shape| spec.property(spec.property_names().find(|name| name.eq_ignore_ascii_case(parameter))?);
    let wanted = |shape: &Shape| {
        let words = shape.words();
        match shape.type_() {
            Type::Boolean => switch(text).is_none().then(|| "`true` or `false`".to_owned()),
            Type::Integer => scalar::number(text).is_none().then(|| "a whole number".to_owned()),
            _ if words.is_empty() || words.iter().any(|word| word.eq_ignore_ascii_case(text)) => None,
            _ => Some(listed(words.into_iter().map(quoted), "or")),
        }
    };
    // `none` gives any parameter its zero value.
    let shapes = felix_specs().filter_map(shape_in).filter(|_| !text.eq_ignore_ascii_case("none"));
    shapes.map(wanted).collect::<Option<Vec<String>>>()?.into_iter().next()
}

fn unused(project: &Project, report: &mut ProjectReporter) {
    for node in CalicoNode::all(&project.documents) {
        let mut earlier: FxHashMap<&str, Variable<'_>> = FxHashMap::default();
        for variable in node.variables() {
            let (name, entry) = (variable.name, variable.entry.clone());
            if let Some(meant) = meant_name(name) {
                let message = format!("calico-node does not read {}", quoted(name));
                report.add(node.document, entry.get("name"), message).help(format!("did you mean `{meant}`?"));
            }
            let differs = |first: &Variable<'_>| first.entry.value() != entry.value();
            if let Some(first) = earlier.insert(name, variable).filter(differs) {
                report
                    .add(
                        node.document,
                        first.entry.get("name"),
                        format!("{name} is set again, and the last one counts"),
                    )
                    .label(node.document.place(entry.get("name")), "set again here");
            }
        }
        for (family, address, method) in ADDRESSES {
            // Without `IP`, a node that has no IPv4 address yet detects one.
            let is_off = |text: &&str| *text != "autodetect" && !(text.is_empty() && family == Family::V4);
            let has_method = |variable: &Variable<'_>| !matches!(variable.text, Some("" | "first-found"));
            if let Some(variable) = node.variable(method).filter(has_method)
                && node.text(address).filter(is_off).is_some()
            {
                let message = format!("calico-node reads {method} only when {address} is `autodetect`");
                let help = format!("set {address} to `autodetect`, or remove this");
                report.add(node.document, variable.entry, message).help(help);
            }
        }
    }
}

/// The variable that a name is a typo for.
fn meant_name(name: &str) -> Option<String> {
    let folded = |text: &str| text.replace(['_', '-'], "").to_uppercase();
    let closest = |name: &str, known: Vec<String>| {
        let written = folded(name);
        let distances = known.into_iter().map(|known| (strsim::osa_distance(&written, &folded(&known)), known));
        distances.min().filter(|(distance, known)| *distance <= 1 && known != name).map(|(_, known)| known)
    };
    let upper = name.to_uppercase();
    if upper.starts_with("FELIX_") {
        // Felix ignores the letter case. Its own name for `ipipEnabled` is two letters off, and is no typo.
        let fields = felix_specs().flat_map(Shape::property_names);
        return closest(&upper, fields.map(|field| format!("FELIX_{}", field.to_uppercase())).collect());
    }
    let of_pools = Family::BOTH.into_iter().flat_map(|family| POOL_PARTS.map(|part| pool_variable(family, part)));
    let others = ["IP_AUTODETECTION_METHOD", "IP6_AUTODETECTION_METHOD", BACKEND, "NO_DEFAULT_POOLS"];
    closest(name, of_pools.chain(others.map(str::to_owned)).collect())
}
