//! Writes a map as one page that needs nothing else. Verdicts and reasons are worked out here; its script only shows them.

use std::collections::BTreeSet;
use std::io::{self, Write};

use base64::Engine;
use calicogen_core::net::Family;
use calicogen_core::wording::escaped;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::about;
use super::exposure::{Exposed, Exposure, Unprotected};
use super::labels::label;
use super::layout::Cell;
use super::matrix::{Access, Map};
use super::parties::{FamilyMap, Party, is_governed};
use crate::model::{Cause, Doubt, End, Numbered, POLICIES_NAMED, Selectable, Step, Walk, invalid_messages};
use crate::objects::{Action, Direction, Name};
use crate::reach::Assumptions;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/view.js"),
    include_str!("page/why.js"),
    include_str!("page/lists.js"),
    include_str!("page/matrix.js"),
    include_str!("page/grid.js"),
    include_str!("page/page.js"),
);

pub(super) fn write(map: &Map<'_>, out: &mut impl Write) -> io::Result<()> {
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT));
    let page = PAGE.replace("@HASH@", &hash).replace("@STYLE@", STYLE).replace("@SCRIPT@", SCRIPT);
    // JSON has `<` only inside strings, and without it no name can end the element or open a comment.
    out.write_all(page.replace("@DATA@", &data(map).to_string().replace('<', "\\u003c")).as_bytes())
}

fn data(map: &Map<'_>) -> Value {
    let blocked = map.model.state.settings.blocked_egress();
    let mut steps: Numbered<&Step> = Numbered::default();
    let mut walks = Vec::with_capacity(map.walks.len());
    for Walk { steps: own, .. } in &map.walks {
        walks.push(own.iter().map(|step| steps.insert_full(step).0).collect::<Vec<_>>());
    }
    let step = |step: &&Step| {
        let reason = map.model.reason(step);
        json!({
            "action": reason.action,
            "doubtful": reason.doubt.is_some(),
            "guard": reason.tier.is_none() && step.action == Action::Deny && blocked.covers(&step.traffic),
            "written": matches!(step.cause, Cause::Rule { .. }) || reason.doubt.is_some(),
            "more": Value::from_iter(reason.sources.iter().skip(POLICIES_NAMED).map(escaped)),
            "remedy": reason.doubt.and_then(Doubt::remedy),
            "text": reason.text,
            "traffic": label(&step.traffic, &blocked),
            "ranges": step.traffic.ranges(),
        })
    };
    let invalid = Step { traffic: invalid_messages(), action: Action::Deny, cause: Cause::NoConnection, doubt: None };
    let access = |(access, text): (&Access, String)| {
        let is_all = access.allowed.union(&blocked).is_everything();
        json!({"text": text, "all": is_all, "allowed": access.allowed.ranges(), "undecided": access.undecided.ranges()})
    };
    json!({
        "about": about::source(map),
        "leftOut": about::left_out(map),
        "exposure": exposure(&Exposure::of(map)),
        "planes": Value::from_iter(map.families.iter().map(|it| family_map(map, it))),
        "accesses": Value::from_iter(map.accesses.iter().zip(map.labels()).map(access)),
        "walks": walks,
        "invalid": step(&&invalid),
        "steps": Value::from_iter(steps.iter().map(step)),
    })
}

fn exposure(exposure: &Exposure) -> Value {
    let exposed = |list: &[Exposed], direction| -> Value {
        let entry = |it: &Exposed| {
            let possible = it.ports().union(&it.undecided);
            json!({"name": escaped(&it.workload), "text": it.describe(direction), "ranges": possible.ranges()})
        };
        list.iter().map(entry).collect()
    };
    let unprotected = |it: &Unprotected| json!({"name": escaped(&it.workload), "directions": it.keys()});
    json!({
        "ingress": exposed(&exposure.from_internet, Direction::Ingress),
        "egress": exposed(&exposure.to_internet, Direction::Egress),
        "unprotected": Value::from_iter(exposure.unprotected.iter().map(unprotected)),
    })
}

fn party(map: &Map<'_>, assumptions: &Assumptions<'_>, family: Family, (party, end): (&Party, &End)) -> Value {
    let [ingress, egress] = Direction::BOTH.map(|it| end.endpoint.is_some_and(|own| is_governed(map.model, own, it)));
    let node = match end.endpoint.map(|endpoint| map.model.selectables[endpoint]) {
        Some(Selectable::Host(host)) => Some(escaped(&host.node)),
        _ => None,
    };
    let namespace = party.namespace.as_deref().unwrap_or_default();
    let pods = party.pods.iter().filter_map(|pod| map.model.state.pods.get(&Name::new(namespace, pod)));
    let assumed = assumptions.made_about(end.endpoint, family).into_iter().map(|(fact, note)| (fact, escaped(note)));
    json!({
        "name": escaped(&party.name),
        "kind": party.kind,
        "namespace": party.namespace.as_ref().map(escaped),
        "pods": Value::from_iter(party.pods.iter().map(escaped)),
        "addresses": party.addresses,
        "node": node,
        "ingress": ingress,
        "egress": egress,
        "nodeAddresses": BTreeSet::from_iter(pods.flat_map(|pod| &pod.node_addresses)),
        "reads": Direction::BOTH.map(|direction| assumptions.read_at(end.endpoint, direction)),
        "assumed": Vec::from_iter(assumed),
    })
}

fn family_map(map: &Map<'_>, family_map: &FamilyMap) -> Value {
    let (pairs, assumptions) = (|| family_map.layout.all(), Assumptions::new(map.model));
    let party = |row| party(map, &assumptions, family_map.family, row);
    let cell = |from, to| family_map.layout.index(from, to).map(|index| family_map.cells[index]).unwrap_or_default();
    let access = |(from, to)| family_map.cell(from, to).map_or(0, |Cell { access, .. }| access + 1);
    json!({
        "version": family_map.family.version(),
        "endpoints": family_map.layout.endpoints,
        "parties": Value::from_iter(family_map.parties.iter().zip(&family_map.ends).map(party)),
        "access": runs(pairs().map(access)),
        "egress": runs(pairs().map(|(from, to)| cell(from, to).egress)),
        "ingress": runs(pairs().map(|(to, from)| cell(from, to).ingress)),
    })
}

/// Each run of equal numbers as the number and its length, seven bits to a byte, in base 64.
fn runs(numbers: impl Iterator<Item = u32>) -> String {
    let mut bytes = Vec::new();
    for run in numbers.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
        for mut number in [run[0], run.len() as u32] {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        }
    }
    base64::engine::general_purpose::STANDARD.encode(bytes)
}
