//! Writes a map as one page that needs nothing else. Verdicts and reasons are worked out here; its script only shows them.

use std::io::{self, Write};

use base64::Engine;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::labels::label;
use super::matrix::{Access, Cell, FamilyMap, Map};
use crate::model::{Numbered, Step, Walk};
use crate::objects::Action;
use crate::sets::Traffic;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str =
    concat!(include_str!("page/data.js"), include_str!("page/matrix.js"), include_str!("page/page.js"));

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
            "text": reason.text,
            "traffic": label(&step.traffic, &blocked),
            "bounds": bounds(&step.traffic),
        })
    };
    let access = |(access, text): (&Access, String)| {
        let is_all = access.allowed.union(&blocked).is_everything();
        json!({"text": text, "all": is_all, "allowed": bounds(&access.allowed), "undecided": bounds(&access.undecided)})
    };
    json!({
        "planes": Value::from_iter(map.families.iter().map(family_map)),
        "accesses": Value::from_iter(map.accesses.iter().zip(map.labels()).map(access)),
        "walks": walks,
        "steps": Value::from_iter(steps.iter().map(step)),
    })
}

fn bounds(traffic: &Traffic) -> Vec<u32> {
    traffic.ranges().iter().flat_map(|&(first, last)| [first, last]).collect()
}

fn family_map(family_map: &FamilyMap) -> Value {
    let count = family_map.parties.len();
    let pairs = || (0..count).flat_map(|own| (0..count).map(move |peer| (own, peer)));
    let cell = |from: usize, to: usize| family_map.cells[from * count + to];
    let access = |(from, to)| family_map.cell(from, to).map_or(0, |Cell { access, .. }| access + 1);
    json!({
        "version": family_map.family.version(),
        "parties": family_map.parties,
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
