use compact_str::CompactString;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn matches(selector: &str, labels: &[(&str, &str)]) -> bool {
    let label = |key: &str| labels.iter().find(|(name, _)| *name == key).map(|(_, value)| *value);
    Selector::parse(selector).unwrap().matches(&label)
}

#[test]
fn evaluates_every_operator() {
    let labels = [("app", "web-1"), ("in", "x")];
    for selector in [
        "",
        " \t",
        "all( )",
        "global()",
        "has( app )",
        "app==\"web-1\"",
        "app != 'api'",
        "absent != 'x'",
        "absent not in {'x'}",
        "app notin {}",
        "app in{'a', \"web-1\",}",
        "in in {'x'}",
        "app contains 'b-'",
        "app startswith'web'",
        "app ends  with '-1'",
        "!!has(app)",
        "! app == 'api'",
        "has(app) || has(a) && has(b)",
    ] {
        assert!(matches(selector, &labels), "{selector}");
    }
    for selector in [
        "!all()",
        "absent == ''",
        "absent contains ''",
        "absent starts with ''",
        "absent ends with ''",
        "app in {}",
        "app not in {'web-1'}",
        "(has(app) || has(a)) && has(b)",
        "!has(a) && has(b)",
    ] {
        assert!(!matches(selector, &labels), "{selector}");
    }
}

#[test]
fn faults_have_a_place_a_cause_and_a_fix() {
    for (text, place, message, help) in [
        ("app = web", "=", "`=` is not an operator", "app == 'web'"),
        ("app: web", ":", "`:` is not an operator", "app == 'web'"),
        ("app == web", "web", "not in quotes", "'web'"),
        ("app in {web}", "web", "not in quotes", "'web'"),
        ("app === 'a'", "=", "expected a quoted value", "`==`"),
        ("has(a) AND has(b)", "AND", "does not join", "&&"),
        ("(has(a) or has(b))", "or", "does not join", "||"),
        ("has(a) & has(b)", "&", "does not join", "&&"),
        ("has(a) has(b)", "has", "expected `&&` or `||`", "join"),
        ("has(a) &&", "", "ends where", "all()"),
        ("not has(a)", "not", "cannot negate", "`!`"),
        ("has (a)", "has", "a space", "`has(`"),
        ("All()", "All", "lower case", "`all(`"),
        ("all", "all", "parentheses", "all()"),
        ("app", "app", "not compared", "has(app)"),
        ("has('a')", "'", "a label key", "without quotes"),
        ("all(x)", "x", "expected `)`", "no argument"),
        ("a in ('x')", "(", "expected `{`", "braces"),
        ("a in {,}", ",", "a quoted value", "quotes"),
        ("a in {'x' 'y'}", "'", "`,` or `}`", "set"),
        ("a inx {'x'}", "inx", "an operator", "not in"),
        ("a IN {'x'}", "IN", "an operator", "lower case"),
        ("a < '3'", "<", "an operator", "=="),
        ("(all()", "(", "never closed", "`)`"),
        ("all())", ")", "closes nothing", "remove"),
        ("a == 'x", "'x", "never closed", "no escapes"),
        ("a == 'x\u{2019}", "'x\u{2019}", "never closed", "curly"),
        ("a == \u{2018}x\u{2019}", "\u{2018}", "curly quote", "straight"),
        ("all()\n", "\n", "ends with a line break", ">-"),
        ("all() &&\nall()", "\n", "contains a line break", ">-"),
        ("a\u{a0}== 'x'", "\u{a0}", "non-breaking space", "plain space"),
        ("a == {{ app }}", "{", "template", "render"),
    ] {
        let error = Selector::parse(text).unwrap_err();
        assert_eq!(&text[error.range.clone()], place, "{text}");
        assert!(error.message.contains(message), "{text}: {error}");
        assert!(error.help.as_deref().unwrap().contains(help), "{text}: {:?}", error.help);
    }
}

#[test]
fn nesting_is_limited_and_chains_are_not() {
    let nested = |depth| format!("{}all(){}", "!(".repeat(depth), ")".repeat(depth));
    assert!(matches(&nested(MAX_DEPTH), &[]));
    assert!(Selector::parse(&nested(MAX_DEPTH + 1)).unwrap_err().message.contains("128"));
    assert!(Selector::parse(&"(".repeat(1_000_000)).is_err());
    assert!(matches(&vec!["all()"; 100_000].join(" && "), &[]));
    assert!(!matches(&format!("{}all()", "!".repeat(100_001)), &[]));
}

#[test]
fn keys_and_values_are_checked_for_the_renderer() {
    let longest = "k".repeat(MAX_KEY_LENGTH);
    assert!(is_valid_key("app.kubernetes.io/name") && is_valid_key(&longest));
    assert!(!is_valid_key("") && !is_valid_key("a b") && !is_valid_key(&format!("{longest}k")));
    assert!(Selector::parse(&format!("has({longest})")).is_ok());
    assert!(Selector::parse(&format!("has({longest}k)")).is_err());
    assert_eq!(["web", "it's", "'\""].map(quote_for), [Some('\''), Some('"'), None]);
}

fn any_selector() -> impl Strategy<Value = Selector> {
    use Operator::*;
    let text = |choices: &[&'static str]| prop::sample::select(choices.to_vec()).prop_map(CompactString::from);
    let key = || text(&["a", "in", "not", "has", "all", "contains", "x.io/y-z_0"]);
    let value = || text(&["", "v", "it's", "\"", "a && b", "}", "é\n"]);
    let operator = prop::sample::select(vec![Equals, NotEquals, Contains, StartsWith, EndsWith]);
    let leaf =
        prop_oneof![
            Just(Selector::All),
            Just(Selector::Global),
            key().prop_map(Selector::Has),
            (key(), operator, value()).prop_map(|(key, operator, value)| Selector::Compare { key, operator, value }),
            (key(), prop::collection::vec(value(), 0..3), any::<bool>())
                .prop_map(|(key, values, negated)| Selector::In { key, values, negated }),
        ];
    leaf.prop_recursive(5, 32, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|selector| Selector::Not(Box::new(selector))),
            prop::collection::vec(inner.clone(), 2..4).prop_map(Selector::And),
            prop::collection::vec(inner, 2..4).prop_map(Selector::Or),
        ]
    })
}

const FRAGMENTS: &[&str] = &[
    "a", "has(", "all(", "global(", "(", ")", "{", "}", ",", "'v'", "'", "\"", "==", "=", "!=", "!", "&&", "&", "||",
    "in", "not", "starts", "with", " ", "\t", "\n", "é", "\u{2019}", "\u{a0}", "\0", ":", "has(a)", "a == 'v'",
];

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn printing_and_parsing_again_changes_nothing(selector in any_selector()) {
        prop_assert_eq!(Selector::parse(&selector.to_string()), Ok(selector));
    }

    #[test]
    fn any_text_parses_or_is_faulted_within_itself(parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..8)) {
        let text = parts.concat();
        match Selector::parse(&text) {
            Ok(selector) => prop_assert_eq!(Selector::parse(&selector.to_string()), Ok(selector)),
            Err(error) => prop_assert!(text.get(error.range).is_some()),
        }
    }
}
