//! Tests that need no kernel. Those that do are in tests/nomad at the top of the repository.

#![allow(clippy::unwrap_used, reason = "clippy.toml exempts test functions, but not their helpers")]

mod cases;
mod faults;
mod files;
mod import;
mod plan;

use calicogen_nomad::Checked;
use calicogen_nomad::render::{File, Program};
use serde_json::Value;

/// One part of what nomad_cni was seen to give.
fn recorded(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../../../../tests/cases/nomad-cni.json")).unwrap()[name].take()
}

fn read(text: &str) -> Checked {
    calicogen_nomad::read("nomad.yml", text.into()).unwrap()
}

fn files(checked: &Checked, host: &str) -> Vec<File> {
    checked.files(&checked.host(host).unwrap(), &Program::default())
}

fn file(checked: &Checked, host: &str, ending: &str) -> String {
    files(checked, host).into_iter().find(|file| file.path.ends_with(ending)).unwrap().content
}
