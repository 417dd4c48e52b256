//! The pipeline as the doors use it: text goes in, documents and diagnostics come out.

#![allow(clippy::unwrap_used, clippy::panic, reason = "the tests' shared helpers fail by panicking too")]

mod folders;
mod import;
mod inputs;
mod inventory;
mod meaning;
mod mistakes;
mod mutations;
mod protocol;
mod released;
mod releases;
mod report;
mod rules;
mod secrets;

use calicogen::{Checked, Inputs, Overrides};
use serde_json::Value;

fn check_files(files: &[(&str, &str)], overrides: &Overrides) -> Checked {
    let mut inputs = Inputs::default();
    for (name, text) in files {
        inputs.add_file(name, text.as_bytes().to_vec());
    }
    calicogen::check(inputs, overrides)
}

fn check_bytes(bytes: Vec<u8>) -> Checked {
    let mut inputs = Inputs::default();
    inputs.add_file("in.yml", bytes);
    calicogen::check(inputs, &Overrides::default())
}

fn check(text: &str) -> Checked {
    check_bytes(text.into())
}

/// The documents of an input that must have no error.
#[track_caller]
fn render(text: &str) -> Vec<Value> {
    let checked = check(text);
    assert!(!checked.has_errors(), "{text}\n{}", calicogen::report::text(&checked.diagnostics, false));
    checked.outputs().map(|document| document.value.clone()).collect()
}

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

/// The lines of a `.jsonl` file of cases.
fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("../../tests/cases/{name}")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The inventories of the render cases that render, in the same order on every machine.
fn render_cases() -> Vec<String> {
    let paths = std::fs::read_dir("../../tests/cases/render").unwrap().map(|entry| entry.unwrap().path());
    let is_valid = |path: &std::path::PathBuf| {
        path.extension().is_some_and(|extension| extension == "yml") && !path.to_string_lossy().contains("/error-")
    };
    let mut texts: Vec<String> = paths.filter(is_valid).map(|path| std::fs::read_to_string(path).unwrap()).collect();
    texts.sort();
    assert!(!texts.is_empty());
    texts
}
