//! Pins in the spec what would otherwise move when a host or network is added: slots, their size, and ids.

use calicogen_core::{Diagnostic, Source};
use serde_json::Value;

use crate::checked::{Checked, pinned};
use crate::parsed::ParsedSpec;
use crate::site::Site;
use crate::{edit, resolve, rules};

pub use crate::edit::Pin;

/// A spec with everything pinned.
#[derive(Debug, Clone)]
pub struct Plan {
    /// What was added. There is nothing to write if this is empty.
    pub pins: Vec<Pin>,
    /// The file with the pins inserted, and otherwise as it was, byte for byte.
    pub bytes: Vec<u8>,
    /// The site that it describes.
    pub site: Site,
}

/// Pins what the spec in `bytes` leaves open. No address or id differs from what rendering gave before.
pub fn plan(name: &str, bytes: &[u8]) -> Result<Plan, Vec<Diagnostic>> {
    let written = ParsedSpec::read(name, bytes.to_vec())?;
    let mut with_ids = written.clone();
    for (network, vni) in resolve::free_vnis(&written.spec) {
        with_ids.spec.networks[&network].vni = Some(vni);
    }
    let only_errors = |faults: Vec<Diagnostic>| faults.into_iter().filter(Diagnostic::is_error).collect::<Vec<_>>();
    let site = Checked::new(with_ids).map_err(only_errors)?.site;

    let desired = pinned(&written.spec, &site);
    let mut pins = Vec::new();
    additions(&written.spec.to_value(), &desired.to_value(), &mut Vec::new(), &mut pins);

    let source = Source::decode(name, bytes.to_vec()).map_err(|fault| vec![*fault])?;
    let edited = edit::insert(&source, &written.origin, &pins).map(|text| source.encode(&text));
    // Anchors can carry an inserted key to places that were not meant, so only a text that reads back right is kept.
    let reads_back = |bytes: &Vec<u8>| ParsedSpec::read(name, bytes.clone()).is_ok_and(|read| read.spec == desired);
    match edited.filter(reads_back) {
        Some(bytes) => Ok(Plan { pins, bytes, site }),
        None => Err(vec![cannot_edit(name, &pins)]),
    }
}

fn cannot_edit(name: &str, pins: &[Pin]) -> Diagnostic {
    let pins: Vec<String> = pins.iter().map(|pin| format!("`{pin}`")).collect();
    Diagnostic::new(&rules::CANNOT_PIN, "the pins cannot be inserted without changing what else the file says")
        .help(format!("add them yourself: {}", pins.join(", ")))
        .in_file(name)
}

/// Collects the keys that `after` has and `before` lacks.
fn additions(before: &Value, after: &Value, within: &mut Vec<String>, pins: &mut Vec<Pin>) {
    for (key, value) in after.as_object().into_iter().flatten() {
        match before.get(key) {
            None => pins.push(Pin { within: within.clone(), key: key.clone(), value: value.clone() }),
            Some(old) => {
                within.push(key.clone());
                additions(old, value, within, pins);
                within.pop();
            }
        }
    }
}
