//! Seeded property tests of the reader and the emitter.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::*;
use crate::inventory::load::{Inputs, Overrides};
use crate::text::report::Report;

fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        "(?i)(y|n|yes|no|on|off|true|false|null|~|=|<<|\\.inf|\\.nan)",
        "[0-9a-fx_.:+eE/-]{1,10}",
        "[a-z][ -~]{0,12}",
        "[a-z :#'\"\\\\\n\t,\\[\\]{}&*!|>%@`?-]{0,8}",
        "(?s).{0,6}",
        "a{150,170}",
    ]
}

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<f64>().prop_map(Value::from),
        8 => text().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 30, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(|pairs| pairs.into_iter().collect()),
        ]
    })
}

/// Pieces of YAML and of inventories, so that random input gets past the first token.
fn soup() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "\n",
        "\n  ",
        "\n    ",
        "\r\n",
        "\r",
        "\t",
        " ",
        ": ",
        ":",
        "- ",
        "? ",
        "[",
        "]",
        "{",
        "}",
        ", ",
        "'",
        "\"",
        "\\",
        "#",
        "&a ",
        "*a",
        "<<: ",
        "!",
        "!!str ",
        "!x",
        "|",
        ">",
        "---",
        "...",
        "%",
        "${",
        "{{",
        "é",
        "\u{a0}",
        "“",
        "\u{feff}",
        "\\ud83d",
        "null",
        "0",
        "53/UDP",
        "installation",
        "network_policies",
        "manifests",
        "ingress",
        "ports",
        "selector",
        "spec",
        "kind",
        "List",
        "items",
        "Secret",
        "parameters",
        "checks",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn what_is_written_reads_back_unchanged(value in value()) {
        let document = serde_json::json!({ "value": value });
        for written in [write(&document), write_compact(&document)] {
            prop_assert_eq!(&serde_yaml::from_str::<Value>(&written).unwrap(), &document, "{}", written);
            prop_assert_eq!(&read_values("out.yml", written.clone().into()).unwrap()[0], &document, "{}", written);
        }
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn any_text_is_read_or_refused_with_a_place(text in soup()) {
        let mut inputs = Inputs::default();
        inputs.add_file("in.yml", text.into());
        let mut report = Report::default();
        let project = inputs.load(&Overrides::default(), &[], &mut report);
        crate::checks::run(&project, crate::Layer::Lint, &mut report);
        for diagnostic in report.finish(&project.settings.checks) {
            prop_assert!(diagnostic.file.is_some(), "{}", diagnostic);
            prop_assert!(diagnostic.excerpt.is_none_or(|excerpt| excerpt.text.get(excerpt.highlight).is_some()));
        }
    }
}

#[test]
fn nesting_is_refused_just_past_the_limit() {
    let nested = |depth: usize| read_values("in.yml", format!("{}{}", "[".repeat(depth), "]".repeat(depth)).into());
    assert!(nested(MAX_DEPTH).is_ok());
    assert_eq!(nested(MAX_DEPTH + 1).unwrap_err().code, "limit-exceeded");
}

#[test]
fn aliases_count_towards_the_depth() {
    let chain: String = (1..200).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).collect();
    assert_eq!(read_values("in.yml", format!("a0: &a0 x\n{chain}").into()).unwrap_err().code, "limit-exceeded");
}

#[test]
fn merges_count_towards_the_aliases() {
    let keys: String = (0..1000).map(|key| format!("k{key}: 1, ")).collect();
    let merged = |copies: usize| format!("- &a {{{keys}}}\n{}", "- {<<: *a, own: 1}\n".repeat(copies));
    assert_eq!(read_values("in.yml", merged(100).into()).unwrap()[0][100]["k999"], 1);
    let refusal = read_values("in.yml", merged(1100).into()).unwrap_err();
    assert_eq!((refusal.code, refusal.line), ("limit-exceeded", Some(1001)));
}

/// serde_yaml's parser is a port of libyaml, as those of kubectl, Psych and PyYAML are.
#[test]
fn further_lines_need_no_more_indentation_than_libyaml_asks_for() {
    let texts = [
        "a:\n  nets: [\n    \"x\",\n  ]\nb: 1\n",
        "a:\n  nets: [\n  x, # it's [\n  it's\n]\n",
        "a:\n  - b: &b {\n\t\"c\":\"}\", d: 'e'',\nf'\n  }\n  - *b\n  - [\n  []]\n",
        "a:\n  \"b\": \"has(c) &&\n  has(d) \\\"\\\n\n  e\" # f\n",
        "a: |\n  b: [\n  c: \"\nd: it's\n  \"e\nf:\n  [\n'g'\n]\nh: >\n  \"i\nj: k\"\n",
    ];
    for text in texts {
        let expected: Value = serde_yaml::from_str(text).unwrap();
        for text in [text.to_owned(), text.replace('\n', "\r\n"), text.replace('\n', "\r")] {
            let stream = format!("first: 1\n---\n{text}---\n{text}");
            assert_eq!(
                read_values("in.yml", stream.into()).unwrap()[1..],
                [expected.clone(), expected.clone()],
                "{text}"
            );
        }
    }
    for text in ["a: [\n\"b\"\n---\n]\n", "a: \"b\nc: \"d\"\n", "a: [\n\"b\"\nc: [d]\n"] {
        assert_eq!(read_values("in.yml", text.into()).unwrap_err().code, "yaml-syntax", "{text}");
    }
}

#[test]
fn a_tab_indents_only_between_brackets_and_quotes() {
    assert_eq!(read_values("in.yml", "a:\n  b: [\n\t\"c\n\td\"]\n\t\n\t# e\n".into()).unwrap()[0]["a"]["b"][0], "c d");
    for text in ["a:\n  b:\n\t\t\tc: 1\n", "a:\n- b\n\t- c\n", "a: |\n b\n\tc\n", "a: 1\nb:\n\t[c]\n"] {
        let error = read_values("in.yml", text.into()).unwrap_err();
        assert!(error.line == Some(3) && error.message.starts_with("a tab indents"), "{text}: {error}");
    }
}

#[test]
fn a_stream_of_json_values_has_its_duplicate_keys_placed() {
    let source = crate::Source::new("in.json", "{\"a\": 1}\r\n{\"é\\n\": [1.50, {\"b\": 1, \"b\": 2}]}");
    let trees: Vec<Tree> = Reader::new(&source, 0).map(Result::unwrap).collect();
    let Fault { path, diagnostic, .. } = &trees[1].faults[0];
    assert_eq!((path.to_string().as_str(), diagnostic.line, diagnostic.column), ("é\n[1].b", Some(2), Some(25)));
}

proptest! {
    #![proptest_config(seeded(500))]

    /// A comment at the end leaves the text to the YAML parser.
    #[test]
    fn json_gets_the_tree_and_the_places_that_yaml_would(value in value(), is_pretty in any::<bool>()) {
        let document = serde_json::json!({ "value": value });
        let json = if is_pretty { format!("{document:#}") } else { document.to_string() };
        let tree = |text: String| {
            let tree = Reader::new(&crate::Source::new("in", text), 0).next().unwrap();
            tree.map(|tree| format!("{:?}", tree.root))
        };
        // JSON leaves some characters unescaped that YAML has no use for.
        if let Ok(as_yaml) = tree(format!("{json}\n#")) {
            prop_assert_eq!(tree(json).unwrap(), as_yaml);
        }
    }
}
