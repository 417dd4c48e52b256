//! Real inventories and their manifests, damaged at random, through every rule and every kind of output.

use std::sync::LazyLock;

use calicogen::report;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{check, check_bytes, render_cases};

static FILES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut files = render_cases();
    files.push(std::fs::read_to_string("../../examples/shop.yml").unwrap());
    let manifests = |text: &String| [check(text).to_yaml(), check(text).to_json()];
    files.iter().flat_map(manifests).chain(files.clone()).collect()
});

const MARKS: &str = " \t\n\r:-#,[]{}'\"!&*|>%$\\/.09aZé安😀“\u{a0}\u{feff}\u{85}\u{2028}\u{301}\u{1b}";

#[derive(Debug, Clone)]
enum Damage {
    Byte(u8),
    Insert(char),
    Remove(usize),
    CopyFrom(Index, usize),
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        1 => any::<u8>().prop_map(Damage::Byte),
        5 => prop::sample::select(MARKS.chars().collect::<Vec<_>>()).prop_map(Damage::Insert),
        2 => (1..12_usize).prop_map(Damage::Remove),
        1 => (any::<Index>(), 1..80_usize).prop_map(|(from, length)| Damage::CopyFrom(from, length)),
    ]
}

fn apply(bytes: &mut Vec<u8>, at: Index, damage: Damage) {
    let at = at.index(bytes.len() + 1);
    let (removed, inserted) = match damage {
        Damage::Byte(byte) => (1, vec![byte]),
        Damage::Insert(mark) => (0, mark.to_string().into_bytes()),
        Damage::Remove(length) => (length, Vec::new()),
        Damage::CopyFrom(from, length) => {
            (0, bytes.iter().skip(from.index(bytes.len() + 1)).take(length).copied().collect())
        }
    };
    bytes.splice(at..bytes.len().min(at + removed), inserted);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_with_a_place_or_renders_what_passes(
        file in any::<Index>(),
        damages in prop::collection::vec((any::<Index>(), damage()), 1..4),
    ) {
        let mut bytes = file.get(&FILES).clone().into_bytes();
        damages.into_iter().for_each(|(at, damage)| apply(&mut bytes, at, damage));
        let input = String::from_utf8_lossy(&bytes).into_owned();
        let checked = check_bytes(bytes);

        let text = report::text(&checked.diagnostics, false);
        prop_assert!(!text.contains('\u{1b}'), "{}", text);
        prop_assert!(checked.diagnostics.iter().all(|found| found.file.is_some()), "{}\n{}", input, text);
        prop_assert!(serde_json::from_str::<serde_json::Value>(&report::sarif(&checked.diagnostics)).is_ok());
        prop_assert_eq!(report::github(&checked.diagnostics).lines().count(), checked.diagnostics.len());
        if !checked.has_errors() && checked.outputs().next().is_some() {
            let again = check(&checked.to_yaml());
            prop_assert!(!again.has_errors(), "{}\n{}", input, report::text(&again.diagnostics, false));
            prop_assert_eq!(again.to_yaml(), checked.to_yaml());
        }
    }
}
