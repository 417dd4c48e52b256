//! FelixConfiguration.

use super::formats::{MAX_INTERFACE_NAME, is_name_part, is_word};
use super::kinds::FELIX;
use super::metadata::is_found_by_name;
use crate::calico::Resource;
use crate::calico::field::Field;
use crate::calico::go::{check_regex, parse_duration};
use crate::calico::net::Cidr;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Layer, Release, hosts as codes};
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::FELIX_SCOPE, FELIX, felix_scope),
    Check::resource(&codes::INVALID_ROUTE_TABLES, FELIX, invalid_route_tables),
    Check::resource(&codes::INVALID_FELIX_SETTING, FELIX, invalid_felix_setting),
    Check::resource(&codes::UNREADABLE_FELIX_SETTING, FELIX, unreadable_felix_setting),
    Check::resource(&codes::INVALID_FAILSAFE_PORT, FELIX, invalid_failsafe_port),
];

/// The last table that `routeTableRange` may name. The kernel's own come after it.
const LAST_SMALL_TABLE: i64 = 250;
/// The most tables that `routeTableRanges` may cover.
const MAX_TABLES: i128 = 65535;
/// The longest OpenStack region: with `openstack-region-` before it, it must fit a namespace's name.
const MAX_REGION: usize = 46;
/// One iptables rule matches 15 ports, and a range counts as two.
const MAX_NODE_PORT_RANGES: usize = 7;

fn felix_scope(resource: &Resource, report: &mut Reporter) {
    let (name, selector) = (resource.document.name(), resource.spec.get("nodeSelector"));
    if !is_found_by_name(name) {
        return;
    }
    if selector.is_present() {
        report
            .add(&selector, format!("a FelixConfiguration named {} cannot have a `nodeSelector`", quoted(name)))
            .help("give it a name that is not `default` and does not begin with `node.`");
    } else if !resource.spec.is_present() {
        report
            .add(&resource.spec, format!("a FelixConfiguration named {} needs a `spec`", quoted(name)))
            .help("add `spec: {}`");
    }
}

fn invalid_route_tables(resource: &Resource, report: &mut Reporter) {
    let (old, new) = (resource.spec.get("routeTableRange"), resource.spec.get("routeTableRanges"));
    if old.is_present() && new.is_present() {
        report.clash(&old, &new).layer(resource.crd_since(Release::V3_32)).help("keep `routeTableRanges`");
    }
    let cel = resource.crd_since(Release::V3_33);
    let mut tables = 0;
    for (range, last, last_layer) in
        new.items().map(|range| (range, u32::MAX.into(), Layer::Calico)).chain([(old, LAST_SMALL_TABLE, cel)])
    {
        let (Some(min), Some(max)) = (range.get("min").as_i64(), range.get("max").as_i64()) else { continue };
        let (key, message, layer) = if min < 1 {
            ("min", "routing tables are numbered from 1".to_owned(), cel)
        } else if min > max {
            ("max", format!("the range ends at {max}, before it starts at {min}"), cel)
        } else if max > last {
            ("max", format!("`{}` cannot go past table {last}", range.name()), last_layer)
        } else {
            tables += i128::from(max - min + 1);
            continue;
        };
        report.add(range.get(key), message).layer(layer);
    }
    if tables > MAX_TABLES {
        report
            .add(&new, format!("these ranges cover {tables} tables, and Felix takes {MAX_TABLES}"))
            .layer(Layer::Calico);
    }
}

/// A text setting of Felix with a form of its own.
struct Form {
    paths: &'static [&'static str],
    fits: fn(&str) -> bool,
    wanted: &'static str,
}

const FORMS: &[Form] = &[
    Form {
        paths: &["featureDetectOverride", "featureGates"],
        fits: is_settings_list,
        wanted: "`KEY=VALUE` pairs between commas, with letters, digits and `_` in the keys",
    },
    Form {
        paths: &["prometheusMetricsHost"],
        fits: |text| text.is_empty() || is_word(text, 64, ":._+-"),
        wanted: "an address or a host name of up to 64 characters",
    },
    Form {
        paths: &["openstackRegion"],
        fits: |text| text.is_empty() || (text.len() <= MAX_REGION && is_name_part(text)),
        wanted: "up to 46 lower-case letters, digits and inner dashes",
    },
    Form {
        paths: &["healthTimeoutOverrides[].name"],
        fits: |text| is_word(text, usize::MAX, "_ -"),
        wanted: "letters, digits, spaces, `_` and `-`",
    },
    Form {
        paths: &["healthTimeoutOverrides[].timeout"],
        fits: |text| !parse_duration(text).is_ok_and(|seconds| seconds < 0.0),
        wanted: "a duration that is not negative",
    },
];

fn is_settings_list(text: &str) -> bool {
    let is_pair = |item: &str| {
        item.split_once('=')
            .is_some_and(|(key, value)| is_word(key.trim_start(), usize::MAX, "_") && !value.contains('\n'))
    };
    text.trim().is_empty() || text.split(',').all(|item| item.is_empty() || is_pair(item))
}

fn check_forms(resource: &Resource, forms: &[Form], report: &mut Reporter) {
    for form in forms {
        for (field, text) in resource.texts(form.paths).filter(|(_, text)| !(form.fits)(text)) {
            let message = format!("`{}` takes {}, not {}", field.name(), form.wanted, quoted(text));
            report.add(&field, message);
        }
    }
}

fn invalid_felix_setting(resource: &Resource, report: &mut Reporter) {
    check_forms(resource, FORMS, report);
    let ranges = resource.spec.get("kubeNodePortRanges");
    if ranges.as_list().len() > MAX_NODE_PORT_RANGES {
        report.add(&ranges, format!("`kubeNodePortRanges` takes at most {MAX_NODE_PORT_RANGES} entries"));
    }
}

/// Settings that Calico stores unchecked, and the form in which Felix parses each.
const UNCHECKED_FORMS: &[Form] = &[
    Form {
        paths: &["interfacePrefix"],
        fits: |text| text.is_empty() || text.split(',').all(is_plain_interface),
        wanted: "plain prefixes such as `cali`, with only a comma between them",
    },
    Form {
        paths: &["interfaceExclude"],
        fits: |text| text.is_empty() || text.split(',').all(|item| is_plain_interface(item) || is_slashed_regex(item)),
        wanted: "names such as `eth1` and patterns such as `/^veth/`, with only a comma between them",
    },
];

fn is_plain_interface(text: &str) -> bool {
    is_word(text, MAX_INTERFACE_NAME, "_-")
}

fn is_slashed_regex(text: &str) -> bool {
    let pattern = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')).unwrap_or_default();
    !pattern.is_empty() && !pattern.contains(char::is_whitespace) && check_regex(pattern).is_ok()
}

fn unreadable_felix_setting(resource: &Resource, report: &mut Reporter) {
    check_forms(resource, UNCHECKED_FORMS, report);
    for mask in resource.fields(&["iptablesMarkMask", "nftablesMarkMask"]) {
        if mask.as_i64().is_some_and(|bits| bits.count_ones() < 2) {
            report
                .add(&mask, "Felix does not start with a mask of fewer than two bits")
                .help("it is the set of mark bits that Felix may use; the default is 0xffff0000");
        }
    }
}

fn invalid_failsafe_port(resource: &Resource, report: &mut Reporter) {
    for entry in resource.fields(&["failsafeInboundHostPorts[]", "failsafeOutboundHostPorts[]"]) {
        let [protocol, net] = ["protocol", "net"].map(|key| Some(entry.get(key)).filter(Field::is_set));
        if let Some(field) = &protocol
            && let Some(name) = field.as_str()
            && !["tcp", "udp"].iter().any(|known| known.eq_ignore_ascii_case(name))
        {
            report.add(field, format!("Felix takes `tcp` or `udp` here, not {}", quoted(name)));
        }
        if let Some(field) = &net
            && let Some(text) = field.as_str()
            && let Err(error) = Cidr::parse_or_address(text)
        {
            report.add(field, format!("Felix cannot read {} as a CIDR: {error}", quoted(text)));
        }
    }
}
