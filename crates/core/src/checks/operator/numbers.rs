//! Numbers that the schema lets through and the operator cannot use.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::quantity::Quantity;
use crate::calico::document::Document;
use crate::calico::failsafe::{BGP_PORT, TYPHA_PORT};
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::installation as codes;
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[
    Check::document(&codes::NUMBER_NOT_DECODABLE, Kind::COMPONENTS, |document, report| {
        number_not_decodable(&document.spec(), report)
    }),
    Check::document(&codes::UNUSABLE_METRICS_PORT, &[Kind::Installation], unusable_metrics_port),
];

fn number_not_decodable(field: &Field<'_>, report: &mut Reporter) {
    match (field.name(), field.value()) {
        ("limits" | "requests", _) => field.entries().for_each(|(_, amount)| check_quantity(&amount, report)),
        ("logFileMaxSize", _) => check_quantity(field, report),
        (_, Some(Value::Object(_))) => field.entries().for_each(|(_, inner)| number_not_decodable(&inner, report)),
        (_, Some(Value::Array(_))) => field.items().for_each(|item| number_not_decodable(&item, report)),
        (name, _) => {
            let range = range_of(name);
            if let Some(number) = field.as_i64().filter(|number| !range.contains(number)) {
                let help = format!("the field holds {} to {}", range.start(), range.end());
                report.add(field, format!("the operator cannot decode {number} as `{name}`")).help(help);
            }
        }
    }
}

fn range_of(name: &str) -> RangeInclusive<i64> {
    match name {
        "terminationGracePeriodSeconds" | "tolerationSeconds" => i64::MIN..=i64::MAX,
        "logFileMaxCount" | "logFileMaxAgeDays" => 0..=u32::MAX.into(),
        _ => i32::MIN.into()..=i32::MAX.into(),
    }
}

fn check_quantity(field: &Field<'_>, report: &mut Reporter) {
    if let Some(text) = field.as_str().filter(|_| Quantity::of(field).is_none()) {
        report
            .add(field, format!("the operator cannot decode the quantity {}", quoted(text)))
            .help("write a number with a suffix, such as `500m` or `128Mi`");
    }
}

fn unusable_metrics_port(document: &Document, report: &mut Reporter) {
    let (node, typha) = (document.spec().get("nodeMetricsPort"), document.spec().get("typhaMetricsPort"));
    for (field, taken) in [(&node, None), (&typha, node.as_i64())] {
        let message = match field.as_i64() {
            Some(port) if !(1..=65535).contains(&port) => format!("{port} is not a TCP port"),
            Some(port) if port == i64::from(BGP_PORT) => format!("port {port} is BGP's"),
            Some(port) if port == i64::from(TYPHA_PORT) => format!("port {port} is the one that Typha serves Felix on"),
            Some(port) if Some(port) == taken => {
                format!("calico-node serves its metrics on port {port} of the same hosts")
            }
            _ => continue,
        };
        report.add(field, message).help("the usual ports are 9091 for calico-node and 9093 for Typha");
    }
}
