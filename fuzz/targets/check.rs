//! The whole way from bytes to manifests and diagnostics. What is rendered must be YAML.

#![no_main]

use calicogen::{Checked, Inputs, Overrides, report, yaml};

fn check(bytes: &[u8]) -> Checked {
    let mut inputs = Inputs::default();
    inputs.add_file("input.yml", bytes.to_vec());
    calicogen::check(inputs, &Overrides::default())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checked = check(bytes);
    report::text(&checked.diagnostics, false);
    report::sarif(&checked.diagnostics);
    if !checked.has_errors() {
        yaml::read_values("output.yml", checked.to_yaml().into()).expect("the output is YAML");
        checked.to_inventory();
    }
});
