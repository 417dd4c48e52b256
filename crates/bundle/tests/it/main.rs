//! The lock file is a stored format: a file of each version must always be read the same way.

#![allow(clippy::unwrap_used, reason = "a test that cannot read its fixture has failed")]

use calicogen_bundle::{Lock, LockedSource, Spec, read_crds};

const SPEC: &str = include_str!("../fixtures/v1.yml");
const LOCK: &str = include_str!("../fixtures/v1.yml.lock");
const WIDGETS: &str = include_str!("../fixtures/widgets.yaml");

fn spec(text: &str) -> Spec {
    Spec::read("v1.yml", text.into()).unwrap()
}

fn lock(text: &str) -> Lock {
    Lock::read("v1.yml.lock", text.into()).unwrap()
}

#[test]
fn a_lock_of_format_1_is_what_its_spec_gives_today() {
    let (spec, stored) = (spec(SPEC), lock(LOCK));
    assert_eq!(stored.staleness(&spec), []);
    let crds = read_crds("widgets.yaml", WIDGETS.into()).unwrap();
    for (name, locked) in &stored.sources {
        let today = LockedSource::new(&spec.sources[name], locked.version.clone(), locked.files.clone(), &crds);
        assert_eq!(&today, locked);
    }
    assert_eq!(lock(&stored.to_yaml()), stored);
}

#[test]
fn only_what_decides_the_crds_makes_a_lock_stale() {
    let is_stale = |from: &str, to: &str| {
        assert!(SPEC.contains(from), "{from}");
        !lock(LOCK).staleness(&spec(&SPEC.replace(from, to))).is_empty()
    };
    assert!(is_stale("?ref=v1", "?ref=v2"));
    assert!(is_stale("a: yes", "a: 'yes'"));
    assert!(is_stale("path: config", "path: other"));
    assert!(is_stale("\"3.32\"", "\"3.32.1\""));
    assert!(!is_stale("https://", "https://me:password@"));
    assert!(!is_stale("{b: [1, x], a: yes}", "{a: true, b: [1, x]}"));
    assert!(!is_stale("\"3.32\"", "\"3.32\", mirror: /srv, labels: {a: b}"));
}
